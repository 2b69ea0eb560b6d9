"""A sandbox's tools for LangChain and LangGraph."""

import base64
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated, Any

from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool, InjectedToolArg, StructuredTool, ToolException

from . import Result, Sandbox, Tool, ToolError
from ._results import text_only
from ._turns import Call, await_for, place_in_turn, wait_for

__all__ = ["tools"]

_Content = str | list[dict[str, str]]
# LangGraph passes its ToolRuntime to a parameter named `runtime`. The mark keeps that out of traces.
_Runtime = Annotated[Any, InjectedToolArg]


class _SandboxTool(StructuredTool):
    writes: bool


def tools(sandbox: Sandbox, *, images: bool | None = None) -> list[BaseTool]:
    """Returns the tools for `create_agent(tools=...)`. A refusal reaches the model as a failed result.

    `images` says whether a result may hold an image, or only describes it. By default it may where the call
    came from Anthropic's API or OpenAI's Responses API. Chat Completions would refuse the whole request.
    """
    return [_adapt(sandbox, tool, images) for tool in sandbox.tools()]


def _adapt(sandbox: Sandbox, tool: Tool, images: bool | None) -> BaseTool:
    def content(result: Result, runtime: Any) -> _Content:
        shows_images = _takes_images(getattr(runtime, "state", None)) if images is None else images
        return _blocks(result) if result.images and shows_images else text_only(result)

    def call(runtime: _Runtime = None, **arguments: Any) -> _Content:
        try:
            with _place_in_turn(runtime) as earlier:
                wait_for(earlier)
                return content(sandbox.call(tool.name, **arguments), runtime)
        except ToolError as error:
            raise ToolException(error.text) from error

    async def acall(runtime: _Runtime = None, **arguments: Any) -> _Content:
        try:
            with _place_in_turn(runtime) as earlier:
                await await_for(earlier)
                return content(await sandbox.acall(tool.name, **arguments), runtime)
        except ToolError as error:
            raise ToolException(error.text) from error

    return _SandboxTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.input_schema,
        func=call,
        coroutine=acall,
        handle_tool_error=True,
        writes=tool.writes,
    )


def _place_in_turn(runtime: Any) -> AbstractContextManager[list[Call]]:
    """Finds a call in the model's last message. A call from anywhere else waits for nothing."""
    ours = {
        tool.name: tool.writes for tool in getattr(runtime, "tools", []) if isinstance(tool, _SandboxTool)
    }
    calls = _unanswered_calls(getattr(runtime, "state", None))
    writes = {call["id"]: ours[call["name"]] for call in calls if call["id"] and call["name"] in ours}
    if not writes or runtime.tool_call_id not in writes:
        return nullcontext([])
    # Some models number their calls from 0, so only the checkpoint tells two agents' turns apart.
    checkpoint = runtime.execution_info and runtime.execution_info.checkpoint_id
    return place_in_turn((checkpoint, *writes), writes, runtime.tool_call_id)


def _unanswered_calls(state: object) -> list[ToolCall]:
    """Returns the calls in the model's last message that have yet to run."""
    answered = set()
    for message in reversed(_messages(state)):
        if isinstance(message, ToolMessage):
            # A reviewer's rejection is such an answer, and its call never runs.
            answered.add(message.tool_call_id)
        elif isinstance(message, AIMessage):
            return [call for call in message.tool_calls if call["id"] not in answered]
    return []


def _takes_images(state: object) -> bool:
    """Tells whether the model's last message came from an API that is known to take images from tools."""
    for message in reversed(_messages(state)):
        if isinstance(message, AIMessage):
            origin = message.response_metadata
            return origin.get("model_provider") == "anthropic" or origin.get("object") == "response"
    return False


def _messages(state: object) -> list[object]:
    """A graph's state is a dict, an object or the list of messages itself."""
    messages = state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", state)
    return messages if isinstance(messages, list) else []


def _blocks(result: Result) -> _Content:
    blocks = [{"type": "text", "text": result.text}]
    for image in result.images:
        data = base64.b64encode(image.data).decode()
        blocks.append({"type": "image", "mime_type": image.media_type, "base64": data})
    return blocks
