// The pack, as the harness loads it.

import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

import { parseConfig } from "./config.js";
import { localTools } from "./tools.js";
import { Workspace } from "./workspace.js";

/** @type {import("../index.js").Pack} */
const pack = {
  // The harness puts this before each tool's name, so prompts and permissions depend on it.
  name: "cap-filesystem",
  version: createRequire(import.meta.url)("../package.json").version,
  envSchema: [],

  async localTools(context) {
    const config = parseConfig(context.config ?? {});
    return localTools(new Workspace(config.grant), config);
  },

  skills() {
    return [
      {
        name: "filesystem",
        description: "How to list, read, write and delete files in this agent's folder.",
        whenToUse: "Before a task that looks at files or leaves some behind.",
        contentPath: fileURLToPath(new URL("../skills/filesystem.md", import.meta.url)),
      },
    ];
  },
};

export default pack;
