"""The tools do in wasmtime for Python and in Node what they do in Rootbound's own host."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from in_wasmtime import ToolError, Tools
from support import EXAMPLES, SECRET, call, make_root, output_of, schemas, tree

NODE_EXAMPLE = Path(os.environ["NODE_EXAMPLE"])
REPORT = {"title": "Été", "sections": [{"heading": "Sum", "markdown": "- **one**\n- ![key](up/secret.txt)"}]}
PATCH = (
    "--- a/a/b/new.txt\n+++ b/a/b/new.txt\n-second\n+2nd\n"
    "diff --git a/x/copy.txt b/y/z/bytes\nrename from x/copy.txt\nrename to y/z/bytes\n"
    "--- /dev/null\n+++ b/x\n+a file for a folder\n"
)

# In order: the tool, its arguments, and how its answer starts.
CALLS = [
    ("read_file", {"path": "inner", "tail": 1}, "three Zoë"),
    ("read_file", {"path": "Notes.txt"}, "not-found"),
    ("read_file", {"path": "src"}, "is-directory"),
    ("read_file", {"path": "notes.txt/x"}, "not-directory"),
    ("read_files", {"paths": ["notes.txt", "src/../src/main.rs", "out"]}, "==> notes.txt"),
    ("list_dir", {}, "file\t.gitignore"),
    ("list_dir", {"path": ".", "depth": 3}, "file\t.gitignore"),
    ("glob", {"pattern": "*.rs"}, "src/main.rs"),
    ("grep", {"pattern": "main|secret"}, "src/main.rs:1:"),
    ("file_info", {"path": "notes.txt"}, "kind: file\nmodified: 2023-11-14"),
    ("write_file", {"path": "a/b/new.txt", "content": "first\n"}, "Wrote"),
    ("write_file", {"path": "a/b/new.txt", "content": "second\n", "mode": "append"}, "Appended"),
    ("write_file", {"path": "a/b/new.txt", "content": "", "mode": "create"}, "already-exists"),
    ("write_file", {"path": "a/bytes", "content": "AAEC/w==", "base64": True}, "Wrote"),
    ("write_file", {"path": "a/large", "content": "0123456789" * 10_000}, "Wrote"),
    ("write_file", {"path": "inner", "content": "through a link\n"}, "Wrote"),
    ("edit_file", {"path": "a/b/new.txt", "edits": [{"old_text": "first", "new_text": "1st"}]}, "Edited"),
    ("make_dir", {"path": "x/y"}, "Made"),
    ("remove_dir", {"path": "x"}, "not-empty"),
    ("remove_dir", {"path": "x/y"}, "Removed"),
    ("copy_file", {"source": "notes.txt", "destination": "x/copy.txt"}, "Copied"),
    ("copy_file", {"source": "a", "destination": "x/a"}, "Copied"),
    ("copy_file", {"source": "a", "destination": "a/b/a"}, "invalid-argument"),
    ("move_file", {"source": "x/a", "destination": "moved/a"}, "Moved"),
    ("move_file", {"source": "a/bytes", "destination": "x/copy.txt"}, "already-exists"),
    ("move_file", {"source": "a/bytes", "destination": "x/copy.txt", "overwrite": True}, "Moved"),
    ("delete_file", {"path": "out"}, "Deleted"),
    ("delete_file", {"path": "a"}, "is-directory"),
    ("read_file", {"path": "x/copy.txt", "base64": True}, "AAEC/w=="),
    ("replace_text", {"pattern": "(\\d)st", "replacement": "No. $1"}, "Replaced 2 matches in 2 files"),
    ("apply_patch", {"patch": PATCH, "dry_run": True}, "Would patch"),
    ("apply_patch", {"patch": PATCH}, "Patched 3 files"),
    ("apply_patch", {"patch": PATCH}, "no-match"),
    ("delete_tree", {"path": "moved", "dry_run": True}, "Would delete"),
    ("delete_tree", {"path": "moved"}, "Deleted moved: 3 files in 3 folders"),
    ("write_report", REPORT, "ete.docx"),
    ("read_document", {"path": "ete.docx"}, "# Été"),
    ("edit_document", {"path": "ete.docx", "edits": [{"old_text": "one", "new_text": "two"}]}, "Edited"),
    ("unpack", {"path": "ete.docx", "destination": "parts"}, "Unpacked"),
    ("write_table", {"path": "t.csv", "sql": "SELECT 1 AS n UNION SELECT 2"}, "Wrote 2 rows"),
    ("query", {"sql": "SELECT sum(n) FROM 't.csv'"}, "| sum(n) |\n| --- |\n| 3 |"),
]


def in_python(component):
    def host(folder, tool, arguments, **settings):
        try:
            return Tools(component, str(folder), settings=settings).call(tool, **arguments)
        except ToolError as error:
            return str(error)

    return host


def in_node(process):
    def host(folder, tool, arguments, **settings):
        request = {"folder": str(folder), "settings": settings, "tool": tool, "args": arguments}
        print(json.dumps(request), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    return host


@pytest.fixture(scope="module", params=["full", "files"])
def component(request) -> str:
    return request.param


@pytest.fixture(scope="module", params=["python", "node"])
def host(request, component, components, compiled):
    """A function that calls a tool in a folder, and gives its text or `CODE: MESSAGE`."""
    if request.param == "python":
        yield in_python(compiled(component))
        return
    command = ["node", NODE_EXAMPLE / "serve_calls.js", components[component]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as node:
        yield in_node(node)


def test_every_tool_answers_and_writes_as_in_the_own_host(host, component, root, tmp_path):
    twin, offered = make_root(tmp_path / "twin"), schemas(root, component)
    assert offered.keys() - {tool for tool, _, _ in CALLS} == {"fetch_full_result"}
    for tool, arguments, start in CALLS:
        if tool in offered:
            answer = host(root, tool, arguments).rstrip("\n")
            assert answer.startswith(start), (tool, arguments)
            assert answer == call(twin, tool, arguments)
    assert tree(root) == tree(twin)


def test_pages_join_to_the_whole(host, root):
    settings = {"maxBytes": "5", "json": "true"}
    pages = [json.loads(host(root, "read_file", {"path": "notes.txt"}, **settings))]
    while cursor := pages[-1].get("cursor"):
        pages.append(json.loads(host(root, "fetch_full_result", {"cursor": cursor}, **settings)))
    assert len(pages) > 1
    assert "".join(page["content"] for page in pages) == "one\ntwo\nthree Zoë\n"


def test_a_setting_that_needs_the_wall_is_refused(host, root):
    for name in ["deny", "denyWrite", "deny_write", "quota", "limits.timeoutMs", "history", "audit"]:
        answer = host(root, "read_file", {"path": "notes.txt"}, **{name: "notes.txt"})
        assert answer.startswith(f'invalid-argument: the setting "{name}" cannot be enforced')
    assert host(root, "read_file", {"path": "notes.txt"}, laterSetting="1").startswith("one")


def test_escapes_are_refused(host, root, tmp_path):
    before = tree(tmp_path)
    for path in ["../secret.txt", "src/../../secret.txt", "out", "up/secret.txt", f"{tmp_path}/secret.txt"]:
        for tool, arguments in [
            ("read_file", {"path": path}),
            ("write_file", {"path": path, "content": "lost"}),
            ("copy_file", {"source": path, "destination": "copy.txt"}),
        ]:
            answer = host(root, tool, arguments)
            assert answer.startswith("outside-root: ") and SECRET not in answer, (tool, path)
    assert tree(tmp_path) == before


def test_a_replaced_file_keeps_its_mode(host, root):
    file = root / "notes.txt"
    for mode, tool, arguments, expected in [
        (0o600, "write_file", {"content": "short"}, "short"),
        (0o750, "edit_file", {"edits": [{"old_text": "short", "new_text": "s"}]}, "s"),
        (0o700, "replace_text", {"pattern": "s", "replacement": "longer"}, "longer"),
    ]:
        file.chmod(mode)
        host(root, tool, {"path": "notes.txt", **arguments})
        assert (file.read_text(), file.stat().st_mode & 0o777) == (expected, mode)


def test_a_file_with_other_hard_links_is_replaced_and_the_result_says_so(host, root, tmp_path):
    os.link(root / "notes.txt", tmp_path / "other")
    old = (tmp_path / "other").read_text()
    assert "had other hard links" in host(root, "write_file", {"path": "notes.txt", "content": "new"})
    assert [(root / "notes.txt").read_text(), (tmp_path / "other").read_text()] == ["new", old]


def test_a_rewritten_file_is_put_back_after_an_error(host, root):
    before = tree(root)
    patch = f"*** Update File: notes.txt\n-one\n+1\n*** Add File: z/{'long' * 100}\n+new\n"
    answer = host(root, "apply_patch", {"patch": patch})
    assert not answer.startswith("Patched") and "no-match" not in answer, answer
    assert tree(root) == before


def test_the_read_only_setting_refuses_writing_tools(host, root):
    assert host(root, "delete_file", {"path": "notes.txt"}, readOnly="true").startswith("read-only: ")
    assert (root / "notes.txt").exists()


def test_python_lists_only_reading_tools_when_read_only(component, compiled, root):
    listed = Tools(compiled(component), str(root), read_only=True).definitions()
    found = {tool.name: json.loads(getattr(tool, "input-schema")) for tool in listed}
    assert found == schemas(root, component, "--read-only")


def test_a_read_only_preopen_holds_without_the_setting(compiled, root):
    tools = Tools(compiled("full"), str(root), read_only=True, settings={"readOnly": "false"})
    before = tree(root)
    for tool, arguments in [
        ("write_file", {"path": "notes.txt", "content": ""}),
        ("write_file", {"path": "notes.txt", "content": "more", "mode": "append"}),
        ("edit_file", {"path": "notes.txt", "edits": [{"old_text": "one", "new_text": "1"}]}),
        ("delete_file", {"path": "notes.txt"}),
        ("make_dir", {"path": "new"}),
        ("remove_dir", {"path": "src"}),
        ("move_file", {"source": "notes.txt", "destination": "new"}),
        ("copy_file", {"source": "notes.txt", "destination": "new"}),
        ("write_report", REPORT),
    ]:
        with pytest.raises(ToolError, match="^read-only: "):
            tools.call(tool, **arguments)
    assert tree(root) == before


@pytest.mark.parametrize(
    ("command", "greeting", "refusals"),
    [
        ([sys.executable, EXAMPLES / "python/in_wasmtime.py"], "Python", ["outside-root", "read-only"]),
        (["node", NODE_EXAMPLE / "main.js"], "Node", ["outside-root"]),
    ],
    ids=["python", "node"],
)
def test_the_example_runs(command, greeting, refusals, component, components, root):
    names, wrote, read, *errors = output_of(*command, components[component], root).splitlines()
    assert set(names.split()) == schemas(root, component).keys()
    assert re.fullmatch(r"Wrote \d+ bytes to hello\.txt", wrote)
    assert read == (root / "hello.txt").read_text() == f"Hello from {greeting}"
    assert [error.split(":")[0] for error in errors] == refusals
