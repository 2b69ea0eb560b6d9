"""Roots and patterns as people write them on Windows."""

import json
import tempfile
from pathlib import Path

import pytest
from system import folder_in, on_a_share, short_name, spelt

SPELLINGS = {
    "backslashes": lambda path: spelt(path),
    "slashes": lambda path: spelt(path).replace("\\", "/"),
    "lower case": lambda path: spelt(path).lower(),
    "verbatim": lambda path: "\\\\?\\" + spelt(path),
}


@pytest.mark.parametrize("spell", [*SPELLINGS.values(), on_a_share], ids=[*SPELLINGS, "share"])
def test_a_root_is_granted_in_any_spelling(project, spell):
    project.write({"sub/a.txt": "old\n"})
    server = project.serve(root=spell(project.root))
    server.call("edit_file", path="sub/a.txt", edits=[{"old_text": "old", "new_text": "new"}])
    assert project.files()["sub/a.txt"] == "new\n"
    assert server.attempt("read_file", path="../outside.txt").code == "outside-root"
    server.call("undo_changes")
    assert project.files()["sub/a.txt"] == "old\n"


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=list(SPELLINGS))
def test_an_absolute_pattern_hides_what_it_names(project, spell):
    project.write({"sub/secrets/a.txt": "hunter2", "sub/b.txt": "b", "other/c.txt": "hunter2"})
    server = project.serve("--deny", spell(project.root / "sub/secrets"), "--deny", "other\\c.txt")
    assert server.attempt("read_file", path="sub/secrets/a.txt").code == "denied"
    assert server.attempt("read_file", path="other/c.txt").code == "denied"
    assert server.call("read_file", path="sub/b.txt") == "b"


def test_a_tilde_is_the_profile_in_a_root_and_a_pattern(project):
    with tempfile.TemporaryDirectory(dir=folder_in("USERPROFILE")[1]) as folder:
        Path(folder, "a.txt").write_text("a")
        Path(folder, "b.txt").write_text("b")
        root = f"~\\{Path(folder).name}"
        grant = ["--root", root, "--deny", f"{root}\\b.txt"]
        assert project.run("call", "read_file", '{"path": "a.txt"}', *grant) == "a"
        assert project.attempt("call", "read_file", '{"path": "b.txt"}', *grant).stderr.startswith("denied")


def test_a_mount_has_a_drive_letter_and_a_mode(project):
    for name in ("docs", "out"):
        (project.top / name).mkdir()
    docs, out = spelt(project.top / "docs"), spelt(project.top / "out")
    server = project.serve("--mount", f"docs={docs}:ro", "--mount", f"out={out}")
    assert server.attempt("write_file", path="docs/a.txt", content="a").code == "read-only"
    server.call("write_file", path="out/a.txt", content="a")
    assert (project.top / "out/a.txt").read_text() == "a"


def test_the_history_is_in_local_app_data(project):
    [line] = json.loads(project.run("check", "--json", ".", has_history=False))["history"]
    assert folder_in("LOCALAPPDATA")[0] + "\\rootbound\\history" in line


def test_a_cache_in_the_root_is_out_of_reach_though_it_was_given_by_a_short_name(project):
    project.write({"application-data/a.txt": "a"})
    folder = short_name(project.root / "application-data")
    project.environment["ROOTBOUND_CACHE_DIR"] = spelt(project.root / folder / "compiled")
    server = project.serve()
    assert list((project.root / "application-data/compiled").glob("*.cwasm"))
    assert (
        server.attempt("write_file", path="application-data/COMPILED/x.cwasm", content="x").code == "denied"
    )
    assert server.attempt("move_file", source="application-data", destination="moved").is_error


def test_a_path_to_select_has_backslashes_and_starts_in_the_working_folder(project):
    server = project.serve()
    for path in ("sub/deep/a.txt", "sub/deep/b.txt", "sub/deep/c.txt"):
        server.call("write_file", path=path, content="new")
    project.run("undo", "--session", "last", "--path", "sub\\deep\\b.txt")
    project.run("undo", "--session", "last", "--path", ".\\deep\\c.txt", cwd=project.root / "sub")
    assert project.files() == {"sub/deep/a.txt": "new"}


def test_a_model_spells_a_path_as_on_windows(project):
    project.write({"sub/a.txt": "a"})
    server, file = project.serve(), project.root / "sub/a.txt"
    drive, rest = spelt(file).replace("\\", "/").split(":")
    for path in [
        *(spell(file) for spell in SPELLINGS.values()),
        f"file:///{drive.lower()}%3A{rest}",
        "sub\\a.txt",
    ]:
        assert server.call("read_file", path=path) == "a", path
    shared = project.serve(root=on_a_share(project.root))
    assert shared.call("read_file", path=on_a_share(file)) == "a"
