// node main.js COMPONENT FOLDER

import console from "node:console";
import { argv } from "node:process";
import { load, ToolError } from "./tools.js";

const [file, folder] = argv.slice(2);
const confine = await load(file);
const tools = confine(folder);

console.log(...tools.list().map((tool) => tool.name));
console.log(tools.call("write_file", { path: "hello.txt", content: "Hello from Node" }));
console.log(tools.call("read_file", { path: "hello.txt" }));
try {
  console.log(tools.call("read_file", { path: "../secret.txt" }));
} catch (error) {
  if (!(error instanceof ToolError)) throw error;
  console.log(error.message);
}
