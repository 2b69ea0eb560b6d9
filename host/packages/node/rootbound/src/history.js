// The history, through the commands that a person would run. No tool call leads to these.

import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

import { cannotStart } from "./binary.js";
import { SandboxError, ToolError, invalid } from "./errors.js";

/** @import * as Api from "../index.js" */

const FAILED = 1;
const OWN_OPTIONS = { log: ["limit"], diff: ["text"], undo: ["dryRun", "force"], approve: [], reject: [] };

/**
 * No value can pass for a flag or a folder.
 * @param {keyof OWN_OPTIONS} command
 * @param {string | (Api.Selection & Record<string, any>)} wanted
 * @returns {string[]}
 */
export function historyArguments(command, wanted) {
  if (wanted === null) throw invalid("`null` is no entry's id.");
  const { ids = [], paths = [], ...options } = typeof wanted === "string" ? { ids: [wanted] } : wanted;
  const flags = [paths].flat().map((path) => `--path=${path instanceof URL ? fileURLToPath(path) : path}`);
  for (const [name, value] of Object.entries(options)) {
    if (!["since", "until", "session", ...OWN_OPTIONS[command]].includes(name)) {
      throw invalid(`\`${name}\` is not an option of this method.`);
    }
    const flag = name === "dryRun" ? "--dry-run" : `--${name}`;
    if (value === true) flags.push(flag);
    else if (value !== undefined && value !== false) {
      flags.push(`${flag}=${value instanceof Date ? value.toISOString() : value}`);
    }
  }
  return [...flags, "--", ...[ids].flat()];
}

/**
 * @param {string} binary
 * @param {string[]} args
 * @param {string | undefined} cwd
 * @returns {Promise<string>}
 */
export function run(binary, args, cwd) {
  return new Promise((resolve, reject) => {
    execFile(binary, args, { cwd, maxBuffer: Infinity, windowsHide: true }, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (typeof error.code === "string") reject(cannotStart(binary, { ...error, code: error.code }));
      else if (error.code !== FAILED) {
        reject(new SandboxError(error.signal ? "crashed" : "bad-grant", stderr.trim()));
      } else {
        const { code, error: message } = JSON.parse(stdout.trimEnd().split("\n").at(-1) ?? "");
        reject(new ToolError(code, message));
      }
    });
  });
}

/**
 * @param {string} output
 * @returns {Api.Entry[]}
 */
export function parseLog(output) {
  const entries = output.split("\n").filter(Boolean);
  return entries.map((line) => JSON.parse(line)).map((entry) => ({ ...entry, time: new Date(entry.time) }));
}
