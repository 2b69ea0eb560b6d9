import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { Sandbox, SandboxError, ToolError } from "rootbound";

import { BINARY, LONG_TEXT, PAGE_BYTES, PNG, RUN_UNASKED, SHORTENED, STEPS, folder, open } from "./support.js";

test("it lists the tools that the grant offers", async (t) => {
  const all = await open(t, { root: folder() }).tools();
  const write = all.find(({ name }) => name === "write_file");
  assert.deepEqual([write.writes, write.inputSchema.required], [true, ["path", "content"]]);
  assert.deepEqual(
    await open(t, { root: folder(), readOnly: true }).tools(),
    all.filter(({ writes }) => !writes),
  );
});

for (const json of [false, true]) {
  test(`an escape is a ToolError with a code (json: ${json})`, async (t) => {
    const outer = folder({ secret: "s", "root/a": "a" });
    symlinkSync("../secret", join(outer, "root/link"));
    const files = open(t, { root: join(outer, "root"), json });
    for (const path of ["../secret", join(outer, "secret"), "link"]) {
      await assert.rejects(files.readText(path), { code: "outside-root", message: /^outside-root: / });
      await assert.rejects(files.writeText(path, "x"), ToolError);
    }
    assert.equal(readFileSync(join(outer, "secret"), "utf8"), "s");
  });

  test(`reads are whole, and no text passes for a cursor (json: ${json})`, async (t) => {
    const root = folder({ long: "é😀\u2028\r\n".repeat(900), bytes: randomBytes(5000), empty: "" });
    const files = open(t, { root, json, maxBytes: 1000, maxChars: 700 });
    assert.equal(await files.readText("long"), readFileSync(join(root, "long"), "utf8"));
    assert.deepEqual(await files.readBytes("bytes"), readFileSync(join(root, "bytes")));
    assert.equal(await files.readText("empty"), "");
    assert.equal((await files.readBytes("empty")).length, 0);

    const { text: cutPage } = await files.call("read_file", { path: "long" });
    assert.match(cutPage, /cursor/);
    await open(t, { root }).writeText("decoy", cutPage);
    assert.equal(await files.readText("decoy"), cutPage);
  });

  test(`readText recognises an encoding, and refuses a binary (json: ${json})`, async (t) => {
    const western = Buffer.from("Un caf\xe9 cr\xe8me co\xfbte 3 \x80 \xe0 la f\xeate.", "latin1");
    const root = folder({ western, wide: Buffer.from("\ufeffhé", "utf16le"), "a.png": PNG, nul: "a\0b" });
    const files = open(t, { root, json });
    assert.equal(await files.readText("western"), "Un café crème coûte 3 € à la fête.");
    assert.equal(await files.readText("wide"), "hé");
    assert.match(await files.readText("western", { encoding: "windows-1251" }), /^Un cafй/);
    await assert.rejects(files.readText("a.png"), { code: "not-text" });
    await assert.rejects(files.readText("nul"), { code: "not-text" });
    await assert.rejects(files.readText("wide", { encoding: "morse" }), { code: "invalid-argument" });
  });
}

test("writes are exact, and whole or refused", async (t) => {
  const root = folder();
  const files = open(t, { root });
  const data = new Uint8Array(randomBytes((1 << 20) + 2));
  await files.writeBytes(pathToFileURL(join(root, "deep/b")), data.subarray(2));
  await assert.rejects(files.writeBytes("deep/b", data), { code: "too-large" });
  assert.deepEqual(readFileSync(join(root, "deep/b")), Buffer.from(data.subarray(2)));
  assert.deepEqual(await files.readBytes("deep/b"), Buffer.from(data.subarray(2)));
  await files.writeText("t", "a\r\n😀");
  assert.equal(readFileSync(join(root, "t"), "utf8"), "a\r\n😀");
});

test("an image comes back as bytes", async (t) => {
  const { images } = await open(t, { root: folder({ "a.png": PNG }) }).call("read_file", { path: "a.png" });
  assert.deepEqual(images, [{ mediaType: "image/png", data: PNG }]);
});

test("a folder may be a relative path or a file URL, and is taken literally", async (t) => {
  const root = join(folder({ "${HOME} %20/a": "a" }), "${HOME} %20");
  for (const given of [relative(".", root), pathToFileURL(root), pathToFileURL(root).href]) {
    assert.equal(await open(t, { root: given }).readText("a"), "a");
  }
});

test("a later chdir changes neither the root nor a deny pattern", async (t) => {
  const project = process.cwd();
  process.chdir(folder({ "work/a": "a", "work/secret": "s" }));
  const files = open(t, { root: "work", deny: ["work/secret"] });
  process.chdir(project);
  assert.equal(await files.readText("a"), "a");
  await assert.rejects(files.readText("secret"), { code: "denied" });
});

test("mounts", async (t) => {
  const [data, out] = [folder({ a: "a" }), folder()];
  const files = open(t, {
    mounts: { data: { path: pathToFileURL(data), readOnly: true }, out: relative(".", out) },
  });
  await files.writeText("out/b", await files.readText("data/a"));
  await assert.rejects(files.writeText("data/b", "b"), { code: "read-only" });
  assert.deepEqual([readdirSync(data), readdirSync(out)], [["a"], ["b"]]);
});

test("the other keys take effect", async (t) => {
  const beside = relative(".", folder());
  const files = open(t, {
    root: folder({ hidden: "s", kept: "k" }),
    deny: ["hidden"],
    denyWrite: ["kept"],
    quota: "20KiB",
    tools: ["read_file", "write_file"],
    audit: join(beside, "audit"),
    limits: { pathLength: 20 },
    http: {},
    tenants: {},
  });
  await assert.rejects(files.readText("hidden"), { code: "denied" });
  await assert.rejects(files.writeText("kept", ""), { code: "read-only" });
  await assert.rejects(files.writeText("big", "x".repeat(50_000)), { code: "quota" });
  await assert.rejects(files.writeText("x".repeat(30), ""), { code: "limit" });
  await assert.rejects(files.call("list_dir"), { code: "invalid-argument" });
  await files.close();
  assert.match(readFileSync(join(beside, "audit"), "utf8"), /"outcome":"quota"/);

  const other = open(t, { root: folder(), component: join(beside, "absent.wasm") });
  await assert.rejects(other.tools(), { code: "bad-grant", message: /absent\.wasm/ });
});

test("a change is listed, shown and undone by its entry", async (t) => {
  const root = folder({ a: "one\n", "--force": "" });
  const files = open(t, { root, history: { dir: folder() } });
  const { entry } = await files.call("edit_file", { path: "a", old_text: "one", new_text: "two" });
  await files.writeText("--force", "new");
  const [found] = await files.log({ paths: ["a"], since: new Date(0) });
  assert.deepEqual([found.id, found.client, found.time <= new Date()], [entry, "rootbound-node", true]);
  assert.deepEqual(found.changes, [{ action: "modified", path: "a", added: 1, removed: 1 }]);
  assert.match(await files.diff(entry), /-one\n\+two\n/);
  assert.equal((await files.undo({ paths: ["--force"], dryRun: true })).id, null);

  await files.writeText("a", "three\n");
  await assert.rejects(files.undo(entry), { name: "ToolError", code: "changed" });
  await assert.rejects(files.undo((await files.call("list_dir")).entry), { code: "invalid-argument" });
  await assert.rejects(files.undo({ froce: true }), { code: "invalid-argument" });
  assert.equal((await files.undo({ session: "last" })).undoes.length, 3);
  assert.equal(readFileSync(join(root, "a"), "utf8"), "one\n");
  await assert.rejects(open(t, { root }).log(), { name: "SandboxError", message: /history off/ });
});

test("a held change is approved or rejected", async (t) => {
  const root = folder();
  const files = open(t, { root, ask: ["*.md"], history: { dir: folder() } });
  for (const name of ["a.md", "b.md"]) await assert.rejects(files.writeText(name, "text"), { code: "held" });
  const [second, first] = (await files.log()).filter(({ status }) => status === "held");
  await files.approve(first.id);
  await files.reject(second.id);
  await assert.rejects(files.approve(second.id), { code: "not-found" });
  assert.equal(readFileSync(join(root, "a.md"), "utf8"), "text");
  await assert.rejects(files.readText("b.md"), { code: "not-found" });
});

test("there is a history only on request", async (t) => {
  const root = folder({ a: "first" });
  const log = () =>
    execFileSync(BINARY, ["log", "--json", "--root", root], { encoding: "utf8", stdio: "pipe" });
  await open(t, { root }).writeText("a", "second");
  assert.equal(log(), "");

  const dir = relative(".", join(folder(), "history"));
  await open(t, { root, history: { dir } }).writeText("a", "third");
  execFileSync("npx", ["--offline", "rootbound", "undo", "--root", root, "--history", dir]);
  assert.equal(readFileSync(join(root, "a"), "utf8"), "second");
});

test("calls may overlap, and writes keep their order", async (t) => {
  const files = open(t, { root: folder() });
  const lines = Array.from({ length: 100 }, (_, index) => `${index}\n`);
  await Promise.all(
    lines.map((content) => files.call("write_file", { path: "log", content, mode: "append" })),
  );
  const read = lines.map((_, index) =>
    files.call("read_file", { path: "log", start_line: index + 1, max_lines: 1 }),
  );
  assert.deepEqual(
    (await Promise.all(read)).map(({ text }) => `${parseInt(text)}\n`),
    lines,
  );
});

test("a read sees the write that was started before it, and not the one after it", async (t) => {
  const files = open(t, { root: folder() });
  for (let round = 0; round < 20; round++) {
    const [, text] = await Promise.all([
      files.writeText("a", `${round}`),
      files.readText("a"),
      files.writeText("a", "later"),
    ]);
    assert.equal(text, `${round}`);
  }
});

test("guards are on, and allow lifts those that it names", async (t) => {
  const root = folder({ ".env": "s", ".git/hooks/other": "" });
  const guarded = open(t, { root });
  await assert.rejects(guarded.readText(".env"), { code: "denied", message: /--allow/ });
  await assert.rejects(guarded.call("read_file", { path: ".env" }), { code: "denied", message: /--allow/ });
  const some = open(t, { root, allow: [".env"] });
  assert.equal(await some.readText(".env"), "s");
  const all = open(t, { root, allow: ["*"], deny: [".env"] });
  await assert.rejects(all.readText(".env"), { code: "denied" });
  for (const path of RUN_UNASKED) {
    for (const files of [guarded, some]) {
      await assert.rejects(files.writeText(path, "{}"), { code: "read-only", message: /--allow/ });
    }
    assert.equal(existsSync(join(root, path)), false);
    await all.writeText(path, "{}");
    assert.equal(readFileSync(join(root, path), "utf8"), "{}");
  }
});

test("only a model's write is checked for slips", async (t) => {
  const files = open(t, { root: folder({ "a.py": STEPS, "b.py": STEPS }) });
  const slip = { path: "a.py", content: SHORTENED };
  await assert.rejects(files.call("write_file", slip), { code: "invalid-argument", message: /as_is/ });
  assert.equal(await files.readText("a.py"), STEPS);
  await files.call("write_file", { ...slip, as_is: true });
  await files.writeText("b.py", SHORTENED);
  assert.deepEqual([await files.readText("a.py"), await files.readText("b.py")], [SHORTENED, SHORTENED]);
});

test("a call reads in pages, whose size an option sets", async (t) => {
  const root = folder({ long: LONG_TEXT });
  const files = open(t, { root });
  const pages = [(await files.call("read_file", { path: "long" })).text];
  for (let cursor; (cursor = /cursor "([^"]+)"/.exec(pages.at(-1))?.[1]); ) {
    pages.push((await files.call("fetch_full_result", { cursor })).text);
  }
  assert.ok(pages.every((page) => Buffer.byteLength(page) <= PAGE_BYTES));
  assert.ok(pages.map((page) => page.split("\n[")[0]).join("") === LONG_TEXT);

  for (const option of ["maxChars", "maxBytes"]) {
    const { text } = await open(t, { root, [option]: 200_000 }).call("read_file", { path: "long" });
    assert.ok(text.length > 190_000 && text.length < 201_000, `${option}: ${text.length}`);
  }
});

test("a typed read takes pages of maxBytes", async (t) => {
  const audit = join(folder(), "audit");
  const files = open(t, { root: folder({ long: LONG_TEXT }), audit });
  assert.ok((await files.readText("long")) === LONG_TEXT);
  assert.ok(Buffer.from(LONG_TEXT).equals(await files.readBytes("long")));
  await files.close();
  // Pages for a model would take over 80 calls.
  assert.ok(readFileSync(audit, "utf8").trim().split("\n").length <= 5);
});

test("wrong arguments give an error, and the sandbox goes on", async (t) => {
  const root = folder();
  const files = open(t, { root });
  for (const wrong of [
    () => files.call("no_such_tool"),
    () => files.call("read_file", "a"),
    () => files.call("list_dir", {}, { timeout: 1 }),
    () => files.readText(undefined),
    () => files.writeText("a", Buffer.from("a")),
    () => files.writeBytes("a", "a"),
    () => files.writeText("a", "half of a pair: \ud800"),
  ]) {
    await assert.rejects(wrong, { name: "ToolError", code: "invalid-argument" });
  }
  await assert.rejects(files.writeText("a", "x".repeat(20 << 20)), ToolError);
  await assert.rejects(files.call("\ud800"), ToolError);
  await assert.rejects(files.call("x".repeat(1 << 20)), ToolError);
  assert.equal(existsSync(join(root, "a")), false);
  assert.equal((await files.call("list_dir")).text, "(empty directory)");
});

test("a wrong option is refused at once", () => {
  for (const [options, message] of [
    [{ root: ".", readonly: true }, /`readonly` is not an option.*readOnly/],
    [{ root: "" }, /`root` must be a path/],
    [{ root: new URL("data:,a") }, /`root` must be a path or a file URL/],
    [{ root: ".", quota: NaN }, /`quota` cannot be NaN/],
    [{ root: ".", deny: new Set([".env"]) }, /`deny` cannot be/],
    [{ mounts: ["data"] }, /`mounts` must be an object/],
    [".", /object of options/],
  ]) {
    assert.throws(() => new Sandbox(options), { code: "bad-grant", message });
  }
});

test("a grant that the binary refuses is explained on first use", async (t) => {
  const root = folder();
  for (const [options, message] of [
    [{}, /nothing is granted/],
    [{ root: join(root, "absent"), readOnly: true }, /absent/],
    [{ root, maxBytes: "lots" }, /maxBytes/],
    [{ root, limits: { timeout: 1 } }, /timeoutMs/],
    [{ mounts: { data: { path: root, readonly: true } } }, /readOnly/],
    [{ root, deny: ["x".repeat(4 << 20)] }, /too long/],
  ]) {
    const files = open(t, options);
    await assert.rejects(files.tools(), { code: "bad-grant", message });
    await assert.rejects(files.call("list_dir"), SandboxError);
  }
});

test("a request that the server turns away is too-large", async (t) => {
  await assert.rejects(open(t, { root: folder() }).writeText("a", "a".repeat(30e6)), { code: "too-large" });
});

test("a cap that no base64 fits is an error", async (t) => {
  const files = open(t, { root: folder({ a: "abcdef" }), maxChars: 3 });
  await assert.rejects(files.readBytes("a"), { code: "too-large" });
});

test("an option that would be lost is refused", () => {
  class Options {
    root = folder();
    get readOnly() {
      return true;
    }
  }
  assert.throws(() => new Sandbox(new Options()), { code: "bad-grant" });
});

test("a link in a path is followed before ..", async (t) => {
  const outer = folder({ "real/deep/a": "", "real/root/a": "a" });
  symlinkSync("real/deep", join(outer, "link"));
  const files = open(t, { root: `${relative(".", outer)}/link/../root` });
  assert.equal(await files.readText("a"), "a");
});

test("the binary's warnings are Node's", async (t) => {
  const warned = once(process, "warning");
  await open(t, { root: folder(), deny: ["~/nowhere/.env"] }).tools();
  const [{ name, message }] = await warned;
  assert.equal(name, "RootboundWarning");
  assert.match(message, /nowhere/);
});
