"""A Pydantic AI agent whose model takes the turns in ../turns.json. Prints what the model was told."""

import asyncio
import json
from pathlib import Path

import rootbound.pydantic_ai
from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

TURNS = json.loads(Path("../turns.json").read_text())
offered = {}


def results_in(messages):
    return [part for message in messages for part in message.parts if isinstance(part, ToolReturnPart)]


def scripted(messages, info):
    offered.update({tool.name: tool.parameters_json_schema for tool in info.function_tools})
    turn = sum(isinstance(message, ModelResponse) for message in messages)
    if turn == len(TURNS):
        return ModelResponse([TextPart("Done")])
    return ModelResponse([ToolCallPart(*call) for call in TURNS[turn]])


def report(run):
    results = results_in(run.all_messages())
    return {
        "offered": offered,
        "told": [str(result.content) for result in results],
        "failed": [result.outcome == "failed" for result in results],
        "images": [[file.media_type, file.base64] for result in results for file in result.files],
    }


with rootbound.Sandbox(".") as files:
    agent = Agent(FunctionModel(scripted), tools=rootbound.pydantic_ai.tools(files))
    print(json.dumps([report(agent.run_sync("Go")), report(asyncio.run(agent.run("Go")))]))
