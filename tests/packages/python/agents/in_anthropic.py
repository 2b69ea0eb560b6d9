"""The tool runner of Anthropic's SDK, with the text editor, the memory tool and an undo."""

import rootbound.anthropic
from anthropic import Anthropic, AsyncAnthropic, beta_async_tool, beta_tool

TASK = {"model": "claude-sonnet-5-5", "max_tokens": 1000, "messages": [{"role": "user", "content": "Go"}]}


def run(files, _api, url):
    @beta_tool
    def undo_changes() -> str:
        """Takes back the last change."""
        return files.call("undo_changes").text

    tools = [rootbound.anthropic.text_editor(files), rootbound.anthropic.memory(files), undo_changes]
    Anthropic(base_url=url).beta.messages.tool_runner(tools=tools, **TASK).until_done()


async def arun(files, _api, url):
    @beta_async_tool
    async def undo_changes() -> str:
        """Takes back the last change."""
        return (await files.acall("undo_changes")).text

    tools = [rootbound.anthropic.async_text_editor(files), rootbound.anthropic.async_memory(files)]
    async with AsyncAnthropic(base_url=url) as client:
        await client.beta.messages.tool_runner(tools=[*tools, undo_changes], **TASK).until_done()
