"""A file that another program holds open gets a short wait, and then an error with nothing half done."""

import time

import pytest
from system import READ, SHARE_ALL, SHARE_NONE, SHARE_READ, WRITE, opened
from test_jobs import patch_of

BEFORE = {"a.txt": "old\n", "sub/held.txt": "old\n"}


@pytest.mark.parametrize("access", [READ, READ | WRITE], ids=["by a scanner", "by Word"])
def test_a_held_file_fails_each_change_whole(project, access):
    project.write(BEFORE)
    server = project.serve()
    with opened(project.root / "sub/held.txt", access, SHARE_READ):
        assert server.call("read_file", path="sub/held.txt") == "old\n"
        for result in (
            server.attempt("apply_patch", patch=patch_of(BEFORE)),
            server.attempt("write_file", path="sub/held.txt", content="more\n", mode="append"),
            server.attempt("move_file", source="sub/held.txt", destination="new/moved.txt"),
            server.attempt("delete_file", path="sub/held.txt"),
        ):
            assert result.code == "changed" and "Another program" in result.text, result.text
    assert project.files() == BEFORE
    assert not (project.root / "new").exists()
    server.call("apply_patch", patch=patch_of(BEFORE))


def test_a_file_that_is_shared_with_nobody_says_so_and_is_still_listed(project):
    project.write(BEFORE)
    server = project.serve()
    with opened(project.root / "sub/held.txt", READ, SHARE_NONE):
        assert "holds it open" in server.attempt("read_file", path="sub/held.txt").text
        assert "held.txt" in server.call("list_dir", path="sub")
        assert "a.txt:1:old" in server.call("grep", pattern="old")


def test_a_change_waits_for_a_file_that_is_soon_closed(project):
    project.write(BEFORE)
    server = project.serve()
    with opened(project.root / "sub/held.txt", READ, SHARE_READ):
        server.start("delete_file", path="sub/held.txt")
        deadline = time.monotonic() + 60
        while not any(project.root.glob(".rootbound-tmp-*-journal")):
            assert time.monotonic() < deadline, "the commit never began"
            time.sleep(0.002)
        time.sleep(0.1)
    assert server.finish().code == "ok"
    assert project.files() == {"a.txt": "old\n"}


def test_a_file_that_a_logger_writes_is_not_replaced(project):
    project.write(BEFORE)
    server = project.serve()
    with opened(project.root / "a.txt", WRITE, SHARE_ALL):
        assert "open for writing" in server.attempt("apply_patch", patch=patch_of(["a.txt"])).text
        server.call("write_file", path="a.txt", content="more\n", mode="append")
    assert project.files() == {**BEFORE, "a.txt": "old\nmore\n"}


@pytest.mark.real_windows("wine renames a folder whatever is open in it")
def test_a_folder_with_a_held_file_is_neither_moved_nor_deleted(project):
    project.write(BEFORE)
    server = project.serve()
    with opened(project.root / "sub/held.txt", READ, SHARE_READ):
        assert "holds it open" in server.attempt("move_file", source="sub", destination="moved").text
        assert "holds it open" in server.attempt("delete_tree", path="sub").text
    assert project.files() == BEFORE


@pytest.mark.real_windows("wine renames a folder whatever is open in it")
def test_the_servers_own_handles_keep_no_folder_from_moving(project):
    before = {"a/b/c/d.txt": "old\n", "z.txt": "old\n"}
    project.write(before)
    server = project.serve()
    server.call("apply_patch", patch=patch_of(["a/b/c/d.txt"]))
    server.call("copy_file", source="a", destination="x/y/a")
    server.call("move_file", source="a", destination="moved")
    server.call("delete_tree", path="x")
    (project.root / "moved").rename(project.root / "by hand")
    (project.root / "by hand").rename(project.root / "moved")
    with opened(project.root / "z.txt", READ, SHARE_READ):
        added = "--- /dev/null\n+++ b/n/e/w/f.txt\n@@ -0,0 +1 @@\n+new\n"
        assert server.attempt("apply_patch", patch=added + patch_of(["z.txt"])).is_error
    server.call("undo_changes", count=4)
    assert project.files() == before
    assert sorted(path.name for path in project.root.iterdir()) == ["a", "z.txt"]
