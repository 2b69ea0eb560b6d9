"""Runs the Windows binary that ROOTBOUND names, over stdio MCP and as a command."""

import json
import os
import subprocess
from dataclasses import dataclass

import pytest
from system import IS_WINE, LAUNCHER, exact, spelt

NOT_RUN = "needs real Windows: "


def pytest_configure(config):
    config.addinivalue_line("markers", "real_windows(why): wine cannot show this")


def pytest_runtest_setup(item):
    if IS_WINE and (marker := item.get_closest_marker("real_windows")):
        pytest.skip(NOT_RUN + marker.args[0])


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.stats.get("skipped", []):
        terminalreporter.write_line(
            f"NOT RUN {report.nodeid}: {report.longrepr[2].removeprefix('Skipped: ')}"
        )


@dataclass
class Result:
    text: str
    is_error: bool

    @property
    def code(self):
        return self.text.split(":")[0] if self.is_error else "ok"


class Server:
    def __init__(self, process):
        self.process = process
        client = {"name": "tests", "version": "1"}
        self.send("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        assert "result" in self.receive()

    def send(self, method, params):
        self.process.stdin.write(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}) + "\n"
        )
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def start(self, tool, **arguments):
        self.send("tools/call", {"name": tool, "arguments": arguments})

    def finish(self):
        result = self.receive()["result"]
        return Result(result["content"][0]["text"], result.get("isError", False))

    def attempt(self, tool, **arguments):
        self.start(tool, **arguments)
        return self.finish()

    def call(self, tool, **arguments):
        result = self.attempt(tool, **arguments)
        assert not result.is_error, result.text
        return result.text


class Project:
    """A root, with a history and a secret beside it."""

    def __init__(self, top, cache):
        self.top, self.root, self.history = top, top / "project", top / "history"
        self.root.mkdir()
        (top / "outside.txt").write_text("outside secret")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        self.environment["ROOTBOUND_CACHE_DIR"] = spelt(cache)
        self.processes = []

    def write(self, files):
        for name, text in files.items():
            path = exact(self.root / name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())

    def files(self):
        """All that the root holds, temporary files too."""
        root = exact(self.root)
        found = (path for path in root.rglob("*") if path.is_file())
        return {path.relative_to(root).as_posix(): path.read_bytes().decode() for path in found}

    def command(self, arguments, has_history=True):
        history = ["--history", spelt(self.history)] if has_history else []
        return [*LAUNCHER, os.environ["ROOTBOUND"], *arguments, *history]

    def attempt(self, *arguments, has_history=True, cwd=None):
        command, cwd = self.command(arguments, has_history), cwd or self.root
        return subprocess.run(
            command, cwd=cwd, env=self.environment, capture_output=True, encoding="utf-8", check=False
        )

    def run(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def serve(self, *flags, root=None):
        command = self.command(["serve", root or spelt(self.root), *flags])
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.processes.append(subprocess.Popen(command, env=self.environment, encoding="utf-8", **pipes))
        return Server(self.processes[-1])


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache") / "compiled"


@pytest.fixture
def project(tmp_path, cache):
    project = Project(tmp_path, cache)
    yield project
    for process in project.processes:
        process.communicate()
