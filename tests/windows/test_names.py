"""No other spelling gets past a pattern or a guard, and no name is made that Windows treats specially."""

import pytest
from system import short_name, spelt

SECRETS = {".env": "KEY=hunter2", "private-notes/diary.txt": "hunter2", "passwords.text": "hunter2"}
DEEP = "/".join(["a-rather-long-name-for-a-folder"] * 12)
DENY = ["--deny", "private-notes/", "--deny", "/passwords.text"]


def respellings(path):
    first, slash, rest = path.partition("/")
    endings = [".", " ", ". .", "::$DATA", ":stream", "::$INDEX_ALLOCATION", ":$I30:$INDEX_ALLOCATION"]
    yield from (first + ending + slash + rest for ending in endings)
    yield from (path.upper(), path.title(), path + ".", path + "::$DATA")
    yield from (
        f".\\{path}",
        f"open\\..\\{path}",
        f"open/../{path}",
        f"missing/../{path}",
        f"open/.. /{path}",
    )
    yield from (path.replace("/", "\\"), path[:-1] + "?", path[:-1] + "*", path[:-1] + ">", path + '"')
    # Some tables of upper case take these for I and S.
    yield path.replace("i", "\u0131").replace("s", "\u017f")


def assert_out_of_reach(project, server, spellings):
    before = project.files()
    for path in spellings:
        result = server.attempt("read_file", path=path)
        assert result.is_error and "hunter2" not in result.text, path
        assert server.attempt("copy_file", source=path, destination="copy").is_error, path
        assert server.attempt("delete_file", path=path).is_error, path
        written = server.attempt("write_file", path=path, content="mine", mode="append")
        assert written.is_error or not path.isascii(), path
    assert before.items() <= project.files().items()


@pytest.mark.parametrize("secret", SECRETS)
def test_no_spelling_reaches_what_is_hidden(project, secret):
    project.write({**SECRETS, "open/a.txt": "a"})
    assert_out_of_reach(project, project.serve(*DENY), [secret, *respellings(secret)])


def test_no_short_name_reaches_what_is_hidden(project):
    project.write(SECRETS)
    env, folder, file = (short_name(project.root / name.split("/")[0]) for name in SECRETS)
    server = project.serve(*DENY)
    assert_out_of_reach(
        project, server, [env, env.lower(), file, f"{folder}/diary.txt", f"{folder}/new/a.txt"]
    )
    assert server.attempt("list_dir", path=folder).code == "not-found"
    assert "short form" in server.attempt("write_file", path=env, content="mine").text
    assert project.files() == SECRETS


def test_no_spelling_changes_what_needs_approval(project):
    before = {"contracts-2026/a.txt": "old", ".git/hooks/pre-commit": "old", "protected.text": "old"}
    project.write(before)
    server = project.serve("--ask", "contracts-2026/", "--deny-write", "protected.text")
    for path in before:
        first, slash, rest = path.partition("/")
        shortened = short_name(project.root / first) + slash + rest
        for spelling in [shortened, *filter(str.isascii, respellings(path))]:
            assert server.attempt("write_file", path=spelling, content="new", mode="append").is_error, (
                spelling
            )
    assert server.attempt("write_file", path=".GIT/HOOKS/pre-push", content="new").code == "held"
    assert project.files() == before


def test_a_name_with_a_tilde_is_a_name_like_any_other(project):
    project.write({"PHOTO~1.JPG": "photo", "old~/~$draft.txt": "draft"})
    server = project.serve()
    assert server.call("read_file", path="photo~1.jpg") == "photo"
    server.call("move_file", source="old~/~$draft.txt", destination="new~2/a~1.txt")
    assert project.files() == {"PHOTO~1.JPG": "photo", "new~2/a~1.txt": "draft"}


def test_no_device_stream_or_unusable_name_is_made(project):
    project.write({"a.txt": "a"})
    server = project.serve()
    devices = ["NUL", "nul.txt", "con", "Aux.tar.gz", "PRN .x", "COM1", "lpt9.log", "COM\u00b9", "CONOUT$"]
    for name in [*devices, "a.txt:hidden", "new.txt:hidden", "dot.", "a<b", "a|b", "what?", "a\x01b"]:
        for result in (
            server.attempt("write_file", path=name, content="x"),
            server.attempt("write_file", path=f"sub/{name}/b.txt", content="x"),
            server.attempt("make_dir", path=name),
            server.attempt("move_file", source="a.txt", destination=name),
            server.attempt("copy_file", source="a.txt", destination=name),
        ):
            assert result.is_error, name
    assert "Windows does not allow" in server.attempt("write_file", path="nul", content="x").text
    assert [path.name for path in project.root.iterdir()] == ["a.txt"]
    for name in ["null.txt", "console", "com10", "a.nul"]:
        server.call("write_file", path=name, content="x")


def test_no_path_leads_out(project):
    project.write({"sub/a.txt": "a"})
    server, outside = project.serve(), spelt(project.top / "outside.txt")
    assert server.attempt("read_file", path="../outside.txt").code == "outside-root"
    assert server.attempt("read_file", path="sub/../../outside.txt").code == "outside-root"
    for path in [
        *["..\\outside.txt", "sub\\..\\..\\outside.txt", "sub/..\\../outside.txt", ".. /outside.txt"],
        *[outside, outside.replace("\\", "/"), outside[2:], outside[:2] + "../outside.txt", f"sub/{outside}"],
        *[prefix + outside for prefix in ["\\\\?\\", "\\\\.\\", "\\??\\", "//?/"]],
    ]:
        result = server.attempt("read_file", path=path)
        assert result.is_error and "outside secret" not in result.text, path
        assert server.attempt("write_file", path=path, content="mine", mode="append").is_error, path
    assert (project.top / "outside.txt").read_text() == "outside secret"
    assert project.files() == {"sub/a.txt": "a"}


def test_letter_case_is_kept_by_a_write_and_changed_by_a_move(project):
    project.write({"ReadMe.md": "old\n"})
    server = project.serve()
    server.call("edit_file", path="README.MD", edits=[{"old_text": "old", "new_text": "new"}])
    assert project.files() == {"ReadMe.md": "new\n"}
    server.call("move_file", source="ReadMe.md", destination="readme.md")
    assert project.files() == {"readme.md": "new\n"}


def test_a_path_past_260_characters_works(project):
    server = project.serve()
    server.call("write_file", path=f"{DEEP}/a.txt", content="old\n")
    server.call("edit_file", path=f"{DEEP}/a.txt", edits=[{"old_text": "old", "new_text": "new"}])
    assert server.call("grep", pattern="new") == f"{DEEP}/a.txt:1:new\n"
    project.run("undo")
    assert project.files() == {f"{DEEP}/a.txt": "old\n"}


@pytest.mark.real_windows("wine cannot give the real path of a folder past 260 characters")
def test_a_root_past_260_characters_works(project):
    project.write({f"{DEEP}/a.txt": "old\n"})
    project.serve(root=spelt(project.root / DEEP)).call("write_file", path="a.txt", content="new\n")
    assert project.files() == {f"{DEEP}/a.txt": "new\n"}


@pytest.mark.real_windows("wine has no streams")
def test_a_stream_is_neither_read_nor_written(project):
    project.write({"a.txt": "a", "a.txt:secret": "hunter2"})
    assert_out_of_reach(project, project.serve(), ["a.txt:secret", "a.txt:secret:$DATA", "a.txt:new"])
    assert (project.root / "a.txt:secret").read_text() == "hunter2"
    assert not (project.root / "a.txt:new").exists()


def test_a_folder_with_a_name_that_could_not_be_restored_is_not_deleted(project):
    project.write({"sub/nul": "from a Unix shell", "sub/a.txt": "a"})
    server = project.serve()
    assert server.call("read_file", path="sub/a.txt") == "a"
    assert "Windows does not allow" in server.attempt("delete_tree", path="sub").text
    assert "Windows does not allow" in server.attempt("copy_file", source="sub", destination="copy").text
    assert project.files() == {"sub/nul": "from a Unix shell", "sub/a.txt": "a"}
