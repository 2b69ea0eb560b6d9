"""The installed wheel does a job, refuses an escape and undoes. It works in the working folder."""

import subprocess
import sys
from importlib import metadata
from pathlib import Path

import rootbound

COMMAND = [sys.executable, "-m", "rootbound"]

version = subprocess.run([*COMMAND, "--version"], capture_output=True, text=True, check=True).stdout
assert version == f"rootbound {metadata.version('rootbound')}\n", version
assert subprocess.run([*COMMAND, "no-such-command"], capture_output=True, check=False).returncode == 2

Path("secret.txt").write_text("private")
note = Path("Python's files/notes/é.txt").absolute()
with rootbound.Sandbox(root="Python's files", history={"dir": "python-history"}) as files:
    files.write_text("notes/é.txt", "first\n")
    files.write_text("notes/é.txt", "second\n")
    assert files.read_text(str(note.resolve())) == "second\n"
    try:
        files.read_text("../secret.txt")
    except rootbound.ToolError as error:
        assert error.code == "outside-root", error
    else:
        sys.exit("The escape was not refused.")
    files.undo()
assert note.read_bytes() == b"first\n"
print("The wheel works.")
