// Does with the bundle what a desktop client does: unpacks it, fills in the user's answer and starts it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const ending = `-${process.platform}-${process.arch}.mcpb`;
const bundles = fs.readdirSync(process.env.DIST).filter((name) => name.endsWith(ending));
assert.equal(bundles.length, 1, `DIST must hold one *${ending}`);

const scratch = fs.realpathSync(fs.mkdtempSync(join(os.tmpdir(), "bundle-")));
after(() => fs.rmSync(scratch, { recursive: true }));

// Clients unpack into folders such as "Application Support".
const unpacked = join(scratch, "Client Extensions");
execFileSync("mcpb", ["unpack", join(process.env.DIST, bundles[0]), unpacked]);
const manifest = JSON.parse(fs.readFileSync(join(unpacked, "manifest.json"), "utf8"));
const home = makeFolder("home");

function launchFor(userConfig) {
  return getMcpConfigForManifest({ manifest, userConfig, extensionPath: unpacked, systemDirs: {}, pathSeparator: "/" });
}

function makeFolder(name) {
  return fs.mkdtempSync(join(scratch, name));
}

/** Returns a function that calls a tool of a server that lives as long as the test. */
async function start(context, folders) {
  const { command, args, env } = await launchFor({ folders });
  const client = new Client({ name: "bundle-test", version: "1" });
  context.after(() => client.close());
  await client.connect(new StdioClientTransport({ command, args, cwd: "/", env: { HOME: home, ...env } }));
  return async (name, parameters) => {
    const { content, isError } = await client.callTool({ name, arguments: parameters });
    return { text: content[0].text, isError: Boolean(isError) };
  };
}

test("mcpb validate accepts the manifest", () => {
  const report = execFileSync("mcpb", ["validate", join(unpacked, "manifest.json")], { encoding: "utf8" });
  assert.match(report, /validation passes/);
  assert.deepEqual(manifest.compatibility.platforms, [process.platform]);
});

test("the binary is executable, and has the version of the manifest and the file name", () => {
  const printed = execFileSync(join(unpacked, manifest.server.entry_point), ["--version"], { encoding: "utf8" });
  assert.equal(printed, `rootbound ${manifest.version}\n`);
  assert.equal(bundles[0], `rootbound-${manifest.version}${ending}`);
});

test("it holds the binary, the manifest and the licences, and nothing else", () => {
  const expected = ["LICENSE-APACHE", "LICENSE-MIT", "LICENSES.txt", "manifest.json", "rootbound"];
  assert.deepEqual(fs.readdirSync(unpacked).sort(), expected);
});

test("it does not start until the user has chosen a folder", async () => {
  assert.equal(await launchFor({}), undefined);
  assert.equal(await launchFor({ folders: [] }), undefined);
});

test("it works in the chosen folder and cannot leave it", async (context) => {
  const folder = makeFolder("My Notes");
  const secret = join(scratch, "secret.txt");
  fs.writeFileSync(secret, "private");
  fs.symlinkSync(secret, join(folder, "link"));
  const call = await start(context, [folder]);

  await call("write_file", { path: "hello.txt", content: "Hello" });
  assert.equal(fs.readFileSync(join(folder, "hello.txt"), "utf8"), "Hello");
  for (const path of ["../secret.txt", secret, "link"]) {
    const refusal = await call("read_file", { path });
    assert.ok(refusal.isError, path);
    assert.match(refusal.text, /^outside-root/);
  }
});

test("it hides secrets, and does not change files that run unasked", async (context) => {
  const folder = makeFolder("project");
  fs.mkdirSync(join(folder, ".git/hooks"), { recursive: true });
  fs.writeFileSync(join(folder, ".env"), "private");
  const call = await start(context, [folder]);

  assert.match((await call("read_file", { path: ".env" })).text, /^denied: .*--allow/s);
  for (const path of [".git/hooks/pre-push", ".mcp.json"]) {
    assert.match((await call("write_file", { path, content: "{}" })).text, /^read-only: .*--allow/s);
    assert.equal(fs.existsSync(join(folder, path)), false);
  }
});

test("it reaches each of several folders", async (context) => {
  const folders = [makeFolder("first"), makeFolder("second")];
  const call = await start(context, folders);

  for (const folder of folders) {
    const path = join(folder, "name.txt");
    fs.writeFileSync(path, folder);
    assert.deepEqual(await call("read_file", { path }), { text: folder, isError: false });
  }
});
