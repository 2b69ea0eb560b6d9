"""A sandbox as the file system of a deep agent."""

import base64
import mimetypes
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from deepagents.backends import protocol
from deepagents.backends.utils import InvalidGlobPatternError, _get_file_type, compile_grep_include_glob

from . import Sandbox, ToolError
from ._deep_turns import agent_state, in_order
from ._native import Caller, invalid, listing, unquoted, whole_lines
from .langchain import _takes_images

__all__ = ["Backend"]

_MAX_MATCHES = 10_000
_MAX_MEDIA_BYTES = 20 << 20
_MATCH = re.compile(r'("(?:\\.|[^"\\])*"|.*?):(\d+):(.*)')
# deepagents keeps tool results and old messages here, and those would look like slips.
_OWN_FOLDERS = ("/large_tool_results/", "/conversation_history/")
_TRANSFER_ERRORS = {
    "not-found": "file_not_found",
    "is-directory": "is_directory",
    "denied": "permission_denied",
    "read-only": "permission_denied",
    "outside-root": "invalid_path",
}


class Backend(protocol.BackendProtocol):
    """The backend for `create_deep_agent(backend=...)`. Its `/` is the sandbox's root, or holds its mounts.

    `images` is as for `rootbound.langchain.tools`, and covers PDFs, audio and video too.
    """

    def __init__(self, files: Sandbox, *, images: bool | None = None) -> None:
        self._images = images
        self._files = files
        self._caller = Caller(files)

    def ls(self, path: str) -> protocol.LsResult:
        entries = []
        try:
            with in_order("ls"):
                pages = list(self._caller.pages("list_dir", path=_relative(path)))
        except ToolError as error:
            # deepagents tells a file from a folder by this word, when it checks permissions for a delete.
            return protocol.LsResult(error=re.sub("^not-directory", "not_a_directory", str(error)))
        for kind, name, size in (entry for page in pages for entry in listing(page)):
            shown = posixpath.join(_absolute(path), name) + ("/" if kind == "dir" else "")
            entries.append(protocol.FileInfo(path=shown, is_dir=kind == "dir", size=size or 0))
        return protocol.LsResult(entries=entries)

    def read(self, file_path: str, offset: int = 0, limit: int = 2000) -> protocol.ReadResult:
        try:
            with in_order("read_file"):
                # deepagents takes any content for base64 if the name ends as a media file's does.
                if _get_file_type(file_path) != "text":
                    data = base64.b64encode(self._media(_relative(file_path))).decode()
                    return protocol.ReadResult(file_data={"content": data, "encoding": "base64"})
                return self._lines(_relative(file_path), max(offset, 0), limit)
        except ToolError as error:
            return protocol.ReadResult(error=str(error))

    def glob(self, pattern: str, path: str | None = None) -> protocol.GlobResult:
        try:
            with in_order("glob"):
                is_wanted = _matcher(pattern, path)
                lines = self._found("glob", pattern=pattern, path=_relative(path), include_ignored=True)
                paths = (_absolute(unquoted(line)) for line in lines if not line.endswith(("/", '/"')))
                found = list(islice(filter(is_wanted, paths), _MAX_MATCHES + 1))
        except ToolError as error:
            return protocol.GlobResult(error=str(error))
        matches = [protocol.FileInfo(path=path, is_dir=False) for path in found[:_MAX_MATCHES]]
        is_cut = len(found) > _MAX_MATCHES
        return protocol.GlobResult(None, matches, is_cut, "budget" if is_cut else None)

    def grep(
        self, pattern: str, path: str | None = None, glob: str | None = None, *, max_count: int | None = None
    ) -> protocol.GrepResult:
        try:
            with in_order("grep"):
                is_wanted = _matcher(glob, path)
                lines = self._found("grep", pattern=pattern, literal=True, path=_relative(path), glob=glob)
                matches = (match for match in map(_match, lines) if is_wanted(match["path"]))
                found = list(islice(matches, None if max_count is None else max(max_count, 0) + 1))
        except ToolError as error:
            return protocol.GrepResult(error=str(error))
        kept = found[:max_count]
        return protocol.GrepResult(matches=kept, truncated=len(kept) < len(found))

    def write(self, file_path: str, content: str) -> protocol.WriteResult:
        try:
            with in_order("write_file"):
                self._write("write_file", file_path, content=content)
        except ToolError as error:
            return protocol.WriteResult(error=str(error))
        return protocol.WriteResult(path=file_path)

    def edit(
        self, file_path: str, old_string: str, new_string: str, replace_all: bool = False
    ) -> protocol.EditResult:
        edit = {"old_text": old_string, "new_text": new_string, "replace_all": replace_all}
        try:
            with in_order("edit_file"):
                occurrences = self._count(old_string, _relative(file_path)) if replace_all else 1
                self._write("edit_file", file_path, edits=[edit])
        except ToolError as error:
            return protocol.EditResult(error=str(error))
        return protocol.EditResult(path=file_path, occurrences=occurrences)

    def delete(self, file_path: str) -> protocol.DeleteResult:
        try:
            with in_order("delete"):
                self._caller.delete(_relative(file_path))
        except ToolError as error:
            return protocol.DeleteResult(error=str(error))
        return protocol.DeleteResult(path=file_path)

    def upload_files(self, files: list[tuple[str, bytes]]) -> list[protocol.FileUploadResponse]:
        responses = [protocol.FileUploadResponse(path) for path, _ in files]
        for response, (path, data) in zip(responses, files, strict=True):
            try:
                self._files.write_bytes(_relative(path), data)
            except ToolError as error:
                response.error = _TRANSFER_ERRORS.get(error.code, str(error))
        return responses

    def download_files(self, paths: list[str]) -> list[protocol.FileDownloadResponse]:
        responses = [protocol.FileDownloadResponse(path) for path in paths]
        for response in responses:
            try:
                response.content = self._files.read_bytes(_relative(response.path))
            except ToolError as error:
                response.error = _TRANSFER_ERRORS.get(error.code, str(error))
        return responses

    def _lines(self, path: str, offset: int, limit: int) -> protocol.ReadResult:
        empty = protocol.FileData(content="", encoding="utf-8")
        if limit <= 0:
            return protocol.ReadResult(file_data=empty, no_lines_requested=True)
        # The extra line shows whether the file goes on.
        page = self._caller.read("read_file", path=path, start_line=offset + 1, max_lines=limit + 1)
        if page.images:
            raise ToolError("not-text", f"not-text: {path} is an image, but its name does not end as one.")
        lines = whole_lines(page)
        if not lines and page.cursor:
            # A read can only go on at the start of a line.
            lines = [f"{page.content}… [The rest of this line is too long to show. Search it with grep.]"]
        if not lines and offset:
            raise invalid(page.note or f"offset {offset} is past the end of the file.")
        if not lines:
            return protocol.ReadResult(file_data=empty)
        goes_on = page.cursor is not None or len(lines) > limit
        content = "\n".join(lines[:limit]) + ("\n" if goes_on or page.content.endswith("\n") else "")
        last = offset + len(lines[:limit])
        return protocol.ReadResult(
            file_data={"content": content.replace("\r\n", "\n"), "encoding": "utf-8"},
            start_line=offset + 1,
            end_line=last,
            next_offset=last if goes_on else None,
            total_lines=None if goes_on else last,
        )

    def _media(self, path: str) -> bytes:
        """Scales an image to fit, unless that changes its type, which deepagents takes from the name."""
        info = self._caller.read("file_info", path=path).content
        if not self._shows_media():
            raise ToolError(
                "not-text", f"not-text: {path} is a media file, which you cannot see here.\n{info}"
            )
        with suppress(ToolError):
            for image in self._caller.read("read_file", path=path).images:
                if image.media_type == mimetypes.guess_type(path)[0]:
                    return image.data
        size = re.search(r"^size: (\d+)$", info, re.MULTILINE)
        if size and int(size[1]) > _MAX_MEDIA_BYTES:
            raise ToolError("too-large", f"too-large: {path} is over {_MAX_MEDIA_BYTES >> 20} MiB.")
        return self._files.read_bytes(path)

    def _shows_media(self) -> bool:
        if self._images is not None:
            return self._images
        state = agent_state()
        return state is None or _takes_images(state)

    def _found(self, tool: str, **arguments: object) -> Iterator[str]:
        for page in self._caller.pages(tool, max_results=1000, **arguments):
            yield from page.lines

    def _count(self, text: str, path: str) -> int | None:
        """Counts with `grep`, since a read would let the model overwrite changes that it has not seen."""
        with suppress(ToolError):
            search = {"pattern": text, "literal": True, "multiline": True, "output": "count"}
            for line in self._found("grep", path=path, **search):
                return int(line.rpartition(":")[2])
        return None

    def _write(self, tool: str, path: str, **arguments: object) -> None:
        is_own = posixpath.normpath(path).startswith(_OWN_FOLDERS)
        self._caller.write(tool, path=_relative(path), as_is=is_own, **arguments)


def _relative(path: str | None) -> str:
    return (path or "").lstrip("/") or "."


def _absolute(path: str | None) -> str:
    return posixpath.normpath(f"/{_relative(path)}")


def _match(line: str) -> protocol.GrepMatch:
    [(path, number, text)] = _MATCH.findall(line)
    return {"path": _absolute(unquoted(path)), "line": int(number), "text": text}


def _matcher(pattern: str | None, folder: str | None) -> Callable[[str], bool]:
    """Narrows our matches to those of deepagents, whose `*` passes over a name that starts with a dot."""
    if not pattern:
        return lambda _: True
    try:
        matches = compile_grep_include_glob(pattern)
    except InvalidGlobPatternError as error:
        raise invalid(str(error)) from error
    start = _absolute(folder)
    return lambda path: matches(posixpath.basename(path) if path == start else posixpath.relpath(path, start))
