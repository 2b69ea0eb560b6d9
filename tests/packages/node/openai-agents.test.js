// The OpenAI Agents SDK, with its real client.

import assert from "node:assert/strict";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Agent, applyPatchTool, run } from "@openai/agents";
import { editor, readingTools } from "rootbound/openai-agents";

import { gpt, mockApi } from "./api.js";
import {
  PAGE_BYTES,
  PNG,
  SECRET,
  SHORTENED,
  STEPS,
  cursorIn,
  folder,
  open,
  taskRoot,
  textOf,
} from "./support.js";

async function converse(t, files, turns) {
  const api = await mockApi(t, turns);
  const tools = [applyPatchTool({ editor: editor(files) }), ...(await readingTools(files))];
  const agent = new Agent({ name: "Test", model: await gpt(api), tools });
  assert.equal((await run(agent, "Go.")).finalOutput, "Done.");
  return api;
}

const read = (path) => ["read_file", { path }];
const create = (path, diff) => ["apply_patch", { type: "create_file", path, diff }];
const update = (path, diff, move_to) => ["apply_patch", { type: "update_file", path, diff, move_to }];
const remove = (path) => ["apply_patch", { type: "delete_file", path }];
const codeOf = ({ failed, text }) => (failed ? text.split(":")[0] : "done");

test("a task with parallel calls, refusals, a long file, an image and an undo", async (t) => {
  const root = taskRoot({ old: "old" });
  const files = open(t, { root, history: true });
  const { results, wire } = await converse(t, files, [
    [
      create("a", "+one\n+too\n"),
      update("a", "@@\n one\n-too\n+two\n*** End of File\n"),
      update("a", "@@ one\n two\n+three\n*** End Patch", "notes/b"),
      update("long", "@@\n-row 100000000079999\n+last"),
      create("empty", ""),
      update("empty", "", "moved"),
      remove("old"),
    ],
    [create("../b", "+b"), update("../secret", "@@\n-a"), update(".env", "@@\n-a"), remove(".env")],
    [read("long"), read("../secret"), read(".env"), read("a.png")],
    ([page]) => [["fetch_full_result", { cursor: cursorIn(page) }]],
  ]);
  const [changes, refused, [first, escape, guarded, image], [second]] = results;
  assert.deepEqual(changes.map(codeOf), Array(7).fill("done"));
  assert.deepEqual([textOf(root, "notes/b"), textOf(root, "moved")], ["one\ntwo\nthree\n", ""]);
  assert.ok(textOf(root, "long").endsWith("79998\nlast\n"));
  assert.deepEqual(["a", "old", "../b"].filter((name) => existsSync(join(root, name))), []);
  assert.deepEqual(refused.map(codeOf), ["outside-root", "outside-root", "denied", "denied"]);
  assert.match(escape.text, /outside-root: /);
  assert.match(guarded.text, /denied: /);
  assert.ok(first.text.length <= PAGE_BYTES);
  assert.match(second.text, /row 100000000003000/);
  assert.match(image.text, /image\/png.*cannot be shown/s);
  assert.ok(!wire.includes(SECRET) && !wire.includes(PNG.toString("base64")));

  await files.undo();
  assert.equal(textOf(root, "old"), "old");
});

test("slips are refused, as is a rewrite of a file that changed since it was read", async (t) => {
  const root = folder({ "a.py": STEPS, b: "old" });
  const { results } = await converse(t, open(t, { root }), [
    [read("b")],
    () => {
      writeFileSync(join(root, "b"), "a person's work");
      return [create("a.py", SHORTENED.trimEnd().replace(/^/gm, "+")), create("b", "+new")];
    },
  ]);
  assert.deepEqual(results[1].map(codeOf), ["invalid-argument", "changed"]);
  assert.deepEqual([textOf(root, "a.py"), textOf(root, "b")], [STEPS, "a person's work"]);
});

test("an operation changes no file but the one that it names", async (t) => {
  const root = folder({ a: "a\n", kept: "kept\n" });
  const second = "*** Delete File: kept";
  const { results } = await converse(t, open(t, { root }), [
    [
      create("b", `+b\n${second}`),
      create(`b\n${second}`, ""),
      update("a", `@@\n-a\n+b\n${second}`),
      update("a", "", `b\n${second}`),
      update("a", "*** Move to: kept\n@@\n-a\n+b"),
      update("a", " *** Move to: kept\n@@\n-a\n+b"),
      update("a", `@@\n-a\n+b\n*** End of File\n ${second}`),
      update("a", `@@\n-a\n+b\n *** End Patch\n ${second}`),
      update("a", "--- kept\n+++ kept\n@@ -1 +1 @@\n-kept\n+b"),
    ],
  ]);
  assert.deepEqual(results[0].filter(({ failed }) => !failed), []);
  assert.deepEqual([readdirSync(root), textOf(root, "kept")], [["a", "kept"], "kept\n"]);
});

test("no reading tool writes", async (t) => {
  const files = open(t, { root: folder(), history: true });
  const writing = (await files.tools()).filter(({ writes }) => writes).map(({ name }) => name);
  const names = (await readingTools(files)).map(({ name }) => name);
  assert.ok(names.includes("grep") && !names.some((name) => writing.includes(name)));
});
