// Turns a sandbox's options into the binary's `--grant`. The binary checks the values and the inner keys.

import { isAbsolute, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { SandboxError } from "./errors.js";

/** @import { History, Mount, Path, SandboxOptions } from "../index.js" */

/** @type {Record<keyof SandboxOptions, true>} */
const KNOWN = {
  root: true,
  mounts: true,
  readOnly: true,
  deny: true,
  denyWrite: true,
  ask: true,
  allow: true,
  quota: true,
  maxBytes: true,
  maxChars: true,
  tools: true,
  json: true,
  audit: true,
  history: true,
  component: true,
  limits: true,
  http: true,
  tenants: true,
  binary: true,
};

/**
 * @param {SandboxOptions} options
 * @returns {{ grant: string, binary: string | undefined }}
 */
export function parseOptions(options) {
  if (!isRecord(options)) throw badGrant('A Sandbox takes a plain object of options, such as { root: "output" }.');
  const unknown = Object.keys(options).find((key) => !Object.hasOwn(KNOWN, key));
  if (unknown !== undefined) {
    throw badGrant(`\`${unknown}\` is not an option. The options are ${Object.keys(KNOWN).join(", ")}.`);
  }
  const { binary, ...keys } = options;
  const grant = {
    ...keys,
    root: absolute("root", keys.root),
    mounts: mounts(keys.mounts),
    audit: absolute("audit", keys.audit),
    component: absolute("component", keys.component),
    history: history(keys.history),
  };
  return { grant: JSON.stringify(grant, refuseLoss), binary: absolute("binary", binary) };
}

/** @param {SandboxOptions["mounts"]} given */
function mounts(given = {}) {
  if (!isRecord(given)) throw badGrant('`mounts` must be an object, such as { data: "./data" }.');
  return Object.fromEntries(Object.entries(given).map(([name, value]) => [name, mount(name, value)]));
}

/**
 * @param {string} name
 * @param {Path | Mount} given
 */
function mount(name, given) {
  const keys = /** @type {Mount} */ (isRecord(given) ? given : { path: given });
  return { ...keys, path: absolute(`mounts.${name}`, keys.path) };
}

/**
 * Unlike the command, a library keeps no copies of files unless it is asked to.
 * @param {boolean | History} given
 */
function history(given = false) {
  if (typeof given !== "object" || !isRecord(given)) return given;
  return { ...given, dir: absolute("history.dir", given.dir) };
}

/**
 * Paths are settled now, so that a restart finds the same folders after a `chdir`.
 * @param {string} key
 * @param {Path | undefined} path
 */
function absolute(key, path) {
  if (path === undefined) return undefined;
  const isUrl = path instanceof URL || (typeof path === "string" && /^[a-z]{2,}:\/\//i.test(path));
  if (isUrl) return pathOfUrl(key, path);
  // An empty path would grant the working folder.
  if (typeof path !== "string" || path === "") throw badGrant(`\`${key}\` must be a path or a file URL.`);
  const isWindows = process.platform === "win32";
  // The binary fills in the home folder.
  if (path === "~" || path.startsWith("~/")) return path;
  if (isWindows && path.startsWith("~\\")) return `~/${path.slice(2)}`;
  // There, `\a` and `C:a` depend on the working folder too, and `..` follows no link.
  if (isWindows) return resolve(path);
  if (isAbsolute(path)) return path;
  // `resolve` would drop `link/..` without following the link.
  return `${process.cwd()}/${path}`;
}

/**
 * @param {string} key
 * @param {Path} url
 */
function pathOfUrl(key, url) {
  try {
    return fileURLToPath(url);
  } catch {
    throw badGrant(`\`${key}\` must be a path or a file URL, which ${url} is not.`);
  }
}

/**
 * JSON would turn these values into nothing, so that a quota of NaN would be no quota.
 * @param {string} key
 * @param {unknown} value
 */
function refuseLoss(key, value) {
  const isPlain = ["undefined", "boolean", "string"].includes(typeof value) || Number.isFinite(value);
  if (isPlain || Array.isArray(value) || isRecord(value)) return value;
  throw badGrant(`\`${key}\` cannot be ${String(value)}. Give plain data, or leave it out.`);
}

/** @param {unknown} value */
function isRecord(value) {
  if (Object.prototype.toString.call(value) !== "[object Object]") return false;
  // What an instance inherits, such as a getter for `readOnly`, would be lost. A test runner's objects
  // can have another realm's `Object.prototype`.
  const parent = Object.getPrototypeOf(value);
  return parent === null || (Object.getPrototypeOf(parent) === null && Object.keys(parent).length === 0);
}

/** @param {string} message */
function badGrant(message) {
  return new SandboxError("bad-grant", message);
}
