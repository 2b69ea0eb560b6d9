"""Each framework's own agent loop, sync and async, with a scripted model and no network."""

import base64
import json

import pytest
from support import HERE, PNG, offline

CALLS = [
    ["write_file", {"path": "output/a.txt", "content": " one\n"}],
    ["read_file", {"path": "output/a.txt"}],
    ["edit_file", {"path": "output/a.txt", "edits": [{"old_text": "one", "new_text": "two"}]}],
    ["read_file", {"path": "output/a.txt"}],
    ["read_file", {"path": "../secret.txt"}],
    ["read_file", {"path": "output/../../secret.txt"}],
    ["delete_tree", {"path": "output", "pretend": True}],
    ["read_file", {"path": "a.png"}],
]


@pytest.fixture
def agent(root, tmp_path, files):
    """Runs a framework's agent, checks what holds for all, and returns the reports of both runs."""

    def run(framework, calls):
        (root / "a.png").write_bytes(PNG)
        (tmp_path / "calls.json").write_text(json.dumps(calls))
        printed = offline(HERE / f"agents/in_{framework}.py", cwd=root, home=tmp_path)
        # CrewAI prints its progress too.
        [reports] = [json.loads(line) for line in printed.splitlines() if line.startswith('[{"offered"')]
        assert len(reports) == 2
        for report in reports:
            for tool in files.tools():
                assert (
                    report["offered"][tool.name]["properties"].keys()
                    == tool.input_schema["properties"].keys()
                )
            _, before, _, after, escape, detour, misspelt, image = report["told"][: len(CALLS)]
            assert (before, after) == (" one\n", " two\n")
            assert escape.startswith("outside-root: ") and detour.startswith("outside-root: ")
            assert misspelt.startswith("invalid-argument: ") and "image/png" in image
        assert (root / "output/a.txt").read_text() == " two\n"
        return reports

    return run


@pytest.mark.parametrize("framework", ["langchain", "pydantic_ai"])
def test_an_agent_works_and_sees_failures_and_images(agent, framework):
    for report in agent(framework, CALLS):
        assert report["failed"] == [False] * 4 + [True] * 3 + [False]
        assert report["images"] == [["image/png", base64.b64encode(PNG).decode()]]


def test_a_crew_works_and_its_reader_stays_in_the_output_folder(agent):
    reads = [["read_output_file", {"file_path": path}] for path in ["output/a.txt", "../a.png"]]
    for report in agent("crewai", [*CALLS, ["read_file", {"file_path": "output/a.txt"}], *reads]):
        assert report["told"][-3] == " two\n"
        inside, outside = map(json.loads, report["told"][-2:])
        assert inside == {"content": " two\n"} and outside["code"] == "outside-root"
