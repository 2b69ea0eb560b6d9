"""Rootbound's tools in CrewAI, called without a model: python crew_tools.py

Run it in a folder that holds data/sales.csv, with `rootbound` on the PATH. To keep CrewAI from
reporting home, set CREWAI_DISABLE_TELEMETRY=true and OTEL_SDK_DISABLED=true.
"""

from crewai_tools import MCPServerAdapter
from mcp import StdioServerParameters

SERVER = StdioServerParameters(
    command="rootbound", args=["serve", "--mount", "data=data:ro", "--mount", "output=output"]
)


def main() -> None:
    # A crew would pass these on, as in Agent(..., tools=tools).
    with MCPServerAdapter(SERVER) as tools:
        print(*(tool.name for tool in tools))

        sales = tools["read_file"].run(path="data/sales.csv")
        section = {"heading": "Figures", "markdown": f"```\n{sales}```"}
        print(tools["write_report"].run(title="Sales", sections=[section], path="output/sales.docx"))

        # The adapter hands a refusal to the agent as text.
        print(tools["write_file"].run(path="data/sales.csv", content=""))
        print(tools["read_file"].run(path="data/../secret.txt"))


if __name__ == "__main__":
    main()
