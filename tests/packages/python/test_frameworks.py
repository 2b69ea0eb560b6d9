"""Each framework's own agent loop, sync and async, with a scripted model and no network."""

import base64
import json

import pytest
from support import HERE, LONG_TEXT, PAGE_BYTES, PNG, offline

FRAMEWORKS = ["crewai", "langchain", "pydantic_ai"]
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
def take_turns(root, tmp_path):
    """Runs a framework's agent, whose model makes each turn's calls at once. Returns both runs' reports."""

    def run(framework, turns):
        (tmp_path / "turns.json").write_text(json.dumps(turns))
        scripts = [HERE / "agents/slow_copies.py", HERE / f"agents/in_{framework}.py"]
        printed = offline(*scripts, cwd=root, home=tmp_path)
        # CrewAI prints its progress too.
        [reports] = [json.loads(line) for line in printed.splitlines() if line.startswith('[{"offered"')]
        assert len(reports) == 2
        return reports

    return run


@pytest.fixture
def agent(root, take_turns, files):
    """Makes the calls one a turn, checks what holds for all frameworks, and returns the reports."""

    def run(framework, calls):
        (root / "a.png").write_bytes(PNG)
        reports = take_turns(framework, [[call] for call in calls])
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


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_the_calls_of_one_turn_take_effect_in_order(take_turns, framework):
    turn = [
        ["write_file", {"pth": "a"}],
        ["copy_file", {"source": "a", "destination": "a.bak", "overwrite": True}],
        ["write_file", {"path": "a", "content": "new"}],
        ["read_file", {"path": "a.bak"}],
        ["read_file", {"path": "a"}],
    ]
    for report in take_turns(framework, [[["write_file", {"path": "a", "content": "old"}]], turn]):
        _, invalid, _, _, backup, current = report["told"]
        assert invalid.startswith("invalid-argument: ") and (backup, current) == ("old", "new")


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_model_gets_pages_and_its_slips_are_refused(take_turns, framework, root):
    (root / "long.txt").write_text(LONG_TEXT)
    turns = [[["read_file", {"path": "long.txt"}]], [["write_file", {"path": "a.docx", "content": "# A"}]]]
    for report in take_turns(framework, turns):
        page, slip = report["told"]
        assert len(page.encode()) <= PAGE_BYTES and page.startswith(LONG_TEXT[:30_000]) and "cursor" in page
        assert slip.startswith("invalid-argument: ") and "as_is" in slip
