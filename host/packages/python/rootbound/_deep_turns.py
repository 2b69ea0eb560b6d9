"""Keeps the order of a deep agent's file calls. A backend is not told which call it serves."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from deepagents.backends.utils import validate_path
from langchain_core.messages import ToolCall
from langchain_core.runnables import ensure_config

from ._turns import place_in_turn, wait_for
from .langchain import _unanswered_calls

READS = {"ls", "read_file", "glob", "grep"}
WRITES = {"write_file", "edit_file", "delete"}


def agent_state() -> object:
    """Returns the running agent's messages, or None. deepagents' StateBackend reads its state this way."""
    read = ensure_config()["configurable"].get("__pregel_read")
    return read and read(["messages"], False)


@contextmanager
def in_order(tool: str) -> Iterator[None]:
    """Waits for the turn's earlier calls on the same path, or on one above or below it.

    Other calls are not waited for, since they may have gone to another backend.
    """
    config = ensure_config()
    calls = _unanswered_calls(agent_state())
    own = None
    # LangGraph runs each call as a task with its number.
    match config["metadata"].get("langgraph_path"):
        case ["__pregel_push", int(number), *_] if number < len(calls):
            own = calls[number]
    paths = paths_of(calls)
    if own is None or own["name"] != tool or own["id"] not in paths:
        yield
        return
    own_id = str(own["id"])
    writes = {str(call["id"]): call["name"] in WRITES for call in calls if call["id"] in paths}
    checkpoints = config["configurable"].get("checkpoint_map", {})
    with place_in_turn((*checkpoints.values(), *writes), writes, own_id) as earlier:
        wait_for([call for call in earlier if overlap(paths[call.id], paths[own_id])])
        yield


def paths_of(calls: list[ToolCall]) -> dict[str, PurePosixPath]:
    """Returns the path of each file call by its id, less the calls that deepagents refuses by itself."""
    paths = {}
    written = set()
    for call in calls:
        given = call["args"].get("file_path") or call["args"].get("path") or "/"
        if not call["id"] or call["name"] not in READS | WRITES or not isinstance(given, str):
            continue
        try:
            path = PurePosixPath(validate_path(given))
        except ValueError:
            continue
        if call["name"] in WRITES:
            # deepagents refuses a second change to one path in a turn.
            if path in written:
                continue
            written.add(path)
        paths[call["id"]] = path
    return paths


def overlap(first: PurePosixPath, second: PurePosixPath) -> bool:
    return first.is_relative_to(second) or second.is_relative_to(first)
