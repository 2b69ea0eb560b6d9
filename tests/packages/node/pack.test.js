import assert from "node:assert/strict";
import { mkdirSync, readFileSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import pack from "@rootbound/cap-filesystem";

import { PNG, RUN_UNASKED, SHORTENED, STEPS, folder, servers, until } from "./support.js";

/** Gives each tool as a function of its input, under its name without `fs.`. */
async function define(config) {
  const tools = await pack.localTools({ config, env: () => undefined, entryName: "test" });
  const entry = ({ definition, handler }) => [definition.name.slice(3), (input) => handler({ input })];
  return Object.fromEntries(tools.map(entry));
}

function failure(content) {
  return { content, isError: true };
}

test("the package has what the harness's loader and validator look for", async () => {
  const manifest = JSON.parse(readFileSync("node_modules/@rootbound/cap-filesystem/package.json"));
  const loaded = await import(`./node_modules/@rootbound/cap-filesystem/${manifest.exports["."].default}`);
  assert.equal(loaded.default, pack);
  assert.deepEqual([`@rootbound/${pack.name}`, pack.version], [manifest.name, manifest.version]);
  assert.ok(manifest.keywords.includes("render-harness-cap"));
});

test("the skill names each tool", async () => {
  const [skill] = pack.skills({});
  const named = readFileSync(skill.contentPath, "utf8").match(/(?<=`fs\.)\w+/g);
  assert.deepEqual(named.sort(), Object.keys(await define({ root: folder() })).sort());
});

test("a file's life, in a root whose parents are missing", async () => {
  const fs = await define({ root: join(folder(), "tenants/a") });
  assert.deepEqual(await fs.list_dir(null), { content: "(empty directory)" });
  const path = "notes/é.txt";
  assert.deepEqual(await fs.write_file({ path, content: "é\n" }), {
    content: `fs.write_file: wrote 3 bytes to ${path}`,
  });
  assert.deepEqual(await fs.read_file({ path }), { content: "é\n" });
  assert.deepEqual(await fs.list_dir({ path: "notes" }), { content: "file\té.txt\t3b" });
  assert.deepEqual(await fs.delete_file({ path }), { content: `fs.delete_file: deleted ${path}` });
  assert.deepEqual(await fs.list_dir({}), { content: "dir\tnotes" });
});

test("no tool leaves the root", async () => {
  const outer = folder({ "outside/secret": "s", "root/a": "a" });
  symlinkSync(join(outer, "outside"), join(outer, "root/link"));
  const fs = await define({ root: join(outer, "root") });
  for (const [name, tool] of Object.entries(fs)) {
    for (const path of ["../outside/secret", join(outer, "outside/secret"), "link/secret", "link/new/file"]) {
      const expected = failure(`fs.${name}: path "${path}" escapes the configured root`);
      assert.deepEqual(await tool({ path, content: "x" }), expected);
    }
  }
  assert.deepEqual(readdirSync(join(outer, "outside")), ["secret"]);
});

test("errors hold the phrases that users match on", async () => {
  const fs = await define({ root: folder({ "sub/a": "a" }), maxBytes: 3 });
  for (const [tool, input, phrase] of [
    ["read_file", { path: "x" }, "file not found: x"],
    ["read_file", {}, "path must be a non-empty string"],
    ["list_dir", { path: "x" }, "directory not found: x"],
    ["delete_file", { path: "x" }, "file not found: x"],
    ["delete_file", { path: "sub" }, "refusing to delete directory: sub"],
    ["write_file", { content: "" }, "missing `path`"],
    ["write_file", { path: "x", content: 1 }, "missing `content`"],
    ["write_file", { path: "x", content: "éé" }, "content exceeds cap of 3 bytes"],
  ]) {
    const { content, isError } = await fs[tool](input);
    assert.ok(isError && content.startsWith(`fs.${tool}: `) && content.includes(phrase), content);
  }
});

test("maxBytes cuts a read between characters, and never a listing", async () => {
  const root = folder({ cut: "ééé", fits: "abc", large: "x".repeat(3 << 20) });
  const fs = await define({ root, maxBytes: 3 });
  assert.equal((await fs.read_file({ path: "fits" })).content, "abc");
  const cut = await fs.read_file({ path: "cut" });
  assert.equal(cut.content, "é\n\n[... truncated at 3 bytes; full file was 6 bytes ...]");
  const large = await (await define({ root })).read_file({ path: "large" });
  assert.equal(
    large.content.slice(1 << 20),
    "\n\n[... truncated at 1048576 bytes; full file was 3145728 bytes ...]",
  );

  const names = Array.from({ length: 5000 }, (_, index) => `${index}`.padStart(240, "0"));
  for (const name of names) writeFileSync(join(root, name), "");
  assert.equal((await fs.list_dir({})).content.split("\n").length, names.length + 3);
});

test("any file is read as UTF-8, even an image", async () => {
  const fs = await define({ root: folder({ "a.png": PNG, nul: "a\0b" }) });
  assert.deepEqual(await fs.read_file({ path: "nul" }), { content: "a\0b" });
  assert.deepEqual(await fs.read_file({ path: "a.png" }), { content: PNG.toString() });
});

test("a read-only root has two tools, and may appear later", async () => {
  const root = join(folder(), "later");
  const fs = await define({ root, readOnly: "true" });
  assert.deepEqual(Object.keys(fs), ["read_file", "list_dir"]);
  assert.deepEqual(await fs.list_dir({}), failure("fs.list_dir: directory not found: ."));
  mkdirSync(root);
  assert.deepEqual(await fs.list_dir({}), { content: "(empty directory)" });
});

test("a root that is wiped between calls is used anew", async () => {
  const root = folder({ old: "" });
  const fs = await define({ root });
  await fs.list_dir({});
  rmSync(root, { recursive: true });
  await fs.write_file({ path: "new", content: "" });
  assert.deepEqual(readdirSync(root), ["new"]);
});

test("a wrong config stops the start, and deny is enforced", async () => {
  const root = folder({ hidden: "s" });
  await assert.rejects(define({}), /`config.root` is required/);
  await assert.rejects(define({ root, readonly: true }), /`config.readonly` is not a key/);
  await assert.rejects(define({ root, readOnly: "maybe" }), /`config.readOnly` must be/);
  const { content } = await (await define({ root, deny: ["hidden"] })).read_file({ path: "hidden" });
  assert.match(content, /^fs.read_file: denied: /);
});

test("a guard's refusal reaches the model, and allow lifts it", async () => {
  const root = folder({ ".env": "s", ".git/hooks/other": "" });
  const [guarded, lifted] = [await define({ root }), await define({ root, allow: ["*"] })];
  const secret = await guarded.read_file({ path: ".env" });
  assert.ok(secret.isError);
  assert.match(secret.content, /^fs.read_file: denied: .*--allow/s);
  assert.deepEqual(await lifted.read_file({ path: ".env" }), { content: "s" });
  for (const path of RUN_UNASKED) {
    const { content } = await guarded.write_file({ path, content: "{}" });
    assert.match(content, /^fs.write_file: read-only: .*--allow/s);
    await lifted.write_file({ path, content: "{}" });
    assert.equal(readFileSync(join(root, path), "utf8"), "{}");
  }
});

test("a slip is refused, unless as_is is set", async () => {
  const fs = await define({ root: folder({ "a.py": STEPS }) });
  const { content } = await fs.write_file({ path: "a.py", content: SHORTENED });
  assert.match(content, /^fs.write_file: invalid-argument: .*as_is/s);
  assert.deepEqual(await fs.read_file({ path: "a.py" }), { content: STEPS });
  await fs.write_file({ path: "a.py", content: SHORTENED, as_is: true });
  assert.deepEqual(await fs.read_file({ path: "a.py" }), { content: SHORTENED });
});

test("a read that was cut is not written back", async () => {
  const root = folder({ "a.py": STEPS });
  const fs = await define({ root });
  const { content: cut } = await (await define({ root, maxBytes: 600 })).read_file({ path: "a.py" });
  assert.match((await fs.write_file({ path: "a.py", content: cut })).content, /invalid-argument: .*as_is/s);
  assert.equal(readFileSync(join(root, "a.py"), "utf8"), STEPS);
});

test("a write is exact up to the cap, and half of a surrogate pair becomes U+FFFD", async () => {
  const root = folder();
  const fs = await define({ root });
  for (const content of ["\ufeffa\r\n\0", "a\ud800b", "\x01".repeat(1 << 20), ""]) {
    const bytes = Buffer.from(content);
    const expected = { content: `fs.write_file: wrote ${bytes.length} bytes to a` };
    assert.deepEqual(await fs.write_file({ path: "a", content }), expected);
    assert.ok(bytes.equals(readFileSync(join(root, "a"))));
  }
});

test("as_is is offered, and is not required", async () => {
  const tools = await pack.localTools({ config: { root: folder() } });
  const schemas = tools.map(({ definition }) => definition.inputSchema);
  assert.deepEqual(
    schemas.map(({ required }) => required),
    [["path"], undefined, ["path", "content"], ["path"]],
  );
  assert.equal(schemas[2].properties.as_is.type, "boolean");
});

test("of 500 tenants, only those in use hold a process", async () => {
  const parent = folder();
  const roots = Array.from({ length: 500 }, (_, index) => join(parent, `${index}`));
  const tenants = await Promise.all(roots.map((root) => define({ root })));
  assert.equal(servers(parent).length, 0);

  const active = tenants.slice(0, 10);
  await Promise.all(active.map((fs, index) => fs.write_file({ path: "id", content: `${index}` })));
  await Promise.all(active.map((fs) => fs.list_dir({})));
  assert.equal(servers(parent).length, 10);

  for (const fs of tenants.slice(10, 50)) await fs.list_dir({});
  // One more may be on its way out.
  assert.ok(servers(parent).length <= 13);

  await until(() => servers(parent).length === 0);
  assert.deepEqual(await tenants[7].read_file({ path: "id" }), { content: "7" });
});

test("a root is never a placeholder or a folder named ~", async (t) => {
  await assert.rejects(define({ root: join(folder(), "${TENANT}") }), /nothing filled in/);
  const { HOME } = process.env;
  t.after(() => (process.env.HOME = HOME));
  process.env.HOME = folder();
  await (await define({ root: "~/work" })).write_file({ path: "a", content: "a" });
  assert.deepEqual(readdirSync(join(process.env.HOME, "work")), ["a"]);
});
