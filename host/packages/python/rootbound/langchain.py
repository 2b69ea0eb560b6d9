"""A sandbox's tools for LangChain and LangGraph."""

import base64
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from . import Result, Sandbox, Tool, ToolError

__all__ = ["tools"]

_Content = str | list[dict[str, str]]


def tools(sandbox: Sandbox) -> list[BaseTool]:
    """Returns the tools for `create_agent(tools=...)`. A refusal reaches the model as a failed result."""
    return [_adapt(sandbox, tool) for tool in sandbox.tools()]


def _adapt(sandbox: Sandbox, tool: Tool) -> BaseTool:
    def call(**arguments: Any) -> _Content:
        try:
            return _content(sandbox.call(tool.name, **arguments))
        except ToolError as error:
            raise ToolException(error.text) from error

    async def acall(**arguments: Any) -> _Content:
        try:
            return _content(await sandbox.acall(tool.name, **arguments))
        except ToolError as error:
            raise ToolException(error.text) from error

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.input_schema,
        func=call,
        coroutine=acall,
        handle_tool_error=True,
    )


def _content(result: Result) -> _Content:
    if not result.images:
        return result.text
    blocks = [{"type": "text", "text": result.text}]
    for image in result.images:
        data = base64.b64encode(image.data).decode()
        blocks.append({"type": "image", "mime_type": image.media_type, "base64": data})
    return blocks
