// A mock of Anthropic's Messages API and OpenAI's Chat Completions and Responses APIs, on loopback.
// It plays a script, and answers 400 to a request that breaks a rule which the provider documents.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const NAME = /^[\w-]{1,64}$/;
const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/;
const NATIVE_NAMES = { text_editor_20250728: "str_replace_based_edit_tool", memory_20250818: "memory" };

/** A schema, and each one inside it. */
function nested(schema) {
  const inner = [...Object.values(schema.properties ?? {}), schema.items ?? [], schema.anyOf ?? []].flat();
  return [schema, ...inner.flatMap(nested)];
}

function optionalIn({ properties = {}, required = [] }) {
  return Object.keys(properties).filter((name) => !required.includes(name));
}

/** The rules that both providers have. Gives the schemas within strict tools, whose further limits differ. */
function checkFunctions(tools) {
  assert.equal(new Set(tools.map(({ name }) => name)).size, tools.length, "names must be unique");
  for (const { name, schema } of tools) {
    assert.match(name, NAME);
    assert.equal(schema.type, "object");
    for (const key of ["anyOf", "oneOf", "allOf"]) assert.ok(!schema[key], `${name} has ${key} at the top`);
    for (const key of Object.keys(schema.properties ?? {})) assert.match(key, /^[\w.-]{1,64}$/);
  }
  const strict = tools.filter(({ strict }) => strict).flatMap(({ schema }) => nested(schema));
  for (const { type, additionalProperties } of strict) {
    if (type === "object") assert.equal(additionalProperties, false, "a strict object must be closed");
  }
  return strict;
}

function checkOpenAiFunctions(functions) {
  assert.ok(functions.length <= 128, "too many tools");
  const strict = checkFunctions(functions.map((tool) => ({ ...tool, schema: tool.parameters })));
  assert.deepEqual(strict.flatMap(optionalIn), [], "a strict schema must require every property");
  for (const { type, items } of functions.flatMap(({ parameters }) => nested(parameters))) {
    assert.ok(type !== "array" || items, "an array needs items");
  }
}

/** Reads a tool's result, which is text or a list of parts. `imageOf` throws where no image may stand. */
function shown(content, imageOf) {
  const parts = typeof content === "string" ? [{ text: content }] : content;
  const texts = parts.filter((part) => "text" in part).map(({ text }) => text);
  assert.ok(!texts.includes(""), "text must not be empty");
  const images = parts.filter((part) => !("text" in part)).map(imageOf);
  for (const [mediaType, data] of images) {
    assert.match(mediaType, IMAGE_TYPE);
    assert.ok(data.length <= 5 * 2 ** 20, "an image is too large");
  }
  return { text: texts.join(""), images: images.map(([, data]) => data) };
}

/** For each API, `read` checks a request and gives its tool results, and `reply` makes the model's turn. */
const APIS = {
  "/v1/messages": {
    read({ tools, messages }) {
      const custom = tools.filter(({ type = "custom" }) => type === "custom");
      for (const { type, name, ...rest } of tools.filter((tool) => !custom.includes(tool))) {
        assert.deepEqual([name, rest], [NATIVE_NAMES[type], {}]);
      }
      const strict = checkFunctions(custom.map((tool) => ({ ...tool, schema: tool.input_schema })));
      assert.ok(tools.filter((tool) => tool.strict).length <= 20, "too many strict tools");
      assert.ok(strict.flatMap(optionalIn).length <= 24, "too many optional parameters");
      const unions = strict.filter(({ anyOf, type }) => anyOf || Array.isArray(type));
      assert.ok(unions.length <= 16, "too many unions");
      const blocks = messages.filter(({ role }) => role === "user").flatMap(({ content }) => content);
      return blocks
        .filter(({ type }) => type === "tool_result")
        .map(({ tool_use_id: id, content, is_error: failed = false }) => {
          return { id, failed, ...shown(content, ({ source }) => [source.media_type, source.data]) };
        });
    },
    reply: (calls) => ({
      type: "message",
      role: "assistant",
      content: calls?.map((call) => ({ type: "tool_use", ...call })) ?? [{ type: "text", text: "Done." }],
      stop_reason: calls ? "tool_use" : "end_turn",
      usage: { input_tokens: 1, output_tokens: 1 },
    }),
  },
  "/v1/chat/completions": {
    read({ tools, messages }) {
      checkOpenAiFunctions(tools.map((tool) => tool.function));
      const onlyText = () => assert.fail("a tool message holds only text");
      const results = messages.filter(({ role }) => role === "tool");
      return results.map(({ tool_call_id: id, content }) => ({ id, ...shown(content, onlyText) }));
    },
    reply(calls) {
      const tool_calls = calls?.map(({ id, name, input }) => {
        return { id, type: "function", function: { name, arguments: JSON.stringify(input) } };
      });
      const message = { role: "assistant", content: calls ? null : "Done.", tool_calls };
      return { choices: [{ index: 0, message, finish_reason: calls ? "tool_calls" : "stop" }] };
    },
  },
  "/v1/responses": {
    read({ tools, input }) {
      checkOpenAiFunctions(tools.filter(({ type }) => type !== "apply_patch"));
      const imageOf = ({ image_url }) => /^data:(.*);base64,(.*)$/.exec(image_url).slice(1);
      return input
        .filter(({ type }) => type?.endsWith("_call_output"))
        .map(({ type, call_id: id, output, status }) => {
          if (type === "apply_patch_call_output") assert.match(status, /^(completed|failed)$/);
          return { id, failed: status === "failed", ...shown(output, imageOf) };
        });
    },
    reply(calls) {
      const items = calls?.map(({ id, name, input }) => {
        const item = { id: `item_${id}`, call_id: id, status: "completed" };
        if (name === "apply_patch") return { ...item, type: "apply_patch_call", operation: input };
        return { ...item, type: "function_call", name, arguments: JSON.stringify(input) };
      });
      const content = [{ type: "output_text", text: "Done.", annotations: [] }];
      const done = { id: "item", type: "message", role: "assistant", status: "completed", content };
      return { status: "completed", output: items ?? [done], usage: { input_tokens: 1, output_tokens: 1 } };
    },
  },
};

/**
 * A turn is a list of parallel calls, each a name and an input, or a function that makes that list from the
 * last turn's results. After the last turn, the model says "Done.".
 * `results` gets a list for each turn, of `{ text, images, failed }`. `wire` gets every request.
 */
export async function mockApi(t, turns) {
  const api = { url: "", results: [], wire: "" };
  let calls, tools;
  async function answer(request) {
    const { read, reply } = APIS[request.url.split("?")[0]];
    const body = await json(request);
    api.wire += JSON.stringify(body);
    // Anthropic's API keeps the tools of a thread that is continued.
    if (body.thread?.type !== "continue") tools = body.tools;
    const results = read({ ...body, tools });
    const resultOf = (call) => results.find(({ id }) => id === call.id) ?? assert.fail("a result is missing");
    if (calls) api.results.push(calls.map(resultOf));
    const number = api.results.length;
    const turn = typeof turns[number] === "function" ? turns[number](api.results.at(-1)) : turns[number];
    calls = turn?.map(([name, input], index) => ({ id: `call_${number}_${index}`, name, input }));
    const offered = tools.map((tool) => tool.name ?? tool.function?.name ?? tool.type);
    for (const { name } of calls ?? []) assert.ok(offered.includes(name), `${name} is not offered`);
    return { id: `reply_${number}`, model: body.model, created_at: 1, ...reply(calls) };
  }
  const server = createServer(async (request, response) => {
    const body = await answer(request).catch(({ message }) => ({ error: { message } }));
    response.writeHead(body.error ? 400 : 200, { "content-type": "application/json", connection: "close" });
    response.end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  api.url = `http://127.0.0.1:${server.address().port}`;
  return api;
}

/** Anthropic's client, aimed at the mock. */
export async function claude({ url }) {
  const { Anthropic } = await import("@anthropic-ai/sdk");
  return new Anthropic({ baseURL: url, apiKey: "none", maxRetries: 0 });
}

/** The Agents SDK's model for the Responses API, aimed at the mock. */
export async function gpt({ url }) {
  const { OpenAIProvider, setTraceProcessors, setTracingDisabled } = await import("@openai/agents");
  setTracingDisabled(true);
  setTraceProcessors([]);
  return new OpenAIProvider({ baseURL: `${url}/v1`, apiKey: "none", useResponses: true }).getModel("mock");
}
