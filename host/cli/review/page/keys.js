// The keyboard. Most keys press the control that has them as its `data-key`, in the current file or row if it has one.

import { choose } from "./dialogs.js";
import { h } from "./dom.js";

const HELP = {
  Move: [
    ["j k", "Next or previous file or call"],
    ["n p", "Next or previous held change or session"],
    ["1 2 3", "Net change, calls, dropped"],
    ["[ ]", "Previous or next call of the session"],
    ["/", "Filter files"],
    [".", "Show what is new"],
  ],
  View: [
    ["o", "Open or collapse the file or call"],
    ["s", "Side by side or inline"],
    ["t", "Light or dark"],
    ["?", "These keys"],
  ],
  Act: [
    ["d", "Drop or restore the file or call"],
    ["D", "Drop or restore the whole session or call"],
    ["u", "Take back the last drop or restore"],
    ["a r", "Approve or reject the held change"],
  ],
};
/** These act on a file or row, and so need one to have the focus. */
const NEED_STOP = "od";
/** The height of the bar at the top, and a little more. */
const TOP_PIXELS = 70;

export function showHelp() {
  const item = ([keys, meaning]) => [
    h(
      "dt",
      {},
      keys.split(" ").map((key) => h("kbd", {}, key)),
    ),
    h("dd", {}, meaning),
  ];
  const group = ([title, items]) => h("section", {}, h("h3", {}, title), h("dl", {}, items.map(item)));
  return choose("Keys", h("div.help", {}, Object.entries(HELP).map(group)), [["Close"]]);
}

/** The files or rows that j and k go through. */
export const stops = () => [...document.querySelectorAll("main [data-stop]:not([hidden])")];

/** @param {Element} stop */
export const isBelowTop = (stop) => stop.getBoundingClientRect().bottom > TOP_PIXELS;

function focusedStop() {
  const stop = document.activeElement.closest("[data-stop]");
  return stop && isBelowTop(stop) && stop.getBoundingClientRect().top < innerHeight ? stop : undefined;
}

/** @param {1 | -1} step */
function moveInView(step) {
  const [all, focused] = [stops(), focusedStop()];
  const stop = focused ? all[all.indexOf(focused) + step] : all.find(isBelowTop);
  stop?.focus({ preventScroll: true, focusVisible: true });
  stop?.scrollIntoView({ block: stop.matches(".file") && focused ? "start" : "nearest" });
}

/** @param {1 | -1} step */
function moveInSidebar(step) {
  const links = [...document.querySelectorAll("#sidebar a, #sidebar button")];
  const link = links[links.findIndex((other) => other.ariaCurrent) + step];
  link?.click();
  link?.scrollIntoView({ block: "nearest" });
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const { key, target } = event;
  const hasModifier = event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"));
  if (hasModifier || (event.altKey && /[a-z0-9]/i.test(key)) || document.querySelector("dialog")) return;
  if (key === "Escape") document.querySelector("details[open]")?.removeAttribute("open");
  if (target.matches("input")) {
    if (key === "Escape" || key === "Enter") document.querySelector("main").focus({ preventScroll: true });
    return;
  }
  const moves = {
    j: () => moveInView(1),
    k: () => moveInView(-1),
    n: () => moveInSidebar(1),
    p: () => moveInSidebar(-1),
  };
  if (key in moves) return moves[key]();
  const name = key === "Enter" && target.matches("[data-stop]") ? "o" : key;
  const scope = NEED_STOP.includes(name) ? focusedStop() : document;
  const control = scope?.querySelector(`[data-key="${CSS.escape(name)}"]:not([hidden])`);
  if (!control || event.repeat) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else control.click();
}
