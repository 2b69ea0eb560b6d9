"""What the adapters share that give a model its vendor's own tools in place of ours."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from ._errors import ToolError
from ._results import Image
from ._sandbox import Sandbox

SET_AS_IS = "set `as_is`."
SEND_AGAIN = "send the same call again."


@dataclass(frozen=True)
class Page:
    """A result, with its content apart from what the tool says about it."""

    content: str
    note: str | None
    cursor: str | None
    images: tuple[Image, ...]

    @property
    def lines(self) -> list[str]:
        return lines_of(self.content)

    @property
    def text(self) -> str:
        return self.content.removesuffix("\n") + f"\n[{self.note}]" if self.note else self.content


class Caller:
    """Calls tools as a model would, so results are paged and its text is checked.

    A vendor's tool has no `as_is` argument, so a model confirms a slip by repeating the call.
    """

    def __init__(self, files: Sandbox) -> None:
        self._files = files
        self._last_slip: object = None

    def read(self, tool: str, /, **arguments: object) -> Page:
        result = self._files._call_for_json(tool, arguments)
        page = json.loads(result.text)
        return Page(page["content"], page.get("note"), page.get("cursor"), result.images)

    def pages(self, tool: str, /, **arguments: object) -> Iterator[Page]:
        page = self.read(tool, **arguments)
        yield page
        while page.cursor:
            page = self.read("fetch_full_result", cursor=page.cursor)
            yield page

    def write(self, tool: str, /, **arguments: object) -> str:
        call = (tool, arguments)
        if call == self._last_slip:
            self._last_slip = None
            arguments = {**arguments, "as_is": True}
        try:
            return self.read(tool, **arguments).text
        except ToolError as error:
            if error.code != "invalid-argument" or SET_AS_IS not in str(error):
                raise
            self._last_slip = call
            raise ToolError(error.code, str(error).replace(SET_AS_IS, SEND_AGAIN)) from None

    def delete(self, path: str) -> str:
        """Deletes a file, or a folder with all in it."""
        try:
            return self.write("delete_file", path=path)
        except ToolError as error:
            if error.code != "is-directory":
                raise
        return self.write("delete_tree", path=path)


def lines_of(text: str) -> list[str]:
    """Splits at LF only, as the tools do. `splitlines` would also split at a form feed."""
    return text.removesuffix("\n").split("\n") if text else []


def whole_lines(page: Page) -> list[str]:
    """Returns the lines of a file's page, less a last one that was cut."""
    return page.lines[:-1] if page.cursor and not page.content.endswith("\n") else page.lines


def listing(page: Page) -> Iterator[tuple[str, str, int | None]]:
    """Yields the kind, name and size of each entry that `list_dir` shows."""
    for line in page.lines:
        # An empty folder has one line, without a tab.
        if "\t" in line:
            kind, name, *more = line.split("\t")
            size = more[0].removesuffix("b") if more else ""
            yield kind, unquoted(name), int(size) if size.isdecimal() else None


def unquoted(name: str) -> str:
    """The tools show a misleading name, such as one with a line break, as a JSON string."""
    return str(json.loads(name)) if name.startswith('"') else name


def invalid(reason: str) -> ToolError:
    return ToolError("invalid-argument", f"invalid-argument: {reason}")
