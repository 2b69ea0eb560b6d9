"""The binary that ROOTBOUND names, and what the tests compare other hosts with."""

import json
import os
import subprocess
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "host/examples"
LAYERS_TOOLS = {"read_document", "edit_document", "write_report", "unpack", "query", "write_table"}
SECRET = "the outside secret"


def output_of(*command, **options) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def rootbound(*arguments) -> str:
    return output_of(os.environ["ROOTBOUND"], *arguments)


def call(root: Path, tool: str, arguments: dict, *flags) -> str:
    """The tool's text, or `CODE: MESSAGE`, from Rootbound's own host."""
    command = [os.environ["ROOTBOUND"], "call", tool, json.dumps(arguments), "--root", root, *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return (done.stdout or done.stderr).rstrip("\n")


def schemas(root: Path, component: str = "full", *flags) -> dict[str, dict]:
    """The input schema of each tool that Rootbound's own host offers."""
    tools = json.loads(rootbound("tools", "--json", "--root", root, "--no-history", *flags))
    offered = {tool["name"]: tool["inputSchema"] for tool in tools}
    if component == "full":
        return offered
    del offered["grep"]["properties"]["documents"]
    return {name: schema for name, schema in offered.items() if name not in LAYERS_TOOLS}


def tree(folder: Path) -> dict[str, object]:
    """Everything below a folder: a link's target, a file's bytes, or None for a folder."""

    def content(path: Path):
        return path.readlink() if path.is_symlink() else path.read_bytes() if path.is_file() else None

    return {str(path.relative_to(folder)): content(path) for path in folder.rglob("*")}


def make_root(parent: Path) -> Path:
    """A root with a few files, a secret beside it, and links that lead to the secret."""
    root = parent / "root"
    (root / "src").mkdir(parents=True)
    (parent / "secret.txt").write_text(SECRET)
    (root / "notes.txt").write_text("one\ntwo\nthree Zoë\n", encoding="utf-8")
    (root / "src/main.rs").write_text("fn main() {}\n")
    (root / "skipped.log").write_text("main\n")
    (root / ".gitignore").write_text("*.log\n")
    (root / "inner").symlink_to("notes.txt")
    (root / "out").symlink_to("../secret.txt")
    (root / "up").symlink_to("..")
    os.utime(root / "notes.txt", (1_700_000_000, 1_700_000_000))
    return root
