"""The history, through the commands that a person would run. No tool call leads to these."""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ._binary import cannot_run
from ._errors import SandboxError
from ._grant import StrPath
from ._process import CREATION_FLAGS
from ._results import tool_error

Moment = str | datetime
FAILED = 1


@dataclass(frozen=True)
class Change:
    """What happened to one path."""

    action: str
    """`created`, `modified`, `appended`, `removed`, `moved` or `touched`."""
    path: str
    to: str | None = None
    """Where it was moved to."""
    added: int | None = None
    """How many lines were added, if it is text."""
    removed: int | None = None


@dataclass(frozen=True)
class Entry:
    """One call that changed something, or waits to."""

    id: str
    time: datetime
    tool: str
    session: str | None
    client: str | None
    status: str
    """Such as `done`, `held` or `cut-short`."""
    undone: bool
    undoes: tuple[str, ...]
    """If it is an undo, the ids of the entries that it took back."""
    changes: tuple[Change, ...]


@dataclass(frozen=True)
class Undone:
    """What an undo did, or in a dry run would do."""

    id: str | None
    """The undo's own entry. Undoing that is a redo."""
    undoes: tuple[str, ...]
    changes: tuple[Change, ...]
    overridden: tuple[str, ...]
    """The paths whose conflicts were forced."""
    warnings: tuple[str, ...]


def selection(
    ids: Sequence[str],
    since: Moment | None,
    until: Moment | None,
    session: str | None,
    paths: Sequence[StrPath],
) -> list[str]:
    """No value can pass for a flag or a folder."""
    if isinstance(paths, (str, os.PathLike)):
        paths = [paths]
    for entry in ids:
        if not isinstance(entry, str):
            raise TypeError(f"An entry's id must be str, not {type(entry).__name__}. Is the history on?")
    named = [
        ("since", since),
        ("until", until),
        ("session", session),
        *(("path", os.fspath(path)) for path in paths),
    ]
    flags = [f"--{name}={as_text(value)}" for name, value in named if value is not None]
    return [*flags, "--", *ids]


def as_text(value: Moment) -> str:
    return value.astimezone().isoformat() if isinstance(value, datetime) else value


def run(command: Sequence[str], folder: str) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
            creationflags=CREATION_FLAGS,
        )
    except OSError as error:
        raise cannot_run(command[0], error) from error
    output = done.stdout.decode(errors="replace")
    if done.returncode == FAILED:
        raise tool_error(json.loads(output.splitlines()[-1])["error"])
    if done.returncode != 0:
        raise SandboxError(done.stderr.decode(errors="replace").strip())
    return output


def entries_of(output: str) -> list[Entry]:
    return [
        Entry(
            id=entry["id"],
            time=datetime.fromisoformat(entry["time"].replace("Z", "+00:00")),
            tool=entry["tool"],
            session=entry["session"],
            client=entry["client"],
            status=entry["status"],
            undone=entry["undone"],
            undoes=tuple(entry["undoes"]),
            changes=changes_of(entry),
        )
        for entry in map(json.loads, output.splitlines())
    ]


def undone_of(output: str) -> Undone:
    report = json.loads(output)
    undoes, overridden, warnings = (tuple(report[key]) for key in ["undoes", "overridden", "warnings"])
    return Undone(report["id"], undoes, changes_of(report), overridden, warnings)


def changes_of(report: dict[str, Any]) -> tuple[Change, ...]:
    return tuple(
        Change(change["action"], change["path"], change.get("to"), change.get("added"), change.get("removed"))
        for change in report["changes"]
    )
