"""A crew with our tools. Its checkpoints are in the working folder."""

from pathlib import Path
from unittest.mock import patch

import pytest
import rootbound.crewai
from crewai import LLM, Agent, CheckpointConfig, Crew, Task
from crewai.events import crewai_event_bus
from crewai.tools.tool_failure import ToolExecutionFailedError


def crew(files, api, url, tasks=("Go",), policy=None, **options):
    if api == "messages":
        llm = LLM("anthropic/claude-sonnet-4-6", base_url=url, max_tokens=1000)
    else:
        llm = LLM("openai/gpt-4.1", base_url=f"{url}/v1")
    tools = [*rootbound.crewai.tools(files), rootbound.crewai.OutputFileReadTool()]
    agent = Agent(
        role="Clerk", goal="Files", backstory="None", llm=llm, tools=tools, tool_failure_policy=policy
    )
    tasks = [Task(description=task, expected_output="Done", agent=agent) for task in tasks]
    return Crew(agents=[agent], tasks=tasks, cache=True, **options)


def run(files, api, url):
    [output] = crew(files, api, url).kickoff().tasks_output
    assert {"outside-root", "denied"} <= {record.failure.code for record in output.tool_failures}


async def arun(files, api, url):
    await crew(files, api, url).akickoff()


def stop_at_a_failure(files, api, url):
    with pytest.raises(ToolExecutionFailedError) as stop:
        crew(files, api, url, policy="raise").kickoff()
    assert stop.value.record.failure.code == "outside-root"


def save(files, api, url):
    """Ends after the first of two tasks, at a failure in the second."""
    emit = crewai_event_bus.emit

    def emit_and_wait(source, event):
        """CrewAI saves on a thread, and loses the checkpoint if the next task starts meanwhile."""
        handled = emit(source, event)
        if event.type == "task_completed":
            handled.result()
        return handled

    checkpoint = CheckpointConfig(location="checkpoints")
    with patch.object(crewai_event_bus, "emit", emit_and_wait), pytest.raises(ToolExecutionFailedError):
        crew(files, api, url, ["First", "Second"], "raise", checkpoint=checkpoint).kickoff()


def restore(files, _api, _url):
    [saved] = Path("checkpoints").rglob("*.json")
    config = CheckpointConfig(restore_from=saved)
    with rootbound.Sandbox(".", read_only=True) as other:
        rootbound.crewai.tools(other)
        with pytest.raises(rootbound.SandboxError, match="open a Sandbox with the options"):
            Crew.from_checkpoint(config)
    rootbound.crewai.tools(files)
    Crew.from_checkpoint(config).kickoff()
