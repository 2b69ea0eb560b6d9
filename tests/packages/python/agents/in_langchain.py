"""A LangChain agent whose model takes the turns in ../turns.json. Prints what the model was told."""

import asyncio
import json
from pathlib import Path

import rootbound.langchain
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool

TURNS = json.loads(Path("../turns.json").read_text())
offered = {}


class Scripted(BaseChatModel):
    _llm_type = property(lambda _: "scripted")

    def bind_tools(self, tools, **_):
        offered.update({tool.name: convert_to_openai_tool(tool)["function"]["parameters"] for tool in tools})
        return self

    def _generate(self, messages, *_, **__):
        turn = sum(message.type == "ai" for message in messages)
        calls = [
            {"name": name, "args": args, "id": f"{turn}.{index}"}
            for index, (name, args) in enumerate([*TURNS, []][turn])
        ]
        return ChatResult(generations=[ChatGeneration(message=AIMessage("Done", tool_calls=calls))])


def report(state):
    results = [message for message in state["messages"] if message.type == "tool"]
    blocks = [block for result in results for block in result.content_blocks]
    return {
        "offered": offered,
        "told": [result.text for result in results],
        "failed": [result.status == "error" for result in results],
        "images": [[block["mime_type"], block["base64"]] for block in blocks if block["type"] == "image"],
    }


with rootbound.Sandbox(".") as files:
    agent = create_agent(Scripted(), tools=rootbound.langchain.tools(files))
    task = {"messages": [("user", "Go")]}
    print(json.dumps([report(agent.invoke(task)), report(asyncio.run(agent.ainvoke(task)))]))
