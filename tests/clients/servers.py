"""Rootbound's HTTP server and nginx, on free loopback ports."""

import json
import os
import re
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
from sdks import PATIENCE

ROOTBOUND = os.environ["ROOTBOUND"]
MANUAL = Path(__file__).parents[2] / "docs/deploy.md"


@dataclass
class Replica:
    process: subprocess.Popen
    address: str

    def calls(self, tool):
        """How many calls of this tool it has carried out."""
        metrics = httpx2.get(f"http://{self.address}/metrics", timeout=PATIENCE, trust_env=False).text
        count = re.search(rf'calls_total{{tool="{tool}",outcome="ok"}} (\d+)', metrics)
        return int(count[1]) if count else 0


def wait_until(what, holds):
    deadline = time.monotonic() + PATIENCE
    while not (found := holds()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.01)
    return found


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def replica(log, *flags):
    command = [ROOTBOUND, "serve", "--http", "127.0.0.1:0", *flags]
    environment = os.environ | {"ROOTBOUND_LOG": "info"}
    with log.open("w") as stderr, running(command, stderr=stderr, env=environment) as process:

        def address():
            assert process.poll() is None, log.read_text()
            whole_lines = log.read_text().split("\n")[:-1]
            return next(filter(None, (json.loads(line).get("address") for line in whole_lines)), None)

        yield Replica(process, wait_until("the server listens", address))


@contextmanager
def nginx(prefix, replicas):
    """Runs the configuration in the manual, with these replicas. Yields its URL."""
    [site] = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    # nginx takes over a socket that is already listening, so nobody can take its port in between.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        address = "{}:{}".format(*listener.getsockname())
        actual = dict(
            zip(["8080", "8081", "8082"], [address, *(one.address for one in replicas)], strict=True)
        )
        site, count = re.subn(r"127\.0\.0\.1:(\d+)", lambda found: actual[found[1]], site)
        assert count == len(actual)
        kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        folders = "".join(f"{kind}_temp_path {kind};\n" for kind in kinds)
        # Started by root, its worker would become a user who cannot enter the test's folder.
        user = "user root;\n" if os.geteuid() == 0 else ""
        prefix.mkdir()
        (prefix / "nginx.conf").write_text(
            f"{user}daemon off;\npid nginx.pid;\nevents {{}}\nhttp {{\naccess_log off;\n{folders}{site}}}\n"
        )
        command = ["nginx", "-p", prefix, "-c", "nginx.conf", "-e", "stderr"]
        environment = os.environ | {"NGINX": f"{listener.fileno()};"}
        with running(command, env=environment, pass_fds=[listener.fileno()]):
            listener.close()
            yield f"http://{address}/mcp"
