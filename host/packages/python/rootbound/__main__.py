"""`python -m rootbound` becomes the `rootbound` command."""

import os
import sys

from ._binary import cannot_run, find_binary
from ._errors import SandboxError


def main() -> None:
    binary = find_binary()
    try:
        os.execv(binary, [binary, *sys.argv[1:]])
    except OSError as error:
        raise cannot_run(binary, error) from None


if __name__ == "__main__":
    try:
        main()
    except SandboxError as error:
        print(f"rootbound: {error}", file=sys.stderr)
        sys.exit(2)
