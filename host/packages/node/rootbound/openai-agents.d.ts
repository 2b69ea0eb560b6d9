import type { Editor, Tool } from "@openai/agents";

import type { Sandbox } from "./index.js";

/** The `editor` of `applyPatchTool`. A refusal reaches the model as a failed operation. */
export function editor(sandbox: Sandbox): Editor;

/** The sandbox's tools that change nothing, since the apply-patch tool cannot read. Images are described. */
export function readingTools(sandbox: Sandbox): Promise<Tool[]>;
