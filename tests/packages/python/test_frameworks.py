"""Each framework's agent loop with its provider's real client, against the mock API and no other network."""

import json
from functools import partial

import pytest
import tasks
from mock_api import APIS, BadRequest, Conversation, serving
from support import HERE, SECRET, offline

CLAUDE, CHAT, RESPONSES = APIS
SEEING = partial(tasks.with_our_tools, sees_images=True)
NOT_SEEING = partial(tasks.with_our_tools, sees_images=False)
IN_A_CREW = partial(NOT_SEEING, marks_failures=False)
# A job is a function in agents/in_FRAMEWORK.py, an API and a task. A framework's jobs share a process,
# because an import takes longer than a task.
JOBS = {
    "anthropic": [
        (entry, CLAUDE, task)
        for entry in ["run", "arun"]
        for task in [tasks.with_text_editor, tasks.with_memory]
    ],
    "openai_agents": [(entry, RESPONSES, tasks.with_patch_editor) for entry in ["run", "arun"]],
    "langchain": [
        ("run", CLAUDE, SEEING),
        ("arun", CHAT, NOT_SEEING),
        ("run", RESPONSES, SEEING),
        ("run_deep", CLAUDE, partial(tasks.with_backend, sees_images=True)),
        ("arun_deep", RESPONSES, partial(tasks.with_backend, sees_images=True)),
        ("arun_deep", CHAT, partial(tasks.with_backend, sees_images=False)),
    ],
    "pydantic_ai": [("run", CLAUDE, SEEING), ("arun", CHAT, SEEING)],
    "crewai": [("run", CLAUDE, IN_A_CREW), ("run", CHAT, IN_A_CREW), ("arun", CLAUDE, IN_A_CREW)],
}


def run_jobs(framework, jobs, conversations, port, folder):
    """Runs (entry, API, root) against the conversation of the same index, in one process."""
    described = [
        {
            "entry": entry,
            "api": api,
            "url": f"http://127.0.0.1:{port}/{index}",
            "root": str(root),
            "history": str(root.parent / "history"),
        }
        for index, (entry, api, root) in enumerate(jobs)
    ]
    try:
        offline(HERE / "agents/main.py", framework, json.dumps(described), cwd=folder, home=folder, port=port)
    finally:
        for job, conversation in zip(jobs, conversations, strict=True):
            if conversation.error:
                raise AssertionError(job) from conversation.error


@pytest.mark.parametrize("framework", JOBS)
def test_an_agent_does_its_task(framework, tmp_path):
    jobs, conversations = [], []
    for index, (entry, api, task) in enumerate(JOBS[framework]):
        root = tmp_path / str(index) / "root"
        tasks.prepare(root)
        jobs.append((entry, api, root))
        conversations.append(Conversation(task(root)))
    with serving(conversations) as port:
        run_jobs(framework, jobs, conversations, port, tmp_path)
    assert all(conversation.is_done for conversation in conversations)
    assert {(root.parent / "secret.txt").read_text() for _, _, root in jobs} == {SECRET}


def test_a_crew_stops_at_a_failure_and_goes_on_from_its_checkpoint(root, tmp_path):
    def failing(call):
        yield [call]
        pytest.fail("The crew went on.")

    def second_task():
        _, read = yield [("write_file", {"path": "a", "content": "two", "mode": "append"}), read_a]
        assert read.text == "onetwo"
        [report] = yield [("read_output_file", {"file_path": "output/report.md"})]
        assert json.loads(report.text) == {"content": "# Sales"}

    def saving():
        yield [("write_file", {"path": "a", "content": "one"})]
        yield []
        yield from failing(("read_file", {"path": "../secret.txt"}))

    read_a = ("read_file", {"path": "a"})
    (tmp_path / "output").mkdir()
    (tmp_path / "output/report.md").write_text("# Sales")
    escape = ("read_output_file", {"file_path": "../secret.txt"})
    conversations = [Conversation(saving()), Conversation(failing(escape))]
    with serving(conversations) as port:
        jobs = [("save", CHAT, root), ("stop_at_a_failure", CLAUDE, root)]
        run_jobs("crewai", jobs, conversations, port, tmp_path)
        # The checkpoint holds the first conversation's URL.
        conversations[:] = [Conversation(second_task())]
        run_jobs("crewai", [("restore", CHAT, root)], conversations, port, tmp_path)
    assert conversations[0].is_done


def strict_tool(name, properties, required=True):
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return {
        "name": name,
        "strict": True,
        "input_schema": {**schema, "required": [*properties] if required else []},
    }


@pytest.mark.parametrize(
    ("tools", "rule"),
    [
        ([strict_tool(f"t{index}", {}) for index in range(21)], "20 strict tools"),
        ([strict_tool("t", {f"p{index}": {"type": ["string", "null"]} for index in range(17)})], "16"),
        ([strict_tool("t", {f"p{index}": {"type": "string"} for index in range(25)}, False)], "24"),
        ([strict_tool("fs.read", {})], "valid name"),
        ([{"type": "memory_20250818", "name": "notes"}], "wrong name"),
    ],
)
def test_the_mock_refuses_tools_that_claude_would(tools, rule):
    with pytest.raises(BadRequest, match=rule):
        APIS[CLAUDE].tools(tools)


def test_the_mock_refuses_an_image_where_chat_completions_would():
    message = {"role": "tool", "tool_call_id": "1", "content": [{"type": "image_url"}]}
    with pytest.raises(BadRequest, match="cannot hold image_url"):
        APIS[CHAT].results({"messages": [message]})
