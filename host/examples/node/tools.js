// Rootbound's tools in Node, through jco.

import { Buffer } from "node:buffer";
import { transpile } from "@bytecodealliance/jco-transpile";
import { WASIShim } from "@bytecodealliance/preview2-shim/instantiation";

const { WebAssembly } = globalThis;

export class ToolError extends Error {
  /** @param {{code: string, message: string}} error */
  constructor({ code, message }) {
    super(`${code}: ${message}`);
    this.code = code;
  }
}

/**
 * @typedef {object} Tools
 * @property {() => {name: string, description: string, inputSchema: string, hints: string[]}[]} list
 * @property {(tool: string, args: object) => string} call Throws a {@link ToolError} if the tool fails.
 */

/**
 * Compiles a component, which takes seconds. The function that it returns confines the tools to a folder.
 * @param {string} file
 * @returns {Promise<(folder: string, settings?: Record<string, string>) => Tools>}
 */
export async function load(file) {
  const { files } = await transpile(file, { name: "tools", instantiation: "sync" });
  const glue = Buffer.from(files["tools.js"]).toString("base64");
  const { instantiate } = await import(`data:text/javascript;base64,${glue}`);
  const cores = Object.keys(files).filter((name) => name.endsWith(".wasm"));
  const modules = new Map(cores.map((name) => [name, new WebAssembly.Module(Buffer.from(files[name]))]));

  return (folder, settings = {}) => {
    const pairs = Object.entries(settings);
    // A fresh instance for each call, so that no call can affect the next.
    const fresh = () => {
      const shim = new WASIShim({ sandbox: { preopens: { ".": folder }, env: {}, enableNetwork: false } });
      return instantiate((/** @type {string} */ name) => modules.get(name), shim.getImportObject()).tools;
    };
    return {
      list: () => fresh().listTools(pairs),
      call(tool, args) {
        try {
          return fresh().callTool(pairs, tool, JSON.stringify(args)).text;
        } catch (thrown) {
          // jco throws a tool's error as a plain record, and a trap as an Error.
          throw thrown instanceof Error ? thrown : new ToolError(/** @type {ToolError} */ (thrown));
        }
      },
    };
  };
}
