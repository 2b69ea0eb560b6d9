// A sandbox as the editor of the OpenAI Agents SDK's apply-patch tool, and the tools to read what it edits.

import { tool } from "@openai/agents";

import { ToolError, invalid } from "./errors.js";
import { withoutImages } from "./results.js";

/** @import { ApplyPatchResult } from "@openai/agents" */
/** @import * as Api from "../index.js" */

const ADDED_LINE = /^(\+|$)/;
const HUNK_LINE = /^([-+ ]|@@|\*\*\* End of File$|$)/;

/**
 * The SDK runs a turn's operations one after another, so their order needs no care here.
 * @type {typeof import("../openai-agents.js").editor}
 */
export const editor = (sandbox) => ({
  createFile: ({ path, diff }) => outcome(patch(sandbox, [`Add File: ${path}`], diff, ADDED_LINE)),
  updateFile({ path, diff, moveTo }) {
    const headers = [`Update File: ${path}`, ...(moveTo ? [`Move to: ${moveTo}`] : [])];
    return outcome(patch(sandbox, headers, diff, HUNK_LINE));
  },
  deleteFile: ({ path }) => outcome(sandbox.call("delete_file", { path })),
});

/** @type {typeof import("../openai-agents.js").readingTools} */
export const readingTools = async (sandbox) => {
  const reading = (await sandbox.tools()).filter(({ writes }) => !writes);
  return reading.map(({ name, description, inputSchema }) =>
    tool({
      name,
      description,
      parameters: /** @type {any} */ (inputSchema),
      // A strict schema cannot have optional arguments.
      strict: false,
      async execute(input, _context, details) {
        const args = /** @type {Record<string, unknown>} */ (input);
        return withoutImages(await sandbox.call(name, args, { signal: details?.signal }));
      },
      // By default, the SDK does not tell the model why a call failed.
      errorFunction: (_context, error) => (error instanceof ToolError ? error.message : "The call failed."),
    }),
  );
};

/**
 * Puts one operation in an envelope. A program approves an operation by its path, so neither the path nor
 * the diff may start a second one.
 * @param {Api.Sandbox} sandbox
 * @param {string[]} headers
 * @param {string} diff
 * @param {RegExp} allowed What each line of the diff must match.
 */
async function patch(sandbox, headers, diff, allowed) {
  if (headers.some((header) => /[\r\n]/.test(header))) throw invalid("A path cannot hold a line break.");
  const lines = diff.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  if (lines.at(-1) === "*** End Patch") lines.pop();
  const stray = lines.findIndex((line) => !allowed.test(line));
  if (stray >= 0) {
    throw invalid(
      `Line ${stray + 1} of the diff is not part of a change to this file. Start each line of a new file ` +
        "with +, and each line of an update with @@, +, - or a space.",
    );
  }
  // `@@` ends the headers, so that a first line of context cannot pass for an indented one.
  const head = ["Begin Patch", ...headers].map((header) => `*** ${header}`);
  return sandbox.call("apply_patch", { patch: [...head, "@@", ...lines, "*** End Patch"].join("\n") });
}

/**
 * A refusal is an answer for the model. Thrown, the SDK would also log it as the program's error.
 * @param {Promise<Api.Result>} call
 * @returns {Promise<ApplyPatchResult>}
 */
async function outcome(call) {
  try {
    return { status: "completed", output: (await call).text };
  } catch (error) {
    if (error instanceof ToolError) return { status: "failed", output: error.message };
    throw error;
  }
}
