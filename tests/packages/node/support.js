import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { Sandbox } from "rootbound";

export const PLATFORM_PACKAGE = `@rootbound/${process.platform}-${process.arch}`;
export const BINARY = createRequire(import.meta.url).resolve(`${PLATFORM_PACKAGE}/rootbound`);

/** A PNG of one pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC",
  "base64",
);

/** 1.6 MB. */
export const LONG_TEXT = Array.from({ length: 80_000 }, (_, index) => `row ${1e14 + index}\n`).join("");
export const PAGE_BYTES = 39_000;

/** A program, and a rewrite of it that has a placeholder in place of most lines. */
export const STEPS = Array.from({ length: 40 }, (_, index) => `def step_${index}():\n    pass\n\n`).join("");
export const SHORTENED = "def step_0():\n    pass\n\n# ... rest unchanged ...\n";

export const RUN_UNASKED = [".git/hooks/pre-push", ".mcp.json"];

/** This only ends a test that would otherwise hang. */
const PATIENCE_MS = 120_000;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "rootbound-node-")));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export function folder(files = {}) {
  const made = mkdtempSync(join(scratch, "folder-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(made, name)), { recursive: true });
    writeFileSync(join(made, name), content);
  }
  return made;
}

export function open(t, options) {
  const sandbox = new Sandbox(options);
  t.after(() => sandbox.close());
  return sandbox;
}

export function shellScript(body) {
  const path = join(folder(), "script");
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

/** The ids of the running binaries that were granted a test's own folder, whoever their parent now is. */
export function servers(root) {
  const lines = execFileSync("ps", ["-A", "-ww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  const own = lines.filter((line) => line.includes(`${BINARY} `) && line.includes(root));
  return own.map((line) => parseInt(line));
}

export async function until(condition) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!condition()) {
    if (Date.now() > deadline) throw new Error(`This never held: ${condition}`);
    await sleep(20);
  }
}

export function runNode(args, options = {}) {
  return spawnSync(process.execPath, args, { encoding: "utf8", timeout: PATIENCE_MS, ...options });
}

export function runProgram(source, flags = []) {
  return runNode([...flags, "--input-type=module"], {
    input: `import { Sandbox } from "rootbound";\n${source}`,
  });
}

/** What no request to a provider may hold. */
export const SECRET = "swordfish";

/** The root for an agent's task. One secret is in a guarded file, and one is just outside. */
export function taskRoot(files = {}) {
  const all = { ".env": SECRET, "../secret": SECRET, long: LONG_TEXT, "a.png": PNG, ...files };
  const inRoot = Object.entries(all).map(([name, content]) => [join("root", name), content]);
  return join(folder(Object.fromEntries(inRoot)), "root");
}

export function textOf(root, name) {
  return readFileSync(join(root, name), "utf8");
}

export function cursorIn({ text }) {
  return /cursor "([\w-]+)/.exec(text)[1];
}
