// The installed npm packages do a job, refuse an escape and undo. It works in the working folder.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, realpathSync, writeFileSync } from "node:fs";

import pack from "@rootbound/cap-filesystem";
import { Sandbox } from "rootbound";

function command(argument) {
  const script = "node_modules/rootbound/src/command.js";
  return spawnSync(process.execPath, [script, argument], { encoding: "utf8" });
}

assert.equal(command("--version").stdout, `rootbound ${pack.version}\n`);
assert.equal(command("no-such-command").status, 2);

writeFileSync("secret.txt", "private");
const note = "Node's files/notes/é.txt";
const files = new Sandbox({ root: "Node's files", history: { dir: "node-history" } });
await files.writeText("notes/é.txt", "first\n");
await files.writeText("notes/é.txt", "second\n");
assert.equal(await files.readText(realpathSync.native(note)), "second\n");
await assert.rejects(files.readText("../secret.txt"), { code: "outside-root" });
await files.undo();
await files.close();
assert.equal(readFileSync(note, "utf8"), "first\n");
console.log("The npm packages work.");
