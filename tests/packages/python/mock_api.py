"""Stands in for Anthropic's and OpenAI's APIs on loopback, with a model that follows a script.

A request that breaks one of the provider's documented rules gets status 400.
"""

import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

IMAGE_TYPES = {"image/png", "image/jpeg", "image/gif", "image/webp"}
BUILT_IN_NAMES = {"text_editor_20250728": "str_replace_based_edit_tool", "memory_20250818": "memory"}
NOT_IN_STRICT_FOR_CLAUDE = {"minimum", "maximum", "multipleOf", "minLength", "maxLength", "maxItems"}
EMPTY_VALUES = {"string": "", "integer": 0, "boolean": False, "array": []}


class BadRequest(Exception):
    pass


def require(condition, rule):
    if not condition:
        raise BadRequest(rule)


@dataclass
class Told:
    """A tool's result, as the model gets it. `failed` is None where the API has no place for that."""

    text: str
    failed: bool | None = None
    images: list = field(default_factory=list)


class Conversation:
    """Runs `script`, which yields each turn's calls as (name, arguments), and is sent the results."""

    def __init__(self, script):
        self.script = script
        self.offered = {}
        self.waiting = []
        self.turns = 0
        self.is_done = False
        self.error = None

    def answer(self, api, request):
        # A request that continues one of Anthropic's threads has that thread's tools.
        if "tools" in request or request.get("thread", {}).get("type") != "continue":
            self.offered = api.tools(request.get("tools", []))
        results = api.results(request)
        require(results.keys() >= set(self.waiting), "every call needs a result")
        try:
            turn = self.script.send([results[call_id] for call_id in self.waiting] or None)
        except StopIteration:
            turn = []
            self.is_done = True
        self.turns += 1
        self.waiting = [f"call_{self.turns}_{index}" for index in range(len(turn))]
        calls = []
        for call_id, (name, arguments) in zip(self.waiting, turn, strict=True):
            tool = self.offered[name]
            calls.append(
                (call_id, name, completed(arguments, tool["schema"]) if tool["strict"] else arguments)
            )
        return {"id": f"{api.id_prefix}{self.turns}", "model": request["model"], **api.reply(calls)}


def completed(value, schema):
    """In strict mode a model must give every required argument, and only values that the schema allows."""
    if "anyOf" in schema:
        return value
    if value is None:
        value = EMPTY_VALUES[schema["type"]]
    assert value in schema.get("enum", [value]), f"{value!r} is not in {schema}"
    if schema["type"] == "array":
        return [completed(item, schema["items"]) for item in value]
    if schema["type"] == "object":
        names = dict.fromkeys([*schema.get("required", []), *value])
        return {name: completed(value.get(name), schema["properties"][name]) for name in names}
    return value


def within(schema):
    """Yields a schema and all that are nested in it."""
    yield schema
    nested = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for inner in [*nested, *schema.get("anyOf", []), *([schema["items"]] if "items" in schema else [])]:
        yield from within(inner)


def by_name(tools):
    """Checks what both providers ask of tools, given as (name, schema, strict)."""
    for name, schema, strict in tools:
        require(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name), f"{name} is not a valid name")
        require(schema is None or schema["type"] == "object", f"{name} must take an object")
        for part in within(schema) if strict else []:
            is_closed = part.get("type") != "object" or part.get("additionalProperties") is False
            require(is_closed, f"{name} is strict, and needs additionalProperties: false")
    named = {name: {"schema": schema, "strict": strict} for name, schema, strict in tools}
    require(len(named) == len(tools), "names must be unique")
    return named


def strict_parts(tools):
    return [part for tool in tools.values() if tool["strict"] for part in within(tool["schema"])]


def optional_in(part):
    return part.get("properties", {}).keys() - part.get("required", [])


def blocks_of(content, text_type="text"):
    return [{"type": text_type, "text": content}] if isinstance(content, str) else content


def told(blocks, text_type, image_type, image_of, failed=None):
    for block in blocks:
        require(block["type"] in (text_type, image_type), f"this result cannot hold {block['type']}")
    images = [image_of(block) for block in blocks if block["type"] == image_type]
    require(all(media_type in IMAGE_TYPES for media_type, _ in images), "unsupported image type")
    return Told("".join(block["text"] for block in blocks if block["type"] == text_type), failed, images)


def from_data_url(url):
    return tuple(url.removeprefix("data:").split(";base64,"))


class Messages:
    id_prefix = "msg_"

    def tools(self, given):
        for tool in given:
            is_custom = tool.get("type", "custom") == "custom"
            require(is_custom or BUILT_IN_NAMES.get(tool["type"]) == tool["name"], "wrong name for its type")
            require(is_custom == ("input_schema" in tool), "a custom tool has a schema, and no other has")
        tools = by_name([(tool["name"], tool.get("input_schema"), tool.get("strict")) for tool in given])
        parts = strict_parts(tools)
        unions = [part for part in parts if "anyOf" in part or isinstance(part.get("type"), list)]
        require(sum(bool(tool["strict"]) for tool in tools.values()) <= 20, "over 20 strict tools")
        require(sum(len(optional_in(part)) for part in parts) <= 24, "over 24 optional parameters")
        require(len(unions) <= 16, "over 16 parameters with union types")
        require(not any(NOT_IN_STRICT_FOR_CLAUDE & part.keys() for part in parts), "unsupported constraint")
        return tools

    def results(self, request):
        """Only the last message can answer the last turn's calls."""
        blocks = blocks_of(request["messages"][-1]["content"])
        results = [block for block in blocks if block["type"] == "tool_result"]
        require(blocks[: len(results)] == results, "results must come first in their message")
        return {result["tool_use_id"]: self.result(result) for result in results}

    def result(self, result):
        def image_of(block):
            return block["source"]["media_type"], block["source"]["data"]

        content = result.get("content", "")
        require(isinstance(content, str) or all(block.get("text") != "" for block in content), "empty block")
        require(content or not result.get("is_error"), "an error needs content")
        return told(blocks_of(content), "text", "image", image_of, result.get("is_error", False))

    def reply(self, calls):
        uses = [{"type": "tool_use", "id": id_, "name": name, "input": input_} for id_, name, input_ in calls]
        return {
            "type": "message",
            "role": "assistant",
            "content": uses or [{"type": "text", "text": "Done"}],
            "stop_reason": "tool_use" if calls else "end_turn",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }


def openai_tools(given):
    tools = by_name([(tool["name"], tool.get("parameters"), tool.get("strict")) for tool in given])
    require(len(tools) <= 128, "over 128 tools")
    require(not any(map(optional_in, strict_parts(tools))), "in strict mode, every property is required")
    return tools


class ChatCompletions:
    id_prefix = "chatcmpl-"

    def tools(self, given):
        return openai_tools([tool["function"] for tool in given])

    def results(self, request):
        """A tool's message holds only text. An image in a later user message counts for the last result."""
        results = {}
        last = None
        for message in request["messages"]:
            blocks = blocks_of(message.get("content") or "")
            if message["role"] == "tool":
                last = results[message["tool_call_id"]] = told(blocks, "text", None, None)
            elif message["role"] == "user" and last:
                urls = [block["image_url"]["url"] for block in blocks if block["type"] == "image_url"]
                last.images += map(from_data_url, urls)
        return results

    def reply(self, calls):
        message = {"role": "assistant", "content": None if calls else "Done"}
        for id_, name, arguments in calls:
            function = {"name": name, "arguments": json.dumps(arguments)}
            message.setdefault("tool_calls", []).append({"id": id_, "type": "function", "function": function})
        return {
            "object": "chat.completion",
            "created": 1,
            "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }


class Responses:
    id_prefix = "resp_"

    def tools(self, given):
        return openai_tools([{"name": tool["type"], **tool} for tool in given])

    def results(self, request):
        results = {}
        for item in request["input"]:
            if item.get("type") == "function_call_output":
                blocks = blocks_of(item["output"], "input_text")
                results[item["call_id"]] = told(
                    blocks, "input_text", "input_image", lambda block: from_data_url(block["image_url"])
                )
            elif item.get("type") == "apply_patch_call_output":
                require(item["status"] in ("completed", "failed"), "unknown status")
                results[item["call_id"]] = Told(item.get("output", ""), item["status"] == "failed")
        return results

    def reply(self, calls):
        output = []
        for id_, name, arguments in calls:
            call = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
            if name == "apply_patch":
                call = {"type": "apply_patch_call", "operation": arguments}
            output.append({"id": f"item_{id_}", "call_id": id_, "status": "completed", **call})
        text = {"type": "output_text", "text": "Done", "annotations": []}
        done = {
            "type": "message",
            "id": "msg_1",
            "role": "assistant",
            "status": "completed",
            "content": [text],
        }
        return {"object": "response", "created_at": 1, "status": "completed", "output": output or [done]}


APIS = {"messages": Messages(), "chat/completions": ChatCompletions(), "responses": Responses()}


@contextmanager
def serving(conversations):
    """Yields the port. The base URL of a conversation ends with its index in the list."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            index, api = re.match(r"/(\d+)/v1/([^?]+)", self.path).groups()
            conversation = conversations[int(index)]
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if api == "messages/count_tokens":
                self.reply(200, {"input_tokens": 1})
                return
            try:
                self.reply(200, conversation.answer(APIS[api], request))
            except Exception as error:  # noqa: BLE001
                # The test raises the first error again, since a framework may retry or swallow it.
                conversation.error = conversation.error or error
                self.reply(400, {"error": {"type": "invalid_request_error", "message": repr(error)}})

        def reply(self, status, body):
            data = json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
