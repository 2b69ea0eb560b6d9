import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { generateText, stepCountIs, streamText } from "ai";
import { aiTools } from "rootbound/ai";

import { modelOfSteps, scriptedModel } from "./model.js";
import { LONG_TEXT, PAGE_BYTES, PNG, folder, open } from "./support.js";

/** Runs the calls, one a step, and returns what the model was shown. */
async function converse(files, calls, options) {
  const model = scriptedModel(calls);
  const { text } = await generateText({
    model,
    tools: await aiTools(files, options),
    prompt: "Go.",
    stopWhen: stepCountIs(9),
  });
  assert.equal(text, "Done.");
  const { prompt, tools } = model.doGenerateCalls.at(-1);
  const outputs = prompt.filter(({ role }) => role === "tool").map(({ content }) => content[0].output);
  return { tools, outputs };
}

/** Runs the calls in one step, and returns what the model was shown for each, in their order. */
async function takeStep(generate, tools, calls, options) {
  const model = modelOfSteps([calls]);
  const result = await generate({ model, tools, prompt: "Go.", stopWhen: stepCountIs(2), ...options });
  await result.text;
  const { prompt } = [...model.doGenerateCalls, ...model.doStreamCalls].at(-1);
  const results = prompt.filter(({ role }) => role === "tool").flatMap(({ content }) => content);
  return results.sort((a, b) => a.toolCallId.localeCompare(b.toolCallId)).map(({ output }) => output.value);
}

/** A sandbox's tools, of which `copy_file` first waits for `pause`, so that a later call can overtake it. */
function withLateCopies(files, pause = () => sleep(300)) {
  return aiTools({
    tools: () => files.tools(),
    async call(tool, ...rest) {
      if (tool === "copy_file") await pause();
      return files.call(tool, ...rest);
    },
  });
}

const COPY = ["copy_file", { source: "a", destination: "a.bak" }];
const WRITE = ["write_file", { path: "a", content: "new" }];
const READ = ["read_file", { path: "a" }];

for (const generate of [generateText, streamText]) {
  test(`${generate.name}: a step's calls take effect in order, past those that fail`, async (t) => {
    const tools = await withLateCopies(open(t, { root: folder({ a: "old" }) }));
    const failing = [
      ["no_such_tool", {}],
      ["write_file", { pth: "a" }],
    ];
    const calls = [...failing, COPY, READ, WRITE, READ, ["read_file", { path: "a.bak" }]];
    const [, invalid, , before, , after, backup] = await takeStep(generate, tools, calls);
    assert.match(invalid, /invalid-argument/);
    assert.deepEqual([before, after, backup], ["old", "new", "old"]);
  });

  test(`${generate.name}: a slow callback before a call does not change the order`, async (t) => {
    const tools = await aiTools(open(t, { root: folder({ a: "old" }) }));
    const delayed = [];
    async function onStart({ toolCall: { toolName } }) {
      if (toolName === "write_file") delayed.push(await sleep(100, toolName));
    }
    // Versions 6 and 7 name the callback differently.
    const options = { experimental_onToolCallStart: onStart, onToolExecutionStart: onStart };
    assert.equal((await takeStep(generate, tools, [WRITE, READ], options)).at(-1), "new");
    assert.deepEqual(delayed, ["write_file"]);
  });

  test(`${generate.name}: a tool keeps its place if a program replaces onInputAvailable`, async (t) => {
    const tools = await aiTools(open(t, { root: folder({ a: "old" }) }));
    tools.write_file.onInputAvailable = () => {};
    const [before, , after] = await takeStep(generate, tools, [READ, WRITE, READ]);
    assert.deepEqual([before, after], ["old", "new"]);
  });

  test(`${generate.name}: a step goes on without a call that awaits approval`, async (t) => {
    const root = folder({ a: "old" });
    const tools = await aiTools(open(t, { root }));
    tools.delete_file.needsApproval = true;
    await takeStep(generate, tools, [["delete_file", { path: "a" }], COPY, WRITE]);
    const texts = ["a.bak", "a"].map((name) => readFileSync(join(root, name), "utf8"));
    assert.deepEqual(texts, ["old", "new"]);
  });
}

test("an agent does not wait for another one's step", async (t) => {
  let other;
  const tools = await withLateCopies(open(t, { root: folder({ a: "old" }) }), async () => {
    other = await takeStep(generateText, tools, [READ]);
  });
  assert.equal((await takeStep(generateText, tools, [COPY, WRITE, READ])).at(-1), "new");
  assert.deepEqual(other, ["old"]);
});

test("an abort stops the calls that wait", async (t) => {
  const files = open(t, { root: folder({ a: "old" }) });
  const controller = new AbortController();
  const tools = await withLateCopies(files, () => controller.abort());
  await Promise.allSettled([takeStep(generateText, tools, [COPY, WRITE], { abortSignal: controller.signal })]);
  assert.ok(controller.signal.aborted);
  assert.deepEqual(await takeStep(generateText, tools, [READ]), ["old"]);
});

test("the model gets a long file in pages, and its slips are refused", async (t) => {
  const { outputs } = await converse(open(t, { root: folder({ long: LONG_TEXT }) }), [
    ["read_file", { path: "long" }],
    ["write_file", { path: "a.docx", content: "# A" }],
  ]);
  const [page, slip] = outputs.map(({ value }) => value);
  assert.ok(Buffer.byteLength(page) <= PAGE_BYTES && page.startsWith(LONG_TEXT.slice(0, 30_000)));
  assert.match(page, /cursor/);
  assert.match(slip, /invalid-argument: .*as_is/s);
});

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

test("the model sees an image if the program says that it can", async (t) => {
  const files = open(t, { root: folder({ "a.png": PNG }) });
  const { outputs } = await converse(files, [["read_file", { path: "a.png" }]], { images: true });
  const [image, note] = outputs[0].value;
  assert.deepEqual([image.mediaType, note.type], ["image/png", "text"]);
  // Version 7 wraps the data.
  assert.equal(image.data.data ?? image.data, PNG.toString("base64"));
});

test("the SDK's abort signal reaches the call", async (t) => {
  const { list_dir } = await aiTools(open(t, { root: folder() }));
  await assert.rejects(list_dir.execute({}, { abortSignal: AbortSignal.abort() }), { name: "AbortError" });
});
