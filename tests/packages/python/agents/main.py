"""Runs the agent that its first argument names, once for each job in the second, which is JSON."""

import asyncio
import json
import runpy
import sys
import time
from pathlib import Path

from rootbound import Sandbox


def delay(tool, arguments):
    """A write of this text starts late, so that a later call would overtake it if nothing kept the order."""
    return 0.3 if tool in ("write_file", "apply_patch") and "first draft" in str(arguments) else 0


class SlowSandbox(Sandbox):
    def call(self, tool, /, **arguments):
        time.sleep(delay(tool, arguments))
        return super().call(tool, **arguments)

    async def acall(self, tool, /, **arguments):
        await asyncio.sleep(delay(tool, arguments))
        return await super().acall(tool, **arguments)

    def _call_for_json(self, tool, arguments):
        time.sleep(delay(tool, arguments))
        return super()._call_for_json(tool, arguments)


agent = runpy.run_path(f"{Path(__file__).parent}/in_{sys.argv[-2]}.py")
for job in json.loads(sys.argv[-1]):
    with SlowSandbox(job["root"], history={"dir": job["history"]}) as files:
        running = agent[job["entry"]](files, job["api"], job["url"])
        if asyncio.iscoroutine(running):
            asyncio.run(running)
