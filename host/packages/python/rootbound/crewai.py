"""A sandbox's tools for CrewAI, and a confined stand-in for its FileReadTool."""

import asyncio
import copy
import json
import sys
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from crewai.tools import BaseTool
from crewai.tools.tool_failure import ToolFailure
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, PrivateAttr, model_validator

from . import Sandbox, SandboxError, ToolError
from ._grant import absolute
from ._results import text_only

__all__ = ["OutputFileReadTool", "tools"]

_MAX_CHARS = 200_000
# Other tools can do the work of these, so they are the first to go.
_SPARE = ["read_files", "remove_dir", "make_dir", "apply_patch", "replace_text", "file_info", "list_changes"]
_HOW_TO_OMIT = ' Give "", 0 or false for an argument that you do not need.'

# The sandboxes that a restored tool may use, oldest first.
_offered: WeakKeyDictionary[Sandbox, None] = WeakKeyDictionary()


def tools(sandbox: Sandbox, *, max_tools: int | None = 18) -> list[BaseTool]:
    """Returns the tools for `Agent(tools=...)`. A refusal is a `ToolFailure`, whose text reaches the model.

    CrewAI marks every tool as strict, and Anthropic's API takes 20 such tools. To leave room for an agent's
    others, tools beyond `max_tools` are left out, starting with `read_files`, `remove_dir` and `make_dir`.
    """
    offered = {tool.name: tool for tool in sandbox.tools()}
    if max_tools is not None:
        for name in _SPARE:
            if len(offered) > max_tools:
                offered.pop(name, None)
        if len(offered) > max_tools:
            raise ValueError(f"To have only {max_tools} tools, choose them with Sandbox(tools=[...]).")
    _offered[sandbox] = None
    return [
        _SandboxTool(
            name=tool.name,
            description=tool.description + (_HOW_TO_OMIT if _has_options(tool.input_schema) else ""),
            # CrewAI runs a turn's calls on threads, unless one of their tools has a usage limit.
            max_usage_count=sys.maxsize if tool.writes else None,
            grant_hash=sandbox._server.grant_hash,
            sandbox=sandbox,
        )
        for tool in offered.values()
    ]


def _never_cache(_arguments: object = None, _result: object = None) -> bool:
    """A crew's cache would answer with a file's old content, and skip a repeated write."""
    return False


class _Refusal(ToolFailure):
    """A failure whose text names its code already, and may be JSON."""

    def as_agent_message(self) -> str:
        return self.message

    def __str__(self) -> str:
        return self.message


def _has_options(schema: dict[str, Any]) -> bool:
    return len(schema.get("properties", {})) > len(schema.get("required", []))


def _arguments_model(schema: dict[str, Any]) -> type[BaseModel]:
    """CrewAI makes every argument required, and Anthropic's API takes only 16 that may also be null.

    So none may be. The tools take an empty value for an absent one.
    """
    for name, argument in schema.get("properties", {}).items():
        if "enum" in argument and name not in schema.get("required", []):
            argument["enum"].append("")

    class Arguments(BaseModel):
        # The tool judges its arguments. CrewAI would refuse their aliases, and drop a misspelt `dry_run`.
        model_config = ConfigDict(extra="allow")

        @classmethod
        def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
            return copy.deepcopy(schema)

    return Arguments


class _SandboxTool(BaseTool):
    grant_hash: str
    """Finds the sandbox after a restore. A checkpoint holds no grant, since an agent could edit that."""
    sandbox: Sandbox = Field(exclude=True, repr=False)

    @model_validator(mode="before")
    @classmethod
    def _bind(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        sandbox = fields.get("sandbox") or _open_sandbox(fields["grant_hash"])
        [schema] = [tool.input_schema for tool in sandbox.tools() if tool.name == fields["name"]]
        bound = {"sandbox": sandbox, "args_schema": _arguments_model(schema), "cache_function": _never_cache}
        return {**fields, **bound}

    def _run(self, /, **arguments: Any) -> str | ToolFailure:
        try:
            return text_only(self.sandbox.call(self.name, **arguments))
        except ToolError as error:
            return _Refusal(message=error.text, code=error.code)

    async def _arun(self, /, **arguments: Any) -> str | ToolFailure:
        try:
            return text_only(await self.sandbox.acall(self.name, **arguments))
        except ToolError as error:
            return _Refusal(message=error.text, code=error.code)


def _open_sandbox(grant_hash: str) -> Sandbox:
    for sandbox in reversed(list(_offered)):
        if sandbox._server.is_open and sandbox._server.grant_hash == grant_hash:
            return sandbox
    raise SandboxError(
        "Before you restore this checkpoint, open a Sandbox with the options that it was saved with, "
        "and call rootbound.crewai.tools on it."
    )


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
    ) -> str | ToolFailure:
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
                return _Refusal(message=error.text, code=error.code)

    async def _arun(self, *arguments: Any, **named: Any) -> str | ToolFailure:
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


def _refusal(code: str, reason: str) -> ToolFailure:
    text = json.dumps({"error": f"{code}: {reason}", "code": code}, ensure_ascii=False)
    return _Refusal(message=text, code=code)
