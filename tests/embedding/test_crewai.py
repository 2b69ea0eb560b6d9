"""CrewAI's own MCP clients against `rootbound serve`, with no model and no network."""

import json
import os
import sys
from pathlib import Path

import docx
import pytest
from support import EXAMPLES, SECRET, output_of, schemas

HERE = Path(__file__).parent
HISTORY_TOOLS = {"list_changes", "undo_changes"}
SALES = "region,total\nnorth,12\n"


@pytest.fixture
def crew(tmp_path):
    """Runs a script in a crew's folder, which is `tmp_path`, and returns the lines that it prints."""
    for folder in ["bin", "data", "home"]:
        (tmp_path / folder).mkdir()
    (tmp_path / "bin/rootbound").symlink_to(os.environ["ROOTBOUND"])
    (tmp_path / "data/sales.csv").write_text(SALES)
    (tmp_path / "secret.txt").write_text(SECRET)
    # CrewAI keeps files in the home folder. The server is spared compiling its component again.
    (tmp_path / "home/.cache").symlink_to(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    schemas(tmp_path / "data")
    environment = {
        "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}",
        "HOME": str(tmp_path / "home"),
        "PYTHONPYCACHEPREFIX": os.environ["PYTHONPYCACHEPREFIX"],
        "CREWAI_DISABLE_TELEMETRY": "true",
        "CREWAI_TRACING_ENABLED": "false",
        "OTEL_SDK_DISABLED": "true",
    }

    def run(script: Path) -> list[str]:
        return output_of(
            sys.executable, HERE / "offline.py", script, cwd=tmp_path, env=environment
        ).splitlines()

    return run


def test_the_adapter_reads_data_and_writes_a_report(crew, tmp_path):
    names, report, write, escape = crew(EXAMPLES / "crewai/crew_tools.py")
    assert set(names.split()) == schemas(tmp_path / "data").keys() | HISTORY_TOOLS
    assert "output/sales.docx" in report
    text = "\n".join(paragraph.text for paragraph in docx.Document(tmp_path / "output/sales.docx").paragraphs)
    assert "Figures" in text and "north,12" in text
    assert write.startswith("read-only: ") and (tmp_path / "data/sales.csv").read_text() == SALES
    assert escape.startswith("outside-root: ")


def test_a_short_command_line_keeps_the_names_of_an_agents_own_tools(crew, tmp_path):
    mounts = {
        "data": {"path": f"{tmp_path}/data", "readOnly": True},
        "output": {"path": f"{tmp_path}/output"},
    }
    (tmp_path / "crew.yaml").write_text(json.dumps({"mounts": mounts}))
    # CrewAI prints its progress first.
    names, read = json.loads(crew(HERE / "crew_native.py")[-1])
    offered = schemas(tmp_path / "data").keys() | HISTORY_TOOLS
    assert set(names) == {f"rootbound_serve_config_crew_yaml_{name}" for name in offered}
    assert read == SALES
