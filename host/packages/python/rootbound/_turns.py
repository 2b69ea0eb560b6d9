"""Puts the calls of one model message back in order, after a framework has started them all at once."""

import asyncio
import logging
import threading
from collections.abc import Hashable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field

# Middleware can answer a call in the tool's place, and nothing tells the turn's other calls of that.
# So a call that has not reached its tool is waited for only this long.
ARRIVAL_SECONDS = 10
# A turn with such a call never ends, so the oldest turns are forgotten.
KEPT_TURNS = 10_000

logger = logging.getLogger("rootbound")


@dataclass
class Call:
    id: str
    writes: bool
    has_arrived: bool = False
    ended: Future[None] = field(default_factory=Future)

    def __post_init__(self) -> None:
        # Several calls wait for `ended`, and none of them can cancel a running future.
        self.ended.set_running_or_notify_cancel()


_lock = threading.Lock()
_turns: dict[Hashable, dict[str, Call]] = {}


@contextmanager
def place_in_turn(key: Hashable, writes: Mapping[str, bool], own_id: str) -> Iterator[list[Call]]:
    """Surrounds one call, and yields the earlier calls that it must wait for.

    `key` names the turn. `writes` holds its calls' ids in order, each with whether that call writes.
    """
    with _lock:
        if key not in _turns:
            _turns[key] = {call_id: Call(call_id, is_write) for call_id, is_write in writes.items()}
        turn = _turns[key]
        if len(_turns) > KEPT_TURNS:
            del _turns[next(iter(_turns))]
    own = turn[own_id]
    own.has_arrived = True
    earlier = list(turn.values())[: list(turn).index(own_id)]
    try:
        yield [call for call in earlier if call.writes or own.writes]
    finally:
        with _lock:
            # A call that is retried, or whose id the model used twice, ends more than once.
            if not own.ended.done():
                own.ended.set_result(None)
            if all(call.ended.done() for call in turn.values()):
                _turns.pop(key, None)


def wait_for(calls: list[Call]) -> None:
    wait([call.ended for call in calls], ARRIVAL_SECONDS)
    wait([call.ended for call in without_absent(calls)])


async def await_for(calls: list[Call]) -> None:
    await await_ends(calls, ARRIVAL_SECONDS)
    await await_ends(without_absent(calls), None)


async def await_ends(calls: list[Call], seconds: float | None) -> None:
    ends = [asyncio.wrap_future(call.ended) for call in calls if not call.ended.done()]
    try:
        if ends:
            await asyncio.wait(ends, timeout=seconds)
    finally:
        # A call that ends after this event loop has closed must not report to it.
        for end in ends:
            end.cancel()


def without_absent(calls: list[Call]) -> list[Call]:
    if absent := [call.id for call in calls if not call.has_arrived]:
        logger.warning("A tool call goes ahead of %s, which did not start in %s s.", absent, ARRIVAL_SECONDS)
    return [call for call in calls if call.has_arrived]
