"""The tools for CrewAI, called directly. These tests run in CrewAI's own environment."""

import asyncio
import json
import os
import shutil
from pathlib import Path

import pytest
from rootbound import Sandbox
from support import SECRET, children


@pytest.fixture
def reader(tmp_path, monkeypatch):
    """The class, in a folder that holds output/a.txt and a secret."""
    for name in ["CREWAI_DISABLE_TELEMETRY", "OTEL_SDK_DISABLED"]:
        monkeypatch.setenv(name, "true")
    for name in ["HOME", "XDG_DATA_HOME"]:
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    Path("output").mkdir()
    Path("output/a.txt").write_text("one\ntwo\nthree\n")
    Path("secret.txt").write_text(SECRET)
    from rootbound.crewai import OutputFileReadTool

    return OutputFileReadTool


def answer(tool, **arguments):
    return json.loads(str(tool.run(**arguments)))


def test_it_takes_the_arguments_of_the_original(reader, tmp_path):
    Path("output/russian.txt").write_text("да", encoding="koi8-r")
    tool = reader()
    with_default = reader(base_dir=Path("output"), file_path="russian.txt", encoding="koi8-r")
    by_position = reader("output/a.txt", base_dir=None)
    os.chdir("/")
    assert answer(by_position) == {"content": "one\ntwo\nthree\n"}
    for path in ["a.txt", "output/a.txt", "./output/a.txt", f"{tmp_path}/output/a.txt"]:
        assert answer(tool, file_path=path) == {"content": "one\ntwo\nthree\n"}
    assert answer(tool, file_path="a.txt", start_line=2, line_count=1)["content"] == "two\n"
    assert answer(tool, file_path="a.txt", start_line=0, line_count=0)["content"] == "one\ntwo\nthree\n"
    assert json.loads(asyncio.run(with_default.arun()))["content"] == "да"
    assert not children()


def test_nothing_outside_is_read(reader, tmp_path):
    Path("output/link").symlink_to("../secret.txt")
    for path in ["../secret.txt", "link", "output/link", f"{tmp_path}/secret.txt"]:
        assert answer(reader(), file_path=path)["code"] == "outside-root"
    for path in ["secret.txt", "output/../secret.txt"]:
        assert answer(reader(), file_path=path).keys() == {"error", "code"}
    assert answer(reader(file_path=tmp_path / "secret.txt"))["code"] == "outside-root"


def test_a_secret_is_read_only_if_it_is_allowed(reader):
    Path("output/.env").write_text(SECRET)
    assert answer(reader(), file_path=".env")["code"] == "denied"
    assert answer(reader(allow=[".env"]), file_path=".env") == {"content": SECRET}


def test_a_cursor_leads_to_the_rest(reader):
    Path("output/long.txt").write_text("😀" * 200_000 + "end")
    first = answer(reader(), file_path="output/long.txt")
    assert first["truncated"] and first["content"] == "😀" * 200_000
    assert answer(reader(), cursor=first["cursor"]) == {"content": "end"}


def test_the_folder_may_come_and_go(reader):
    tool = reader(root="later")
    assert answer(tool, file_path="a.txt")["code"] == "not-found"
    for _ in range(2):
        shutil.copytree("output", "later")
        assert answer(tool, file_path="a.txt")["content"].startswith("one")
        shutil.rmtree("later")


def test_mistakes_are_refused(reader):
    assert answer(reader())["code"] == answer(reader(), cursor="nonsense")["code"] == "invalid-argument"
    with pytest.raises(ValueError, match="rot"):
        reader(rot="elsewhere")


def test_spare_tools_give_way_to_the_limit(reader, tmp_path):
    from rootbound.crewai import tools

    with Sandbox("output", history={"dir": tmp_path / "history"}) as files:
        names = [tool.name for tool in tools(files)]
        assert len(names) == 18 and "read_files" not in names and "undo_changes" in names
        assert len(tools(files, max_tools=None)) == len(files.tools())
        with pytest.raises(ValueError, match="choose them"):
            tools(files, max_tools=3)


def test_a_tool_judges_its_own_arguments(reader):
    from rootbound.crewai import tools

    with Sandbox("output") as files:
        by_name = {tool.name: tool for tool in tools(files)}
        assert by_name["read_file"].run(file_path="a.txt", tail=1) == "three\n"
        assert by_name["delete_tree"].run(path="folder", pretend=True).code == "invalid-argument"
        assert asyncio.run(by_name["read_file"].arun(path="../secret.txt")).code == "outside-root"


def test_it_is_restored_from_a_checkpoint(reader):
    saved = reader(file_path="a.txt").model_dump(mode="json", exclude={"cache_function"})
    assert answer(reader.model_validate(saved))["content"].startswith("one")
