// A person approves by what they see, so no character may hide, or reorder its neighbours.

const UNSEEN = String.raw`[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\uFFFC]`;
const EMOJI = String.raw`\p{Extended_Pictographic}`;
// A joiner or a variation selector inside an emoji is drawn as a part of it.
const IN_EMOJI = String.raw`(?<=${EMOJI})\uFE0F|(?<=${EMOJI}[\uFE0F\p{Emoji_Modifier}]?)\u200D(?=${EMOJI})`;
const runsExcept = (allowed) => new RegExp(`((?:(?!${allowed}|${IN_EMOJI})${UNSEEN})+)`, "u");
const IN_CODE = runsExcept("[ \\t]");
const IN_PROSE = runsExcept(" ");
const NAMES = { "\0": "NUL", "\t": "TAB", "\n": "LF", "\r": "CR", "\x1b": "ESC", " ": "SP" };

/** @param {string} run */
function spell(run) {
  const code = (character) => character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
  return Array.from(run, (character) => NAMES[character] ?? `U+${code(character)}`).join(" ");
}

/** @param {string} run */
function mark(run) {
  const element = document.createElement("span");
  element.className = "unseen";
  element.title = "An invisible or control character";
  element.textContent = spell(run);
  return element;
}

/**
 * @param {string} text
 * @param {boolean} [keepsTabs]
 * @returns {(string | Node)[]} The text, with a mark in place of each character that would not show.
 */
export function visible(text, keepsTabs = false) {
  const parts = text.split(keepsTabs ? IN_CODE : IN_PROSE);
  return parts.map((part, index) => (index % 2 ? mark(part) : part)).filter((part) => part !== "");
}

/**
 * Like `visible`, and also marks the spaces at the ends.
 * @param {string} name
 */
export function visibleName(name) {
  const parts = name.split(/(^ +| +$)/);
  return parts.flatMap((part, index) => (index % 2 ? mark(part) : visible(part)));
}

/**
 * Like `visible`, for an attribute or the window's title.
 * @param {string} text
 */
export function spelledOut(text) {
  return text
    .split(IN_PROSE)
    .map((part, index) => (index % 2 ? `<${spell(part)}>` : part))
    .join("");
}
