import type { BetaRunnableTool } from "@anthropic-ai/sdk/lib/tools/BetaRunnableTool";

import type { Sandbox } from "./index.js";

/** A tool for `client.beta.messages.toolRunner`. */
export type RunnableTool = BetaRunnableTool<Record<string, unknown>>;

/** What the model is shown: text, or an image with a note. */
export type Content = Awaited<ReturnType<RunnableTool["run"]>>;

/** Anthropic's text editor tool: `view`, `create`, `str_replace` and `insert` on a sandbox's files. */
export function textEditor(sandbox: Sandbox): RunnableTool;

/** Anthropic's memory tool. `/memories` is the sandbox's root, so give it a sandbox of its own. */
export function memory(sandbox: Sandbox): RunnableTool;
