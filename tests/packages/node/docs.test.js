// Runs the snippets that use the npm packages as they are printed.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { scriptedModel } from "./model.js";
import { folder, runNode } from "./support.js";

function snippets(language, page = "docs/node.md") {
  const text = readFileSync(join(process.env.CHECKOUT, page), "utf8");
  const fence = new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms");
  return [...text.matchAll(fence)].map((match) => match[1]);
}

/** The file is made here, where Node finds the installed packages. */
function save(source, name) {
  writeFileSync(name, source);
  return resolve(name);
}

test("the shell lines install the packages and run the command", () => {
  const cwd = folder({ "package.json": "{}" });
  const script = snippets("sh").join("").replaceAll("linux-x64", `${process.platform}-${process.arch}`);
  execFileSync("bash", ["-e", "-c", script], { cwd, input: "", stdio: "pipe" });
  assert.ok(existsSync(join(cwd, "output")));
  const [, name] = /pack: "(.*)"/.exec(snippets("yaml")[0]);
  assert.ok(existsSync(join(cwd, "node_modules", name)));
});

test("each program prints what its comments say", () => {
  const programs = snippets("js").filter((source) => !source.includes("export "));
  assert.ok(programs.length > 0);
  for (const source of [...programs, snippets("js", "docs/embedding.md")[0]]) {
    const { status, stdout, stderr } = runNode([save(source, "program.js")], { cwd: folder() });
    assert.equal(status, 0, stderr);
    const promised = [...source.matchAll(/console\.log.*\/\/ (.*)/g)].map((match) => match[1]);
    assert.deepEqual(stdout.split("\n").filter(Boolean), promised);
  }
});

test("the agent runs", async (t) => {
  const [source] = snippets("js").filter((source) => source.includes("export "));
  const agent = save(source, "agent.js");
  const project = process.cwd();
  t.after(() => process.chdir(project));
  process.chdir(folder());
  const { ask } = await import(agent);
  assert.equal(await ask(scriptedModel([["write_file", { path: "a", content: "a" }]]), "Go."), "Done.");
  assert.equal(readFileSync("output/a", "utf8"), "a");
});
