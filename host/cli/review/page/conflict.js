// Shows why an undo changed nothing, at each file that is in the way.

import { confirm, shortList } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { count, number, path } from "./format.js";
import { icon } from "./icons.js";
import { appendCode } from "./lines.js";

/** @import {Conflict} from "./api.js" */
/** @import {Files} from "./files.js" */

/**
 * @typedef {object} Place Where conflicts can be shown.
 * @property {HTMLElement} slot For those that have no card.
 * @property {Files} [files]
 */

const SHOWN_WITHOUT_CARD = 20;

let clearShown = () => {};

export function clearConflicts() {
  clearShown();
  clearShown = () => {};
}

/**
 * @param {string} heading
 * @param {string[]} lines
 */
function drawSide(heading, lines) {
  const drawn = lines.map((line) => appendCode(h("div"), line));
  return h(
    "div",
    {},
    h("h3", {}, heading),
    h("div.excerpt", {}, drawn.length ? drawn : h("i", {}, "nothing")),
  );
}

/**
 * @param {Conflict} conflict
 * @param {string} verb
 * @param {HTMLElement} footer
 */
function drawConflict({ path: name, cause, calls, overlaps }, verb, footer) {
  const links = calls
    .slice(0, 5)
    .map((id, index) => [index > 0 && ", ", h("a.id", { href: `#call/${id}` }, id)]);
  const culprits = calls.length > 0 && [
    ` Later ${calls.length > 1 ? "calls" : "call"}: `,
    links,
    calls.length > 5 ? " and more." : ".",
  ];
  const overlap = ({ line, now, undone }) =>
    h(
      "div.overlap",
      {},
      drawSide(`Now, at line ${number(line)}`, now),
      drawSide(`${verb} would put`, undone),
    );
  const cited = h(
    "p",
    {},
    icon("alert"),
    h("span", {}, h("b", {}, "Conflict: "), path(name), ` ${cause}.`, culprits),
  );
  return h(
    "div.conflict",
    { role: "group", "aria-label": `Conflict in ${name}`, tabindex: -1 },
    cited,
    overlaps.map(overlap),
    footer,
  );
}

/**
 * @param {Conflict[]} conflicts
 * @param {Place} place
 * @param {"Drop" | "Restore"} verb
 * @param {() => Promise<void>} force
 */
export function showConflicts(conflicts, { slot, files }, verb, force) {
  const askToForce = async () => {
    const body = [
      h(
        "p",
        {},
        `The later changes to ${conflicts.length > 1 ? "these files" : "this file"} will be overwritten, yours too:`,
      ),
      shortList(conflicts, (conflict) => path(conflict.path)),
      h("p", {}, "The history keeps what is overwritten, so you can take this back."),
    ];
    if (await confirm(`${verb} anyway?`, body, "Overwrite", "danger")) await force();
  };
  const extent = conflicts.length > 1 ? ` ${count(conflicts.length, "file")} are in conflict.` : "";
  const footer = () =>
    h(
      "footer",
      {},
      h("span", {}, `Nothing was changed.${extent}`),
      button("button", {}, clearConflicts, "Leave it"),
      button("button.caution", {}, askToForce, `${verb} anyway…`),
    );

  const cardOf = (conflict) => files?.cards.get(conflict.path);
  const cards = conflicts.map(cardOf).filter(Boolean);
  const others = conflicts.filter((conflict) => !cardOf(conflict));
  for (const conflict of conflicts.filter(cardOf))
    cardOf(conflict).notice = () => drawConflict(conflict, verb, footer());
  files?.redraw((card) => card.notice);
  fill(
    slot,
    others.slice(0, SHOWN_WITHOUT_CARD).map((conflict) => drawConflict(conflict, verb, footer())),
  );
  clearShown = () => {
    for (const card of cards) card.notice = undefined;
    const cleared = new Set(cards);
    files?.redraw((card) => cleared.has(card));
    fill(slot);
  };

  if (!others.length && !cards[0].isDrawn) files.reveal(cards[0]);
  if (!others.length) cards[0].element.hidden = false;
  const first = (others.length ? slot : cards[0].element).querySelector(".conflict");
  first.scrollIntoView({ block: "nearest" });
  first.focus({ preventScroll: true });
}
