"""Tools and their results, read from the server's answers."""

import base64
import json
from dataclasses import dataclass, field
from typing import Any

from ._errors import SandboxError, ToolError

Message = dict[str, Any]


@dataclass(frozen=True)
class Tool:
    """A tool's definition, to hand to a model."""

    name: str
    description: str
    input_schema: dict[str, Any]
    """A JSON Schema for its arguments."""
    writes: bool
    """Whether it can change files."""


@dataclass(frozen=True)
class Image:
    """An image that a tool read."""

    media_type: str
    """Such as `image/png`."""
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Result:
    """What a tool answered."""

    text: str
    """What to show a model, with any note and cursor."""
    images: tuple[Image, ...] = ()
    entry: str | None = None
    """The history's id for the change that the call made."""


def text_only(result: Result) -> str:
    """Returns a result for an API that takes no image from a tool. The note keeps a model from guessing."""
    if not result.images:
        return result.text
    return f"{result.text}\n[You cannot see the image here, only this description.]"


def tools_of(answer: Message) -> list[Tool]:
    return [
        Tool(
            name=tool["name"],
            description=tool["description"],
            input_schema=tool["inputSchema"],
            writes=not tool["annotations"]["readOnlyHint"],
        )
        for tool in payload(answer)["tools"]
    ]


def result_of(answer: Message) -> Result:
    result = payload(answer)
    text = "".join(block["text"] for block in result["content"] if block["type"] == "text")
    if result.get("isError"):
        raise tool_error(text)
    images = [block for block in result["content"] if block["type"] == "image"]
    decoded = tuple(Image(image["mimeType"], base64.b64decode(image["data"])) for image in images)
    return Result(text, decoded, result.get("_meta", {}).get("rootbound/entry"))


def payload(answer: Message) -> Message:
    if "error" not in answer:
        result: Message = answer["result"]
        return result
    message = answer["error"]["message"]
    # The server turns away an oversized request before any tool sees it.
    if message.startswith("too-large: "):
        raise tool_error(message)
    raise SandboxError(f"The rootbound process refused the request: {message}")


def tool_error(text: str) -> ToolError:
    """An error is a JSON object, or starts with its code."""
    message = json.loads(text)["error"] if text.startswith("{") else text
    code, _, _ = message.partition(":")
    return ToolError(code, message, text)
