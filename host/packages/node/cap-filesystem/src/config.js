// Reads the pack's `config` block.

import { homedir } from "node:os";
import { resolve, sep } from "node:path";

/** @typedef {import("rootbound").SandboxOptions & { root: string }} Grant */
/** @typedef {{ grant: Grant, maxBytes: number }} Config */

const DEFAULT_MAX_BYTES = 1 << 20;
const KEYS = [
  "root",
  "readOnly",
  "maxBytes",
  "deny",
  "denyWrite",
  "ask",
  "allow",
  "quota",
  "audit",
  "history",
  "limits",
];

/**
 * @param {Record<string, unknown>} config
 * @returns {Config}
 */
export function parseConfig(config) {
  const { root } = config;
  if (typeof root !== "string" || root === "") {
    throw new Error(
      "cap-filesystem: `config.root` is required. Set it to the folder that the agent may use.",
    );
  }
  // Ignoring `readonly` would leave the root writable.
  const unknown = Object.keys(config).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) {
    throw new Error(`cap-filesystem: \`config.${unknown}\` is not a key. The keys are ${KEYS.join(", ")}.`);
  }
  const maxBytes = parseMaxBytes(config.maxBytes);
  const grant = {
    ...config,
    root: parseRoot(root),
    readOnly: parseReadOnly(config.readOnly),
    // The tools apply a small cap themselves, since it must not cut a listing.
    maxBytes: Math.max(maxBytes, DEFAULT_MAX_BYTES),
    json: true,
  };
  return { grant, maxBytes };
}

/** @param {string} given */
function parseRoot(given) {
  // A folder of that very name would be shared by every tenant.
  const placeholder = /\$\{[^}]*\}|\{tenant\}/.exec(given);
  if (placeholder) {
    throw new Error(`cap-filesystem: \`config.root\` holds ${placeholder[0]}, which nothing filled in.`);
  }
  return resolve(given.replace(sep === "/" ? /^~(?=\/|$)/ : /^~(?=[\\/]|$)/, homedir));
}

/**
 * A variable that the harness fills in arrives as text.
 * @param {unknown} given
 */
function parseReadOnly(given) {
  if (given === true || given === "true") return true;
  if (given === false || given === "false" || given === undefined || given === null) return false;
  throw new Error("cap-filesystem: `config.readOnly` must be true or false.");
}

/**
 * As in the pack that this replaces, anything but a positive number means the default.
 * @param {unknown} given
 */
function parseMaxBytes(given) {
  const isUsable = typeof given === "number" && Number.isFinite(given) && given > 0;
  return isUsable ? Math.floor(given) : DEFAULT_MAX_BYTES;
}
