// Finds the binary. Each platform's is in a package of its own, of which npm installs the one that fits.

import { createRequire } from "node:module";
import { resolve } from "node:path";

import { SandboxError } from "./errors.js";

export const PLATFORMS = [
  { os: "linux", cpu: "x64", triple: "x86_64-unknown-linux-gnu" },
  { os: "linux", cpu: "arm64", triple: "aarch64-unknown-linux-gnu" },
  { os: "darwin", cpu: "arm64", triple: "aarch64-apple-darwin" },
];

const BUILD_IT = "build it with cargo and set ROOTBOUND_BINARY to its path";

/** @param {{ os: string, cpu: string }} platform */
export function packageOf({ os, cpu }) {
  return `@rootbound/${os}-${cpu}`;
}

/** Never looks in the PATH, where `rootbound` may be this package's own command. */
export function findBinary() {
  if (process.platform === "win32") {
    throw new SandboxError(
      "missing-binary",
      "Rootbound does not run on Windows: use WSL, and install it there.",
    );
  }
  if (process.env.ROOTBOUND_BINARY) return resolve(process.env.ROOTBOUND_BINARY);

  const platform = PLATFORMS.find(({ os, cpu }) => os === process.platform && cpu === process.arch);
  if (!platform) {
    const here = `${process.platform} on ${process.arch}`;
    throw new SandboxError("missing-binary", `No package has Rootbound's binary for ${here}: ${BUILD_IT}.`);
  }
  const name = packageOf(platform);
  try {
    return createRequire(import.meta.url).resolve(`${name}/rootbound`);
  } catch {
    throw new SandboxError(
      "missing-binary",
      `Rootbound's binary is in the package ${name}, which is not installed. Install rootbound again ` +
        `on this machine, without --omit=optional; from tarballs, name that package's too. On Linux ` +
        `without glibc, such as Alpine, ${BUILD_IT}.`,
    );
  }
}

/**
 * Explains why the system did not start a binary.
 * @param {string} binary
 * @param {NodeJS.ErrnoException} error
 */
export function cannotStart(binary, error) {
  if (error.code === "E2BIG") {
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
