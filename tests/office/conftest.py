"""Runs the binary that ROOTBOUND names beside LibreOffice and pandoc, in a scratch folder."""

import json
import os
import subprocess
from pathlib import Path

import pytest


class Root:
    def __init__(self, path: Path, profile: Path):
        self.path = path
        self.profile = profile

    def call(self, tool: str, **arguments) -> dict:
        command = [os.environ["ROOTBOUND"], "call", tool, "-", "--root", self.path, "--json"]
        done = subprocess.run(
            command, input=json.dumps(arguments), capture_output=True, text=True, check=False
        )
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout or done.stderr)

    def read(self, name: str) -> str:
        result = self.call("read_document", path=name)
        assert result.keys() == {"content"}, result
        return result["content"]

    def libreoffice(self, name: str, target: str) -> Path:
        """Converts a file and returns the result, which is in the folder `converted`."""
        folder = self.path / "converted"
        profile = f"-env:UserInstallation={self.profile.as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", target, "--outdir", folder, name]
        subprocess.run(command, cwd=self.path, check=True, capture_output=True)
        result = folder / Path(name).with_suffix(f".{target}").name
        assert result.exists(), f"LibreOffice could not open {name}"
        return result

    def pandoc(self, markdown: str, name: str) -> None:
        command = ["pandoc", "--from", "markdown-smart", "--output", self.path / name]
        subprocess.run(command, input=markdown, text=True, check=True)


@pytest.fixture(scope="session")
def profile(tmp_path_factory) -> Path:
    """LibreOffice's settings, apart from the user's. Making them is slow, so tests share them."""
    return tmp_path_factory.mktemp("libreoffice")


@pytest.fixture
def root(tmp_path, profile) -> Root:
    return Root(tmp_path, profile)
