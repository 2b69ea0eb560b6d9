"""The snippets of docs/embedding.md that need no package run as printed."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from support import EXAMPLES, output_of

CHECKOUT = EXAMPLES.parents[1]
PAGE = (CHECKOUT / "docs/embedding.md").read_text()


def blocks_under(heading: str) -> dict[str, str]:
    """Each block of a section, by its language."""
    section = re.split(r"\n##+ ", PAGE.split(f"# {heading}\n")[1])[0]
    return dict(re.findall(r"^```(\w+)\n(.*?)^```$", section, re.MULTILINE | re.DOTALL))


@pytest.fixture
def shell(tmp_path):
    """Runs lines in `tmp_path`, which stands for the checkout."""
    shutil.copytree(EXAMPLES, tmp_path / "host/examples", ignore=shutil.ignore_patterns("node_modules"))
    (tmp_path / "guest").symlink_to(CHECKOUT / "guest")
    (tmp_path / "README.md").write_text("one two three\n")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/rootbound").symlink_to(os.environ["ROOTBOUND"])
    path = f"{tmp_path}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "TMPDIR": str(tmp_path)}
    return lambda lines: output_of("bash", "-ec", lines, cwd=tmp_path, env=environment, input="")


@pytest.mark.parametrize(
    ("heading", "language", "program"),
    [("In wasmtime for Python", "python", "python"), ("In Node, through jco", "js", "node")],
)
def test_an_example_and_the_program_beside_it(shell, tmp_path, heading, language, program):
    blocks = blocks_under(heading)
    assert "outside-root: " in shell(blocks["sh"])
    folder = tmp_path / "host/examples" / program
    (folder / f"snippet.{language}").write_text(blocks[language])
    assert shell(f"cd {folder} && {program} snippet.{language}").split() == blocks[language].split()[-1:]


def test_adding_a_tool(shell):
    assert shell(blocks_under("Adding a tool")["sh"]).split() == ["3"]


def test_the_rust_program_is_the_example():
    assert (EXAMPLES / "embed.rs").read_text().endswith("\n\n" + blocks_under("Rust")["rust"])
