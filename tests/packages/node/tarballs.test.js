import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { BINARY, PLATFORM_PACKAGE, folder, runNode } from "./support.js";

const PACKAGES = ["rootbound", "@rootbound/cap-filesystem", PLATFORM_PACKAGE];

function read(name, file) {
  return readFileSync(join("node_modules", name, file), "utf8");
}

test("each package has the binary's version, the licences and no script", () => {
  const version = execFileSync(BINARY, ["--version"], { encoding: "utf8" }).trim().split(" ")[1];
  for (const name of PACKAGES) {
    const manifest = JSON.parse(read(name, "package.json"));
    assert.deepEqual([manifest.version, manifest.scripts], [version, undefined]);
    for (const licence of ["LICENSE-MIT", "LICENSE-APACHE"]) {
      assert.equal(read(name, licence), readFileSync(join(process.env.CHECKOUT, licence), "utf8"));
    }
  }
  assert.notEqual(read(PLATFORM_PACKAGE, "LICENSES.txt"), "");
  const { dependencies, optionalDependencies } = JSON.parse(read("rootbound", "package.json"));
  assert.deepEqual([dependencies, optionalDependencies[PLATFORM_PACKAGE]], [undefined, version]);
});

test("packing refuses an unknown target and a folder without a binary", () => {
  const out = folder();
  const script = join(process.env.CHECKOUT, "host/packages/node/pack.js");
  for (const [build, cause] of [
    ["x86_64-unknown-freebsd=.", /not TRIPLE=FOLDER with one of/],
    [`aarch64-apple-darwin=${folder()}`, /no such file.*rootbound/],
  ]) {
    const { status, stderr } = runNode([script, "--version", "1.0.0", "--out", out, build]);
    assert.match(stderr, cause);
    assert.equal(status, 2);
  }
  assert.deepEqual(readdirSync(out), []);
});
