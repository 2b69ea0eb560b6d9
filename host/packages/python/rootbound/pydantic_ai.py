"""A sandbox's tools for Pydantic AI."""

from typing import Any

from pydantic_ai import BinaryContent
from pydantic_ai import Tool as AgentTool
from pydantic_ai.exceptions import ToolFailed

from . import Sandbox, Tool, ToolError

__all__ = ["tools"]


def tools(sandbox: Sandbox) -> list[AgentTool[Any]]:
    """Returns the tools for `Agent(tools=...)`. A refusal reaches the model as a failed result."""
    return [_adapt(sandbox, tool) for tool in sandbox.tools()]


def _adapt(sandbox: Sandbox, tool: Tool) -> AgentTool[Any]:
    async def call(**arguments: Any) -> str | list[str | BinaryContent]:
        try:
            result = await sandbox.acall(tool.name, **arguments)
        except ToolError as error:
            # `ModelRetry` would end the run at a tool's second refusal in a row.
            raise ToolFailed(error.text) from error
        images = [BinaryContent(image.data, media_type=image.media_type) for image in result.images]
        return [result.text, *images] if images else result.text

    # A write runs alone, so the calls of one turn see each other's changes in order.
    return AgentTool.from_schema(call, tool.name, tool.description, tool.input_schema, sequential=tool.writes)
