// Anthropic's tool runner, with its real client.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { memory, textEditor } from "rootbound/anthropic";

import { claude, mockApi } from "./api.js";
import { PAGE_BYTES, PNG, SECRET, SHORTENED, STEPS, folder, open, taskRoot, textOf } from "./support.js";

/** The turns are those of `mockApi`, but each call is only the tool's input. */
async function converse(t, tool, turns) {
  const named = (turn) => (last) => {
    return (typeof turn === "function" ? turn(last) : turn).map((input) => [tool.name, input]);
  };
  const api = await mockApi(t, turns.map(named));
  const request = { model: "mock", max_tokens: 100, messages: [{ role: "user", content: "Go." }] };
  const reply = await (await claude(api)).beta.messages.toolRunner({ ...request, tools: [tool] });
  assert.equal(reply.content[0].text, "Done.");
  return api;
}

const view = (path, view_range) => ({ command: "view", path, view_range });
const create = (path, file_text) => ({ command: "create", path, file_text });
const insert = (path, insert_line, insert_text) => ({ command: "insert", path, insert_line, insert_text });
const codeOf = ({ failed, text }) => (failed ? /^Error: ([\w-]+): /.exec(text)[1] : "done");

for (const [adapter, top] of [
  [textEditor, ""],
  [memory, "/memories/"],
]) {
  test(`${adapter.name}: parallel calls, refusals, a long file, an image and an undo`, async (t) => {
    const root = taskRoot();
    const files = open(t, { root, history: true });
    const at = (name) => top + name;
    const [path, long] = [at("notes/plan"), at("long")];
    const { results, wire } = await converse(t, adapter(files), [
      [
        create(path, "one\nthree\n"),
        insert(path, 1, "too\n"),
        { command: "str_replace", path, old_str: "too", new_str: "two" },
        view(path),
        view(path, [2, 2]),
        view(top || "."),
      ],
      [view(long), view(at("a.png")), view(at("../secret")), create(at("../b"), ""), view(at(".env"))],
      ([page]) => [view(long, JSON.parse(/view_range (\[.*\])\]$/.exec(page.text)[1]))],
    ]);
    const [[, , , whole, part, listing], [first, image, ...refused], [second]] = results;
    assert.deepEqual([whole.text, part.text], ["1\tone\n2\ttwo\n3\tthree\n", "2\ttwo\n"]);
    assert.match(listing.text, /notes\/plan/);
    assert.deepEqual(refused.map(codeOf), ["outside-root", "outside-root", "denied"]);
    assert.ok(!wire.includes(SECRET) && !existsSync(join(root, "../b")));
    assert.deepEqual(image.images, [PNG.toString("base64")]);

    const cutLine = first.text.split(/\n+/).at(-2);
    assert.ok(first.text.length <= PAGE_BYTES && parseInt(cutLine) > 1000);
    assert.ok(second.text.startsWith(cutLine));

    await files.undo();
    assert.equal(textOf(root, "notes/plan"), "one\ntoo\nthree\n");
  });
}

test("memory starts empty, renames and deletes, overwrites nothing and keeps to its folder", async (t) => {
  const root = folder({ work: "work" });
  const at = (name) => `/memories/${name}`;
  const rename = (from, to) => ({ command: "rename", old_path: at(from), new_path: at(to) });
  const remove = (name) => ({ command: "delete", path: at(name) });
  const { results } = await converse(t, memory(open(t, { root: join(root, "memories") })), [
    [view("/memories"), ...["a", "b", "old/c", "d"].map((name) => create(at(name), name))],
    [create(at("a"), "x"), rename("a", "b"), remove("")],
    [rename("a", "../a"), remove("../work"), view("/memoriesa"), view("../work"), view("/")],
    [rename("a", "old/a"), remove("old"), create(at("old"), ""), remove("d"), rename("b", "e")],
  ]);
  assert.equal(results[0][0].text, "(empty directory)");
  assert.deepEqual(results[1].map(codeOf), ["already-exists", "already-exists", "invalid-argument"]);
  assert.deepEqual(results[2].map(codeOf), Array(5).fill("outside-root"));
  assert.deepEqual(readdirSync(join(root, "memories")), ["e", "old"]);
  assert.deepEqual([textOf(root, "memories/e"), textOf(root, "memories/old")], ["b", ""]);
});

test("the editor refuses slips, and a rewrite of a file that changed since it was viewed", async (t) => {
  const root = folder({ "a.py": STEPS, b: "old" });
  const { results } = await converse(t, textEditor(open(t, { root })), [
    [create("a.py", SHORTENED), view("b")],
    () => {
      assert.equal(textOf(root, "a.py"), STEPS);
      writeFileSync(join(root, "b"), "a person's work");
      return [create("b", "new"), { ...create("a.py", SHORTENED), as_is: true }];
    },
  ]);
  assert.deepEqual(results.flat().map(codeOf), ["invalid-argument", "done", "changed", "done"]);
  assert.deepEqual([textOf(root, "a.py"), textOf(root, "b")], [SHORTENED, "a person's work"]);
});

test("insert changes only the named file, and keeps its encoding and line ends", async (t) => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
  const root = folder({ x: "1\n", "a/x": "1\n", 'é "q"': "1", empty: "", wide: utf16("1\r\n2\r\n") });
  const diffLike = "-- a/x\n++ b/x\n@@ -1 +1 @@\n*** Begin Patch\n\n";
  const { results } = await converse(t, textEditor(open(t, { root })), [
    [insert("a/x", 0, diffLike), insert(join(root, 'é "q"'), 1, "2")],
    [insert("empty", 0, "1"), insert("wide", 1, "é")],
    [insert("x", 2, "a"), insert("x", -1, "a"), insert("x", 1), insert("absent", 0, "a")],
    [view("x", [1]), { command: "delete", path: "x" }, { command: "create", path: "x" }],
  ]);
  const texts = ["x", "a/x", 'é "q"', "empty"].map((name) => textOf(root, name));
  assert.deepEqual(texts, ["1\n", `${diffLike}1\n`, "1\n2", "1\n"]);
  assert.deepEqual(readFileSync(join(root, "wide")), utf16("1\r\né\r\n2\r\n"));
  assert.deepEqual(results[2].map(codeOf), ["no-match", "invalid-argument", "invalid-argument", "not-found"]);
  assert.deepEqual(results[3].map(codeOf), Array(3).fill("invalid-argument"));
});

test("view reaches the end of a long listing, and of a line that is longer than a page", async (t) => {
  const many = Object.fromEntries(Array.from({ length: 400 }, (_, n) => [`many/${1000 + n}`, ""]));
  const root = folder({ ...many, line: `${"x".repeat(PAGE_BYTES)}end` });
  const { results } = await converse(t, textEditor(open(t, { root })), [
    [view("many"), view("line")],
    (pages) => pages.map(({ text }) => view(/view the path "(.*)"\]$/.exec(text)[1])),
  ]);
  assert.match(results[1][0].text, /1399/);
  assert.match(results[1][1].text, /xend$/);
});

test("the runner's abort signal reaches the call", async (t) => {
  const { run } = textEditor(open(t, { root: folder() }));
  await assert.rejects(run(view("."), { signal: AbortSignal.abort() }), { name: "AbortError" });
});
