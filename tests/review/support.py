"""A project with a real history, agents that make it over MCP, and `rootbound review` on it."""

import http.client
import json
import os
import shutil
import struct
import subprocess
import zlib
from pathlib import Path
from urllib.parse import urlsplit

ROOTBOUND = os.environ["ROOTBOUND"]


def launch(playwright):
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH"
    return playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


class Agent:
    """One MCP session on stdio."""

    def __init__(self, process: subprocess.Popen, client: str):
        self.process = process
        client_info = {"name": client, "version": "1"}
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client_info)
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method: str, **params) -> dict:
        self.send({"id": 1, "method": method, "params": params})
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool: str, is_held: bool = False, **arguments) -> str:
        result = self.ask("tools/call", name=tool, arguments=arguments)
        text = result["content"][0]["text"]
        assert text.startswith("held") if is_held else not result.get("isError"), text
        return text

    def write(self, path: str, content: str, is_held: bool = False) -> None:
        self.call("write_file", is_held, path=path, content=content, as_is=True)

    def edit(self, path: str, old: str, new: str, is_held: bool = False) -> None:
        self.call("edit_file", is_held, path=path, edits=[{"old_text": old, "new_text": new}])

    def copy(self, source: str, destination: str, is_held: bool = False) -> None:
        self.call("copy_file", is_held, source=source, destination=destination, overwrite=True)


class Review:
    def __init__(self, process: subprocess.Popen):
        self.process = process
        self.address = process.stdout.readline().strip()
        assert self.address, process.stderr.read()
        parts = urlsplit(self.address)
        self.port, self.path, self.origin = parts.port, parts.path, f"http://{parts.netloc}"

    def request(self, method: str, path: str, headers: dict, body: bytes | None = None):
        """Returns the response, with its text as `text`."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=20)
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def post(self, question: dict, **headers):
        headers = {"Origin": self.origin, "Content-Type": "application/json", **headers}
        given = {name: value for name, value in headers.items() if value is not None}
        return self.request("POST", f"{self.path}api", given, json.dumps(question).encode())

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(20)


class Project:
    def __init__(self, folder: Path, name: str = "project"):
        self.root, self.state = folder / name, folder / "state"
        self.root.mkdir()
        self.processes = []

    def start(self, *arguments, **options) -> subprocess.Popen:
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = [ROOTBOUND, *arguments, "--history", self.state]
        self.processes.append(subprocess.Popen(command, cwd=self.root, text=True, **pipes, **options))
        return self.processes[-1]

    def run(self, *arguments) -> str:
        process = self.start(*arguments)
        output, errors = process.communicate()
        assert process.returncode == 0, errors
        return output

    def agent(self, *flags, client: str = "test-agent") -> Agent:
        return Agent(self.start("serve", self.root, *flags), client)

    def review(self, *flags) -> Review:
        return Review(self.start("review", "--no-open", *flags))

    def log(self) -> list[dict]:
        return [json.loads(line) for line in self.run("log", "--json").splitlines()]

    def history(self) -> Path:
        [folder] = self.state.glob("*.rootbound-history")
        return folder

    def put(self, name: str, content: str | bytes) -> None:
        """A person's own change."""
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name: str) -> str | None:
        return (self.root / name).read_text() if (self.root / name).exists() else None

    def close(self) -> None:
        for process in self.processes:
            with process:
                process.kill()


def numbered(count: int) -> str:
    return "".join(f"line {number}\n" for number in range(1, count + 1))


def png(width: int, height: int, colour=lambda x, y: (30, 120, 80)) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + b"".join(bytes(colour(x, y)) for x in range(width)) for y in range(height))
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunks = [chunk(b"IHDR", header), chunk(b"IDAT", zlib.compress(rows)), chunk(b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


def card(page, name: str):
    return page.get_by_role("region", name=name, exact=True)


def button(within, name: str):
    return within.get_by_role("button", name=name, exact=True)


def tab(page, name: str):
    return page.locator(".tabs").get_by_role("link", name=name)
