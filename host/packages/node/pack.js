// Makes the npm tarballs. It needs Node and npm, and installs nothing.

import { execSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { PLATFORMS, packageOf } from "./rootbound/src/binary.js";

/** @typedef {{ version: string, out: string, scratch: string }} Release */
/** @typedef {{ platform: (typeof PLATFORMS)[number], folder: string }} Build */

const HERE = fileURLToPath(new URL(".", import.meta.url));
const CHECKOUT = join(HERE, "../../..");
const USAGE = "usage: pack.js --version VERSION --out FOLDER TRIPLE=FOLDER...";

/**
 * @param {string} argument
 * @returns {Build}
 */
function parseBuild(argument) {
  const platform = PLATFORMS.find(({ triple }) => argument.startsWith(`${triple}=`));
  if (!platform) {
    const triples = PLATFORMS.map(({ triple }) => triple).join(", ");
    throw new Error(`"${argument}" is not TRIPLE=FOLDER with one of ${triples}`);
  }
  return { platform, folder: argument.slice(platform.triple.length + 1) };
}

/**
 * Adds to a folder what every package has, and packs it.
 * @param {Release} release
 * @param {string} folder
 * @param {object} manifest
 */
function pack({ version, out }, folder, manifest) {
  const whole = { ...manifest, version, license: "MIT OR Apache-2.0", publishConfig: { access: "public" } };
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(whole, null, 2)}\n`);
  for (const licence of ["LICENSE-MIT", "LICENSE-APACHE"]) {
    cpSync(join(CHECKOUT, licence), join(folder, licence));
  }
  // On Windows, only a shell can start npm. The folder's name stays out of its command line.
  const env = { ...process.env, npm_config_pack_destination: out };
  execSync("npm pack --offline --ignore-scripts --loglevel=error", { cwd: folder, env, stdio: "inherit" });
}

/**
 * @param {Release} release
 * @param {string} name The folder of the sources.
 * @param {object} dependencies The manifest's keys that hold the version.
 */
function packSources(release, name, dependencies) {
  const folder = join(release.scratch, name);
  cpSync(join(HERE, name), folder, { recursive: true });
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  pack(release, folder, { ...manifest, ...dependencies });
}

/**
 * @param {Release} release
 * @param {Build} build
 */
function packBinary(release, { platform, folder: built }) {
  const folder = join(release.scratch, platform.triple);
  mkdirSync(folder);
  const binary = platform.os === "win32" ? "rootbound.exe" : "rootbound";
  for (const file of [binary, "LICENSES.txt"]) {
    cpSync(join(built, file), join(folder, file), { dereference: true });
  }
  chmodSync(join(folder, binary), 0o755);
  // A tracer that follows the package's name finds the binary through this file.
  const index = `module.exports = require("node:path").join(__dirname, "${binary}");\n`;
  writeFileSync(join(folder, "index.js"), index);
  pack(release, folder, {
    name: packageOf(platform),
    description: `The binary of the rootbound package for ${platform.triple}`,
    os: [platform.os],
    cpu: [platform.cpu],
    libc: platform.os === "linux" ? ["glibc"] : undefined,
    // Yarn would otherwise keep the binary in an archive, where it cannot run.
    preferUnplugged: true,
  });
}

function main() {
  const { values, positionals } = parseArgs({
    options: { version: { type: "string" }, out: { type: "string" } },
    allowPositionals: true,
  });
  const { version, out } = values;
  if (!version || !out || positionals.length === 0) throw new Error(USAGE);
  const builds = positionals.map(parseBuild);

  mkdirSync(out, { recursive: true });
  const release = { version, out: resolve(out), scratch: mkdtempSync(join(tmpdir(), "rootbound-npm-")) };
  try {
    for (const build of builds) packBinary(release, build);
    const binaries = Object.fromEntries(PLATFORMS.map((platform) => [packageOf(platform), version]));
    packSources(release, "rootbound", { optionalDependencies: binaries });
    packSources(release, "cap-filesystem", { dependencies: { rootbound: version } });
  } finally {
    rmSync(release.scratch, { recursive: true });
  }
}

try {
  main();
} catch (error) {
  console.error(`pack.js: ${/** @type {Error} */ (error).message}`);
  process.exitCode = 2;
}
