import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { PLATFORM_PACKAGE, folder, runNode, servers, shellScript, until } from "./support.js";

const COMMAND = resolve("node_modules/.bin/rootbound");
const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };

function npx(args, input) {
  return spawnSync("npx", ["--offline", "rootbound", ...args], { input, encoding: "utf8" });
}

function line(id, method, params) {
  return `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`;
}

async function serveHttp(root, [program, ...args] = [COMMAND]) {
  const command = spawn(program, [...args, "serve", root, "--http", "127.0.0.1:0"]);
  let log = "";
  command.stderr.on("data", (text) => (log += text));
  await until(() => log.includes("127.0.0.1:"));
  return command;
}

test("npx rootbound serve speaks MCP, and ends with its input", () => {
  const root = folder({ "a.txt": "hello" });
  const read = line(2, "tools/call", { name: "read_file", arguments: { path: "a.txt" } });
  const { status, stdout } = npx(["serve", root], line(1, "initialize", HELLO) + read);
  assert.equal(JSON.parse(stdout.trim().split("\n")[1]).result.content[0].text, "hello");
  assert.equal(status, 0);
  assert.deepEqual(servers(root), []);
});

test("the exit status and stderr pass through", () => {
  const missing = npx(["call", "read_file", "-", "--root", folder()], '{"path": "nothing"}');
  assert.equal(missing.status, 1);
  assert.match(missing.stderr, /^not-found/);
  assert.equal(npx(["no-such-command"]).status, 2);
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  test(`${signal} lets the HTTP server stop in good order`, async () => {
    const root = folder();
    const command = await serveHttp(root);
    command.kill(signal);
    assert.deepEqual(await once(command, "exit"), [0, null]);
    assert.deepEqual(servers(root), []);
  });
}

test("a signal that ends the binary ends the command in the same way", async () => {
  const root = folder();
  const command = spawn(COMMAND, ["serve", root]);
  command.stdin.write(line(1, "initialize", HELLO));
  await once(command.stdout, "data");
  command.kill("SIGHUP");
  assert.deepEqual(await once(command, "exit"), [null, "SIGHUP"]);
  assert.deepEqual(servers(root), []);
});

test("a killed command leaves no server behind", async () => {
  const root = folder();
  const command = await serveHttp(root);
  assert.equal(servers(root).length, 1);
  command.kill("SIGKILL");
  await until(() => servers(root).length === 0);
});

test("SIGTERM to npx leaves no server behind", async () => {
  const root = folder();
  const command = await serveHttp(root, ["npx", "--offline", "rootbound"]);
  assert.equal(servers(root).length, 1);
  command.kill("SIGTERM");
  await until(() => servers(root).length === 0);
});

test("ROOTBOUND_BINARY names another binary", () => {
  const run = (binary) => runNode([COMMAND, "a b"], { env: { ...process.env, ROOTBOUND_BINARY: binary } });
  const other = run(shellScript('echo "got $1"; exit 7'));
  assert.deepEqual([other.stdout, other.status], ["got a b\n", 7]);
  const missing = run(join(folder(), "absent"));
  assert.match(missing.stderr, /^rootbound: There is no binary .*absent.*\n$/);
  assert.equal(missing.status, 2);
});

test("without its platform's package, the command names that package", () => {
  const alone = folder();
  cpSync("node_modules/rootbound", alone, { recursive: true });
  const { bin } = JSON.parse(readFileSync(join(alone, "package.json")));
  const { status, stderr } = runNode([join(alone, bin.rootbound)]);
  assert.match(stderr, new RegExp(`^rootbound: .*${PLATFORM_PACKAGE}, which is not installed.*\n$`));
  assert.equal(status, 2);
});

for (const [platform, advice] of [
  ["win32", /@rootbound\/win32-x64, which is not installed|win32 on arm64/],
  ["freebsd", /freebsd.*build it with cargo/],
]) {
  test(`where Node reports ${platform}, the command says what to do`, () => {
    const pretend = `Object.defineProperty(process, "platform", { value: "${platform}" })`;
    const { status, stderr } = runNode(["--import", `data:text/javascript,${pretend}`, COMMAND]);
    assert.match(stderr, advice);
    assert.equal(status, 2);
  });
}
