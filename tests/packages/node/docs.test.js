// Runs the snippets that use the npm packages as they are printed.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { claude, gpt, mockApi } from "./api.js";
import { scriptedModel } from "./model.js";
import { folder, runNode, textOf } from "./support.js";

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

/** Imports the snippet that uses an adapter, in an empty working folder. */
async function agentOf(t, adapter) {
  const source = snippets("js").find((source) => source.includes(`"rootbound/${adapter}"`));
  const agent = save(source, `${adapter}-agent.js`);
  const project = process.cwd();
  t.after(() => process.chdir(project));
  process.chdir(folder());
  return (await import(agent)).ask;
}

test("the AI SDK's agent runs", async (t) => {
  const ask = await agentOf(t, "ai");
  assert.equal(await ask(scriptedModel([["write_file", { path: "a", content: "a" }]]), "Go."), "Done.");
  assert.equal(readFileSync("output/a", "utf8"), "a");
});

test("Anthropic's agent runs", async (t) => {
  const ask = await agentOf(t, "anthropic");
  const api = await mockApi(t, [
    [
      ["str_replace_based_edit_tool", { command: "create", path: "a", file_text: "a" }],
      ["memory", { command: "create", path: "/memories/b", file_text: "b" }],
    ],
  ]);
  assert.equal(await ask(await claude(api), "mock", "Go."), "Done.");
  assert.deepEqual([textOf("output", "a"), textOf("memories", "b")], ["a", "b"]);
});

test("OpenAI's agent runs", async (t) => {
  const ask = await agentOf(t, "openai-agents");
  const api = await mockApi(t, [[["apply_patch", { type: "create_file", path: "a", diff: "+a\n" }]]]);
  assert.equal(await ask(await gpt(api), "Go."), "Done.");
  assert.equal(readFileSync("output/a", "utf8"), "a\n");
});
