"""MCP with one process, for as long as it lives. Requests may overlap, and come from any thread."""

import itertools
import json
import signal
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from ._binary import ADVICE
from ._errors import SandboxError, ToolError
from ._grant import plain_value
from ._process import Process, in_background
from ._results import Message

START_SECONDS = 60
# The exit status of the binary when it refuses a grant.
MISUSED = 2
GREETING = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "rootbound-python", "version": "1"},
}


class Connection:
    def __init__(self, command: list[str], folder: str) -> None:
        self.has_started = False
        self._binary = command[0]
        self._ids = itertools.count(1)
        self._lock = threading.Lock()
        self._waiting: dict[int, Future[Message]] = {}
        # Why the process was killed, and what every request is told once it has ended.
        self._fault: str | None = None
        self._failure: str | None = None
        self.process = Process(command, folder)
        self.process.send(encode(id=0, method="initialize", params=GREETING))
        self.process.send(encode(method="notifications/initialized"))
        in_background(self._serve)

    @property
    def is_usable(self) -> bool:
        return self._failure is None and not self.process.is_inherited

    def request(self, method: str, params: Message) -> Future[Message]:
        """Cancelling the future stops the call."""
        number = next(self._ids)
        line = encode(id=number, method=method, params=params)
        answer: Future[Message] = Future()
        with self._lock:
            if self._failure is not None:
                raise SandboxError(self._failure)
            self._waiting[number] = answer
        answer.add_done_callback(lambda _: self._withdraw(number))
        self.process.send(line)
        return answer

    def _withdraw(self, number: int) -> None:
        if self._take(number) is not None:
            self.process.send(encode(method="notifications/cancelled", params={"requestId": number}))

    def _take(self, number: int) -> Future[Message] | None:
        with self._lock:
            return self._waiting.pop(number, None)

    def _serve(self) -> None:
        deadline = threading.Timer(START_SECONDS, self._give_up, [f"did not answer in {START_SECONDS} s"])
        deadline.daemon = True
        deadline.start()
        try:
            for line in self.process.lines():
                self._receive(json.loads(line))
                deadline.cancel()
        except (ValueError, LookupError, TypeError):
            self._give_up("does not answer as rootbound does")
        finally:
            deadline.cancel()
            status, last_words = self.process.reap()
            self._fail(self._fault or self._explain_exit(status, last_words))

    def _give_up(self, fault: str) -> None:
        self._fault = f"{self._binary} {fault}. {ADVICE}"
        self.process.kill()

    def _receive(self, message: Any) -> None:
        if not self.has_started:
            if message["result"]["serverInfo"]["name"] != "rootbound":
                raise ValueError("another server")
            self.has_started = True
            return
        answer = self._take(message["id"])
        if answer is not None and answer.set_running_or_notify_cancel():
            answer.set_result(message)

    def _fail(self, failure: str) -> None:
        with self._lock:
            self._failure = failure
            unanswered = self._waiting
            self._waiting = {}
        for answer in unanswered.values():
            if answer.set_running_or_notify_cancel():
                answer.set_exception(SandboxError(failure))

    def _explain_exit(self, status: int, last_words: str) -> str:
        if self.has_started:
            summary = (
                f"The rootbound process ended during the call ({describe(status)}). "
                "The call was not repeated, and a change may or may not have been made."
            )
        elif status == MISUSED and last_words.startswith("rootbound: "):
            cause = last_words.removeprefix("rootbound: ").removeprefix("options:1: ")
            return f"The grant was refused: {cause}"
        else:
            summary = f"{self._binary} did not start as a rootbound server ({describe(status)}). {ADVICE}"
        return f"{summary}\n{last_words}".rstrip()


def encode(**message: object) -> bytes:
    try:
        text = json.dumps(
            {"jsonrpc": "2.0", **message}, ensure_ascii=False, allow_nan=False, default=plain_value
        )
        return f"{text}\n".encode()
    except ValueError as error:
        # A model can send half a surrogate pair, or NaN.
        raise ToolError("invalid-argument", f"invalid-argument: not valid in JSON: {error}") from None


def describe(status: int) -> str:
    with suppress(ValueError):
        return f"killed by {signal.Signals(-status).name}"
    return f"exit status {status}"
