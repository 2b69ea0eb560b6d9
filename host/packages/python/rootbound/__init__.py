"""File tools for AI agents that cannot leave their root."""

from ._errors import SandboxError, ToolError
from ._grant import History, Limits, Mount
from ._history import Change, Entry, Undone
from ._results import Image, Result, Tool
from ._sandbox import Sandbox

__all__ = [
    "Change",
    "Entry",
    "History",
    "Image",
    "Limits",
    "Mount",
    "Result",
    "Sandbox",
    "SandboxError",
    "Tool",
    "ToolError",
    "Undone",
]
