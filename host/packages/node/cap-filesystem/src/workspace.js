// One pack instance's root. A worker defines many, so each has a process only while it is in use.

import { mkdirSync, statSync } from "node:fs";

import { Sandbox, ToolError } from "rootbound";

/** @import { Grant } from "./config.js" */
/** @typedef {{ content: string, cursor?: string }} Page */

const IDLE_MS = 5000;
const MAX_IDLE = 12;

/**
 * The workspaces that have a process and no call, oldest first, each with the timer that ends the process.
 * @type {Map<Workspace, NodeJS.Timeout>}
 */
const idle = new Map();

export class Workspace {
  #grant;
  #sandbox;
  /** @type {string | undefined} */
  #openedRoot;
  #calls = 0;

  /** @param {Grant} grant */
  constructor(grant) {
    this.#grant = grant;
    // A sandbox starts no process until its first call.
    this.#sandbox = new Sandbox(grant);
  }

  /**
   * @param {string} tool
   * @param {Record<string, unknown>} args
   * @param {AbortSignal | undefined} signal
   * @returns {Promise<Page>}
   */
  async call(tool, args, signal) {
    this.#prepareRoot();
    this.#leaveIdle();
    this.#calls += 1;
    try {
      const { text } = await this.#sandbox.call(tool, args, { signal });
      return JSON.parse(text);
    } finally {
      this.#calls -= 1;
      if (this.#calls === 0) this.#enterIdle();
    }
  }

  /** A tenant's folder may be made late, or wiped and made again. A process keeps the one that it opened. */
  #prepareRoot() {
    const { root, readOnly } = this.#grant;
    if (!readOnly) mkdirSync(root, { recursive: true });
    const folder = statSync(root, { bigint: true, throwIfNoEntry: false });
    if (!folder) throw new ToolError("not-found", "not-found: The root does not exist yet.");
    const identity = `${folder.dev}:${folder.ino}`;
    if (this.#openedRoot !== undefined && this.#openedRoot !== identity) this.#release();
    this.#openedRoot = identity;
  }

  #enterIdle() {
    idle.set(this, setTimeout(() => this.#release(), IDLE_MS).unref());
    // Without this bound, one pass over all tenants would hold a process for each.
    const [oldest] = idle.keys();
    if (idle.size > MAX_IDLE) oldest.#release();
  }

  #leaveIdle() {
    clearTimeout(idle.get(this));
    idle.delete(this);
  }

  #release() {
    this.#leaveIdle();
    void this.#sandbox.close();
    this.#sandbox = new Sandbox(this.#grant);
    this.#openedRoot = undefined;
  }
}
