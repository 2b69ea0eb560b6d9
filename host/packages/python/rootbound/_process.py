"""One child process and its pipes. A thread serves each pipe, so no caller blocks on one."""

import atexit
import io
import logging
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import cast

from ._binary import cannot_run

# How long the calls in flight may take once the input has ended.
EXIT_SECONDS = 10
LONGEST_LOG_LINE = 4096
KEPT_LOG_LINES = 50

if sys.platform == "win32":
    # A process without a console opens no window, and gets no Ctrl-C.
    CREATION_FLAGS = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
else:
    CREATION_FLAGS = 0

logger = logging.getLogger("rootbound")

# A fork waits for this lock, so it never copies pipes that are not in `running` yet.
starting = threading.RLock()
running: set["Process"] = set()


class Process:
    """The child ends when its input does, which is also what happens if this program is killed."""

    def __init__(self, command: list[str], folder: str) -> None:
        self.is_inherited = False
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._last_words: deque[str] = deque(maxlen=KEPT_LOG_LINES)
        self._ended = threading.Event()
        with starting:
            self._child = spawn(command, folder)
            # Unbuffered files have no lock that a fork could copy while it is held.
            self._stdin = cast(io.FileIO, self._child.stdin)
            self._stdout = cast(io.FileIO, self._child.stdout)
            self._stderr = cast(io.FileIO, self._child.stderr)
            running.add(self)
        in_background(self._write_input)
        self._log_reader = in_background(self._read_log)

    def send(self, line: bytes) -> None:
        self._outbox.put(line)

    def lines(self) -> Iterator[bytes]:
        """Yields the output. A line that a crash cut short is left out."""
        with io.BufferedReader(self._stdout) as output:
            yield from (line for line in output if line.endswith(b"\n"))

    def end_input(self) -> None:
        """This takes no lock and does not wait, so the garbage collector may call it."""
        self._outbox.put(None)

    def stop(self) -> None:
        """Ends the input and waits for the child. One that takes too long is killed."""
        if self.is_inherited:
            return
        self.end_input()
        try:
            self._ended.wait(EXIT_SECONDS)
        finally:
            self.kill()
        self._ended.wait(EXIT_SECONDS)

    def kill(self) -> None:
        if self._child.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                if sys.platform == "win32":
                    self._child.kill()
                else:
                    # The whole group goes, since the binary may be a script around the real one.
                    os.killpg(self._child.pid, signal.SIGKILL)

    def reap(self) -> tuple[int, str]:
        """Call this once the output has ended. Returns the exit status and the end of stderr."""
        self.end_input()
        status = self._child.wait()
        self._log_reader.join(EXIT_SECONDS)
        running.discard(self)
        self._ended.set()
        return status, "\n".join(self._last_words.copy())

    def disown(self) -> None:
        """Lets go after a fork. A second holder of the input would keep the child alive."""
        self.is_inherited = True
        self._child.returncode = 0
        for pipe in (self._stdin, self._stdout, self._stderr):
            pipe.close()

    def _write_input(self) -> None:
        if sys.platform != "win32":
            # A program may have made this signal fatal.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE])
        # Windows reports a broken pipe as EINVAL.
        with suppress(OSError), self._stdin:
            while (line := self._outbox.get()) is not None:
                rest = memoryview(line)
                while rest:
                    rest = rest[self._stdin.write(rest) :]
        if not self._ended.wait(EXIT_SECONDS):
            self.kill()

    def _read_log(self) -> None:
        with io.BufferedReader(self._stderr) as log:
            while raw := log.readline(LONGEST_LOG_LINE):
                line = raw.decode(errors="replace").strip()
                level, _, message = line.partition(" ")
                if level in ("WARN", "ERROR"):
                    logger.warning("%s", message)
                else:
                    logger.debug("%s", line)
                if line and level not in ("DEBUG", "INFO", "WARN"):
                    self._last_words.append(line)


def spawn(command: list[str], folder: str) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            cwd=folder if os.path.isdir(folder) else "/",
            # Ctrl-C then reaches only this program, which may want to go on.
            start_new_session=True,
            creationflags=CREATION_FLAGS,
        )
    except OSError as error:
        raise cannot_run(command[0], error) from None


def in_background(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name="rootbound", daemon=True)
    thread.start()
    return thread


@atexit.register
def stop_all() -> None:
    processes = running.copy()
    for process in processes:
        process.end_input()
    for process in processes:
        process.stop()


def disown_all() -> None:
    starting.release()
    while running:
        running.pop().disown()


if sys.platform != "win32":
    os.register_at_fork(before=starting.acquire, after_in_parent=starting.release, after_in_child=disown_all)
