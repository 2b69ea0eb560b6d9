"""Runs the script that it is given, and ends the process if that reaches for the network.

OFFLINE_EXCEPT_PORT names one port on 127.0.0.1 that it may reach, for a mock API.
"""

import os
import runpy
import sys

MOCK_PORT = os.environ.get("OFFLINE_EXCEPT_PORT")


def is_mock(event: str, arguments: tuple) -> bool:
    address = arguments[1] if event == "socket.connect" else arguments[:2]
    return MOCK_PORT is not None and address in [
        (host, int(MOCK_PORT)) for host in ("127.0.0.1", b"127.0.0.1")
    ]


def forbid_network(event: str, arguments: tuple) -> None:
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        if is_mock(event, arguments):
            return
        # An exception would not do: telemetry code swallows them.
        print(f"{event}{arguments}", file=sys.stderr, flush=True)
        os._exit(1)


sys.addaudithook(forbid_network)
runpy.run_path(sys.argv[1], run_name="__main__")
