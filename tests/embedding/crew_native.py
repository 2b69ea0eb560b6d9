"""Resolves a server as `Agent(mcps=[...])` does, without the model that an agent needs."""

import json

from crewai.events import crewai_event_bus
from crewai.mcp import MCPServerStdio
from crewai.mcp.tool_resolver import MCPToolResolver
from crewai.utilities.logger import Logger
from crewai.utilities.string_utils import sanitize_tool_name

server = MCPServerStdio(command="rootbound", args=["serve", "--config", "crew.yaml"])
resolved = MCPToolResolver(agent=None, logger=Logger()).resolve([server])
tools = {sanitize_tool_name(tool.name): tool for tool in resolved}
read = tools["rootbound_serve_config_crew_yaml_read_file"].run(path="data/sales.csv")
# Progress is printed on other threads, and must not come after the result.
crewai_event_bus.flush()
print(json.dumps([list(tools), read]))
