// What the page says about itself: notices in place, empty states, and the toast.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

/** @import {Child} from "./dom.js" */

const TOAST_MILLISECONDS = 12_000;

/**
 * @param {"plain" | "good" | "warn" | "bad"} tone
 * @param {...Child} children
 */
export function notice(tone, ...children) {
  return h(
    `div.notice.${tone}`,
    {},
    tone !== "plain" && icon(tone === "good" ? "check" : "alert"),
    h("div", {}, children),
  );
}

/**
 * @param {Parameters<typeof icon>[0]} symbol
 * @param {string} title
 * @param {Child} text
 * @param {Child} [action]
 */
export function emptyState(symbol, title, text, action) {
  return h("div.empty", {}, icon(symbol), h("h2", {}, title), h("p", {}, text), action);
}

let timer;

/**
 * Says what an action did. A failure stays until it is closed.
 * @param {"good" | "bad"} tone
 * @param {Child} text
 * @param {Child} [action]
 */
export function toast(tone, text, action) {
  const place = document.getElementById("toast");
  const close = () => fill(place);
  const closer = h("button.quiet", { "aria-label": "Close", onclick: close }, icon("cross"));
  fill(
    place,
    h(`div.${tone}`, {}, icon(tone === "good" ? "check" : "alert"), h("span", {}, text), action, closer),
  );
  const closeUnlessUsed = () => {
    if (place.matches(":hover, :focus-within")) timer = setTimeout(closeUnlessUsed, TOAST_MILLISECONDS);
    else close();
  };
  clearTimeout(timer);
  if (tone === "good") timer = setTimeout(closeUnlessUsed, TOAST_MILLISECONDS);
}
