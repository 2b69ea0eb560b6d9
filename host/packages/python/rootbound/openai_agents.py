"""The editor behind the `apply_patch` tool of the OpenAI Agents SDK."""

import asyncio
import re
from collections.abc import Callable

from agents import ApplyPatchEditor, ApplyPatchOperation, ApplyPatchResult

from . import Sandbox, ToolError
from ._native import Caller, invalid, lines_of

__all__ = ["editor"]

_HUNK_MARKS = (" ", "+", "-", "@@")
# `apply_patch` takes an indented header too, where a line of context could not stand.
_HEADER = re.compile(r"\s*\*\*\* (Add File:|Delete File:|Update File:|Move to:|Begin Patch|End Patch)")


def editor(files: Sandbox) -> ApplyPatchEditor:
    """Returns the editor for `ApplyPatchTool(editor=...)`. A refusal reaches the model as a failed result."""
    return _Editor(files)


class _Editor:
    def __init__(self, files: Sandbox) -> None:
        self._caller = Caller(files)

    async def create_file(self, operation: ApplyPatchOperation) -> ApplyPatchResult:
        return await _outcome(lambda: self._patch(operation.diff, [("Add File", operation.path)]))

    async def update_file(self, operation: ApplyPatchOperation) -> ApplyPatchResult:
        headers = [("Update File", operation.path)]
        if operation.move_to:
            headers.append(("Move to", operation.move_to))
        return await _outcome(lambda: self._patch(operation.diff, headers))

    async def delete_file(self, operation: ApplyPatchOperation) -> ApplyPatchResult:
        return await _outcome(lambda: self._caller.write("delete_file", path=operation.path))

    def _patch(self, diff: str | None, headers: list[tuple[str, str]]) -> str:
        """Puts one operation in an envelope.

        A program approves an operation by its path, so neither that nor the diff may bring in another file.
        """
        if any("\n" in path or path != path.strip() for _, path in headers):
            raise invalid("a path cannot hold a line break, or start or end with a space.")
        lines = lines_of((diff or "").replace("\r\n", "\n"))
        if lines[-1:] == ["*** End Patch"]:
            lines.pop()
        for number, line in enumerate(lines, 1):
            if _HEADER.match(line):
                raise invalid(f"line {number} of the diff is a header. Give only the hunks of one file.")
            if line not in ("", "*** End of File") and not line.startswith(_HUNK_MARKS):
                raise invalid(f"line {number} of the diff must start with a space, +, - or @@.")
        envelope = ["*** Begin Patch", *(f"*** {kind}: {path}" for kind, path in headers), *lines]
        return self._caller.write("apply_patch", patch="\n".join([*envelope, "*** End Patch\n"]))


async def _outcome(change: Callable[[], str]) -> ApplyPatchResult:
    try:
        return ApplyPatchResult("completed", await asyncio.to_thread(change))
    except ToolError as error:
        return ApplyPatchResult("failed", str(error))
