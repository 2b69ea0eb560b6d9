"""Each official client does the main job in a copy of a real source tree: the Python SDK's own."""

import hashlib
import os
import shutil
from pathlib import Path

import mcp
import pytest
from sdks import SDKS, ToolError
from servers import ROOTBOUND

LARGE = 50_000_000


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    top = tmp_path_factory.mktemp("stdio")
    (top / "secret.txt").write_text("outside")
    root = shutil.copytree(Path(mcp.__file__).parent, top / "tree")
    with (root / "large.log").open("w", encoding="utf-8") as large:
        for number in range(LARGE // 100):
            large.write(f'{number:09} "naïve" \\ 日本語 🌳\t{"x" * 63}\n')
    assert (root / "large.log").stat().st_size >= LARGE
    yield root
    shutil.rmtree(top)


@pytest.fixture(scope="module", params=SDKS)
def agent(request, tree):
    environment = {name: os.environ[name] for name in ("ROOTBOUND_CACHE_DIR", "XDG_STATE_HOME")}
    server = {"command": ROOTBOUND, "args": ["serve", "--root", str(tree)], "env": environment}
    with SDKS[request.param](server) as agent:
        yield agent


def test_tools_come_with_schemas_and_hints(agent):
    tools = agent.tools()
    assert {"read_file", "list_dir", "write_file", "delete_file", "fetch_full_result"} <= tools.keys()
    assert tools["read_file"]["inputSchema"]["required"] == ["path"]
    assert tools["read_file"]["annotations"]["readOnlyHint"] is True
    assert tools["delete_file"]["annotations"]["destructiveHint"] is True


def test_a_listing_matches_the_disk(agent, tree):
    def line(path):
        return f"dir\t{path.name}" if path.is_dir() else f"file\t{path.name}\t{path.stat().st_size}b"

    listed, note = agent.call("list_dir", path="client").split("\n\n")
    assert sorted(listed.splitlines()) == sorted(map(line, (tree / "client").iterdir()))
    assert note == "[Names are relative to client/.]"


def test_source_files_read_exactly(agent, tree):
    files = [path for path in (tree / "client").rglob("*.py") if path.stat().st_size]
    assert len(files) > 10
    for path in files:
        assert "".join(agent.pages(str(path.relative_to(tree)))).encode() == path.read_bytes()


def test_the_pages_of_50_megabytes_join_to_the_whole(agent, tree):
    joined = hashlib.sha256()
    for page in map(str.encode, agent.pages("large.log")):
        assert len(page) <= 1 << 20
        joined.update(page)
    assert joined.digest() == hashlib.sha256((tree / "large.log").read_bytes()).digest()


def test_a_file_is_written_and_deleted(agent, tree):
    path, content = "notes/new/plan.md", "# Plan 🌳\r\nsecond line\n"
    agent.call("write_file", path=path, content=content)
    assert (tree / path).read_bytes() == content.encode()
    agent.call("delete_file", path=path)
    assert not (tree / path).exists()


def test_a_refusal_is_a_tool_error_and_the_session_goes_on(agent):
    with pytest.raises(ToolError, match="^outside-root"):
        agent.call("read_file", path="../secret.txt")
    with pytest.raises(ToolError, match="^is-directory"):
        agent.call("delete_file", path="client")
    assert "dir\tclient" in agent.call("list_dir")
