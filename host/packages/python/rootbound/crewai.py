"""A sandbox's tools for CrewAI, and a confined stand-in for its FileReadTool."""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

from crewai.tools import BaseTool
from crewai.utilities.pydantic_schema_utils import create_model_from_schema
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, PrivateAttr, model_validator

from . import Sandbox, Tool, ToolError
from ._grant import absolute

__all__ = ["OutputFileReadTool", "tools"]

_MAX_CHARS = 200_000


def tools(sandbox: Sandbox) -> list[BaseTool]:
    """Returns the tools for `Agent(tools=...)`. A refusal reaches the model as text."""
    return [_SandboxTool.of(sandbox, tool) for tool in sandbox.tools()]


def _never_cache(_arguments: object = None, _result: object = None) -> bool:
    """A crew's cache would answer with a file's old content, and skip a repeated write."""
    return False


class _AnyArguments(BaseModel):
    model_config = ConfigDict(extra="allow")


class _Unchecked(BaseModel):
    """The tool judges its arguments. CrewAI would refuse their aliases, and drop a misspelt `dry_run`."""

    @model_validator(mode="wrap")
    @classmethod
    def _pass_on(cls, arguments: Any, _check: Any) -> Any:
        return _AnyArguments.model_validate(arguments)


class _SandboxTool(BaseTool):
    _sandbox: Sandbox = PrivateAttr()

    @classmethod
    def of(cls, sandbox: Sandbox, tool: Tool) -> "_SandboxTool":
        schema = create_model_from_schema(tool.input_schema, model_name=tool.name, __base__=_Unchecked)
        made = cls(name=tool.name, description=tool.description, args_schema=schema)
        made.cache_function = _never_cache
        if tool.writes:
            # CrewAI runs a turn's calls on threads, unless one of their tools has a usage limit.
            made.max_usage_count = sys.maxsize
        made._sandbox = sandbox
        return made

    def _run(self, /, **arguments: Any) -> str:
        try:
            return self._sandbox.call(self.name, **arguments).text
        except ToolError as error:
            return error.text

    async def _arun(self, /, **arguments: Any) -> str:
        try:
            return (await self._sandbox.acall(self.name, **arguments)).text
        except ToolError as error:
            return error.text


class _ReadArguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    file_path: str | None = Field(None, description="The file to read")
    start_line: int | None = Field(None, description="The first line to show, counted from 1")
    line_count: int | None = Field(None, description="How many lines to show; all by default")
    cursor: str | None = Field(None, description="From a truncated result, to get its next part")


class OutputFileReadTool(BaseTool):
    """Reads text files under `root` and nowhere else, with the arguments of CrewAI's FileReadTool.

    It answers in JSON, with up to 200,000 characters of content at a time.
    """

    model_config = ConfigDict(extra="forbid")

    name: str = "read_output_file"
    description: str = (
        "Read a text file, or some of its lines. The answer is JSON with `content` or `error`. "
        "If it is `truncated`, call again with its `cursor` for the rest."
    )
    args_schema: type[BaseModel] = _ReadArguments
    root: str | Path = Field(default="output", validation_alias=AliasChoices("root", "base_dir"))
    file_path: str | Path | None = None
    """The file to read when a call names none."""
    encoding: str | None = None
    allow: list[str] | None = None
    """Gitignore patterns for files to read although a built-in guard hides them."""
    _working_folder: Path = PrivateAttr(default_factory=Path.cwd)

    def __init__(self, file_path: str | Path | None = None, **fields: Any) -> None:
        if fields.get("base_dir") is None:
            fields.pop("base_dir", None)
        fields["file_path"] = file_path
        super().__init__(**fields)

    @model_validator(mode="before")
    @classmethod
    def _without_type_tag(cls, fields: Any) -> Any:
        """A checkpoint holds this tag among the fields, where it would be refused as unknown."""
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if name != "tool_type"}
        return fields

    def model_post_init(self, context: Any, /) -> None:
        self.root = absolute("root", self.root)
        self.cache_function = _never_cache
        if self.file_path and "description" not in self.model_fields_set:
            self.description += f" Without `file_path`, it reads {self.file_path}."
        super().model_post_init(context)

    def _run(
        self,
        file_path: str | None = None,
        start_line: int | None = None,
        line_count: int | None = None,
        cursor: str | None = None,
    ) -> str:
        if not Path(self.root).exists():
            return _refusal("not-found", f"the folder {self.root} does not exist yet.")
        path = file_path or self.file_path
        # A crew makes and replaces its output folder as it goes, so each call opens it anew.
        with Sandbox(
            self.root, read_only=True, allow=self.allow, tools=["read_file"], max_chars=_MAX_CHARS, json=True
        ) as files:
            try:
                if cursor:
                    return files.call("fetch_full_result", cursor=cursor).text
                if not path:
                    return _refusal("invalid-argument", "give `file_path` or `cursor`.")
                return self._read(files, path, start_line=start_line, max_lines=line_count or None)
            except ToolError as error:
                return error.text

    async def _arun(self, *arguments: Any, **named: Any) -> str:
        return await asyncio.to_thread(self._run, *arguments, **named)

    def _read(self, files: Sandbox, path: str | Path, **lines: int | None) -> str:
        try:
            return files.call("read_file", path=path, encoding=self.encoding, **lines).text
        except ToolError as error:
            # Tasks that were written for FileReadTool say `output/report.md`.
            from_working_folder = self._working_folder / path
            if error.code != "not-found" or not from_working_folder.is_relative_to(self.root):
                raise
        return files.call("read_file", path=from_working_folder, encoding=self.encoding, **lines).text


def _refusal(code: str, reason: str) -> str:
    return json.dumps({"error": f"{code}: {reason}", "code": code}, ensure_ascii=False)
