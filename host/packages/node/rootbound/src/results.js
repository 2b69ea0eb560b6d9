// Reads what the server answers.

import { ToolError } from "./errors.js";

/** @import { Result } from "../index.js" */
/** @typedef {{ type: "text", text: string } | { type: "image", data: string, mimeType: string }} Block */

/**
 * @param {{ content: Block[], isError?: boolean, _meta?: { "rootbound/entry"?: string } }} answer
 * @returns {Result}
 */
export function parseResult({ content, isError, _meta }) {
  /** @type {Result} */
  const result = { text: "", images: [] };
  for (const block of content) {
    if (block.type === "text") result.text += block.text;
    else result.images.push({ mediaType: block.mimeType, data: Buffer.from(block.data, "base64") });
  }
  if (isError) throw parseError(result.text);
  if (_meta?.["rootbound/entry"]) result.entry = _meta["rootbound/entry"];
  return result;
}

/**
 * Gives a result as text alone. That text describes each image, but the model must not think that it saw one.
 * @param {{ text: string, images: unknown[] }} result
 */
export function withoutImages({ text, images }) {
  return images.length === 0 ? text : `${text}\n[Images cannot be shown to you here.]`;
}

/**
 * An error starts with its code. Under `json`, that text is inside an object.
 * @param {string} text
 */
function parseError(text) {
  const message = text.startsWith("{") ? JSON.parse(text).error : text;
  const [code] = message.split(":", 1);
  return new ToolError(code, message);
}
