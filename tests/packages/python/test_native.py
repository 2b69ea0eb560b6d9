"""The vendors' tools, called directly: the edges that the agents' tasks do not reach."""

import asyncio
import re

import pytest
import rootbound.anthropic
import rootbound.deepagents
import rootbound.openai_agents
from agents import ApplyPatchOperation
from anthropic.lib.tools import ToolError
from rootbound import Sandbox
from support import SECRET


@pytest.fixture
def edit(files):
    tool = rootbound.anthropic.text_editor(files)
    return lambda command, path, **arguments: tool.call({"command": command, "path": path, **arguments})


@pytest.fixture
def patch(files):
    editor = rootbound.openai_agents.editor(files)

    def apply(kind, path, diff=None, **more):
        return asyncio.run(getattr(editor, kind)(ApplyPatchOperation(kind, path, diff, **more)))

    return apply


@pytest.fixture
def backend(files):
    return rootbound.deepagents.Backend(files)


def paths(found):
    return [item["path"] for item in found]


@pytest.mark.parametrize(
    ("before", "line", "text", "after"),
    [
        (b"", 0, "new", b"new\n"),
        (b"a\nb\n", 0, "x\ny\n", b"x\ny\na\nb\n"),
        (b"a\nb", 2, "new", b"a\nb\nnew"),
        (b"a\r\nb\r\n", 1, "new\n", b"a\r\nnew\r\nb\r\n"),
        (b"a\nb\n", 1, "", b"a\n\nb\n"),
        (
            b"a\n",
            1,
            "++ b/other\n-- a/other\n```\n@@ -1 +1 @@",
            b"a\n++ b/other\n-- a/other\n```\n@@ -1 +1 @@\n",
        ),
        ("é\n".encode("utf-16"), 1, "ü", "é\nü\n".encode("utf-16")),
    ],
)
def test_an_insert_keeps_the_rest_of_the_file(edit, root, before, line, text, after):
    (root / "f").write_bytes(before)
    edit("insert", "f", insert_line=line, insert_text=text)
    assert (root / "f").read_bytes() == after


def test_an_insert_changes_only_the_file_that_it_names(edit, root):
    names = ["f", "a/f", "b/f", 'é "1"\t.txt']
    for name in names:
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text("")
    for name in names:
        edit("insert", name, insert_line=0, insert_text=name)
        edit("insert", str(root / name), insert_line=1, new_str="end")
    assert [(root / name).read_text() for name in names] == [f"{name}\nend\n" for name in names]


@pytest.mark.parametrize(
    ("command", "path", "arguments", "code"),
    [
        ("insert", "missing", {"insert_line": 0, "insert_text": "x"}, "not-found"),
        ("insert", "f", {"insert_line": 3, "insert_text": "x"}, "no-match"),
        ("insert", "f", {"insert_line": -1, "insert_text": "x"}, "invalid-argument"),
        ("str_replace", "f", {"old_str": "a", "new_str": "b"}, "ambiguous"),
        ("create", "f", {}, "invalid-argument"),
        ("view", "f", {"view_range": [2, 1]}, "invalid-argument"),
        ("view", None, {}, "invalid-argument"),
        ("delete", "f", {}, "invalid-argument"),
    ],
)
def test_a_wrong_command_changes_nothing(edit, root, command, path, arguments, code):
    (root / "f").write_text("a\na\n")
    with pytest.raises(ToolError, match=f"^{code}: "):
        edit(command, path, **arguments)
    assert {file.name: file.read_text() for file in root.iterdir()} == {"f": "a\na\n"}


def test_a_line_longer_than_a_page_is_viewed_in_parts(edit, root):
    (root / "f").write_text("é" * 50_000)
    pages = [edit("view", "f")]
    while next_part := re.search(r'view the path "(.+)"', pages[-1]):
        pages.append(edit("view", next_part[1]))
    assert len(pages) > 1 and "".join(pages).count("é") == 50_000


def test_a_slip_is_confirmed_by_repeating_the_call(edit, root):
    with pytest.raises(ToolError, match=r"send the same call again\.$"):
        edit("create", "a.docx", file_text="# A")
    edit("create", "a.docx", file_text="# A")
    assert (root / "a.docx").read_text() == "# A"


def test_json_results_and_mounts_change_nothing(root):
    (root / "f").write_text("a\n")
    with Sandbox(mounts={"data": root}, json=True) as files:
        assert (
            rootbound.anthropic.memory(files).call({"command": "view", "path": "/memories/data/f"})
            == "1\ta\n"
        )
        backend = rootbound.deepagents.Backend(files)
        assert paths(backend.ls("/").entries) == ["/data/"]
        assert paths(backend.glob("**/f").matches) == paths(backend.grep("a").matches) == ["/data/f"]
        assert backend.read("/data/missing").error.startswith("not-found: ")


def test_a_patch_moves_a_file_and_creates_an_empty_one(patch, root):
    (root / "a").write_text("def f():\n    old\n")
    moved = patch("update_file", "a", "@@ def f():\n-    old\n+    new\n*** End of File", move_to="b")
    assert moved.status == patch("create_file", "c", "").status == "completed"
    assert {file.name: file.read_text() for file in root.iterdir()} == {"b": "def f():\n    new\n", "c": ""}


@pytest.mark.parametrize("kind", ["create_file", "update_file"])
@pytest.mark.parametrize(
    ("path", "diff"),
    [
        ("a", "+x\n*** Delete File: other\n"),
        ("a", "+x\n *** Delete File: other\n"),
        ("a", "+x\n*** End of File\n *** Delete File: other\n"),
        ("a", " *** Move to: other\n+x\n"),
        ("a", "+x\n *** End Patch\n--- other\n+++ /dev/null\n@@ -1 +0,0 @@\n-kept\n"),
        ("a\n*** Delete File: other", ""),
        ("other ", "+x\n"),
    ],
)
def test_an_operation_changes_no_other_file(patch, root, kind, path, diff):
    (root / "a").write_text("a\n")
    (root / "other").write_text("kept\n")
    assert patch(kind, path, diff).status == "failed"
    assert (root / "other").read_text() == "kept\n"


def test_a_backend_reads_windows_of_lines(backend, root):
    def window(*bounds):
        read = backend.read("/f", *bounds)
        return read.file_data["content"], read.start_line, read.next_offset, read.total_lines

    (root / "f").write_bytes(b"a\r\n\x0c\r\nc")
    assert window() == window(-1, 3) == ("a\n\x0c\nc", 1, None, 3)
    assert window(1, 1) == ("\x0c\n", 2, 2, None)
    assert backend.read("/f", 0, 0).no_lines_requested and "past the end" in backend.read("/f", 3).error
    (root / "f").write_text("x" * 50_000 + "\nnext\n")
    assert "too long to show" in window()[0] and window(window()[2]) == ("next\n", 2, None, 2)


def test_a_backend_finds_by_the_rules_of_deepagents(backend, root):
    (root / "d").mkdir()
    for name in [".hidden.py", "top.py", "d/a:1:b.py", "d/line\nbreak.py", ".env"]:
        (root / name).write_text("a.c\n")
    (root / "many.txt").write_text("abc\n" * 2500)
    nested = ["/d/a:1:b.py", "/d/line\nbreak.py"]
    assert paths(backend.glob("*.py").matches) == [*nested, "/top.py"]
    assert paths(backend.glob("/*.py").matches) == ["/top.py"]
    assert paths(backend.glob("*", "/d").matches) == paths(backend.ls("/d/").entries) == nested
    assert backend.grep("a.c", "/d", "*.py").matches == [
        {"path": path, "line": 1, "text": "a.c"} for path in nested
    ]
    assert paths(backend.grep("a.c").matches) == ["/.hidden.py", *nested, "/top.py"]
    for limit, count, is_cut in [(None, 2500, False), (2500, 2500, False), (1200, 1200, True)]:
        found = backend.grep("abc", max_count=limit)
        assert (len(found.matches), found.truncated) == (count, is_cut)
    assert backend.ls("/top.py").error.startswith("not_a_directory: ")
    assert backend.glob("../*").error.startswith("invalid-argument: ")


def test_a_backend_transfers_each_file_that_it_may(backend, root):
    (root / ".env").write_text(SECRET)
    uploads = backend.upload_files([("/../a", b""), ("/d/a.pdf", b"\0\xff")])
    assert [upload.error for upload in uploads] == ["invalid_path", None]
    downloads = backend.download_files(["/d/a.pdf", "/d", "/missing", "/.env"])
    assert [download.content for download in downloads] == [b"\0\xff", None, None, None]
    assert [download.error for download in downloads[1:]] == [
        "is_directory",
        "file_not_found",
        "permission_denied",
    ]
    assert backend.read("/d/a.pdf").file_data == {"content": "AP8=", "encoding": "base64"}


def test_counting_replacements_leaves_a_stale_file_stale(backend, root):
    backend.write("/f", "old")
    (root / "f").write_bytes(b"a\r\nb a\r\nb c c")
    assert backend.edit("/f", "a\nb", "x", replace_all=True).occurrences == 2
    assert backend.edit("/f", "c", "y", replace_all=True).occurrences == 2
    assert backend.write("/f", "mine").error.startswith("changed: ")


def test_what_deepagents_keeps_for_itself_is_no_slip(backend):
    output = "one\\ntwo\\n" * 200
    assert backend.write("/large_tool_results/a.docx", output).error is None
    assert backend.write("/large_tool_results/../a.docx", output).error.startswith("invalid-argument: ")
