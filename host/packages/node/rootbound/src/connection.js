// Keeps a child ready for a sandbox's requests. No request is ever sent twice.

import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";

import { findBinary } from "./binary.js";
import { Child } from "./child.js";
import { SandboxError } from "./errors.js";
import { historyArguments, run } from "./history.js";

export class Connection {
  #grant;
  #binary;
  /** A deny pattern may be a path from the working folder, so every child starts in the same one. */
  #cwd = process.cwd();
  /** @type {Child | undefined} */
  #child;
  /** @type {Promise<Child> | undefined} */
  #ready;
  /** @type {Set<Promise<unknown>>} */
  #requests = new Set();
  #isClosed = false;

  /**
   * @param {string} grant
   * @param {string | undefined} binary
   */
  constructor(grant, binary) {
    this.#grant = grant;
    this.#binary = binary;
  }

  /**
   * @param {string} method
   * @param {object} params
   * @param {AbortSignal} [signal]
   * @returns {Promise<any>}
   */
  async request(method, params, signal) {
    if (this.#isClosed) throw new SandboxError("closed", "This Sandbox is closed.");
    // One signal often serves many calls, which Node would report as a leak.
    if (signal) setMaxListeners(Infinity, signal);
    signal?.throwIfAborted();
    // An idle child may have died unnoticed. Asking it first keeps that from costing a call.
    if (!this.#ready || this.#requests.size === 0 || this.#child?.hasFailed) {
      this.#ready = this.#liveChild(this.#ready);
    }
    const request = unlessAborted(this.#ready, signal).then((child) => child.request(method, params, signal));
    this.#requests.add(request);
    try {
      return await request;
    } finally {
      this.#requests.delete(request);
    }
  }

  /**
   * Runs another command under the same grant, after the calls that were made. Gives what it printed.
   * @param {"log" | "diff" | "undo" | "approve" | "reject"} command
   * @param {string | object} wanted
   */
  async run(command, wanted) {
    if (this.#isClosed) throw new SandboxError("closed", "This Sandbox is closed.");
    const args = [command, "--grant", this.#grant, "--json", ...historyArguments(command, wanted)];
    await Promise.allSettled(this.#requests);
    return run(this.#binary ?? findBinary(), args, existsSync(this.#cwd) ? this.#cwd : undefined);
  }

  async close() {
    this.#isClosed = true;
    await Promise.allSettled([this.#ready, ...this.#requests]);
    await this.#child?.stop();
  }

  /** @param {Promise<Child> | undefined} earlier An attempt that may still be under way. */
  async #liveChild(earlier) {
    await Promise.allSettled([earlier]);
    if (this.#child && (await this.#child.isAlive())) return this.#child;
    const cwd = existsSync(this.#cwd) ? this.#cwd : undefined;
    const child = new Child(this.#binary ?? findBinary(), this.#grant, cwd);
    this.#child = child;
    await child.greet();
    return child;
  }
}

/**
 * @template T
 * @param {Promise<T>} promise
 * @param {AbortSignal | undefined} signal
 * @returns {Promise<T>}
 */
function unlessAborted(promise, signal) {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}
