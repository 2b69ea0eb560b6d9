"""The official MCP clients behind one blocking interface, so that each scenario is written once.

A server is `{command, args, env}` for stdio, or `{url, headers}` for HTTP.
"""

import json
import re
import subprocess
from contextlib import ExitStack, asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

HANDSHAKE = "2025-11-25"
NEWEST = "2026-07-28"
# Seconds until a test gives up. No passing test comes near it.
PATIENCE = 120
NOTICE = re.compile(r'\[Showed .* fetch_full_result with cursor "(.+)"\]')


class ToolError(Exception):
    """The tool answered, with an error."""


class NoAnswer(Exception):
    """The request failed below the tool, so it may or may not have been carried out."""


class Agent:
    def __init__(self, list_tools, call_tool):
        self._list_tools, self._call_tool = list_tools, call_tool

    def tools(self):
        return {tool["name"]: tool for tool in self._list_tools()["tools"]}

    def call(self, tool, **arguments):
        result = self._call_tool(tool, arguments)
        [block] = result["content"]
        if result.get("isError"):
            raise ToolError(block["text"])
        return block["text"]

    def pages(self, path):
        """A text file's pages, read as a model does: by the notice in the last line."""
        text = self.call("read_file", path=path)
        for _ in range(10_000):
            content, _, last_line = text.rpartition("\n")
            notice = NOTICE.fullmatch(last_line)
            if not notice:
                yield text
                return
            yield content
            text = self.call("fetch_full_result", cursor=notice[1])
        raise AssertionError(f"the pages of {path} do not end")


@asynccontextmanager
async def python_client(mode, server):
    connect = partial(Client, mode=mode, read_timeout_seconds=PATIENCE)
    if "url" not in server:
        async with connect(StdioServerParameters(**server)) as client:
            yield client
        return
    async with (
        httpx2.AsyncClient(headers=server["headers"], timeout=PATIENCE, trust_env=False) as http,
        connect(streamable_http_client(server["url"], http_client=http)) as client,
    ):
        yield client


@contextmanager
def python(mode, revision, server):
    with ExitStack() as stack:
        portal = stack.enter_context(start_blocking_portal())
        client = stack.enter_context(portal.wrap_async_context_manager(python_client(mode, server)))
        assert client.protocol_version == revision

        def ask(method, *arguments):
            try:
                return portal.call(method, *arguments).model_dump(by_alias=True)
            except MCPError as error:
                raise NoAnswer(error) from error

        yield Agent(partial(ask, client.list_tools), partial(ask, client.call_tool))


@contextmanager
def typescript(major, options, revision, server):
    setup = json.dumps({"major": major, "options": options, "server": server})
    command = ["node", Path(__file__).with_name("bridge.mjs"), setup]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as node:

        def ask(method, params=None):
            print(json.dumps({"method": method, "params": params or {}}), file=node.stdin, flush=True)
            answer = json.loads(node.stdout.readline())
            if "error" in answer:
                raise NoAnswer(answer["error"])
            return answer["result"]

        if revision:
            assert ask("getNegotiatedProtocolVersion") == revision
        yield Agent(
            partial(ask, "listTools"),
            lambda name, arguments: ask("callTool", {"name": name, "arguments": arguments}),
        )
    assert node.returncode == 0


SDKS = {
    "python-handshake": partial(python, "legacy", HANDSHAKE),
    "python-newest": partial(python, "auto", NEWEST),
    # Version 1 has only the handshake, and does not tell what was agreed.
    "typescript1-handshake": partial(typescript, 1, {}, None),
    "typescript2-handshake": partial(typescript, 2, {}, HANDSHAKE),
    "typescript2-newest": partial(typescript, 2, {"versionNegotiation": {"mode": "auto"}}, NEWEST),
}
