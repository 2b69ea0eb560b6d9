"""What a file has besides its content outlasts a replacement and an undo, and Rootbound's own files are private."""

import stat

import pytest
from system import IS_WINE, access_list, attributes, output, spelt, trustees

EDIT = [{"old_text": "old", "new_text": "new"}]
GUESTS, EVERYONE = "*S-1-5-32-546", "*S-1-1-0"
needs_access_lists = pytest.mark.real_windows("wine keeps no access lists")


def assert_kept(project, look):
    """`look` must give the same after a replacement, after its undo, and after the undo of a deletion."""
    before, server = look(), project.serve()
    assert "in place" not in server.call("edit_file", path="a.txt", edits=EDIT)
    assert look() == before
    project.run("undo")
    assert look() == before
    server.call("delete_file", path="a.txt")
    project.run("undo")
    assert look() == before
    assert project.files() == {"a.txt": "old\n"}


def test_a_file_stays_hidden_and_of_the_system(project):
    project.write({"a.txt": "old\n"})
    # Wine takes only one at a time, and Windows changes neither on a file that has the other.
    for flags in [["+s"], ["+h"]] if IS_WINE else [["+s", "+h"]]:
        output("attrib", *flags, "a.txt", cwd=project.root)
    assert attributes(project.root / "a.txt") == {"H", "S"}
    assert_kept(project, lambda: attributes(project.root / "a.txt"))


def test_a_read_only_file_is_not_replaced_and_comes_back_read_only(project):
    project.write({"sub/a.txt": "old\n"})
    output("attrib", "+r", "a.txt", cwd=project.root / "sub")
    server = project.serve()
    assert server.attempt("edit_file", path="sub/a.txt", edits=EDIT).code == "read-only"
    server.call("delete_tree", path="sub")
    assert project.files() == {}
    project.run("undo")
    assert attributes(project.root / "sub/a.txt") == {"R"}


@needs_access_lists
@pytest.mark.parametrize(
    "change",
    [[], ["/grant", f"{GUESTS}:R"], ["/deny", f"{GUESTS}:R"], ["/inheritance:d"]],
    ids=["inherited", "granting", "denying", "protected"],
)
def test_a_file_keeps_its_access_list(project, change):
    project.write({"a.txt": "old\n"})
    output("icacls", "a.txt", *change, cwd=project.root)
    assert_kept(project, lambda: access_list(project.root / "a.txt"))


@pytest.mark.real_windows("wine has no streams")
def test_a_download_keeps_its_mark(project):
    project.write({"a.txt": "old\n", "a.txt:Zone.Identifier": "[ZoneTransfer]\r\nZoneId=3\r\n"})
    assert_kept(project, (project.root / "a.txt:Zone.Identifier").read_bytes)


@pytest.mark.real_windows("wine has no compression")
def test_a_compressed_file_stays_so(project):
    project.write({"a.txt": "old\n"})
    output("compact", "/c", "a.txt", cwd=project.root)
    project.serve().call("edit_file", path="a.txt", edits=EDIT)
    assert (project.root / "a.txt").stat().st_file_attributes & stat.FILE_ATTRIBUTE_COMPRESSED


@pytest.mark.real_windows("wine has no streams")
def test_a_file_that_was_rewritten_in_place_is_undone_in_place(project):
    project.write({"a.txt": "old\n", "a.txt:large": "x" * (2 << 20)})
    assert "in place" in project.serve().call("edit_file", path="a.txt", edits=EDIT)
    project.run("undo")
    assert project.files() == {"a.txt": "old\n"}
    assert len((project.root / "a.txt:large").read_bytes()) == 2 << 20


@pytest.mark.real_windows("wine has no streams")
@pytest.mark.parametrize(("tool", "path"), [("delete_file", "sub/a.txt"), ("delete_tree", "sub")])
def test_a_file_whose_stream_could_not_be_restored_is_not_deleted(project, tool, path):
    project.write({"sub/a.txt": "old\n", "sub/a.txt:large": "x" * (2 << 20)})
    assert "a stream over 1 MiB" in project.serve().attempt(tool, path=path).text
    assert len((project.root / "sub/a.txt:large").read_bytes()) == 2 << 20


@pytest.mark.real_windows("wine has no encryption")
def test_a_file_that_would_come_back_unencrypted_is_not_deleted(project):
    project.write({"a.txt": "old\n"})
    output("cipher", "/e", "a.txt", cwd=project.root)
    assert "own encryption" in project.serve().attempt("delete_file", path="a.txt").text
    assert (project.root / "a.txt").stat().st_file_attributes & stat.FILE_ATTRIBUTE_ENCRYPTED


@needs_access_lists
def test_a_new_file_inherits_and_a_copy_is_no_more_open_than_its_source(project):
    output("icacls", ".", "/grant", f"{GUESTS}:(OI)(CI)R", cwd=project.root)
    project.write({"usual.txt": "a", "closed.txt": "a"})
    output("icacls", "closed.txt", "/inheritance:r", "/grant", output("whoami") + ":F", cwd=project.root)
    server = project.serve()
    server.call("write_file", path="new.txt", content="a")
    server.call("copy_file", source="usual.txt", destination="usual-copy.txt")
    server.call("copy_file", source="closed.txt", destination="closed-copy.txt")
    for name, like in [("new", "usual"), ("usual-copy", "usual"), ("closed-copy", "closed")]:
        assert trustees(project.root / f"{name}.txt") == trustees(project.root / f"{like}.txt"), name


@needs_access_lists
def test_the_history_and_the_cache_are_their_owners_alone(project):
    output("icacls", ".", "/grant", f"{EVERYONE}:(OI)(CI)F", cwd=project.top)
    project.environment["ROOTBOUND_CACHE_DIR"] = spelt(project.top / "cache")
    project.write({"large.txt": "x" * (17 << 20)})
    project.serve().call("delete_file", path="large.txt")
    own = [path for top in (project.history, project.top / "cache") for path in (top, *top.rglob("*"))]
    assert any(path.stat().st_size == 17 << 20 for path in own)
    for path in own:
        assert trustees(path) == {output("whoami").lower()}, path


@needs_access_lists
def test_a_history_that_others_can_write_is_not_used(project):
    project.write({"a.txt": "old\n"})
    server = project.serve()
    server.call("write_file", path="b.txt", content="b")
    [folder] = project.history.glob("*.rootbound-history")
    output("icacls", str(folder), "/grant", f"{EVERYONE}:M")
    assert "others can write" in server.attempt("edit_file", path="a.txt", edits=EDIT).text
