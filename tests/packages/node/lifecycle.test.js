import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { BINARY, folder, open, runProgram, servers, shellScript, until } from "./support.js";

/** A shell filter that drops the binary's answers that hold a word, so that their calls stay open. */
function withhold(word) {
  return `while read -r line; do case $line in *${word}*) continue;; esac; printf '%s\\n' "$line"; done`;
}

test("the child starts on first use, and is gone after close", async (t) => {
  const root = folder();
  const files = open(t, { root });
  assert.deepEqual(servers(root), []);
  await Promise.all([files.tools(), files.tools(), files.call("list_dir")]);
  assert.equal(servers(root).length, 1);
  await assert.rejects(files.readText("absent"), { code: "not-found" });
  await files[Symbol.asyncDispose]();
  assert.deepEqual(servers(root), []);
  await assert.rejects(files.tools(), { name: "SandboxError", code: "closed" });
});

test("close waits for the calls that were made", async (t) => {
  const root = folder();
  const files = open(t, { root });
  await Promise.all([files.writeText("a", "a"), files.close()]);
  assert.equal(readFileSync(join(root, "a"), "utf8"), "a");
  assert.deepEqual(servers(root), []);
});

test("close waits for all the pages of a read, which uses the same child", async (t) => {
  const root = folder({ a: "a".repeat(5000) });
  const files = open(t, { root, maxBytes: 1000 });
  await Promise.all([files.tools(), files.readText("a")]);
  assert.equal(servers(root).length, 1);
  const [text] = await Promise.all([files.readText("a"), files.close()]);
  assert.equal(text.length, 5000);
});

test("a busy sandbox keeps Node alive, and an idle one does not", async () => {
  const root = folder({ a: "read" });
  const { status, stdout } = runProgram(`
    globalThis.files = new Sandbox({ root: ${JSON.stringify(root)} });
    files.tools().then(() => files.readText("a")).then(console.log);`);
  assert.deepEqual([status, stdout], [0, "read\n"]);
  await until(() => servers(root).length === 0);
});

test("a killed program leaves no child behind", async () => {
  const root = folder();
  const { signal } = runProgram(`
    await new Sandbox({ root: ${JSON.stringify(root)} }).tools();
    process.kill(process.pid, "SIGKILL");`);
  assert.equal(signal, "SIGKILL");
  await until(() => servers(root).length === 0);
});

test("a sandbox that is dropped lets its child go", () => {
  const source = `
    import { servers, until } from "./support.js";
    const root = ${JSON.stringify(folder())};
    await (() => new Sandbox({ root }).tools())();
    await until(() => gc() ?? servers(root).length === 0);`;
  assert.equal(runProgram(source, ["--expose-gc"]).status, 0);
});

test("a child that died while idle costs no call", async (t) => {
  const root = folder();
  const files = open(t, { root });
  for (const content of "abc") {
    await files.call("write_file", { path: "log", content, mode: "append" });
    process.kill(servers(root)[0], "SIGKILL");
  }
  assert.equal((await files.call("read_file", { path: "log" })).text, "abc");
  assert.equal(servers(root).length, 1);
});

test("a write that was done but not answered is a crash, and is not repeated", async (t) => {
  const root = folder();
  const files = open(t, { root, binary: shellScript(`'${BINARY}' "$@" | ${withhold("Appended")}`) });
  const write = files.call("write_file", { path: "log", content: "once", mode: "append" });
  await until(() => readdirSync(root).includes("log"));
  process.kill(servers(root)[0], "SIGKILL");
  await assert.rejects(write, { name: "SandboxError", code: "crashed", message: /not repeated/ });
  assert.equal((await files.call("read_file", { path: "log" })).text, "once");
});

test("a signal stops a call, and the server is told", async (t) => {
  const root = folder();
  const requests = join(folder({ requests: "" }), "requests");
  const binary = shellScript(`tee '${requests}' | '${BINARY}' "$@" | ${withhold("Wrote")}`);
  const files = open(t, { root, binary });
  const controller = new AbortController();
  const write = files.writeText("a", "a", { signal: controller.signal });
  await until(() => readFileSync(requests, "utf8").includes("write_file"));
  controller.abort(new Error("enough"));
  await assert.rejects(write, /enough/);
  await files.close();
  const [call, cancel] = readFileSync(requests, "utf8").trim().split("\n").slice(-2).map(JSON.parse);
  assert.deepEqual([cancel.method, cancel.params.requestId], ["notifications/cancelled", call.id]);
});

test("a call that is stopped before it is sent changes nothing", async (t) => {
  const files = open(t, { root: folder() });
  await assert.rejects(files.writeText("a", "a", { signal: AbortSignal.abort() }), { name: "AbortError" });
  const controller = new AbortController();
  const write = files.writeText("a", "a", { signal: controller.signal });
  controller.abort();
  await assert.rejects(write, { name: "AbortError" });
  await assert.rejects(files.readText("a"), { code: "not-found" });
});

test("many calls can share a signal without a warning", () => {
  const { status, stderr } = runProgram(`
    const files = new Sandbox({ root: ${JSON.stringify(folder())} });
    const { signal } = new AbortController();
    await Promise.all(Array.from({ length: 30 }, () => files.call("list_dir", {}, { signal })));`);
  assert.deepEqual([status, stderr], [0, ""]);
});

test("much output on stderr does not block the child", async (t) => {
  const binary = shellScript(`head -c 5000000 /dev/zero >&2; exec '${BINARY}' "$@"`);
  assert.equal(await open(t, { root: folder({ a: "a" }), binary }).readText("a"), "a");
});

test("a missing or wrong binary gives one error that names it", async (t) => {
  const root = folder({ plain: "not a program" });
  const otherServer = `echo '{"jsonrpc": "2.0", "id": 1, "result": {"serverInfo": {"name": "other"}}}'`;
  for (const [binary, code, cause] of [
    [join(root, "absent"), "missing-binary", /There is no binary/],
    [join(root, "plain"), "wrong-binary", /EACCES/],
    [root, "wrong-binary", /EACCES/],
    [shellScript("exit 0"), "wrong-binary", /status 0/],
    [shellScript("echo no such flag >&2; exit 2"), "wrong-binary", /no such flag/],
    [shellScript("echo hello; exec sleep 1000"), "wrong-binary", /does not speak MCP/],
    [shellScript(`${otherServer}; exec cat`), "wrong-binary", /another MCP server/],
  ]) {
    const error = await open(t, { root, binary })
      .tools()
      .catch((error) => error);
    assert.deepEqual([error.name, error.code], ["SandboxError", code]);
    assert.match(error.message, cause);
    assert.ok(error.message.includes(binary));
  }
});
