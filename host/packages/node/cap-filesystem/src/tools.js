// The four tools. Their names, arguments and short phrases are those that the harness's users match on.

import { StringDecoder } from "node:string_decoder";

import { ToolError } from "rootbound";

/** @import { LocalTool } from "../index.js" */
/** @import { Config } from "./config.js" */
/** @import { Page, Workspace } from "./workspace.js" */

/**
 * @typedef {object} Request
 * @property {string} path
 * @property {Record<string, unknown>} input
 * @property {number} maxBytes
 * @property {(tool: string, args: Record<string, unknown>) => Promise<Page>} call
 */

/**
 * @typedef {object} Tool
 * @property {string} name
 * @property {(maxBytes: number) => string} describe
 * @property {Record<string, object>} properties
 * @property {string[]} [required]
 * @property {string} [defaultPath]
 * @property {Record<string, string>} phrases The words for an error code, which come before the path.
 * @property {(request: Request) => Promise<string>} run
 */

const PATH = { type: "string", description: "Relative to the root, or absolute and inside it" };

/** @type {Tool} */
const READ_FILE = {
  name: "fs.read_file",
  describe: (maxBytes) => `Get the text of a file in the root, as UTF-8. It is cut after ${maxBytes} bytes.`,
  properties: { path: PATH },
  required: ["path"],
  phrases: { "not-found": "file not found" },
  async run({ path, maxBytes, call }) {
    const page = await call("read_file", { path, encoding: "utf-8" });
    const bytes = Buffer.from(page.content);
    if (!page.cursor && bytes.length <= maxBytes) return page.content;
    // The decoder holds back a character that the cut divides.
    const start = new StringDecoder().write(bytes.subarray(0, maxBytes));
    const info = await call("file_info", { path });
    const size = /^size: (\d+)$/m.exec(info.content)?.[1];
    return `${start}\n\n[... truncated at ${maxBytes} bytes; full file was ${size} bytes ...]`;
  },
};

/** @type {Tool} */
const LIST_DIR = {
  name: "fs.list_dir",
  describe: () =>
    "Show what a folder in the root holds, one entry a line. Without a path, it shows the root.",
  properties: { path: PATH },
  defaultPath: ".",
  phrases: { "not-found": "directory not found" },
  async run({ path, call }) {
    let page = await call("list_dir", { path });
    let listing = page.content;
    while (page.cursor) {
      page = await call("fetch_full_result", { cursor: page.cursor });
      listing += page.content;
    }
    return listing.replace(/\n$/, "");
  },
};

/** @type {Tool} */
const WRITE_FILE = {
  name: "fs.write_file",
  describe: (maxBytes) =>
    `Create or replace a file in the root, with its folders. It takes up to ${maxBytes} bytes.`,
  properties: {
    path: PATH,
    content: { type: "string", description: "All of the file's text" },
    as_is: { type: "boolean", description: "Write content that was refused as a likely slip" },
  },
  required: ["path", "content"],
  phrases: {},
  async run({ path, input: { content, as_is }, maxBytes, call }) {
    if (typeof content !== "string") throw new Error("missing `content` (must be a string)");
    const bytes = Buffer.from(content);
    if (bytes.length > maxBytes) throw new Error(`content exceeds cap of ${maxBytes} bytes`);
    // Decoding the bytes turns half of a surrogate pair, which the server would refuse, into U+FFFD.
    await call("write_file", { path, content: bytes.toString(), as_is });
    return `fs.write_file: wrote ${bytes.length} bytes to ${path}`;
  },
};

/** @type {Tool} */
const DELETE_FILE = {
  name: "fs.delete_file",
  describe: () => "Remove one file from the root. It does not remove folders.",
  properties: { path: PATH },
  required: ["path"],
  phrases: { "not-found": "file not found", "is-directory": "refusing to delete directory" },
  async run({ path, call }) {
    await call("delete_file", { path });
    return `fs.delete_file: deleted ${path}`;
  },
};

/**
 * @param {Workspace} workspace
 * @param {Config} config
 * @returns {LocalTool[]}
 */
export function localTools(workspace, { grant, maxBytes }) {
  const tools = grant.readOnly ? [READ_FILE, LIST_DIR] : [READ_FILE, LIST_DIR, WRITE_FILE, DELETE_FILE];
  return tools.map((tool) => ({
    definition: define(tool, maxBytes),
    handler: handler(tool, workspace, maxBytes),
  }));
}

/**
 * @param {Tool} tool
 * @param {number} maxBytes
 * @returns {LocalTool["definition"]}
 */
function define({ name, describe, properties, required }, maxBytes) {
  return {
    name,
    description: describe(maxBytes),
    source: "pack:cap-filesystem",
    inputSchema: { type: "object", additionalProperties: false, properties, ...(required && { required }) },
  };
}

/**
 * @param {Tool} tool
 * @param {Workspace} workspace
 * @param {number} maxBytes
 * @returns {LocalTool["handler"]}
 */
function handler(tool, workspace, maxBytes) {
  return async ({ input, signal }) => {
    const given = /** @type {Record<string, unknown>} */ (input ?? {});
    const path = given.path ?? tool.defaultPath;
    if (typeof path !== "string" || path === "") {
      return { content: `${tool.name}: missing \`path\` (path must be a non-empty string)`, isError: true };
    }
    /** @type {Request["call"]} */
    const call = (name, args) => workspace.call(name, args, signal);
    try {
      return { content: await tool.run({ path, input: given, maxBytes, call }) };
    } catch (error) {
      return { content: `${tool.name}: ${explain(error, tool, path)}`, isError: true };
    }
  };
}

/**
 * @param {unknown} error
 * @param {Tool} tool
 * @param {string} path
 */
function explain(error, tool, path) {
  if (error instanceof ToolError) {
    if (error.code === "outside-root") return `path "${path}" escapes the configured root`;
    if (error.code in tool.phrases) return `${tool.phrases[error.code]}: ${path}`;
  }
  return error instanceof Error ? error.message : String(error);
}
