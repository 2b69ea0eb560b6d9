"""Claude's text editor and memory tools, for the tool runner of Anthropic's SDK."""

import base64
import json
import posixpath
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from anthropic.lib.tools import BetaAsyncBuiltinFunctionTool, BetaBuiltinFunctionTool
from anthropic.lib.tools import BetaFunctionToolResultType as _Content
from anthropic.lib.tools import ToolError as _Failure
from anthropic.types.beta import BetaToolUnionParam
from anyio.to_thread import run_sync

from . import Sandbox, ToolError
from ._native import Caller, Page, invalid, lines_of, listing, whole_lines

__all__ = ["async_memory", "async_text_editor", "memory", "text_editor"]

_Input = Mapping[str, Any]
_Value = TypeVar("_Value")
_MEMORIES = re.compile(r"^/memories(/+|$)")
# These tools have no argument for a cursor, so `view` takes one as a path that starts with this.
_CURSOR = "cursor:"


def text_editor(files: Sandbox) -> BetaBuiltinFunctionTool:
    """Returns the text editor for `tool_runner(tools=...)`. Its paths are the sandbox's."""
    return _TextEditor(files)


def memory(files: Sandbox) -> BetaBuiltinFunctionTool:
    """Returns the memory tool. Its `/memories` is the sandbox's root, so give it a sandbox of its own."""
    return _Memory(files)


def async_text_editor(files: Sandbox) -> BetaAsyncBuiltinFunctionTool:
    """Returns the text editor for `AsyncAnthropic`, whose runner refuses a synchronous tool."""
    return _OnThread(text_editor(files))


def async_memory(files: Sandbox) -> BetaAsyncBuiltinFunctionTool:
    """Returns the memory tool for `AsyncAnthropic`."""
    return _OnThread(memory(files))


class _OnThread(BetaAsyncBuiltinFunctionTool):
    def __init__(self, tool: BetaBuiltinFunctionTool) -> None:
        self._tool = tool

    def to_dict(self) -> BetaToolUnionParam:
        return self._tool.to_dict()

    async def call(self, input: object) -> _Content:
        return await run_sync(self._tool.call, input)


class _TextEditor(BetaBuiltinFunctionTool):
    _create_mode = "overwrite"

    def __init__(self, files: Sandbox) -> None:
        self._caller = Caller(files)
        self._commands: dict[str, Callable[[_Input], _Content]] = {
            "view": self._view,
            "create": self._create,
            "str_replace": self._str_replace,
            "insert": self._insert,
        }

    def to_dict(self) -> BetaToolUnionParam:
        return {"type": "text_editor_20250728", "name": "str_replace_based_edit_tool"}

    def call(self, input: object) -> _Content:
        try:
            if not isinstance(input, Mapping) or str(input.get("command")) not in self._commands:
                raise invalid(f"`command` must be one of {', '.join(self._commands)}.")
            return self._commands[input["command"]](input)
        except ToolError as error:
            raise _Failure(str(error)) from error

    def _path(self, input: _Input, name: str = "path") -> str:
        return _argument(input, name, str)

    def _view(self, input: _Input) -> _Content:
        path = self._path(input)
        if path.startswith(_CURSOR):
            return _with_cursor(self._caller.read("fetch_full_result", cursor=path.removeprefix(_CURSOR)))
        first, count = _line_range(input.get("view_range"))
        try:
            page = self._caller.read(
                "read_file", path=path, start_line=first, max_lines=count, line_numbers=True
            )
        except ToolError as error:
            if error.code != "is-directory":
                raise
            return self._list(path, input["path"])
        return _image(page) if page.images else _numbered(page, first, count)

    def _list(self, path: str, shown_path: str) -> str:
        page = self._caller.read("list_dir", path=path, depth=2)
        lines = [f"The files and folders in {shown_path}, up to 2 levels deep:"]
        for kind, name, size in listing(page):
            entry = posixpath.join(shown_path, name).removeprefix("./") + ("/" if kind == "dir" else "")
            shown = entry if entry.isprintable() else json.dumps(entry)
            lines.append(f"{'-' if size is None else f'{size}B'}\t{shown}")
        if page.cursor:
            lines.append("[There are more entries. View a folder inside this one to see what it holds.]")
        return "\n".join(lines)

    def _create(self, input: _Input) -> str:
        content = _argument(input, "file_text", str)
        return self._caller.write(
            "write_file", path=self._path(input), content=content, mode=self._create_mode
        )

    def _str_replace(self, input: _Input) -> str:
        # Claude leaves out `new_str` to delete the text.
        new_text = "" if input.get("new_str") is None else _argument(input, "new_str", str)
        edit = {"old_text": _argument(input, "old_str", str), "new_text": new_text}
        # The refusal of an ambiguous edit suggests `replace_all`, so a model may send it.
        edits = [{**edit, "replace_all": input.get("replace_all")}]
        return self._caller.write("edit_file", path=self._path(input), edits=edits)

    def _insert(self, input: _Input) -> str:
        """A diff without context inserts in one call, and keeps the file's encoding and line ends."""
        path = self._path(input)
        after = _argument(input, "insert_line", int)
        if after < 0:
            raise invalid("`insert_line` must be 0 for the start of the file, or a line's number.")
        # Earlier versions of the tool had the text in `new_str`, and models still put it there.
        text = _argument({"insert_text": input.get("new_str"), **input}, "insert_text", str)
        added = [f"+{line}\n" for line in lines_of(text.replace("\r\n", "\n") or "\n")]
        # The diff would create a missing file, and `file_info` refuses one.
        self._caller.read("file_info", path=path)
        old, new = (json.dumps(f"{side}/{path}", ensure_ascii=False) for side in "ab")
        header = f"--- {old}\n+++ {new}\n@@ -{after},0 +{after + 1},{len(added)} @@\n"
        return self._caller.write("apply_patch", patch=header + "".join(added))


class _Memory(_TextEditor):
    _create_mode = "create"

    def __init__(self, files: Sandbox) -> None:
        super().__init__(files)
        self._commands.update(delete=self._delete, rename=self._rename)

    def to_dict(self) -> BetaToolUnionParam:
        return {"type": "memory_20250818", "name": "memory"}

    def _path(self, input: _Input, name: str = "path") -> str:
        return _MEMORIES.sub("", _argument(input, name, str)) or "."

    def _delete(self, input: _Input) -> str:
        return self._caller.delete(self._path(input))

    def _rename(self, input: _Input) -> str:
        source, destination = self._path(input, "old_path"), self._path(input, "new_path")
        return self._caller.write(
            "move_file", source=source, destination=destination, overwrite=input.get("overwrite")
        )


def _argument(input: _Input, name: str, kind: type[_Value]) -> _Value:
    value = input.get(name)
    if not isinstance(value, kind) or isinstance(value, bool):
        raise invalid(f"{input['command']} needs `{name}`, as {'a number' if kind is int else 'text'}.")
    return value


def _line_range(view_range: object) -> tuple[int, int | None]:
    """Returns the first line, and how many to show."""
    match view_range:
        case None | []:
            return 1, None
        case [int(first), -1]:
            return max(first, 1), None
        case [int(first), int(last)] if last >= max(first, 1):
            return max(first, 1), last - max(first, 1) + 1
    raise invalid("`view_range` must be [first, last], counted from 1. A last line of -1 is the file's end.")


def _numbered(page: Page, first: int, count: int | None) -> str:
    lines = whole_lines(page)
    if not page.cursor or not lines:
        return _with_cursor(page)
    rest = [first + len(lines), -1 if count is None else first + count - 1]
    note = f"{page.note or ''} Cut after line {rest[0] - 1}. For the rest, view with view_range {rest}."
    return "\n".join([*lines, f"[{note.lstrip()}]"])


def _with_cursor(page: Page) -> str:
    """A range of lines would get no further in a line that is longer than a page."""
    return page.text + (f'\n[For the rest, view the path "{_CURSOR}{page.cursor}"]' if page.cursor else "")


def _image(page: Page) -> _Content:
    [image] = page.images
    data = base64.b64encode(image.data).decode()
    source: Any = {"type": "base64", "media_type": image.media_type, "data": data}
    return [{"type": "text", "text": page.text}, {"type": "image", "source": source}]
