"""A LangChain agent with our tools, and a deep agent with our backend and an undo."""

import rootbound.deepagents
import rootbound.langchain
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI

TASK = {"messages": [("user", "Go")]}


def model(api, url):
    if api == "messages":
        return ChatAnthropic(model="claude-sonnet-5-5", base_url=url, max_tokens=1000)
    return ChatOpenAI(model="gpt-5.1", base_url=f"{url}/v1", use_responses_api=api == "responses")


def deep_agent(files, api, url):
    undo = [tool for tool in rootbound.langchain.tools(files) if tool.name == "undo_changes"]
    return create_deep_agent(model(api, url), tools=undo, backend=rootbound.deepagents.Backend(files))


def run(files, api, url):
    create_agent(model(api, url), rootbound.langchain.tools(files)).invoke(TASK)


async def arun(files, api, url):
    await create_agent(model(api, url), rootbound.langchain.tools(files)).ainvoke(TASK)


def run_deep(files, api, url):
    deep_agent(files, api, url).invoke(TASK)


async def arun_deep(files, api, url):
    await deep_agent(files, api, url).ainvoke(TASK)
