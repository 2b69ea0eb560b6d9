"""Prints the full licence texts of all that is in the binary: python3 licences.py TRIPLE

cargo-about does this too, but takes longer to build than the binary does.
"""

from __future__ import annotations

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
FILE_STARTS = ("licen", "copying", "copyright", "notice", "unlicense")
# A crate that brings no text gets the first of these that it allows, known by a line of it.
STANDARD_TEXTS = {
    "Apache-2.0 WITH LLVM-exception": "LLVM Exceptions to the Apache 2.0 License",
    "Apache-2.0": "TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION",
    "MIT": "Permission is hereby granted, free of charge",
    "BSD-3-Clause": "Redistribution and use in source and binary forms",
}
BESIDE_THE_CRATES = {
    "Rust's standard library": "Apache-2.0",
    "LLVM's libunwind and compiler-rt": "Apache-2.0 WITH LLVM-exception",
}
PREFACE = """\
Rootbound is under the MIT licence or Apache-2.0, as you choose. Its binary also holds the code that is
named here, each part under the text that follows its name. SQLite, which it holds too, is in the public domain.
"""

Package = dict[str, Any]


def cargo(manifest: str, *arguments: str) -> str:
    command = ["cargo", *arguments, "--locked", "--manifest-path", str(REPOSITORY / manifest)]
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def crates(manifest: str, triple: str, *members: str) -> Iterator[Package]:
    """The crates whose code is linked into `members`, which leaves out macros and build scripts."""
    selection = [f"--package={member}" for member in members]
    tree = cargo(
        manifest, "tree", "--target", triple, "--edges=normal,no-proc-macro", "--prefix=none", *selection
    )
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(cargo(manifest, "metadata", "--format-version=1", "--filter-platform", triple))
    for package in metadata["packages"]:
        if package["source"] and (package["name"], "v" + package["version"]) in linked:
            yield package


def own_texts(package: Package) -> list[str]:
    """Bundled data and code can have a licence of their own, further down."""
    folder = Path(package["manifest_path"]).parent
    files = [path for path in sorted(folder.rglob("*")) if path.name.lower().startswith(FILE_STARTS)]
    files += sorted(folder.glob("LICENSES/*"))
    unlinked = {"tests", "test", "benches", "examples", "sqlcipher"}
    kept = [path for path in files if path.is_file() and not unlinked & set(path.relative_to(folder).parts)]
    texts = [
        path.read_text(encoding="utf-8", errors="replace").strip() for path in kept if path.suffix != ".rs"
    ]
    # A link to a workspace's file is sometimes published as just its path.
    return [text for text in texts if "\n" in text]


def standard_text(name: str, allowed: str, known: list[str]) -> str:
    for licence, line in STANDARD_TEXTS.items():
        if licence in allowed:
            fitting = [text for text in known if line in text]
            if licence == "BSD-3-Clause":
                # Some have no third clause, and some name their holder in it.
                fitting = [text for text in fitting if "name of the copyright holder" in text]
            text = min(fitting, key=len)
            # Another holder's copyright line must not come along.
            return text[text.index(line) :] if not licence.startswith("Apache") else text
    sys.exit(f"{name} brings no licence text, and none is known for {allowed}")


def main() -> None:
    host = crates("Cargo.toml", sys.argv[1], "rootbound")
    guests = ["rootbound-files", "rootbound-documents", "rootbound-flat"]
    packages = [*host, *crates("guest/Cargo.toml", "wasm32-unknown-unknown", *guests)]
    holders: dict[str, set[str]] = defaultdict(set)
    without_text = dict(BESIDE_THE_CRATES)
    for package in packages:
        name = f"{package['name']} {package['version']}"
        texts = own_texts(package)
        for text in texts:
            holders[text].add(name)
        if not texts:
            authors = ", ".join(author.split(" <")[0] for author in package["authors"]) or "its authors"
            without_text[f"{name} (copyright {authors})"] = package["license"]
    for path in sorted((REPOSITORY / "wit/deps").rglob("LICEN*")):
        holders[path.read_text(encoding="utf-8").strip()].add("WASI's interface files")
    known = [*holders, (REPOSITORY / "LICENSE-APACHE").read_text(encoding="utf-8").strip()]
    for name, allowed in without_text.items():
        holders[standard_text(name, allowed, known)].add(name)

    parts = [f"{'=' * 80}\n{', '.join(sorted(names))}\n\n{text}\n" for text, names in holders.items()]
    sys.stdout.buffer.write("\n".join([PREFACE, *sorted(parts)]).encode())


if __name__ == "__main__":
    main()
