// Lets the tests drive the Node example: one JSON request a line, and one answer to each.

import console from "node:console";
import { argv, stdin } from "node:process";
import { createInterface } from "node:readline";
import { load, ToolError } from "./tools.js";

const confine = await load(argv[2]);
for await (const line of createInterface({ input: stdin })) {
  const { folder, settings, tool, args } = JSON.parse(line);
  try {
    console.log(JSON.stringify(confine(folder, settings).call(tool, args)));
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    console.log(JSON.stringify(error.message));
  }
}
