import type { Tool } from "ai";

import type { Sandbox } from "./index.js";

/** A result as the SDK keeps it. An image's data is base64, so that it can be stored as JSON. */
export interface Output {
  text: string;
  images: { mediaType: string; data: string }[];
}

export interface AiToolsOptions {
  /**
   * The model sees images, instead of their type and size. Set this only if the provider takes images in a
   * tool's result, as Anthropic and OpenAI's Responses API do. Chat Completions would get base64 as text.
   */
  images?: boolean;
}

/** Gives a sandbox's tools to the Vercel AI SDK, as the `tools` of `generateText` and the like. */
export function aiTools(
  sandbox: Sandbox,
  options?: AiToolsOptions,
): Promise<Record<string, Tool<Record<string, unknown>, Output>>>;
