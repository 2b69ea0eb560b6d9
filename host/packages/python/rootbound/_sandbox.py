"""The sandbox, as a program sees it."""

from __future__ import annotations

import asyncio
import base64
import copy
import json
import weakref
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ._binary import find_binary
from ._errors import ToolError
from ._grant import History, Limits, Mount, Size, StrPath, as_argument, config_keys
from ._history import Entry, Moment, Undone, entries_of, selection, undone_of
from ._results import Result, Tool, result_of, tools_of
from ._server import Server

if TYPE_CHECKING:
    from typing_extensions import Self

# A program's call gets no page size that is meant for a model, and its text is not checked for slips.
TYPED = {"rootbound/typed": True}
# In plain text, a file's last line can pass for a note or a cursor.
JSON = {"rootbound/json": True}
TYPED_JSON = {**TYPED, **JSON}


class Sandbox:
    """File tools that cannot leave the granted folders. They run in a child process.

    The options are the keys of a config file, in snake_case, and `binary` names another rootbound binary.
    One sandbox can be shared by threads, event loops and forks.
    """

    def __init__(
        self,
        root: StrPath | None = None,
        *,
        mounts: Mapping[str, StrPath | Mount] | None = None,
        read_only: bool = False,
        deny: Sequence[StrPath] | None = None,
        deny_write: Sequence[StrPath] | None = None,
        ask: Sequence[StrPath] | None = None,
        allow: Sequence[StrPath] | None = None,
        quota: Size | None = None,
        max_bytes: Size | None = None,
        max_chars: int | None = None,
        tools: Sequence[str] | None = None,
        json: bool = False,
        audit: StrPath | None = None,
        history: bool | History = False,
        component: StrPath | None = None,
        limits: Limits | None = None,
        http: Mapping[str, object] | None = None,
        tenants: Mapping[str, Mapping[str, object]] | None = None,
        binary: StrPath | None = None,
    ) -> None:
        keys = config_keys(
            {
                "root": root,
                "mounts": mounts,
                "read_only": read_only,
                "deny": deny,
                "deny_write": deny_write,
                "ask": ask,
                "allow": allow,
                "quota": quota,
                "max_bytes": max_bytes,
                "max_chars": max_chars,
                "tools": tools,
                "json": json,
                "audit": audit,
                "history": history,
                "component": component,
                "limits": limits,
                "http": http,
                "tenants": tenants,
            }
        )
        self._server = Server(find_binary(binary), as_argument(keys))
        weakref.finalize(self, self._server.release).atexit = False
        try:
            self._tools = self._server.request("tools/list", {})
        except BaseException:
            self._server.release()
            raise

    def tools(self) -> list[Tool]:
        """Returns the tools that the grant offers."""
        return tools_of(copy.deepcopy(self._tools))

    def call(self, tool: str, /, **arguments: object) -> Result:
        """Calls a tool as a model would. A long result is cut, and ends with a cursor."""
        with self._server.in_use():
            answer = self._server.request("tools/call", {"name": tool, "arguments": arguments})
        return result_of(answer)

    async def acall(self, tool: str, /, **arguments: object) -> Result:
        """Is `call` for asyncio. Calls are sent in the order started, and cancelling one stops it."""
        with self._server.in_use():
            answer = await self._server.arequest("tools/call", {"name": tool, "arguments": arguments})
        return result_of(answer)

    def read_text(self, path: StrPath, encoding: str | None = None) -> str:
        """Returns a whole text file, with its own line ends. By default, the encoding is recognised."""
        return "".join(self._pages(path=path, encoding=encoding))

    def read_bytes(self, path: StrPath) -> bytes:
        """Returns a whole file."""
        return b"".join(base64.b64decode(page) for page in self._pages(path=path, base64=True))

    def write_text(self, path: StrPath, text: str) -> None:
        """Writes a whole file as UTF-8, and makes its folders. `max_bytes` is the most that it takes."""
        if not isinstance(text, str):
            raise TypeError(f"`text` must be str, not {type(text).__name__}.")
        self._write(path=path, content=text)

    def write_bytes(self, path: StrPath, data: bytes) -> None:
        """Writes a whole file, and makes its folders. `max_bytes` is the most that it takes."""
        self._write(path=path, content=base64.b64encode(data).decode(), base64=True)

    def log(
        self,
        *ids: str,
        since: Moment | None = None,
        until: Moment | None = None,
        session: str | None = None,
        paths: Sequence[StrPath] = (),
        limit: int | None = None,
    ) -> list[Entry]:
        """Returns the calls that changed something, newest first. The options select as those of `rootbound log` do."""
        flags = [] if limit is None else [f"--limit={limit}"]
        return entries_of(self._server.run("log", *flags, *selection(ids, since, until, session, paths)))

    def diff(
        self,
        *ids: str,
        since: Moment | None = None,
        until: Moment | None = None,
        session: str | None = None,
        paths: Sequence[StrPath] = (),
        text: bool = False,
    ) -> str:
        """Returns the net change of the selected calls, or of the latest. With `text`, documents show as their text."""
        flags = ["--text"] if text else []
        return self._server.run("diff", *flags, *selection(ids, since, until, session, paths))

    def undo(
        self,
        *ids: str,
        since: Moment | None = None,
        until: Moment | None = None,
        session: str | None = None,
        paths: Sequence[StrPath] = (),
        dry_run: bool = False,
        force: bool = False,
    ) -> Undone:
        """Takes back the selected calls, or the latest. A conflict raises a `ToolError` with the code `changed`."""
        flags = [flag for flag, is_set in [("--dry-run", dry_run), ("--force", force)] if is_set]
        return undone_of(self._server.run("undo", *flags, *selection(ids, since, until, session, paths)))

    def approve(self, entry: str) -> None:
        """Makes a held change, as `diff` shows it. If its files have changed since, this raises `changed`."""
        self._server.run("approve", *selection([entry], None, None, None, ()))

    def reject(self, entry: str) -> None:
        """Drops a held change."""
        self._server.run("reject", *selection([entry], None, None, None, ()))

    def close(self) -> None:
        """Lets the calls in flight finish, and waits until the child has ended."""
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await asyncio.to_thread(self.close)

    def _call_for_json(self, tool: str, arguments: Mapping[str, object]) -> Result:
        """Is `call` for an adapter that takes the result apart."""
        call = {"name": tool, "arguments": arguments, "_meta": JSON}
        with self._server.in_use():
            return result_of(self._server.request("tools/call", call))

    def _write(self, **arguments: object) -> None:
        call = {"name": "write_file", "arguments": arguments, "_meta": TYPED}
        with self._server.in_use():
            result_of(self._server.request("tools/call", call))

    def _pages(self, **arguments: object) -> list[str]:
        pages: list[str] = []
        call = {"name": "read_file", "arguments": arguments}
        with self._server.in_use():
            while True:
                result = result_of(self._server.request("tools/call", {**call, "_meta": TYPED_JSON}))
                if result.images:
                    raise ToolError("not-text", f"not-text: {arguments['path']} is an image. Use read_bytes.")
                page = json.loads(result.text)
                pages.append(page["content"])
                if "cursor" not in page:
                    return pages
                call = {"name": "fetch_full_result", "arguments": {"cursor": page["cursor"]}}
