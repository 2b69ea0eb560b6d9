// The list of held changes and sessions. While the pointer is over it, no row comes, goes or moves.

import { arrange, button, fill, h } from "./dom.js";
import { author, badge, count, number, summary, when } from "./format.js";
import { icon } from "./icons.js";
import { areUndone, dropsOf, loadOlder, store } from "./store.js";

/** @import {Entry, Session} from "./api.js" */

const element = document.getElementById("sidebar");
const heldTitle = h("h2.waiting");
const sessionsTitle = h("h2", {}, "Sessions");
const none = h("p.none", {}, "None yet");
const older = button("button.older", {}, loadOlder, "Show older sessions");
/** @type {Map<string, HTMLElement>} */
let rows = new Map();

/** @param {Entry} entry */
function drawHeld(entry) {
  return [
    h("span.line", {}, h("b", {}, summary(entry)), when(entry.time)),
    h(
      "span.line",
      {},
      h("span", {}, `${author(entry)} · ${entry.tool}`),
      entry.isOutdated && badge("outdated", "bad"),
    ),
  ];
}

/** @param {Session} session */
function drawSession({ calls }) {
  const last = calls.at(-1);
  const undone = areUndone(calls) && badge(dropsOf(calls).length ? "dropped" : "undone");
  return [
    h("span.line", {}, h("b", {}, author(last)), when(last.time)),
    h(
      "span.line",
      {},
      h("span", {}, summary(last)),
      undone || h("span.calls", {}, count(calls.length, "call")),
    ),
  ];
}

/**
 * @param {string | undefined} currentKey
 * @param {boolean} mayMove Whether rows may move even under the pointer.
 * @returns {boolean} Whether some have yet to.
 */
export function drawSidebar(currentKey, mayMove) {
  const { held, sessions, hasOlder } = store.overview;
  const known = rows;
  rows = new Map();
  const row = (kind, key, content) => {
    const link = known.get(key) ?? h("a.row", { href: `#${kind}/${key}` });
    rows.set(key, link);
    return fill(link, content);
  };
  const wanted = [
    held.length > 0 && heldTitle,
    ...held.map((entry) => row("held", entry.id, drawHeld(entry))),
    sessionsTitle,
    ...sessions.map((session) => row("session", session.key, drawSession(session))),
    hasOlder ? older : sessions.length === 0 && none,
  ].filter(Boolean);
  fill(heldTitle, icon("held"), "Waiting for you", h("span.total", {}, number(held.length)));

  const isInOrder =
    wanted.length === element.children.length &&
    wanted.every((node, index) => element.children[index] === node);
  const isDeferred =
    !isInOrder && !mayMove && matchMedia("(hover: hover)").matches && element.matches(":hover");
  if (isDeferred) rows = new Map([...known, ...rows]);
  else arrange(element, wanted);
  for (const [key, link] of rows) link.ariaCurrent = key === currentKey ? "page" : null;
  return isDeferred;
}
