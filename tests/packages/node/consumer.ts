// tsc checks this use of the shipped types. It is not run.

import type Anthropic from "@anthropic-ai/sdk";
import { Agent, applyPatchTool } from "@openai/agents";
import pack from "@rootbound/cap-filesystem";
import { generateText, type LanguageModel } from "ai";
import { Sandbox, SandboxError, type SandboxOptions, ToolError } from "rootbound";
import { aiTools } from "rootbound/ai";
import { memory, textEditor } from "rootbound/anthropic";
import { editor, readingTools } from "rootbound/openai-agents";

export async function use(model: LanguageModel, signal: AbortSignal): Promise<string[]> {
  const options: SandboxOptions = {
    root: new URL("output", import.meta.url),
    mounts: { data: { path: "data", readOnly: true }, out: "out" },
    allow: [".env"],
    quota: "1GiB",
    history: { keep: "14d" },
  };
  await using files = new Sandbox(options);
  const { text, images } = await files.call("read_file", { path: "a.png" }, { signal });
  await files.writeBytes("b.png", images[0].data);
  const answer = await generateText({ model, tools: await aiTools(files, { images: true }), prompt: text });
  const [tool] = await pack.localTools({ config: { root: "output" } });
  const { content } = await tool.handler({ input: { path: "a" }, signal });

  const [entry] = await files.log({ since: new Date(), paths: ["a"], limit: 1 });
  await files.writeText((await files.undo(entry.id)).changes[0].path, await files.diff({ text: true }));

  // @ts-expect-error The option is `readOnly`.
  new Sandbox({ root: ".", readonly: true });
  // @ts-expect-error Bytes go to writeBytes.
  await files.writeText("a", images[0].data);
  return [answer.text, content, await files.readText("a", { encoding: "utf-8" })];
}

export async function useVendors(client: Anthropic, files: Sandbox): Promise<Agent> {
  const tools = [textEditor(files), { ...memory(files), cache_control: { type: "ephemeral" as const } }];
  await client.beta.messages.toolRunner({ model: "a", max_tokens: 1, messages: [], tools });
  const patcher = applyPatchTool({ editor: editor(files) });
  return new Agent({ name: "a", tools: [patcher, ...(await readingTools(files))] });
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof ToolError || error instanceof SandboxError ? error.code : undefined;
}
