"""Options, calls and whole files."""

import json
import os
import pickle
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
import rootbound
from rootbound import Image, Sandbox, SandboxError, ToolError
from support import COMMAND, PNG, children, output_of, script_at


def code_of(call, *arguments, **named):
    with pytest.raises(ToolError) as caught:
        call(*arguments, **named)
    return caught.value.code


def test_the_installed_package_is_the_one_under_test():
    assert Path(rootbound.__file__).is_relative_to(COMMAND.parent.parent)


def test_tools_are_those_of_the_command(files, root):
    listed = json.loads(output_of(COMMAND, "tools", "--json", "--root", root, "--no-history"))
    tools = {tool.name: tool for tool in files.tools()}
    assert [(tool.name, tool.input_schema) for tool in tools.values()] == [
        (tool["name"], tool["inputSchema"]) for tool in listed
    ]
    assert tools["write_file"].writes and not tools["grep"].writes


def test_the_keys_of_a_config_are_options(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my_data").mkdir()
    Path("my_data/a.txt").write_text("a")
    limits = {"timeout_ms": 60_000, "memory": "256MiB", "handles": 64, "directory_entries": 99}
    with Sandbox(
        root="root",
        mounts={"my_data": {"path": Path("my_data"), "read_only": True}, "out": Path("out")},
        read_only=False,
        deny=("private",),
        deny_write=[Path("locked")],
        quota="1MB",
        max_bytes=1000,
        max_chars=900,
        tools=["read_file", "write_file"],
        json=True,
        audit=Path("audit.jsonl"),
        history={"dir": "history", "keep": "1d", "max_size": "10MB", "required": True},
        limits={**limits, "path_length": 50, "bytes_written": "1MB", "bytes_returned": "1MB"},
        http={"max_calls": 4},
        tenants={"a_b": {"read_only": True}},
    ) as files:
        assert [tool.name for tool in files.tools()] == ["read_file", "write_file", "fetch_full_result"]
        assert json.loads(files.call("read_file", path=Path("my_data/a.txt")).text) == {"content": "a"}
        files.write_text("out/b.txt", "b")
        assert code_of(files.write_text, "my_data/a.txt", "") == "read-only"
        assert code_of(files.write_text, "locked", "") == "read-only"
        assert code_of(files.read_bytes, "private") == "denied"
        assert code_of(files.write_text, "big", "x" * 1001) == "too-large"
        assert code_of(files.write_text, "n" * 60, "") == "limit"
    assert Path("out/b.txt").read_text() == "b"
    assert "out/b.txt" in Path("audit.jsonl").read_text() and os.listdir("history")


def test_a_component_is_named_by_a_relative_path(root, monkeypatch):
    monkeypatch.chdir(root.parent)
    output_of(COMMAND, "component", "files", "-o", "files.wasm")
    with Sandbox(root, component="files.wasm") as files:
        names = {tool.name for tool in files.tools()}
    assert "read_file" in names and "write_report" not in names
    with pytest.raises(SandboxError, match="The grant was refused: .*component"):
        Sandbox(root, component="secret.txt")


def test_a_change_is_listed_shown_and_undone_by_its_entry(files, root, tmp_path):
    (root / "a").write_text("one\n")
    with Sandbox(root, history={"dir": tmp_path / "history"}) as recorded:
        entry = recorded.call("edit_file", path="a", old_text="one", new_text="two").entry
        recorded.write_text("--force", "new")
        [found] = recorded.log(paths=[Path("a")], since=datetime.now(timezone.utc) - timedelta(hours=1))
        assert (found.id, found.changes) == (entry, (rootbound.Change("modified", "a", None, 1, 1),))
        assert found.time <= datetime.now(timezone.utc)
        assert "-one\n+two\n" in recorded.diff(entry)
        assert recorded.undo(paths=["--force"], dry_run=True).id is None

        recorded.write_text("a", "three\n")
        assert code_of(recorded.undo, entry) == "changed"
        with pytest.raises(TypeError):
            recorded.undo(recorded.call("list_dir").entry)
        assert len(recorded.undo(session="last").undoes) == 3
        assert (root / "a").read_text() == "one\n"
    with pytest.raises(SandboxError, match="history off"):
        files.log()


def test_a_held_change_is_approved_or_rejected(root, tmp_path):
    with Sandbox(root, ask=["*.md"], history={"dir": tmp_path / "history"}) as files:
        assert [code_of(files.write_text, name, "text") for name in ["a.md", "b.md"]] == ["held", "held"]
        second, first = (entry.id for entry in files.log() if entry.status == "held")
        assert "+text" in files.diff(first)
        files.approve(first)
        files.reject(second)
        assert code_of(files.approve, second) == "not-found"
    assert (root / "a.md").read_text() == "text" and not (root / "b.md").exists()


def test_there_is_no_history_unless_it_is_asked_for(root, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    with Sandbox(root) as files:
        files.write_text("a", "a")
    assert not (tmp_path / "state").exists()
    with Sandbox(root, history=True) as files:
        files.write_text("a", "b")
    output_of(COMMAND, "undo", "--root", root)
    assert (root / "a").read_text() == "a"


@pytest.mark.parametrize("name", ["${HOME}", "a: b #c", "é😀", 'q"\\', "a\x7fb", "a\x85b", "a\u2028 b"])
def test_a_folder_is_taken_as_it_is_named(name, tmp_path):
    (tmp_path / name).mkdir()
    with Sandbox(tmp_path / name) as files:
        files.write_text("a", "a")
    assert (tmp_path / name / "a").exists()


@pytest.mark.parametrize(
    ("options", "kind", "cause"),
    [
        ({"readonly": True}, TypeError, "readonly"),
        ({"maxBytes": 1}, TypeError, "maxBytes"),
        ({"limits": {"timeoutMs": 1}}, TypeError, "`limits` has no option 'timeoutMs'. It takes timeout_ms"),
        ({"mounts": {"a": {"path": "a", "ro": True}}}, TypeError, "`mounts.a` has no option 'ro'"),
        ({"mounts": {"a": {"read_only": True}}}, TypeError, "`mounts.a.path` must be a path"),
        ({"mounts": ["a"]}, TypeError, "`mounts` must be a dict"),
        ({"history": {"folder": "a"}}, TypeError, "`history` has no option 'folder'"),
        ({"deny": {".env"}}, TypeError, "not set"),
        ({"http": {"port": 1}}, SandboxError, "port"),
        ({"root": ""}, SandboxError, "`root` is empty"),
        ({"root": None}, SandboxError, "nothing is granted"),
        ({"root": "a\udc80"}, SandboxError, "not valid UTF-8"),
        ({"root": "/nonexistent/a", "read_only": True}, SandboxError, "grant was refused: .*/nonexistent/a"),
        ({"max_bytes": -1}, SandboxError, "grant was refused: `maxBytes` is wrong"),
        ({"tools": ["red_file"]}, SandboxError, "grant was refused: .*red_file"),
        ({"binary": "/nonexistent"}, SandboxError, "Cannot run /nonexistent: No such file"),
        ({"binary": __file__}, SandboxError, "Permission denied"),
    ],
)
def test_a_bad_option_gives_one_clear_error(options, kind, cause, root):
    with pytest.raises(kind, match=cause):
        Sandbox(**{"root": root, **options})
    assert not children()


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("exit 0", r"did not start as a rootbound server \(exit status 0\)"),
        ("echo no such flag >&2; exit 2", "did not start as a rootbound server.*\nno such flag"),
        ("echo hello; sleep 600", "does not answer as rootbound does"),
        ("cat", "does not answer as rootbound does"),
    ],
)
def test_another_program_is_not_taken_for_the_binary(script, cause, root, tmp_path):
    with pytest.raises(SandboxError, match=cause):
        Sandbox(root, binary=script_at(tmp_path / "other", script))


def test_a_silent_program_is_given_up_on(root, tmp_path, monkeypatch):
    monkeypatch.setattr("rootbound._connection.START_SECONDS", 0.1)
    with pytest.raises(SandboxError, match="did not answer"):
        Sandbox(root, binary=script_at(tmp_path / "other", "sleep 600"))


def test_a_variable_names_the_binary_and_the_option_wins(root, monkeypatch):
    monkeypatch.setenv("ROOTBOUND_BINARY", "/nonexistent")
    with pytest.raises(SandboxError, match="/nonexistent"):
        Sandbox(root)
    Sandbox(root, binary=COMMAND).close()


@pytest.mark.parametrize("options", [{}, {"json": True}, {"max_chars": 30}])
def test_reads_are_whole_and_exact(options, root):
    with Sandbox(root, max_bytes=100) as files:
        (root / "other").write_text("x" * 200)
        notice = files.call("read_file", path="other").text.splitlines()[-1]
    assert "cursor" in notice
    texts = ["", "\n", "é😀\r\n" * 300, "x" * 1001, f"a\n{notice}", "[The file is empty.]", '{"cursor": "a"}']
    with Sandbox(root, max_bytes=100, **options) as files:
        for text in texts:
            (root / "a").write_bytes(text.encode())
            assert files.read_text("a") == text
        for data in [b"", PNG, bytes(range(256)) * 9]:
            (root / "a").write_bytes(data)
            assert files.read_bytes(root / "a") == data


def test_text_is_decoded_and_anything_else_is_refused(files, root):
    (root / "wide").write_text("café", encoding="utf-16")
    (root / "russian").write_text("да", encoding="koi8-r")
    (root / "a.png").write_bytes(PNG)
    (root / "zeros").write_bytes(bytes(9))
    assert files.read_text("wide") == "café"
    assert files.read_text("russian", encoding="koi8-r") == "да"
    assert code_of(files.read_text, "a.png") == code_of(files.read_text, "zeros") == "not-text"


def test_writes_are_exact(files, root):
    for text in ["é😀\r\n\0", ""]:
        files.write_text(Path("new/a"), text)
        assert (root / "new/a").read_bytes() == text.encode()
    for data in [os.urandom(1 << 20), b""]:
        files.write_bytes("b", data)
        assert (root / "b").read_bytes() == data
    with pytest.raises(TypeError, match="must be str"):
        files.write_text("a", None)


def test_an_image_is_returned(files):
    files.write_bytes("a.png", PNG)
    assert files.call("read_file", path="a.png").images == (Image("image/png", PNG),)


def test_a_bad_call_has_a_code_and_harms_nothing(files, root):
    (root / "link").symlink_to("../secret.txt")
    assert code_of(files.read_text, "link") == code_of(files.write_text, "../a", "") == "outside-root"
    assert code_of(files.call, "red_file") == code_of(files.call, "list_dir", tool=1) == "invalid-argument"
    assert code_of(files.write_text, "a", "\ud800") == "invalid-argument"
    assert code_of(files.call, "list_dir", depth=float("nan")) == "invalid-argument"
    assert code_of(files.write_text, "a", "x" * (17 << 20)) == "too-large"
    assert "link" in files.call("list_dir").text


def test_an_error_survives_pickling(root):
    with Sandbox(root, json=True) as files, pytest.raises(ToolError) as caught:
        files.read_text("missing")
    error = pickle.loads(pickle.dumps(caught.value))
    assert json.loads(error.text) == {"error": str(error), "code": error.code}
    assert error.code == "not-found"
