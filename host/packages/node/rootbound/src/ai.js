// A sandbox's tools for the Vercel AI SDK. Only this file needs the `ai` package.

import { jsonSchema } from "ai";

import { SDK_VERSION } from "./ai-version.cjs";
import { withoutImages } from "./results.js";
import { announce, inOrder } from "./step.js";

/** @import { Tool } from "ai" */
/** @import { Output } from "../ai.js" */
/** @import * as Api from "../index.js" */

/** @type {typeof import("../ai.js").aiTools} */
export const aiTools = async (sandbox, { images = false } = {}) => {
  const tools = await sandbox.tools();
  return Object.fromEntries(tools.map((tool) => [tool.name, adapt(sandbox, tool, images)]));
};

/**
 * An error is left to the SDK, which shows its message to the model and goes on.
 * @param {Api.Sandbox} sandbox
 * @param {Api.Tool} tool
 * @param {boolean} showsImages A tool is not told the provider, and some send an image on as base64 text.
 * @returns {Tool<Record<string, unknown>, Output>}
 */
function adapt(sandbox, { name, description, inputSchema, writes }, showsImages) {
  return {
    description,
    inputSchema: jsonSchema(inputSchema),
    // The SDK calls this in the model's order. The calls of one step share one `messages` array.
    onInputAvailable: ({ messages, toolCallId }) => announce(messages, toolCallId, writes),
    async execute(input, { messages = [], toolCallId, abortSignal }) {
      const call = () => sandbox.call(name, input, { signal: abortSignal });
      const { text, images } = await inOrder(messages, toolCallId, writes, call);
      return { text, images: images.map(inBase64) };
    },
    toModelOutput({ output: { text, images } }) {
      if (!showsImages) return { type: "text", value: withoutImages({ text, images }) };
      if (images.length === 0) return { type: "text", value: text };
      return { type: "content", value: [...images.map(imagePart), { type: "text", text }] };
    },
  };
}

/**
 * Version 7 warns of the form that version 6 needs.
 * @param {Output["images"][number]} image
 * @returns {any} Each version's types know only its own form.
 */
function imagePart({ mediaType, data }) {
  if (SDK_VERSION < 7) return { type: "image-data", mediaType, data };
  return { type: "file", mediaType, data: { type: "data", data } };
}

/** @param {Api.Image} image */
function inBase64({ mediaType, data }) {
  return { mediaType, data: Buffer.from(data).toString("base64") };
}
