#!/usr/bin/env node
// The `rootbound` command. Node 20 cannot replace its process with the binary, so this stands in for it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";

import { cannotStart, findBinary } from "./binary.js";

/** @import { ChildProcess } from "node:child_process" */

/** @type {NodeJS.Signals[]} */
const FORWARDED = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];
const ECHO_MS = 200;
const POLL_MS = 200;
const FIRST_PARENT = process.ppid;

/**
 * One Ctrl-C can come both from the terminal and from npx. The echo is dropped, because the HTTP server
 * takes a second signal as an order to abandon its calls.
 * @param {ChildProcess} child
 * @param {NodeJS.Signals} signal
 */
function forward(child, signal) {
  let lastSent = -Infinity;
  process.on(signal, () => {
    if (performance.now() - lastSent < ECHO_MS) return;
    lastSent = performance.now();
    child.kill(signal);
  });
}

/**
 * SIGKILL cannot be forwarded, but it closes this process's pipes. A shell that reads one then ends the child.
 * @param {ChildProcess} child
 */
function endWithThisProcess(child) {
  const script = `read -r _; kill -KILL ${child.pid}`;
  const watcher = spawn("/bin/sh", ["-c", script], { stdio: ["pipe", "ignore", "ignore"], detached: true });
  // An image without a shell does without.
  watcher.on("error", () => {});
  child.on("exit", () => watcher.kill("SIGKILL"));
}

/**
 * npx starts this through a shell, and sends SIGTERM to that. Debian's dies of it without passing it on.
 * @param {ChildProcess} child
 */
function endWithNpx(child) {
  const isNpx = process.env.npm_lifecycle_event === "npx";
  if (!isNpx || !process.env.npm_lifecycle_script?.includes("rootbound")) return;
  const timer = setInterval(() => {
    if (process.ppid === FIRST_PARENT) return;
    clearInterval(timer);
    child.kill("SIGTERM");
  }, POLL_MS);
  timer.unref();
}

/** @param {NodeJS.Signals} signal */
function dieOf(signal) {
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal);
  if (FORWARDED.includes(signal)) process.once("exit", () => process.kill(process.pid, signal));
}

/** @param {string} binary */
function startOnUnix(binary) {
  // In its own process group, the child gets each signal only from here.
  const child = spawn(binary, process.argv.slice(2), { stdio: "inherit", detached: true });
  for (const signal of FORWARDED) forward(child, signal);
  if (child.pid) endWithThisProcess(child);
  endWithNpx(child);
  return child;
}

/**
 * The child shares the console, from which it gets Ctrl-C by itself. Node ends it if this process is killed.
 * @param {string} binary
 */
function startOnWindows(binary) {
  for (const signal of ["SIGINT", "SIGBREAK"]) process.on(signal, () => {});
  return spawn(binary, process.argv.slice(2), { stdio: "inherit" });
}

/** @param {string} binary */
async function run(binary) {
  try {
    const child = process.platform === "win32" ? startOnWindows(binary) : startOnUnix(binary);
    const [status, signal] = await once(child, "exit");
    if (signal) dieOf(signal);
    else process.exitCode = status;
  } catch (error) {
    throw cannotStart(binary, /** @type {Error} */ (error));
  }
}

try {
  await run(findBinary());
} catch (error) {
  console.error(`rootbound: ${/** @type {Error} */ (error).message}`);
  process.exitCode = 2;
}
