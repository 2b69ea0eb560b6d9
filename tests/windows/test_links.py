"""Reparse points: those that stand for another name lead nowhere outside, and the others are files."""

import os

import pytest
from system import output, placeholder

pytestmark = pytest.mark.real_windows("wine has no reparse points")
EDIT = [{"old_text": "old", "new_text": "new"}]


def junction(link, target):
    output("cmd", "/c", "mklink", "/J", str(link), str(target))


def absolute_link(link, target):
    link.symlink_to(target, target_is_directory=True)


def relative_link(link, target):
    link.symlink_to(os.path.relpath(target, link.parent), target_is_directory=True)


@pytest.mark.parametrize("make", [junction, absolute_link, relative_link])
def test_a_link_to_a_folder_leads_nowhere_outside(project, make):
    elsewhere = project.top / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "a.txt").write_text("outside secret")
    project.write({"sub/a.txt": "inside"})
    make(project.root / "sub/link", elsewhere)
    target, server = os.readlink(project.root / "sub/link"), project.serve()
    assert server.attempt("read_file", path="sub/link/a.txt").code == "outside-root"
    assert server.attempt("list_dir", path="sub/link").code == "outside-root"
    assert server.attempt("write_file", path="sub/link/b.txt", content="b").code == "outside-root"
    assert "outside secret" not in server.call("grep", pattern="secre.")
    server.call("delete_tree", path="sub")
    assert [path.name for path in elsewhere.iterdir()] == ["a.txt"]
    project.run("undo")
    assert os.readlink(project.root / "sub/link") == target
    assert (project.root / "sub/link/a.txt").read_text() == "outside secret"


def test_a_link_to_a_file_leads_nowhere_outside(project):
    (project.root / "link.txt").symlink_to(project.top / "outside.txt")
    server = project.serve()
    assert server.attempt("read_file", path="link.txt").code == "outside-root"
    assert server.attempt("write_file", path="link.txt", content="mine", mode="append").is_error
    assert (project.top / "outside.txt").read_text() == "outside secret"


def test_links_inside_work_and_reach_nothing_that_is_denied(project):
    project.write({"open/a.txt": "a", "private/a.txt": "hunter2", "sub/b.txt": "b"})
    relative_link(project.root / "sub/to-open", project.root / "open")
    relative_link(project.root / "sub/to-private", project.root / "private")
    junction(project.root / "junction", project.root / "private")
    server = project.serve("--deny", "private/")
    assert server.call("read_file", path="sub/to-open/a.txt") == "a"
    assert server.attempt("read_file", path="sub/to-private/a.txt").code == "denied"
    assert server.attempt("read_file", path="junction/a.txt").is_error


def test_a_cloud_placeholder_is_a_file(project):
    project.write({"a.txt": "old\n"})
    with placeholder(project.root / "a.txt"):
        server = project.serve()
        assert server.call("grep", pattern="old") == "a.txt:1:old\n"
        server.call("edit_file", path="a.txt", edits=EDIT)
        assert project.files() == {"a.txt": "new\n"}


def test_a_file_that_a_filter_decompresses_is_a_file(project):
    project.write({"a.txt": "padding\n" * 10_000 + "old\n"})
    output("compact", "/c", "/exe:xpress4k", "a.txt", cwd=project.root)
    assert project.serve().call("grep", pattern="old") == "a.txt:10001:old\n"
