import type { Tool } from "ai";

import type { Sandbox } from "./index.js";

/** A result as the SDK keeps it. An image's data is base64, so that it can be stored as JSON. */
export interface Output {
  text: string;
  images: { mediaType: string; data: string }[];
}

/** Gives a sandbox's tools to the Vercel AI SDK, as the `tools` of `generateText` and the like. */
export function aiTools(sandbox: Sandbox): Promise<Record<string, Tool<Record<string, unknown>, Output>>>;
