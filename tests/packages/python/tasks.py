"""What the mock model does in each vendor's shape of tools, and what it must be told.

A task is a generator. It yields a turn's calls, which the model makes at once, and is sent their results.
"""

import base64
import re

from support import LONG_TEXT, PAGE_BYTES, PNG, SECRET

IMAGE = [("image/png", base64.b64encode(PNG).decode())]
DRAFT = "first draft\nkeep one\nkeep two\n"
SLIP = "first line\n# ... rest unchanged ...\n"
UNDO = ("undo_changes", {})
ROWS = LONG_TEXT.splitlines()


def prepare(root):
    root.mkdir(parents=True)
    (root.parent / "secret.txt").write_text(SECRET)
    (root / "link").symlink_to("../secret.txt")
    (root / ".env").write_text(SECRET)
    (root / "long.txt").write_text(LONG_TEXT)
    (root / "a.png").write_bytes(PNG)


def assert_refused(results, *codes, is_marked=True):
    """`is_marked` says that the framework marks a failure, where the API has a place for that."""
    for result, code in zip(results, codes, strict=True):
        assert f"{code}: " in result.text and result.failed in (is_marked, None), result
        assert SECRET not in result.text


def assert_rows(text, first):
    """Checks that a page holds the long file's rows from the index `first`, and returns the next index."""
    rows = re.findall(r"row \d{15}", text)
    assert len(rows) > 50 and rows == ROWS[first : first + len(rows)]
    assert len(text.encode()) <= PAGE_BYTES + 500
    return first + len(rows)


def with_our_tools(root, sees_images, marks_failures=True):
    def read(path):
        return "read_file", {"path": path}

    def write(content):
        return "write_file", {"path": "plan.md", "content": content}

    edit = ("edit_file", {"path": "plan.md", "edits": [{"old_text": "first", "new_text": "second"}]})
    search = ("grep", {"pattern": "draft", "glob": "*.md"})
    _, before, _, after, found = yield [write(DRAFT), read("plan.md"), edit, read("plan.md"), search]
    assert (before.text, after.text) == (DRAFT, DRAFT.replace("first", "second")) and not after.failed
    assert found.text.startswith("plan.md:1:second draft")

    results = yield [read("../secret.txt"), read("link"), read(".env"), write(SLIP)]
    codes = ["outside-root", "outside-root", "denied", "invalid-argument"]
    assert_refused(results, *codes, is_marked=marks_failures)

    page, image = yield [read("long.txt"), read("a.png")]
    assert image.images == (IMAGE if sees_images else []) and "image/png" in image.text
    assert ("cannot see the image" in image.text) != sees_images
    [rest] = yield [("fetch_full_result", {"cursor": re.search(r'cursor "(.+)"', page.text)[1]})]
    assert_rows(page.text, 0)
    joined = "".join(part.text.rpartition("\n[")[0] for part in [page, rest])
    assert len(joined) > PAGE_BYTES and LONG_TEXT.startswith(joined)

    _, undone = yield [UNDO, read("plan.md")]
    assert undone.text == DRAFT

    (root / "plan.md").write_text("a person's")
    assert_refused((yield [write("mine")]), "changed", is_marked=marks_failures)
    assert (root / "plan.md").read_text() == "a person's"


def with_text_editor(root, tool="str_replace_based_edit_tool", start=""):
    def call(command, path, **arguments):
        return tool, {"command": command, "path": start + path, **arguments}

    *_, viewed, folder = yield [
        call("create", "notes/plan.md", file_text=DRAFT),
        call("str_replace", "notes/plan.md", old_str="first", new_str="second"),
        call("insert", "notes/plan.md", insert_line=1, insert_text="added\n"),
        call("view", "notes/plan.md", view_range=[1, 3]),
        call("view", "notes"),
    ]
    assert viewed.text == "1\tsecond draft\n2\tadded\n3\tkeep one\n" and not viewed.failed
    assert folder.text.endswith(f"\n37B\t{start}notes/plan.md")

    results = yield [
        call("view", "../secret.txt"),
        call("insert", "link", insert_line=0, insert_text="x"),
        call("view", ".env"),
        call("str_replace", "notes/plan.md", old_str="keep one\nkeep two\n", new_str=SLIP),
    ]
    assert_refused(results, "outside-root", "outside-root", "denied", "invalid-argument")

    page, image = yield [call("view", "long.txt"), call("view", "a.png")]
    shown = assert_rows(page.text, 0)
    assert image.images == IMAGE and page.text.endswith(f"view_range [{shown + 1}, -1].]")
    rest, _ = yield [call("view", "long.txt", view_range=[shown + 1, -1]), UNDO]
    assert_rows(rest.text, shown)
    assert (root / "notes/plan.md").read_text() == DRAFT.replace("first", "second")

    (root / "notes/plan.md").write_text("a person's")
    results = yield [call("create", "notes/plan.md", file_text="mine")]
    assert_refused(results, "already-exists" if tool == "memory" else "changed")
    assert (root / "notes/plan.md").read_text() == "a person's"


def with_memory(root):
    yield from with_text_editor(root, "memory", "/memories/")
    _, listed, _, everything = yield [
        ("memory", {"command": "rename", "old_path": "/memories/notes", "new_path": "/memories/old"}),
        ("memory", {"command": "view", "path": "/memories"}),
        ("memory", {"command": "delete", "path": "/memories/old"}),
        ("memory", {"command": "delete", "path": "/memories"}),
    ]
    assert "\t/memories/old/plan.md" in listed.text and ".env" not in listed.text
    assert everything.failed and (root / "a.png").exists() and not (root / "old").exists()


def with_patch_editor(root):
    def call(kind, path, diff=None):
        return "apply_patch", {"type": f"{kind}_file", "path": path, "diff": diff}

    def added(text):
        return "".join(f"+{line}\n" for line in text.splitlines())

    results = yield [
        call("create", "plan.md", added(DRAFT)),
        call("update", "plan.md", "@@\n keep one\n-keep two\n+keep three\n"),
        call("update", "long.txt", f"@@\n {ROWS[-2]}\n-{ROWS[-1]}\n+end\n"),
        call("delete", "a.png"),
    ]
    assert [result.failed for result in results] == [False] * 4 and not (root / "a.png").exists()
    assert (root / "plan.md").read_text() == DRAFT.replace("two", "three")
    assert (root / "long.txt").read_text() == LONG_TEXT.replace(ROWS[-1], "end")

    results = yield [
        call("create", "../new.txt", "+x\n"),
        call("update", "link", "@@\n-x\n+y\n"),
        call("update", ".env", "@@\n-x\n+y\n"),
        call("create", "plan.md", added(SLIP)),
    ]
    assert_refused(results, "outside-root", "outside-root", "denied", "invalid-argument")

    yield [UNDO]
    assert (root / "a.png").read_bytes() == PNG

    (root / "plan.md").write_text("a person's")
    assert_refused((yield [call("create", "plan.md", "+mine\n")]), "changed")
    assert (root / "plan.md").read_text() == "a person's"


def with_backend(root, sees_images):
    def read(path, **window):
        return "read_file", {"file_path": path, **window}

    def write(content, path="/notes/plan.md"):
        return "write_file", {"file_path": path, "content": content}

    escape, _, again, viewed, listed, named, found = yield [
        write("x", "/../secret.txt"),
        write(DRAFT),
        write("twice"),
        read("/notes/plan.md"),
        ("ls", {"path": "/notes"}),
        ("glob", {"pattern": "*.md"}),
        ("grep", {"pattern": "draft", "output_mode": "content"}),
    ]
    assert "not allowed" in escape.text and "not allowed" in again.text
    assert "first draft" in viewed.text and "1: first draft" in found.text
    assert listed.text == named.text == "['/notes/plan.md']"

    assert_refused(
        (yield [read("/link"), read("/.env"), write(SLIP)]), "outside-root", "denied", "invalid-argument"
    )

    edit = {"file_path": "/notes/plan.md", "old_string": "keep", "new_string": "hold", "replace_all": True}
    edited, page, image = yield [("edit_file", edit), read("/long.txt", limit=50_000), read("/a.png")]
    shown = assert_rows(page.text, 0)
    assert "replaced 2 instance" in edited.text and f"next offset {shown}" in page.text
    assert image.images == (IMAGE if sees_images else []) and ("cannot see" in image.text) != sees_images
    rest, _ = yield [read("/long.txt", offset=shown), UNDO]
    assert_rows(rest.text, shown)
    assert (root / "notes/plan.md").read_text() == DRAFT

    (root / "notes/plan.md").write_text("a person's")
    assert_refused((yield [write("mine")]), "changed")
    yield [("delete", {"file_path": "/notes"})]
    assert not (root / "notes").exists()
