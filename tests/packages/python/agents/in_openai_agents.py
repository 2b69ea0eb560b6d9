"""An agent of the OpenAI Agents SDK, with the patch editor and an undo."""

import rootbound.openai_agents
from agents import Agent, ApplyPatchTool, OpenAIResponsesModel, Runner, function_tool
from openai import AsyncOpenAI


def agent(files, url):
    @function_tool
    async def undo_changes() -> str:
        """Takes back the last change."""
        return (await files.acall("undo_changes")).text

    model = OpenAIResponsesModel("gpt-5.1", AsyncOpenAI(base_url=f"{url}/v1"))
    patcher = ApplyPatchTool(editor=rootbound.openai_agents.editor(files))
    return Agent("Clerk", model=model, tools=[patcher, undo_changes])


def run(files, _api, url):
    Runner.run_sync(agent(files, url), "Go")


async def arun(files, _api, url):
    await Runner.run(agent(files, url), "Go")
