import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { generateText, stepCountIs } from "ai";
import { aiTools } from "rootbound/ai";

import { scriptedModel } from "./model.js";
import { PNG, folder, open } from "./support.js";

/** Runs the calls, one a step, and returns what the model was shown. */
async function converse(files, calls) {
  const model = scriptedModel(calls);
  const { text } = await generateText({
    model,
    tools: await aiTools(files),
    prompt: "Go.",
    stopWhen: stepCountIs(9),
  });
  assert.equal(text, "Done.");
  const { prompt, tools } = model.doGenerateCalls.at(-1);
  const outputs = prompt.filter(({ role }) => role === "tool").map(({ content }) => content[0].output);
  return { tools, outputs };
}

test("the model is offered the grant's tools, with their schemas", async (t) => {
  const files = open(t, { root: folder(), readOnly: true });
  const { tools } = await converse(files, []);
  const essence = ({ name, description, inputSchema }) => ({ name, description, inputSchema });
  assert.deepEqual(tools.map(essence), (await files.tools()).map(essence));
});

test("the model writes, sees an escape refused, and goes on", async (t) => {
  const root = folder();
  const { outputs } = await converse(open(t, { root }), [
    ["write_file", { path: "a.txt", content: "hello" }],
    ["read_file", { path: "../secret" }],
    ["read_file", { path: "a.txt" }],
  ]);
  assert.equal(readFileSync(join(root, "a.txt"), "utf8"), "hello");
  assert.equal(outputs[1].type, "error-text");
  assert.match(outputs[1].value, /outside-root: /);
  assert.deepEqual(outputs[2], { type: "text", value: "hello" });
});

test("the model sees an image", async (t) => {
  const files = open(t, { root: folder({ "a.png": PNG }) });
  const { outputs } = await converse(files, [["read_file", { path: "a.png" }]]);
  const [image, note] = outputs[0].value;
  assert.deepEqual([image.mediaType, note.type], ["image/png", "text"]);
  // Version 7 wraps the data.
  assert.equal(image.data.data ?? image.data, PNG.toString("base64"));
});

test("the SDK's abort signal reaches the call", async (t) => {
  const { list_dir } = await aiTools(open(t, { root: folder() }));
  await assert.rejects(list_dir.execute({}, { abortSignal: AbortSignal.abort() }), { name: "AbortError" });
});
