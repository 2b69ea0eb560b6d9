"""A server for one grant, whose process is started again when it has died."""

import asyncio
import hashlib
import os
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from weakref import WeakValueDictionary

from ._connection import Connection
from ._errors import SandboxError
from ._history import run
from ._process import EXIT_SECONDS, starting
from ._results import Message

CLOSED = "The sandbox is closed."


class Server:
    """A request is sent once, whatever happens, because it may write.

    So a ping goes first. It finds a process that died while idle, before anything is at stake.
    """

    def __init__(self, binary: str, grant: str) -> None:
        self._binary = binary
        self._grant = grant
        # A deny pattern can be a path from the working folder, and must mean the same after a restart.
        self._folder = working_folder()
        self._connection: Connection | None = None
        self._is_closing = False
        self._is_closed = False
        # By process id, since a fork does not inherit the threads that are using it.
        self._uses: Counter[int] = Counter()
        self._use_ended = threading.Condition(starting)
        # An asyncio lock serves one event loop, and lasts here only while a request uses it.
        self._send_locks: WeakValueDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakValueDictionary()

    @property
    def is_open(self) -> bool:
        return not self._is_closing

    @property
    def grant_hash(self) -> str:
        return hashlib.sha256(self._grant.encode()).hexdigest()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Surrounds requests that `close` must wait for."""
        process_id = os.getpid()
        with starting:
            if self._is_closing:
                raise SandboxError(CLOSED)
            self._uses[process_id] += 1
        try:
            yield
        finally:
            with starting:
                self._uses[process_id] -= 1
                self._use_ended.notify_all()

    def request(self, method: str, params: Message) -> Message:
        connection = self._connect()
        try:
            wait(connection.request("ping", {}))
        except SandboxError:
            if not connection.has_started:
                raise
        return wait(self._connect().request(method, params))

    async def arequest(self, method: str, params: Message) -> Message:
        # The lock is fair, so a request whose ping ends sooner cannot overtake an earlier one.
        async with self._send_locks.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
            connection = self._connect()
            try:
                await asyncio.wrap_future(connection.request("ping", {}))
            except SandboxError:
                if not connection.has_started:
                    raise
            answer = self._connect().request(method, params)
        return await asyncio.wrap_future(answer)

    def run(self, command: str, *arguments: str) -> str:
        """Runs another command under the same grant, and returns what it printed."""
        with self.in_use():
            return run([self._binary, command, "--grant", self._grant, "--json", *arguments], self._folder)

    def release(self) -> None:
        """Lets the process end, without waiting for it."""
        if self._connection is not None:
            self._connection.process.end_input()

    def close(self) -> None:
        with starting:
            self._is_closing = True
            self._use_ended.wait_for(lambda: self._uses[os.getpid()] == 0, EXIT_SECONDS)
            self._is_closed = True
        if self._connection is not None:
            self._connection.process.stop()

    def _connect(self) -> Connection:
        with starting:
            if self._is_closed:
                raise SandboxError(CLOSED)
            if self._connection is None or not self._connection.is_usable:
                self._connection = Connection([self._binary, "serve", "--grant", self._grant], self._folder)
            return self._connection


def wait(answer: Future[Message]) -> Message:
    try:
        return answer.result()
    finally:
        # After Ctrl-C, this stops the call.
        answer.cancel()


def working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return "/"
