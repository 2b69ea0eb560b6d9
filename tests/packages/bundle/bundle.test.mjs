// Does with the bundle what a desktop client does: unpacks it, fills in the user's answer and starts it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { join, sep } from "node:path";
import { after, test } from "node:test";

import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const isWindows = process.platform === "win32";
const ending = `-${process.platform}-${process.arch}.mcpb`;
const bundles = fs.readdirSync(process.env.DIST).filter((name) => name.endsWith(ending));
assert.equal(bundles.length, 1, `DIST must hold one *${ending}`);

const scratch = fs.realpathSync(fs.mkdtempSync(join(os.tmpdir(), "bundle-")));
after(() => fs.rmSync(scratch, { recursive: true }));

// Clients unpack into folders such as "Application Support".
const unpacked = unpack("Client Extensions");
const manifest = JSON.parse(fs.readFileSync(join(unpacked, "manifest.json"), "utf8"));
const home = makeFolder("home");

/** On Windows, the command `mcpb` is a batch file, which only a shell can start. */
function mcpb(...parameters) {
  const program = join(import.meta.dirname, "node_modules/@anthropic-ai/mcpb/dist/cli/cli.js");
  return execFileSync(process.execPath, [program, ...parameters], { encoding: "utf8" });
}

function homeAt(folder) {
  return isWindows ? { USERPROFILE: folder, LOCALAPPDATA: join(folder, "AppData/Local") } : { HOME: folder };
}

function unpack(name) {
  const folder = join(scratch, name);
  mcpb("unpack", join(process.env.DIST, bundles[0]), folder);
  return folder;
}

function launchFor(userConfig, extensionPath = unpacked) {
  return getMcpConfigForManifest({ manifest, userConfig, extensionPath, systemDirs: {}, pathSeparator: sep });
}

function makeFolder(name) {
  return fs.mkdtempSync(join(scratch, name));
}

/** Returns a function that calls a tool of a server that lives as long as the test. */
async function start(context, folders, { extensionPath, variables } = {}) {
  const { command, args, env } = await launchFor({ folders }, extensionPath);
  const client = new Client({ name: "bundle-test", version: "1" });
  context.after(() => client.close());
  const launch = { command, args, cwd: "/", env: { ...homeAt(home), ...variables, ...env } };
  await client.connect(new StdioClientTransport(launch));
  return async (name, parameters) => {
    const { content, isError } = await client.callTool({ name, arguments: parameters });
    return { text: content[0].text, isError: Boolean(isError) };
  };
}

test("mcpb validate accepts the manifest", () => {
  const report = mcpb("validate", join(unpacked, "manifest.json"));
  assert.match(report, /validation passes/);
  assert.deepEqual(manifest.compatibility.platforms, [process.platform]);
});

test("the binary is executable, and has the version of the manifest and the file name", () => {
  const printed = execFileSync(join(unpacked, manifest.server.entry_point), ["--version"], { encoding: "utf8" });
  assert.equal(printed, `rootbound ${manifest.version}\n`);
  assert.equal(bundles[0], `rootbound-${manifest.version}${ending}`);
});

test("it holds the binary, its script, the manifest and the licences, and nothing else", () => {
  const programs = isWindows ? ["rootbound.exe"] : ["rootbound", "start"];
  const expected = ["LICENSE-APACHE", "LICENSE-MIT", "LICENSES.txt", "manifest.json", ...programs];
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

test("it starts in a client that unpacks without file modes", { skip: isWindows }, async (context) => {
  // Claude Desktop on macOS writes every file as 0600. The names show that the shell expands nothing.
  const extensionPath = unpack("It's \"$HOME\" *");
  for (const name of fs.readdirSync(extensionPath)) fs.chmodSync(join(extensionPath, name), 0o600);
  assert.throws(() => execFileSync(join(extensionPath, manifest.server.entry_point)), { code: "EACCES" });
  const folder = makeFolder("It's $HOME *");
  const call = await start(context, [folder], { extensionPath, variables: { PATH: makeFolder("empty") } });

  await call("write_file", { path: "hello.txt", content: "Hello" });
  assert.equal(fs.readFileSync(join(folder, "hello.txt"), "utf8"), "Hello");
});

test("it undoes a change, even in the home folder, which holds the history", async (context) => {
  const folder = makeFolder("home");
  const notes = join(folder, "notes.txt");
  fs.writeFileSync(notes, "Before");
  const call = await start(context, [folder], { variables: homeAt(folder) });

  await call("write_file", { path: "notes.txt", content: "After" });
  assert.equal(fs.readFileSync(notes, "utf8"), "After");
  await call("undo_changes", {});
  assert.equal(fs.readFileSync(notes, "utf8"), "Before");
});

test("it hides secrets, and does not change files that run unasked", async (context) => {
  const folder = makeFolder("project");
  fs.mkdirSync(join(folder, ".git/hooks"), { recursive: true });
  fs.writeFileSync(join(folder, ".env"), "private");
  const call = await start(context, [folder]);

  assert.match((await call("read_file", { path: ".env" })).text, /^denied: .*--allow/s);
  for (const path of [".git/hooks/pre-push", ".mcp.json"]) {
    assert.match((await call("write_file", { path, content: "{}" })).text, /^held: .*--allow/s);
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
