// What the AI SDK's real providers put on the wire.

import assert from "node:assert/strict";
import { test } from "node:test";

import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs } from "ai";
import { aiTools } from "rootbound/ai";

import { mockApi } from "./api.js";
import { LONG_TEXT, PAGE_BYTES, PNG, SECRET, cursorIn, open, taskRoot, textOf } from "./support.js";

const MODELS = {
  "Anthropic's Messages": (settings) => createAnthropic(settings)("mock"),
  "OpenAI's Responses": (settings) => createOpenAI(settings).responses("mock"),
  "OpenAI's Chat Completions": (settings) => createOpenAI(settings).chat("mock"),
};
const LOOK = ["read_file", { path: "a.png" }];

async function converse(t, provider, tools, turns) {
  const api = await mockApi(t, turns);
  const model = MODELS[provider]({ baseURL: `${api.url}/v1`, apiKey: "none" });
  const settings = { stopWhen: stepCountIs(9), experimental_telemetry: { isEnabled: false } };
  const { text } = await generateText({ model, tools, prompt: "Go.", maxOutputTokens: 100, ...settings });
  assert.equal(text, "Done.");
  return api;
}

for (const provider of Object.keys(MODELS)) {
  test(`${provider}: a task with parallel calls, refusals, a long file, an image and an undo`, async (t) => {
    const root = taskRoot();
    const read = (path) => ["read_file", { path }];
    const { results, wire } = await converse(t, provider, await aiTools(open(t, { root, history: true })), [
      [
        ["write_file", { path: "a", content: "one" }],
        ["edit_file", { path: "a", edits: [{ old_text: "one", new_text: "two" }] }],
        read("a"),
      ],
      [read("long"), read("../secret"), read(".env"), LOOK],
      ([page]) => [["fetch_full_result", { cursor: cursorIn(page) }], ["undo_changes", {}]],
    ]);
    const [[, , edited], [first, escape, guarded, image], [second]] = results;
    assert.deepEqual([edited.text, textOf(root, "a")], ["two", "one"]);
    assert.match(escape.text, /outside-root: /);
    assert.match(guarded.text, /denied: /);
    const pages = [first, second].map(({ text }) => text.slice(0, text.lastIndexOf("\n["))).join("");
    assert.ok(first.text.length <= PAGE_BYTES && pages.length > PAGE_BYTES && LONG_TEXT.startsWith(pages));
    assert.match(image.text, /image\/png.*cannot be shown/s);
    assert.ok(!wire.includes(SECRET) && !wire.includes(PNG.toString("base64")));
  });
}

for (const provider of ["Anthropic's Messages", "OpenAI's Responses"]) {
  test(`${provider}: with the option, an image arrives as an image`, async (t) => {
    const tools = await aiTools(open(t, { root: taskRoot() }), { images: true });
    const [[{ text, images }]] = (await converse(t, provider, tools, [[LOOK]])).results;
    assert.deepEqual(images, [PNG.toString("base64")]);
    assert.doesNotMatch(text, /cannot be shown/);
  });
}

test("the mock refuses what the provider would, such as these schemas marked as strict", async (t) => {
  const { read_file } = await aiTools(open(t, { root: taskRoot() }));
  const tools = { read_file: { ...read_file, strict: true } };
  await assert.rejects(converse(t, "OpenAI's Chat Completions", tools, []), /a strict \w+ must/);
});
