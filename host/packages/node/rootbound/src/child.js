// One `rootbound serve` process, and the MCP requests that wait for it.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

import { cannotStart } from "./binary.js";
import { SandboxError, ToolError } from "./errors.js";

/** @import { Socket } from "node:net" */
/** @typedef {{ resolve: (result: any) => void, reject: (error: unknown) => void }} Waiter */

const HELLO = {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "rootbound-node", version: "1" },
};
const START_TIMEOUT_MS = 60_000;
const STOP_TIMEOUT_MS = 10_000;
const STDERR_KEPT = 2000;
const BAD_GRANT_STATUS = 2;
const INTERNAL_ERROR = -32603;

export class Child {
  #binary;
  #process;
  /** @type {Map<number, Waiter>} */
  #waiters = new Map();
  #lastId = 0;
  #partialLine = "";
  #stderr = "";
  #hasGreeted = false;
  #isStopping = false;
  /** @type {SandboxError | undefined} */
  #failure;
  /** @type {Promise<unknown>} */
  #ended;

  /**
   * @param {string} binary
   * @param {string} grant
   * @param {string | undefined} cwd
   */
  constructor(binary, grant, cwd) {
    this.#binary = binary;
    try {
      // Detached, it is spared a Ctrl-C that the program handles. It still ends when its input does.
      this.#process = spawn(binary, ["serve", "--grant", grant], { cwd, detached: true, windowsHide: true });
    } catch (error) {
      throw cannotStart(binary, /** @type {Error} */ (error));
    }
    this.#ended = new Promise((resolve) => this.#process.on("close", resolve));
    this.#process.on("error", (error) => (this.#failure ??= cannotStart(binary, error)));
    this.#process.on("close", (status, signal) => this.#rejectAll(status, signal));
    // The pipes are absent if there were no file descriptors for them. A broken one is reported by "close".
    this.#process.stdin?.on("error", () => {});
    this.#process.stdout?.setEncoding("utf8").on("data", (text) => this.#receive(text));
    this.#process.stderr?.setEncoding("utf8").on("data", (text) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT);
    });
    if (this.#process.stderr) createInterface(this.#process.stderr).on("line", passOnWarning);
  }

  get hasFailed() {
    return this.#failure !== undefined;
  }

  async greet() {
    const timer = setTimeout(() => this.#disown("it did not answer"), START_TIMEOUT_MS);
    const answer = await this.request("initialize", HELLO).finally(() => clearTimeout(timer));
    if (answer?.serverInfo?.name !== "rootbound") {
      this.#disown("it is another MCP server");
      await this.stop();
      throw this.#failure;
    }
    this.#hasGreeted = true;
    this.#send({ method: "notifications/initialized" });
  }

  async isAlive() {
    await this.request("ping", {}).catch(() => {});
    return !this.hasFailed;
  }

  /**
   * @param {string} method
   * @param {object} params
   * @param {AbortSignal} [signal]
   * @returns {Promise<any>}
   */
  async request(method, params, signal) {
    signal?.throwIfAborted();
    if (this.#failure) throw this.#failure;
    const id = ++this.#lastId;
    this.#send({ id, method, params });

    const answer = new Promise((resolve, reject) => this.#waiters.set(id, { resolve, reject }));
    const cancel = () => {
      this.#send({ method: "notifications/cancelled", params: { requestId: id } });
      this.#waiters.get(id)?.reject(signal?.reason);
    };
    signal?.addEventListener("abort", cancel);
    this.#holdNodeIfBusy();
    try {
      return await answer;
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.#waiters.delete(id);
      this.#holdNodeIfBusy();
    }
  }

  async stop() {
    this.#isStopping = true;
    this.#holdNodeIfBusy();
    this.#process.stdin?.end();
    const timer = setTimeout(() => this.#process.kill("SIGKILL"), STOP_TIMEOUT_MS);
    await this.#ended;
    clearTimeout(timer);
  }

  #holdNodeIfBusy() {
    const isBusy = this.#waiters.size > 0 || this.#isStopping;
    const pipes = /** @type {(Socket | undefined)[]} */ (this.#process.stdio ?? []);
    for (const handle of [this.#process, ...pipes]) {
      if (isBusy) handle?.ref();
      else handle?.unref();
    }
  }

  /** @param {object} message */
  #send(message) {
    this.#process.stdin?.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /**
   * `readline` is not used, because it also splits at characters that a JSON string may hold.
   * @param {string} text
   */
  #receive(text) {
    const lines = text.split("\n");
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop() ?? "";
    try {
      for (const line of lines) this.#settle(JSON.parse(line));
    } catch {
      this.#disown("it does not speak MCP");
    }
  }

  /** @param {{ id: number, result?: unknown, error?: { code: number, message: string } }} response */
  #settle({ id, result, error }) {
    const waiter = this.#waiters.get(id);
    if (!error) {
      waiter?.resolve(result);
    } else if (!this.#hasGreeted) {
      this.#disown("it refused the greeting");
    } else if (error.message.startsWith("too-large: ")) {
      // The server turns away an oversized request before any tool sees it.
      waiter?.reject(new ToolError("too-large", error.message));
    } else {
      const code = error.code === INTERNAL_ERROR ? "io" : "invalid-argument";
      waiter?.reject(new ToolError(code, `${code}: ${error.message}`));
    }
  }

  /** @param {string} reason */
  #disown(reason) {
    this.#failure ??= this.#wrongBinary(reason);
    this.#process.kill("SIGKILL");
    // A script's own children could hold the pipes open.
    for (const pipe of this.#process.stdio) pipe?.destroy();
  }

  /**
   * @param {number | null} status
   * @param {string | null} signal
   */
  #rejectAll(status, signal) {
    this.#failure ??= this.#explainEnd(status, signal);
    for (const waiter of this.#waiters.values()) waiter.reject(this.#failure);
  }

  /**
   * @param {number | null} status
   * @param {string | null} signal
   */
  #explainEnd(status, signal) {
    const stderr = this.#stderr.trim();
    const how = signal ? `was ended by ${signal}` : `ended with status ${status}`;
    const lastWords = stderr ? `\nIts last output: ${stderr}` : "";
    if (this.#hasGreeted || signal) {
      const advice =
        "The call was not repeated, and a write may or may not have happened. The next call restarts it.";
      return new SandboxError("crashed", `Rootbound's process ${how}. ${advice}${lastWords}`);
    }
    if (status === BAD_GRANT_STATUS && /^rootbound: /m.test(stderr))
      return new SandboxError("bad-grant", stderr);
    return this.#wrongBinary(`it ${how} before it answered`, lastWords);
  }

  /** @param {string} reason */
  #wrongBinary(reason, lastWords = "") {
    const advice = "Install rootbound again, or correct the `binary` option or ROOTBOUND_BINARY.";
    const message = `${this.#binary} is not a working Rootbound binary: ${reason}. ${advice}${lastWords}`;
    return new SandboxError("wrong-binary", message);
  }
}

/**
 * A deny pattern that can hide nothing, for one, is only warned of.
 * @param {string} line
 */
function passOnWarning(line) {
  const warning = /^\s*(?:WARN|ERROR) (.*)/.exec(line)?.[1];
  if (warning) process.emitWarning(warning, "RootboundWarning");
}
