// Starts the page, and shows the view that the address names.

import { callView } from "./calls.js";
import { button, fill, h } from "./dom.js";
import { path, sentence } from "./format.js";
import { heldView } from "./held.js";
import { icon } from "./icons.js";
import { isBelowTop, onKey, showHelp, stops } from "./keys.js";
import { emptyState, notice } from "./notices.js";
import { sessionView } from "./session.js";
import { drawSidebar } from "./sidebar.js";
import { loadOlder, refresh, store, watch } from "./store.js";
import { spelledOut } from "./visible.js";

/**
 * @typedef {object} View
 * @property {string} title
 * @property {string} [sidebarKey] A view that has none is replaced as soon as there is something to show.
 * @property {HTMLElement} element
 * @property {import("./files.js").Files} [files]
 * @property {(isOwn: boolean) => {news?: string, mustReload?: boolean}} [update] Called after the history has changed.
 *   Unless the person did that, it moves nothing, and only says what it lacks.
 */

const [main, sidebar, menu, news, banner] = ["main", "sidebar", "menu", "news", "banner"].map((id) =>
  document.getElementById(id),
);

/** @type {View | undefined} */
let view;
/** Counts the attempts to show a view, so that a slow one gives way to a later one. */
let attempts = 0;

/** @returns {View} */
function messageView(symbol, title, text, action) {
  return { title, element: h("div", {}, h("div.slot"), emptyState(symbol, title, text, action)) };
}

/** @returns {View | undefined} Nothing if older sessions may have it. */
function viewOfAddress() {
  if (!store.overview) {
    const retry = button("button", {}, () => refresh(true), "Try again");
    // Landlock keeps the server from a folder that is made anew.
    const advice = [" After moving or deleting it, run ", h("code", {}, "rootbound review"), " again."];
    return messageView(
      "alert",
      "The history cannot be read",
      [sentence(store.failure.message), store.failure.code === "io" && advice],
      retry,
    );
  }
  const { held, sessions, hasOlder, roots } = store.overview;
  if (!location.hash && !held.length && !sessions.length) {
    return messageView("wait", "No changes yet", [
      "When an agent changes something in ",
      path(roots[0]),
      ", it shows up here.",
    ]);
  }
  if (!location.hash)
    history.replaceState(null, "", held.length ? `#held/${held[0].id}` : `#session/${sessions[0].key}`);
  const [kind, key, tab] = location.hash.slice(1).split("/");
  // An approved change keeps its id, as a call.
  const found = kind === "session" ? sessionView(key, tab) : (heldView(key) ?? callView(key));
  if (found || (hasOlder && kind !== "held" && !store.failure)) return found;
  const why = kind === "held" ? "This change no longer waits" : "This is not in the history";
  return messageView(
    "file",
    why,
    "It was rejected, has expired, or belongs to another folder.",
    h("a", { href: "#" }, "Go to the latest"),
  );
}

/** Returns a function that brings the same file or row back to the same place, with the focus. */
function rememberPlace() {
  const [anchor, { scrollY }] = [stops().find(isBelowTop), window];
  const [top, focused] = [anchor?.getBoundingClientRect().top, document.activeElement];
  const focusedStop = focused.closest("[data-stop]");
  return () => {
    const successor = (old) => old && stops().find((stop) => stop.dataset.stop === old.dataset.stop);
    const moved = scrollY > 0 && successor(anchor);
    scrollTo(0, moved ? window.scrollY + moved.getBoundingClientRect().top - top : scrollY);
    if (!focused.isConnected || focused === news)
      (successor(focusedStop) ?? main).focus({ preventScroll: true });
  };
}

/** @param {boolean} keepsPlace Whether this is the same view again, which then stays until its successor is ready. */
async function show(keepsPlace) {
  const attempt = ++attempts;
  const next = viewOfAddress();
  if (!next) {
    view = undefined;
    return loadOlder();
  }
  const loaded = next.files?.load();
  if (keepsPlace) await loaded;
  if (attempt !== attempts) return next.files?.close();
  const restorePlace = keepsPlace ? rememberPlace() : () => scrollTo(0, 0);
  view?.files?.close();
  view = next;
  fill(
    main,
    store.overview?.warnings.map((warning) => notice("warn", sentence(warning))),
    view.element,
  );
  restorePlace();
  drawFrame(view.update?.(false).news, keepsPlace);
}

/**
 * Draws all that is around the view.
 * @param {string | undefined} lacking What the view lacks.
 * @param {boolean} mayMove
 */
function drawFrame(lacking, mayMove) {
  const { overview, failure } = store;
  const isGone = failure?.code === "gone";
  const gone = [
    h("b", {}, "The server has stopped. "),
    "To go on, run ",
    h("code", {}, "rootbound review"),
    " again.",
  ];
  if (banner.dataset.message !== failure?.message) {
    fill(banner, failure && overview && notice("bad", isGone ? gone : sentence(failure.message)));
    if (failure) banner.dataset.message = failure.message;
    else delete banner.dataset.message;
  }
  document.body.classList.toggle("gone", isGone);
  document.body.classList.toggle("bare", !overview);
  document.title = spelledOut(
    `${overview?.held.length ? `(${overview.held.length}) ` : ""}${view.title} · Rootbound`,
  );
  if (!overview) return;
  fill(
    document.getElementById("roots"),
    overview.roots.map(path),
    !overview.isWritable && h("span.badge", {}, "read-only"),
  );
  const isDeferred = drawSidebar(view.sidebarKey, mayMove);
  news.hidden = !lacking && !isDeferred;
  fill(news, lacking ?? "New activity", h("b", {}, "Show"));
  menu.classList.toggle("waiting", overview.held.length > 0);
}

store.onChange = async (isOwn) => {
  if (!view?.sidebarKey) return view && store.failure && !isOwn ? drawFrame(undefined, false) : show(false);
  const { news: lacking, mustReload } = view.update(isOwn);
  if (mustReload) await show(true);
  else drawFrame(lacking, isOwn);
};

/** @param {boolean} isOpen Whether a narrow window shows the sidebar. */
function openMenu(isOpen) {
  menu.ariaExpanded = String(isOpen);
  document.body.classList.toggle("menu-open", isOpen);
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  sessionStorage.theme = root.theme = isDark ? "light" : "dark";
}

if (sessionStorage.theme) document.documentElement.dataset.theme = sessionStorage.theme;
const controls = { menu: () => openMenu(menu.ariaExpanded !== "true"), theme: switchTheme, help: showHelp };
for (const [id, act] of Object.entries(controls)) fill(document.getElementById(id), icon(id)).onclick = act;
news.onclick = () => (view.update?.(false).news ? show(true) : drawFrame(undefined, true));
sidebar.onpointerleave = () => view && drawFrame(view.update?.(false).news, true);
sidebar.onclick = ({ target }) => target.closest("a") && openMenu(false);
main.onclick = () => openMenu(false);
addEventListener("keydown", (event) => event.key === "Escape" && openMenu(false));
addEventListener("keydown", onKey);
addEventListener("hashchange", async () => {
  await show(false);
  if (!sidebar.contains(document.activeElement)) main.focus({ preventScroll: true });
});
history.scrollRestoration = "manual";
fill(main, h("div.skeleton", { role: "img", "aria-label": "Loading" }, h("i"), h("i"), h("i")));
await refresh(false);
watch();
