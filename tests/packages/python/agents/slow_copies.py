"""Runs the agent that its last argument names. Each copy starts late, so that a later call can overtake it."""

import asyncio
import runpy
import sys
import time

import rootbound

DELAYS = {"copy_file": 0.3}


class SlowSandbox(rootbound.Sandbox):
    def call(self, tool, /, **arguments):
        time.sleep(DELAYS.get(tool, 0))
        return super().call(tool, **arguments)

    async def acall(self, tool, /, **arguments):
        await asyncio.sleep(DELAYS.get(tool, 0))
        return await super().acall(tool, **arguments)


rootbound.Sandbox = SlowSandbox
runpy.run_path(sys.argv[-1], run_name="__main__")
