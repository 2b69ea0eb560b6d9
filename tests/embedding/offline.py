"""Runs the script that it is given, and ends the process if that reaches for the network."""

import os
import runpy
import sys


def forbid_network(event: str, arguments: tuple) -> None:
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        # An exception would not do: telemetry code swallows them.
        print(f"{event}{arguments}", file=sys.stderr, flush=True)
        os._exit(1)


sys.addaudithook(forbid_network)
runpy.run_path(sys.argv[1], run_name="__main__")
