"""`python -m rootbound` becomes the `rootbound` command."""

import os
import signal
import subprocess
import sys

from ._binary import cannot_run, find_binary
from ._errors import SandboxError


def main() -> None:
    binary = find_binary()
    command = [binary, *sys.argv[1:]]
    try:
        if sys.platform == "win32":
            # There, `execv` ends this process at once, and the status is lost. Ctrl-C reaches the binary by itself.
            signal.signal(signal.SIGINT, lambda *_: None)
            sys.exit(subprocess.call(command))
        os.execv(binary, command)
    except OSError as error:
        raise cannot_run(binary, error) from None


if __name__ == "__main__":
    try:
        main()
    except SandboxError as error:
        print(f"rootbound: {error}", file=sys.stderr)
        sys.exit(2)
