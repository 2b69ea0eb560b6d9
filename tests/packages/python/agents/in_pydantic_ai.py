"""A Pydantic AI agent with our tools."""

import rootbound.pydantic_ai
from pydantic_ai import Agent
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider


def agent(files, api, url):
    if api == "messages":
        provider = AnthropicProvider(base_url=url)
        model = AnthropicModel("claude-sonnet-5-5", provider=provider, settings={"max_tokens": 1000})
    else:
        model = OpenAIChatModel("gpt-5.1", provider=OpenAIProvider(base_url=f"{url}/v1"))
    return Agent(model, tools=rootbound.pydantic_ai.tools(files))


def run(files, api, url):
    agent(files, api, url).run_sync("Go")


async def arun(files, api, url):
    await agent(files, api, url).run("Go")
