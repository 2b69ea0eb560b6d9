// The public class. index.d.ts describes its methods.

import { fileURLToPath } from "node:url";

import { Connection } from "./connection.js";
import { ToolError, invalid } from "./errors.js";
import { parseOptions } from "./grant.js";
import { parseLog } from "./history.js";
import { parseResult } from "./results.js";

/** @import * as Api from "../index.js" */
/** @typedef {Omit<Api.Tool, "writes"> & { annotations: { readOnlyHint: boolean } }} Definition */

/** A program's call gets no page size that is meant for a model, and its text is not checked for slips. */
const TYPED = { "rootbound/typed": true };
/** In plain text, a file's last line can pass for a note or a cursor. */
const TYPED_JSON = { ...TYPED, "rootbound/json": true };

/** A sandbox that is dropped without `close` lets its child go when it is collected. */
const dropped = new FinalizationRegistry((/** @type {Connection} */ connection) => connection.close());

/** @implements {Api.Sandbox} */
export class Sandbox {
  #connection;
  /** @type {Set<Promise<unknown>>} The whole reads under way, which take a request for each page. */
  #reads = new Set();

  /** @param {Api.SandboxOptions} options */
  constructor(options) {
    const { grant, binary } = parseOptions(options);
    this.#connection = new Connection(grant, binary);
    dropped.register(this, this.#connection);
  }

  async tools() {
    /** @type {{ tools: Definition[] }} */
    const { tools } = await this.#connection.request("tools/list", {});
    return tools.map(({ name, description, inputSchema, annotations }) => {
      return { name, description, inputSchema, writes: !annotations.readOnlyHint };
    });
  }

  /**
   * @param {string} tool
   * @param {Record<string, unknown>} args
   * @param {Api.CallOptions} options
   */
  async call(tool, args = {}, options = {}) {
    if (typeof tool !== "string" || typeof args !== "object" || Array.isArray(args)) {
      throw invalid("A call takes a tool's name and an object of arguments.");
    }
    return callTool(this.#connection, { name: tool, arguments: args }, options);
  }

  /**
   * @param {Api.Path} path
   * @param {Api.ReadTextOptions} options
   */
  async readText(path, { encoding, ...options } = {}) {
    const pages = await this.#readPages({ path: plain(path), encoding }, options);
    return pages.join("");
  }

  /**
   * @param {Api.Path} path
   * @param {Api.CallOptions} [options]
   */
  async readBytes(path, options) {
    const pages = await this.#readPages({ path: plain(path), base64: true }, options);
    return Buffer.concat(pages.map((page) => Buffer.from(page, "base64")));
  }

  /**
   * @param {Api.Path} path
   * @param {string} text
   * @param {Api.CallOptions} [options]
   */
  async writeText(path, text, options) {
    if (typeof text !== "string") throw invalid("writeText takes a string. For bytes, use writeBytes.");
    await this.#write({ path: plain(path), content: text }, options);
  }

  /**
   * @param {Api.Path} path
   * @param {Uint8Array} data
   * @param {Api.CallOptions} [options]
   */
  async writeBytes(path, data, options) {
    if (!ArrayBuffer.isView(data))
      throw invalid("writeBytes takes a Uint8Array. For a string, use writeText.");
    const content = Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString("base64");
    await this.#write({ path: plain(path), content, base64: true }, options);
  }

  /** @param {string | Api.LogOptions} wanted */
  async log(wanted = {}) {
    return parseLog(await this.#connection.run("log", wanted));
  }

  /** @param {string | Api.DiffOptions} wanted */
  diff(wanted = {}) {
    return this.#connection.run("diff", wanted);
  }

  /**
   * @param {[wanted?: string | Api.UndoOptions]} given
   * @returns {Promise<Api.Undone>}
   */
  async undo(...given) {
    // A result without an entry must not take back the call before it.
    if (given.length > 0 && given[0] === undefined) throw invalid("`undefined` is no entry's id.");
    return JSON.parse(await this.#connection.run("undo", given[0] ?? {}));
  }

  /** @param {string} id */
  async approve(id) {
    await this.#connection.run("approve", String(id));
  }

  /** @param {string} id */
  async reject(id) {
    await this.#connection.run("reject", String(id));
  }

  async close() {
    if (this.#reads.size > 0) await Promise.allSettled(this.#reads);
    await this.#connection.close();
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }

  /**
   * @param {Record<string, unknown>} args
   * @param {Api.CallOptions} [options]
   */
  #write(args, options) {
    return callTool(this.#connection, { name: "write_file", arguments: args, _meta: TYPED }, options);
  }

  /**
   * @param {Record<string, unknown>} args
   * @param {Api.CallOptions} [options]
   * @returns {Promise<string[]>}
   */
  #readPages(args, options) {
    const read = readPages(this.#connection, args, options);
    this.#reads.add(read);
    return read.finally(() => this.#reads.delete(read));
  }
}

/**
 * @param {Connection} connection
 * @param {Record<string, unknown>} args
 * @param {Api.CallOptions} [options]
 * @returns {Promise<string[]>}
 */
async function readPages(connection, args, options) {
  const pages = [];
  let call = { name: "read_file", arguments: args };
  for (;;) {
    const { text, images } = await callTool(connection, { ...call, _meta: TYPED_JSON }, options);
    if (images.length > 0)
      throw new ToolError("not-text", `not-text: ${args.path} is an image. Use readBytes.`);
    const { content, cursor } = JSON.parse(text);
    pages.push(content);
    if (!cursor) return pages;
    call = { name: "fetch_full_result", arguments: { cursor } };
  }
}

/**
 * @param {Connection} connection
 * @param {object} call
 * @param {Api.CallOptions} options
 */
async function callTool(connection, call, { signal, ...unknown } = {}) {
  const [option] = Object.keys(unknown);
  if (option) throw invalid(`\`${option}\` is not an option of this method.`);
  return parseResult(await connection.request("tools/call", call, signal));
}

/** @param {Api.Path} path */
function plain(path) {
  return path instanceof URL ? fileURLToPath(path) : path;
}
