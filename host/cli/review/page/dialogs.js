// Modal dialogs.

import { h } from "./dom.js";

/** @import {Child} from "./dom.js" */

const LISTED = 8;

/**
 * Shows a dialog whose first button has the focus.
 * @param {string} title
 * @param {Child} body
 * @param {[label: string, tone?: string][]} choices
 * @returns {Promise<string>} The chosen label, or nothing after Escape.
 */
export function choose(title, body, choices) {
  const buttons = choices.map(([label, tone = "plain"], index) =>
    h(`button.${tone}`, { autofocus: index === 0, onclick: () => dialog.close(label) }, label),
  );
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), body, h("footer", {}, buttons));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
}

/**
 * A second step, which Enter alone cancels.
 * @param {string} title
 * @param {Child} body
 * @param {string} label
 * @param {string} tone
 */
export async function confirm(title, body, label, tone) {
  return (await choose(title, body, [["Cancel"], [label, tone]])) === label;
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Child} draw
 */
export function shortList(items, draw) {
  const more = items.length - LISTED;
  return h(
    "ul",
    {},
    items.slice(0, LISTED).map((item) => h("li", {}, draw(item))),
    more > 0 && h("li", {}, `and ${more} more`),
  );
}
