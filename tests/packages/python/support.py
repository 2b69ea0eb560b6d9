"""What the tests of the Python package share."""

import base64
import ctypes
import fcntl
import os
import select
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

HERE = Path(__file__).parent
CHECKOUT = HERE.parents[2]
COMMAND = Path(sys.executable).with_name("rootbound")
SECRET = "the launch code"
LONG_TEXT = "".join(f"row {number:015}\n" for number in range(80_000))
PAGE_BYTES = 39_000
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


def run(*command, **options):
    options.setdefault("input", "")
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)


def output_of(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def offline(script, *arguments, cwd, home, port=None):
    """Runs a script that must reach for no network but the mock API's port, and returns what it prints."""
    settings = {
        "ANTHROPIC_API_KEY": "mock",
        "OPENAI_API_KEY": "mock",
        "CREWAI_DISABLE_TELEMETRY": "true",
        "CREWAI_TRACING_ENABLED": "false",
        "LANGSMITH_TRACING": "false",
        "OPENAI_AGENTS_DISABLE_TRACING": "true",
        "OTEL_SDK_DISABLED": "true",
        "no_proxy": "127.0.0.1",
        # CrewAI keeps files in the home folder.
        "HOME": str(home),
        "XDG_DATA_HOME": str(home),
        "XDG_STATE_HOME": str(home / "state"),
    }
    if port:
        settings["OFFLINE_EXCEPT_PORT"] = str(port)
    uses_crewai = "crewai" in arguments or "crewai" in script.read_text()
    python = os.environ["CREWAI_PYTHON"] if uses_crewai else sys.executable
    guard = CHECKOUT / "tests/embedding/offline.py"
    return output_of(python, guard, script, *arguments, cwd=cwd, env={**os.environ, **settings})


def children():
    return psutil.Process().children()


def has_ended(process):
    """An orphan stays a zombie where nothing reaps it, as in a container."""
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


@contextmanager
def writers_held_up(root):
    """Takes the root's write lock. Yields a check of whether a write is waiting for it."""
    folder = os.open(root, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    try:
        # A write that waits keeps opening the root, to try the lock.
        yield lambda: is_opened_soon(root)
    finally:
        os.close(folder)


def is_opened_soon(folder):
    in_open = 0x20
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_CLOEXEC), "rb") as events:
        assert libc.inotify_add_watch(events.fileno(), bytes(folder), in_open) >= 0
        ready, _, _ = select.select([events], [], [], 0.5)
    return bool(ready)


def script_at(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path
