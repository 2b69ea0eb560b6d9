"""A third party's tool, composed over the full component and run with `--component`."""

import json
import os
import subprocess

from support import call, schemas

COMPONENT = ("--component", os.environ["WORD_COUNT"])


def test_it_is_listed_beside_the_others(root):
    offered = schemas(root, "full", *COMPONENT)
    assert offered.pop("word_count")["required"] == ["path"]
    assert offered == schemas(root)


def test_words_that_span_pages_count_once(root):
    for cap in ["2", "1000"]:
        assert call(root, "word_count", {"path": "notes.txt"}, *COMPONENT, "--max-bytes", cap) == "4"
    assert json.loads(call(root, "word_count", {"path": "notes.txt"}, *COMPONENT, "--json")) == {
        "content": "4"
    }


def test_the_grant_binds_it(root):
    assert call(root, "word_count", {"path": "out"}, *COMPONENT).startswith("outside-root: ")
    assert call(root, "word_count", {"path": "notes.txt"}, *COMPONENT, "--deny", "*.txt").startswith(
        "denied: "
    )
    assert call(root, "word_count", {}, *COMPONENT).startswith("invalid-argument: ")


def test_it_is_served_and_forwards_the_other_tools(root):
    command = [os.environ["ROOTBOUND"], "serve", "--root", root, *COMPONENT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(method, **params):
            send(id=method + params.get("name", ""), method=method, params=params)
            return json.loads(server.stdout.readline())["result"]

        ask(
            "initialize",
            protocolVersion="2025-06-18",
            capabilities={},
            clientInfo={"name": "t", "version": "1"},
        )
        send(method="notifications/initialized")
        ask("tools/call", name="write_file", arguments={"path": "new.txt", "content": "a b\tc"})
        counted = ask("tools/call", name="word_count", arguments={"path": "new.txt"})
    assert counted["content"] == [{"type": "text", "text": "3"}]
