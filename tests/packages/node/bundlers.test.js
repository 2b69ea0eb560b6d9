// A program is built in one project, which is then deleted, and runs from another folder.

import assert from "node:assert/strict";
import { cpSync, mkdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { nodeFileTrace } from "@vercel/nft";
import { build } from "esbuild";
import webpack from "webpack";

import { BINARY, PLATFORM_PACKAGE, folder, runNode, textOf } from "./support.js";

const PROGRAM = `
import { Sandbox } from "rootbound";
import { aiTools } from "rootbound/ai";
import { textEditor } from "rootbound/anthropic";

async function main(files) {
  await textEditor(files).run({ command: "create", path: "a", file_text: "It runs." });
  const { read_file } = await aiTools(files);
  console.log((await read_file.execute({ path: "a" }, {})).text, (await files.log()).length);
}
main(new Sandbox({ root: ".", history: true }));
`;

function project() {
  const made = folder({ "program.mjs": PROGRAM });
  link(realpathSync("node_modules/ai"), join(made, "node_modules/ai"));
  for (const name of ["rootbound", PLATFORM_PACKAGE]) {
    cpSync(join("node_modules", name), join(made, "node_modules", name), { recursive: true });
  }
  return made;
}

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

function runs(program) {
  const { stdout, stderr } = runNode([program], { cwd: folder() });
  assert.deepEqual([stdout, stderr], ["It runs. 1\n", ""]);
}

async function withEsbuild(entry, outfile, format) {
  const { warnings } = await build({ entryPoints: [entry], outfile, format, bundle: true, platform: "node" });
  assert.deepEqual(warnings, []);
}

async function withWebpack(entry, outfile, module) {
  const output = { path: dirname(outfile), filename: basename(outfile), module };
  const settings = { target: "node20", mode: "production", experiments: { outputModule: module } };
  const stats = await promisify(webpack)({ entry, output, ...settings });
  const { errors, warnings } = stats.toJson("errors-warnings");
  assert.deepEqual([...errors, ...warnings], []);
}

/** Gives the bundle, alone in a folder. */
async function bundle(bundler, name, format) {
  const [source, outfile] = [project(), join(folder(), name)];
  await bundler(join(source, "program.mjs"), outfile, format);
  rmSync(source, { recursive: true });
  return outfile;
}

for (const [title, ...how] of [
  ["esbuild to CommonJS", withEsbuild, "out.cjs", "cjs"],
  ["esbuild to one ES module", withEsbuild, "out.mjs", "esm"],
  ["webpack to CommonJS", withWebpack, "out.cjs", false],
  ["webpack to an ES module", withWebpack, "out.mjs", true],
]) {
  test(`${title}: the program runs beside the binary's package, and asks for it otherwise`, async () => {
    const program = await bundle(...how);
    const { stderr } = runNode([program], { cwd: folder() });
    assert.match(stderr, /SandboxError\]?: .* A bundled program needs it/);
    link(dirname(BINARY), join(dirname(program), "node_modules", PLATFORM_PACKAGE));
    runs(program);
  });
}

test("a bundle finds a binary that only the package can see, as with pnpm", async () => {
  const program = await bundle(withEsbuild, "out.cjs", "cjs");
  link(realpathSync("node_modules/rootbound"), join(dirname(program), "node_modules/rootbound"));
  runs(program);
});

test("@vercel/nft: the program runs from the traced files", async () => {
  const [base, deployed] = [project(), folder()];
  const { fileList } = await nodeFileTrace([join(base, "program.mjs")], { base, processCwd: base });
  for (const file of fileList) cpSync(join(base, file), join(deployed, file));
  // The SDK is outside the project, where the trace does not go.
  link(realpathSync("node_modules/ai"), join(deployed, "node_modules/ai"));
  rmSync(base, { recursive: true });
  runs(join(deployed, "program.mjs"));
});

test("each platform's package is loaded by a literal name, which a tracer can follow", () => {
  const { optionalDependencies } = JSON.parse(textOf("node_modules/rootbound", "package.json"));
  const names = Object.keys(optionalDependencies);
  const source = textOf("node_modules/rootbound", "src/binary.js");
  assert.deepEqual(names.filter((name) => !source.includes(`load("${name}")`)), []);
});
