"""Cuts the parts out of a composed component: wiring.py COMPOSED WIRING PART...

A composition holds each of its parts byte for byte. With a mark in place of each, the rest is a few kilobytes,
so a part is committed only once. `host/component.rs` puts the parts back, in the same order.
"""

import sys
from pathlib import Path

MARK = b"<a part goes here>"


def main(composed: Path, wiring: Path, *parts: Path) -> None:
    rest = composed.read_bytes()
    pieces = []
    for part in parts:
        before, found, rest = rest.partition(part.read_bytes())
        if not found:
            sys.exit(f"{composed} does not hold {part} after the parts before it")
        pieces.append(before)
    wiring.write_bytes(MARK.join([*pieces, rest]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
