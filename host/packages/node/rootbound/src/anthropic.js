// Anthropic's text editor and memory tools, for that SDK's tool runner. Only the types need the SDK.

import { ToolError, invalid } from "./errors.js";

/** @import { Content } from "../anthropic.js" */
/** @import * as Api from "../index.js" */
/** @typedef {(tool: string, args: Record<string, unknown>) => Promise<Api.Result>} Call */
/** @typedef {Record<string, (call: Call, input: any) => Promise<Api.Result>>} Commands */

/** These tools have no argument for a cursor, so `view` takes one as a path with this prefix. */
const CURSOR = "cursor:";
const CUT_NOTE = /(\n\[.*)call fetch_full_result with cursor "([^"]+)"\]$/;

/** @type {WeakMap<Api.Sandbox, Promise<unknown>>} Each sandbox's latest command. */
const latest = new WeakMap();

/**
 * The tools' schemas lack `as_is`, `replace_all` and `overwrite`. Refusals name them, so they are passed on.
 * @type {Commands}
 */
const EDITOR = {
  view,
  create: (call, { path, file_text, as_is }) => call("write_file", { path, content: file_text, as_is }),
  str_replace(call, { path, old_str, new_str, replace_all, as_is }) {
    const edits = [{ old_text: old_str, new_text: new_str ?? "", replace_all }];
    return call("edit_file", { path, edits, as_is });
  },
  insert,
};

/** @type {Commands} */
const MEMORY = {
  ...EDITOR,
  create(call, { path, file_text, as_is }) {
    return call("write_file", { path, content: file_text, mode: "create", as_is });
  },
  delete: (call, { path }) => ifFolder(call("delete_file", { path }), () => call("delete_tree", { path })),
  rename(call, { old_path, new_path, overwrite }) {
    return call("move_file", { source: old_path, destination: new_path, overwrite });
  },
};

/** @type {typeof import("../anthropic.js").textEditor} */
export const textEditor = (sandbox) => ({
  type: "text_editor_20250728",
  name: "str_replace_based_edit_tool",
  parse: (input) => ({ .../** @type {object} */ (input) }),
  run: (input, context) => runInOrder(sandbox, EDITOR, input, context?.signal),
});

/** @type {typeof import("../anthropic.js").memory} */
export const memory = (sandbox) => ({
  type: "memory_20250818",
  name: "memory",
  parse: (input) => ({ .../** @type {object} */ (input) }),
  run: (input, context) => runInOrder(sandbox, MEMORY, fromMemories(input), context?.signal),
});

/**
 * Makes `/memories` stand for the root, so that the sandbox refuses any path that leaves it.
 * @param {Record<string, unknown>} input
 */
function fromMemories(input) {
  const mapped = { ...input };
  for (const key of ["path", "old_path", "new_path"]) {
    const path = input[key];
    if (typeof path === "string") mapped[key] = path.replace(/^\/memories(\/+|$)/, "") || ".";
  }
  return mapped;
}

/**
 * The runner starts a turn's commands at once, in the model's order, and some take two calls. So each waits
 * for the one before. An error is left to the runner, which shows its message to the model and goes on.
 * @param {Api.Sandbox} sandbox
 * @param {Commands} commands
 * @param {Record<string, unknown>} input
 * @param {AbortSignal | null} [signal]
 */
async function runInOrder(sandbox, commands, input, signal) {
  const name = String(input.command);
  if (!Object.hasOwn(commands, name)) {
    throw invalid(`\`command\` must be one of ${Object.keys(commands).join(", ")}.`);
  }
  /** @type {Call} */
  const call = (tool, args) => sandbox.call(tool, args, { signal: signal ?? undefined });
  const result = Promise.resolve(latest.get(sandbox)).then(() => commands[name](call, input));
  latest.set(sandbox, Promise.allSettled([result]));
  return toContent(await result);
}

/** @type {Commands[string]} */
async function view(call, { path, view_range }) {
  const range = view_range ?? [1, -1];
  if (!Array.isArray(range) || range.length !== 2 || !range.every(Number.isInteger)) {
    throw invalid("`view_range` must be [first, last], counted from 1. A last line of -1 is the end.");
  }
  const [first, last] = range;
  const lines = { start_line: first, end_line: last === -1 ? undefined : last, line_numbers: true };
  const result = await (String(path).startsWith(CURSOR)
    ? call("fetch_full_result", { cursor: path.slice(CURSOR.length) })
    : ifFolder(call("read_file", { path, ...lines }), () => call("list_dir", { path, depth: 2 })));
  const text = result.text.replace(CUT_NOTE, (_, note, cursor) => {
    const [, from, to] = /\(lines (\d+)-(\d+)\)/.exec(note) ?? [];
    // A range would not get further in a listing, or in a line that is longer than a page.
    if (from === to) return `${note}view the path "${CURSOR}${cursor}"]`;
    return `${note}view the file with view_range [${to}, ${last}]]`;
  });
  return { ...result, text };
}

/**
 * A diff without context inserts by line number in one step, and keeps the file's encoding and line ends.
 * @type {Commands[string]}
 */
async function insert(call, { path, insert_line, insert_text, new_str, as_is }) {
  // Earlier versions of the tool had the text in `new_str`.
  const text = insert_text ?? new_str;
  if (!Number.isInteger(insert_line) || insert_line < 0 || typeof text !== "string") {
    throw invalid("insert takes `insert_text`, and `insert_line`: the line before it, or 0 for the top.");
  }
  // The diff would create a missing file.
  await call("file_info", { path });
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  // Without `./`, a first folder named `a` or `b` could pass for a diff's prefix.
  const name = JSON.stringify(/^(\/|file:)/.test(path) ? path : `./${path}`);
  const head = `--- ${name}\n+++ ${name}\n@@ -${insert_line},0 +${insert_line + 1},${lines.length} @@\n`;
  return call("apply_patch", { patch: head + lines.map((line) => `+${line}\n`).join(""), as_is });
}

/**
 * @param {Promise<Api.Result>} forFile
 * @param {() => Promise<Api.Result>} forFolder
 */
function ifFolder(forFile, forFolder) {
  return forFile.catch((error) => {
    if (error instanceof ToolError && error.code === "is-directory") return forFolder();
    throw error;
  });
}

/**
 * @param {Api.Result} result
 * @returns {Content}
 */
function toContent({ text, images }) {
  if (images.length === 0) return text;
  const blocks = images.map(({ mediaType, data }) => {
    const source = { type: "base64", media_type: mediaType, data: Buffer.from(data).toString("base64") };
    return { type: "image", source };
  });
  return /** @type {Content} */ ([...blocks, { type: "text", text }]);
}
