"""MCP's conformance suite. Every scenario in it is either required here or left out for a reason."""

import json
import os
import re
import subprocess
from fnmatch import fnmatch
from pathlib import Path

import pytest
from sdks import NEWEST, PATIENCE
from servers import replica

# Each package, its flags, and the scenarios that must pass. Only the pre-release has the newest revision.
SUITES = {
    "@modelcontextprotocol/conformance": (
        [],
        {"server-initialize", "ping", "tools-list", "dns-rebinding-protection"},
    ),
    "conformance-next": (
        ["--spec-version", NEWEST],
        {"server-stateless", "tools-list", "caching", "http-header-validation", "dns-rebinding-protection"},
    ),
}

SCENARIOS_LEFT_OUT = {
    "they call the suite's fixture tools": [
        "tools-call-*",
        "elicitation-*",
        "input-required-result-*",
        "json-schema-2020-12",
        "http-custom-header-server-validation",
    ],
    "they need a capability that Rootbound does not declare": [
        "resources-*",
        "sep-2164-resource-not-found",
        "prompts-*",
        "completion-complete",
        "logging-set-level",
    ],
    "they are about event streams, and Rootbound answers with plain JSON": ["server-sse-*"],
}

# In scenarios that are required.
CHECKS_LEFT_OUT = {
    "they call the suite's fixture tools": [
        "sep-2575-server-rejects-undeclared-capability",
        "sep-2575-missing-capability-http-400",
    ],
    "they need a capability that Rootbound does not declare": ["sep-2549-prompts-*", "sep-2549-resources-*"],
}


def is_left_out(name, reasons):
    return any(fnmatch(name, pattern) for patterns in reasons.values() for pattern in patterns)


@pytest.mark.parametrize("package", SUITES)
def test_the_scenarios_that_need_no_fixtures_pass(package, tmp_path):
    flags, required = SUITES[package]
    program = Path(os.environ["ROOTBOUND_NODE_PACKAGES"], "node_modules", package, "dist/index.js")
    with replica(tmp_path / "server.log", "--root", tmp_path / "root") as server:
        command = ["node", program, "server", "--url", f"http://{server.address}/mcp", "--suite", "all"]
        # Its exit status counts the scenarios that are left out, so its reports are read instead.
        subprocess.run(
            [*command, *flags, "--output-dir", tmp_path / "reports"], timeout=PATIENCE, check=False
        )

    reports = {
        re.fullmatch(r"server-(.+)-\d{4}-\d\d-\d\dT.*", folder.name)[1]: folder / "checks.json"
        for folder in (tmp_path / "reports").iterdir()
    }
    assert {name for name in reports if not is_left_out(name, SCENARIOS_LEFT_OUT)} == required
    for name in required:
        checks = json.loads(reports[name].read_text())
        checks = [check for check in checks if not is_left_out(check["id"], CHECKS_LEFT_OUT)]
        assert [check for check in checks if check["status"] in ("FAILURE", "WARNING")] == [], name
        assert any(check["status"] == "SUCCESS" for check in checks), name
