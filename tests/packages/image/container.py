"""Runs an OCI archive in a chroot, with the user, folder, environment and command that it asks for."""

import http.client
import itertools
import json
import os
import platform
import signal
import subprocess
from contextlib import closing, contextmanager
from dataclasses import dataclass

PATIENCE = 300
REQUEST_IDS = itertools.count(1)
PLATFORM, ARCHITECTURE = {
    "x86_64": ("linux-x64", "amd64"),
    "aarch64": ("linux-arm64", "arm64"),
}[platform.machine()]


def skopeo(*arguments):
    return subprocess.run(["skopeo", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def address_in(log):
    """Waits until the server listens. A warning before that fails the test."""
    for line in log:
        assert '"level":"INFO"' in line, line
        if address := json.loads(line).get("address"):
            return address
    raise AssertionError("the server ended before it listened")


def send(process, message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)


def request(process, method, parameters):
    """Returns the result of one request over stdio. An error fails the test."""
    send(process, {"id": next(REQUEST_IDS), "method": method, "params": parameters})
    line = process.stdout.readline()
    assert line, process.stderr.read()
    result = json.loads(line).get("result")
    assert result and not result.get("isError"), line
    return result


@dataclass
class Server:
    process: subprocess.Popen
    address: str

    def call(self, token, tool, arguments, host=None):
        """Returns the HTTP status, and the tool's result if that is 200."""
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        if host:
            headers["Host"] = host
        parameters = {"name": tool, "arguments": arguments}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": parameters}
        with closing(http.client.HTTPConnection(self.address, timeout=PATIENCE)) as connection:
            connection.request("POST", "/mcp", json.dumps(message), headers)
            response = connection.getresponse()
            return response.status, json.load(response)["result"] if response.status == 200 else None


class Container:
    def __init__(self, archive, folder):
        self.config = json.loads(skopeo("inspect", "--config", f"oci-archive:{archive}"))["config"]
        self.user, self.group = map(int, self.config["User"].split(":"))
        self.root = folder / "root"
        self.root.mkdir()
        self.root.chmod(0o755)
        blobs = folder / "blobs"
        skopeo("copy", "--quiet", f"oci-archive:{archive}", f"dir:{blobs}")
        for layer in json.loads((blobs / "manifest.json").read_text())["layers"]:
            blob = blobs / layer["digest"].removeprefix("sha256:")
            subprocess.run(["tar", "--numeric-owner", "-xf", blob, "-C", self.root], check=True)

    def enter(self):
        os.chroot(self.root)
        os.chdir(self.config["WorkingDir"])
        os.setgroups([])
        os.setgid(self.group)
        os.setuid(self.user)

    def start(self, arguments, stdin=subprocess.DEVNULL, **variables):
        return subprocess.Popen(
            [*self.config["Entrypoint"], *arguments],
            env=dict(entry.split("=", 1) for entry in self.config["Env"]) | variables,
            preexec_fn=self.enter,  # noqa: PLW1509 (the tests start no threads)
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments):
        with self.start(arguments) as process:
            try:
                stdout, stderr = process.communicate(timeout=PATIENCE)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def default_command(self):
        """A chroot shares the machine's network, so the address becomes a free port on loopback."""
        command = list(self.config["Cmd"])
        command[command.index("--http") + 1] = "127.0.0.1:0"
        return command

    def stop(self, process):
        process.send_signal(signal.Signals[self.config["StopSignal"]])
        return process.wait(PATIENCE)

    @contextmanager
    def serving(self, **variables):
        with self.start(self.default_command(), **variables) as process:
            try:
                yield Server(process, address_in(process.stderr))
            finally:
                process.kill()

    @contextmanager
    def serving_stdio(self, arguments):
        """Yields a function that calls a tool."""
        client = {"name": "image-test", "version": "1"}
        greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        with self.start(arguments, stdin=subprocess.PIPE) as process:
            try:
                request(process, "initialize", greeting)
                send(process, {"method": "notifications/initialized"})
                yield lambda tool, given: request(process, "tools/call", {"name": tool, "arguments": given})
            finally:
                process.kill()
