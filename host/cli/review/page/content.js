// The body of one file's change, and what it leaves unshown.

import { button, h } from "./dom.js";
import { count, size } from "./format.js";
import { drawLines } from "./lines.js";

/** @import {Content, Part, Side, Text} from "./api.js" */

/**
 * @typedef {object} Options
 * @property {boolean} isSplit
 * @property {(wanted: {isLarge: true, isWhole?: true}) => Promise<void>} showMore
 */

const LINK = "120000";
const EXECUTABLE = "100755";

const blank = (...children) => h("div.blank", {}, children);

/**
 * @param {Content | undefined} content
 * @returns {Text | undefined}
 */
export function textOf(content) {
  return content?.kind === "text" ? content : (content?.text ?? undefined);
}

/**
 * Why a person cannot see all that this changes, if they cannot.
 * @param {Part} part
 */
export function whyUnshown({ content }) {
  if (!content) return "not loaded yet";
  if (content.kind === "missing") return "too large or unreadable";
  if (content.kind === "binary")
    return content.sides.some((side) => side?.image) ? "only as a picture" : "binary";
  if (content.kind === "same") return undefined;
  if (!content.hunks) return content.canShow ? "large, and collapsed" : "too large";
  return content.isDocument ? "only its text" : undefined;
}

/**
 * What the lines themselves do not tell.
 * @param {Part} part
 */
function remarks({ content, modes: [before, after] }) {
  const text = textOf(content);
  const encodings = [...new Set(text?.encodings.filter(Boolean))];
  return [
    (after ?? before) === LINK && "A symbolic link. The line is its target.",
    after === EXECUTABLE && before !== EXECUTABLE && (before ? "Made executable." : "Executable."),
    before === EXECUTABLE && after && after !== EXECUTABLE && "No longer executable.",
    text?.isDocument && "The document's text. Its layout, pictures and macros are not compared.",
    encodings.some((name) => name !== "UTF-8") && `Encoding: ${encodings.join(" → ")}.`,
    text?.hasCrlf && "Lines end in CRLF.",
  ].filter(Boolean);
}

/**
 * @param {Text} text
 * @param {Options} options
 */
function drawText(text, { isSplit, showMore }) {
  const changed = count(text.added + text.removed, "changed line");
  if (text.hunks?.length === 0) return blank("The text is the same.");
  if (text.hunks) return drawLines(text, isSplit, () => showMore({ isLarge: true, isWhole: true }));
  if (!text.canShow)
    return blank(`Too large to show here, with ${changed}. `, h("code", {}, "rootbound diff"), " prints it.");
  return blank(
    h("p", {}, `A large diff, with ${changed}.`),
    button("button", {}, () => showMore({ isLarge: true }), "Show the diff"),
  );
}

/**
 * @param {Side?} side
 * @param {number} index
 */
function drawSide(side, index) {
  if (!side) return undefined;
  const [label, facts] = [index ? "After" : "Before", h("span", {}, size(side.size))];
  const frame = h(
    "div.frame",
    {},
    side.size === 0 ? "Empty" : side.isText ? "Text, shown below" : "Binary, not shown",
  );
  if (side.image) {
    const image = h("img", {
      alt: `The image ${label.toLowerCase()} the change`,
      onload: () => facts.prepend(`${image.naturalWidth} × ${image.naturalHeight} · `),
      onerror: () => frame.replaceChildren("A damaged image, not shown"),
    });
    image.src = side.image;
    frame.replaceChildren(image);
  }
  return h(`figure.${index ? "added" : "removed"}`, {}, h("figcaption", {}, h("b", {}, label), facts), frame);
}

/**
 * @param {{sides: (Side?)[], text: Text?}} content
 * @param {Options} options
 */
function drawBinary({ sides, text }, options) {
  const present = sides.filter(Boolean);
  const hasText = text && text.added + text.removed > 0;
  if (!hasText && !present.some((side) => side.image)) {
    return blank(`A binary file, not shown: ${present.map((side) => size(side.size)).join(" → ")}.`);
  }
  return [h("div.sides", {}, sides.map(drawSide)), hasText && drawText(text, options)];
}

/**
 * @param {Part} part
 * @param {Options} options
 */
export function drawContent(part, options) {
  const { content, action } = part;
  if (!content) return h("div.blank.loading", {}, "Loading…");
  const said = remarks(part);
  const bodies = {
    text: () => drawText(content, options),
    binary: () => drawBinary(content, options),
    same: () =>
      blank(part.modes.every(Boolean) || action === "moved" ? "The content is the same." : "An empty file."),
    missing: () => blank("Not shown: a version is over 16 MiB, or could not be kept or read."),
  };
  return [said.length > 0 && h("p.remarks", {}, said.join(" ")), bodies[content.kind]()];
}
