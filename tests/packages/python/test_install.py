"""The wheel in empty environments outside the checkout, and how it is built."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support import CHECKOUT, SECRET, output_of, run

FROM_DIST = ["--no-index", "--find-links", os.environ["DIST"]]
# Nothing can be found by name: neither Rust nor the command.
NO_PATH = {**os.environ, "PATH": "/nonexistent"}
PLAIN_PYTHON = os.path.realpath(sys.executable)
WHICH_BINARY = "import rootbound; rootbound.Sandbox('.').close(); print(rootbound._binary.find_binary())"


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty environment")
    output_of(PLAIN_PYTHON, "-m", "venv", folder)
    output_of(folder / "bin/python", "-m", "pip", "install", *FROM_DIST, "rootbound", env=NO_PATH)
    return folder


@pytest.fixture(params=["command", "module", "uvx"])
def command(request, environment):
    uvx = Path(os.environ["UV"]).with_name("uvx")
    return {
        "command": [environment / "bin/rootbound"],
        "module": [environment / "bin/python", "-m", "rootbound"],
        "uvx": [uvx, "--no-cache", "--python", PLAIN_PYTHON, *FROM_DIST, "rootbound"],
    }[request.param]


def ask(server, method, **params):
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin)
    server.stdin.flush()
    return json.loads(server.stdout.readline())["result"]


def test_the_command_serves_a_job_refuses_an_escape_and_undoes(command, root, tmp_path):
    (root / "sales.csv").write_text("north,12\n")
    env = {**NO_PATH, "XDG_STATE_HOME": str(tmp_path / "state")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "serve", root], env=env, cwd=tmp_path, **pipes) as server:

        def call(tool, **arguments):
            return ask(server, "tools/call", name=tool, arguments=arguments)["content"][0]["text"]

        client = {"name": "test", "version": "1"}
        ask(server, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        section = {"heading": "Figures", "markdown": call("read_file", path="sales.csv")}
        call("write_report", title="Sales", sections=[section], path="sales.docx")
        assert call("read_file", path="../secret.txt").startswith("outside-root: ")
        call("delete_file", path="sales.csv")
    assert server.returncode == 0
    assert b"north,12" in zipfile.ZipFile(root / "sales.docx").read("word/document.xml")
    assert not (root / "sales.csv").exists()
    output_of(*command, "undo", "--root", root, env=env, cwd=tmp_path)
    assert (root / "sales.csv").read_text() == "north,12\n"


def test_a_sandbox_does_the_same_with_no_other_package(environment, root, tmp_path):
    job = """
import rootbound
with rootbound.Sandbox("root", history={"dir": "history"}) as files:
    section = {"heading": "Figures", "markdown": files.read_text("sales.csv")}
    files.call("write_report", title="Sales", sections=[section], path="sales.docx")
    print(files.call("read_document", path="sales.docx").text)
    files.write_text("sales.csv", "spoilt")
    files.read_text("../secret.txt")
"""
    (root / "sales.csv").write_text("north,12\n")
    done = run(environment / "bin/python", "-c", job, cwd=tmp_path, env=NO_PATH)
    assert "north,12" in done.stdout and SECRET not in done.stdout
    assert "ToolError: outside-root: " in done.stderr.splitlines()[-1]
    assert (root / "sales.csv").read_text() == "spoilt"
    output_of(environment / "bin/rootbound", "undo", "--root", root, "--history", tmp_path / "history")
    assert (root / "sales.csv").read_text() == "north,12\n"


def test_the_binary_is_found_after_an_install_into_a_target(environment, root, tmp_path):
    target = tmp_path / "target"
    output_of(environment / "bin/python", "-m", "pip", "install", *FROM_DIST, "--target", target, "rootbound")
    env = {**NO_PATH, "PYTHONPATH": str(target)}
    found = output_of(environment / "bin/python", "-c", WHICH_BINARY, cwd=root, env=env)
    assert found == f"{target}/bin/rootbound\n"

    # The environment's own binary may be of another version.
    (target / "bin/rootbound").unlink()
    done = run(environment / "bin/python", "-m", "rootbound", env=env)
    assert done.returncode == 2
    assert done.stderr.startswith("rootbound: This installation of rootbound has no binary.")


def test_the_binary_is_found_after_an_install_for_the_user(root, tmp_path):
    env = {**NO_PATH, "PYTHONUSERBASE": str(tmp_path / "user")}
    python = tmp_path / "venv/bin/python"
    output_of(PLAIN_PYTHON, "-m", "venv", "--system-site-packages", tmp_path / "venv")
    output_of(python, "-m", "pip", "install", *FROM_DIST, "--user", "rootbound", env=env)
    assert output_of(python, "-c", WHICH_BINARY, cwd=root, env=env) == f"{tmp_path}/user/bin/rootbound\n"


def test_the_wheel_has_the_version_types_and_licences(environment):
    [info] = environment.glob("lib/*/site-packages/rootbound-*.dist-info")
    version = output_of(environment / "bin/rootbound", "--version").split()[1]
    assert info.name == f"rootbound-{version}.dist-info"
    assert (info.parent / "rootbound/py.typed").exists()
    assert sorted(os.listdir(info / "licenses")) == ["LICENSE-APACHE", "LICENSE-MIT", "LICENSES.txt"]


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({}, "Building rootbound needs cargo"),
        ({"ROOTBOUND_BINARY_DIR": "/nonexistent"}, "/nonexistent/rootbound is missing"),
        ({"ROOTBOUND_WHEEL_PLATFORM": "macosx_11_0_arm64"}, "ROOTBOUND_WHEEL_PLATFORM needs"),
    ],
)
def test_a_build_that_cannot_work_says_why(variables, cause, tmp_path):
    build = [sys.executable, "-B", "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    done = run(*build, cwd=CHECKOUT, env={"PATH": "/nonexistent", **variables})
    assert done.returncode == 1 and done.stderr.startswith(cause)
    assert not list(tmp_path.iterdir())
