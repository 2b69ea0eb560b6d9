"""A crew whose model takes the turns in ../turns.json. Prints what the model was told."""

import asyncio
import json
from pathlib import Path

import rootbound.crewai
from crewai import Agent, BaseLLM, Crew, Task

TURNS = json.loads(Path("../turns.json").read_text())
report = {}


class Scripted(BaseLLM):
    def supports_function_calling(self):
        return True

    def get_context_window_size(self):
        """For a small window, CrewAI would put a long result in a file and show only its start."""
        return 1_000_000

    def call(self, messages, tools=None, *_, **__):
        report["offered"] = {tool["function"]["name"]: tool["function"]["parameters"] for tool in tools}
        report["told"] = [message["content"] for message in messages if message["role"] == "tool"]
        turn = sum("tool_calls" in message for message in messages)
        if turn == len(TURNS):
            return "Done"
        functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in TURNS[turn]]
        return [
            {"id": f"{turn}.{index}", "type": "function", "function": function}
            for index, function in enumerate(functions)
        ]

    async def acall(self, *arguments, **named):
        return self.call(*arguments, **named)


def crew(files):
    tools = [*rootbound.crewai.tools(files), rootbound.crewai.OutputFileReadTool()]
    agent = Agent(role="Clerk", goal="Files", backstory="None", llm=Scripted(model="scripted"), tools=tools)
    task = Task(description="Go", expected_output="Done", agent=agent)
    return Crew(agents=[agent], tasks=[task], cache=True)


with rootbound.Sandbox(".") as files:
    crew(files).kickoff()
    first = report.copy()
    report.clear()
    asyncio.run(crew(files).akickoff())
    print()
    print(json.dumps([first, report]))
