"""The snippets that use the Python package run as printed."""

import os
import re
import sys
from pathlib import Path

import pytest
from support import CHECKOUT, offline, output_of

PAGE = (CHECKOUT / "docs/python.md").read_text()
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)


def blocks(language):
    found = [text for kind, text in BLOCKS if kind == language]
    assert found
    return found


@pytest.mark.parametrize(
    ("source", "printed"), list(zip(blocks("python"), blocks("text"), strict=True)), ids=lambda _: ""
)
def test_a_snippet_prints_what_the_page_shows(source, printed, root, tmp_path):
    (tmp_path / "snippet.py").write_text(source)
    assert offline(tmp_path / "snippet.py", cwd=root, home=tmp_path) == printed


@pytest.mark.parametrize("page", ["README.md", "docs/embedding.md"])
def test_a_pages_first_program_prints_what_its_comment_says(page, root, tmp_path):
    source = re.search(r"^```python\n(.*?)^```$", (CHECKOUT / page).read_text(), re.MULTILINE | re.DOTALL)[1]
    (tmp_path / "snippet.py").write_text(source)
    assert offline(tmp_path / "snippet.py", cwd=root, home=tmp_path).strip() == source.split("# ")[-1].strip()


def test_the_install_lines_work(root, tmp_path):
    (root / "dist").symlink_to(os.environ["DIST"])
    output_of(sys.executable, "-m", "venv", tmp_path / "venv")
    path = f"{tmp_path}/venv/bin:{Path(os.environ['UV']).parent}:{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "UV_NO_CACHE": "1", "XDG_STATE_HOME": str(tmp_path / "state")}
    [lines] = blocks("sh")
    assert re.search(r"^rootbound \d", output_of("bash", "-ec", lines, cwd=root, env=env), re.MULTILINE)
