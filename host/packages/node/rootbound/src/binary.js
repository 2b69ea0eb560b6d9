// Finds the binary. Each platform's is in a package of its own, of which npm installs the one that fits.

import { existsSync } from "node:fs";
import Module from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { SandboxError } from "./errors.js";

export const PLATFORMS = [
  { os: "linux", cpu: "x64", triple: "x86_64-unknown-linux-gnu" },
  { os: "linux", cpu: "arm64", triple: "aarch64-unknown-linux-gnu" },
  { os: "darwin", cpu: "arm64", triple: "aarch64-apple-darwin" },
  { os: "win32", cpu: "x64", triple: "x86_64-pc-windows-msvc" },
];

const BUILD_IT = "build it with cargo and set ROOTBOUND_BINARY to its path";

/** @param {{ os: string, cpu: string }} platform */
export function packageOf({ os, cpu }) {
  return `@rootbound/${os}-${cpu}`;
}

/** Never looks in the PATH, where `rootbound` may be this package's own command. */
export function findBinary() {
  if (process.env.ROOTBOUND_BINARY) return resolve(process.env.ROOTBOUND_BINARY);

  const platform = PLATFORMS.find(({ os, cpu }) => os === process.platform && cpu === process.arch);
  if (!platform) {
    const here = `${process.platform} on ${process.arch}`;
    throw new SandboxError("missing-binary", `No package has Rootbound's binary for ${here}: ${BUILD_IT}.`);
  }
  const name = packageOf(platform);
  try {
    return pathFrom(name);
  } catch {
    throw new SandboxError(
      "missing-binary",
      `Rootbound's binary is in the package ${name}, which is not installed. Install rootbound again ` +
        `on this machine, without --omit=optional; from tarballs, name that package's too. A bundled ` +
        `program needs it in a node_modules beside or above it. On Linux without glibc, such as Alpine, ` +
        `${BUILD_IT}.`,
    );
  }
}

/**
 * Asks a platform's package where its binary is. The names are literal, so that a tracer such as @vercel/nft
 * ships the package. They are loaded at run time, because no bundle can hold the binary.
 * @param {string} name
 * @returns {string}
 */
function pathFrom(name) {
  // webpack would replace a `createRequire` that is imported by name.
  const load = Module.createRequire(installedAt());
  if (name === "@rootbound/linux-x64") return load("@rootbound/linux-x64");
  if (name === "@rootbound/linux-arm64") return load("@rootbound/linux-arm64");
  if (name === "@rootbound/darwin-arm64") return load("@rootbound/darwin-arm64");
  if (name === "@rootbound/win32-x64") return load("@rootbound/win32-x64");
  return load(name);
}

/** Gives a file from which Node finds the platform's package. */
function installedAt() {
  const here = runningFile();
  try {
    // With pnpm, only this package can see its dependencies, and a bundle cannot.
    return Module.createRequire(here).resolve("rootbound/package.json");
  } catch {
    return here;
  }
}

/** Gives this file, or the bundle that holds it. There, `import.meta.url` is empty or names the source. */
function runningFile() {
  try {
    if (!("__filename" in globalThis)) return __filename;
  } catch {
    // An ES module has no `__filename`. `typeof` cannot tell, because webpack takes it to be a string.
  }
  const file = fileURLToPath(import.meta.url);
  return existsSync(file) ? file : process.argv[1];
}

/**
 * Explains why the system did not start a binary.
 * @param {string} binary
 * @param {NodeJS.ErrnoException} error
 */
export function cannotStart(binary, error) {
  if (error.code === (process.platform === "win32" ? "ENAMETOOLONG" : "E2BIG")) {
    return new SandboxError(
      "bad-grant",
      "The grant is too long for a command line. Use fewer patterns or mounts.",
    );
  }
  if (["EAGAIN", "EMFILE", "ENFILE", "ENOMEM"].includes(error.code ?? "")) {
    return new SandboxError("crashed", `The system has no room for another process (${error.code}).`);
  }
  const advice = "Install rootbound again, or name a working binary with ROOTBOUND_BINARY.";
  if (error.code === "ENOENT") {
    return new SandboxError("missing-binary", `There is no binary for this system at ${binary}. ${advice}`);
  }
  return new SandboxError("wrong-binary", `The binary ${binary} cannot be run (${error.code}). ${advice}`);
}
