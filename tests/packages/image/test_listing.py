"""The MCP registry's server.json. The registry lists a package only if that names the server too."""

import email
import json
import os
import re
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

DIST = Path(os.environ["DIST"])
PACK = Path(__file__).parents[3] / "host/packages/registry/pack"


def read_listing(folder):
    (file,) = folder.glob("rootbound-*.server.json")
    return json.loads(file.read_text())


def package(listing, kind):
    (found,) = (entry for entry in listing["packages"] if entry["registryType"] == kind)
    return found


@pytest.fixture
def listing():
    return read_listing(DIST)


@pytest.fixture
def files(container):
    """The folder that the listing mounts in the container."""
    folder = container.root / "files"
    folder.mkdir()
    os.chown(folder, container.user, container.group)
    yield folder
    shutil.rmtree(folder)


def test_the_name_and_the_description_are_within_the_registrys_limits(listing):
    assert re.fullmatch(r"io\.github\.[A-Za-z0-9-]+/rootbound", listing["name"])
    assert 0 < len(listing["description"]) <= 100


def test_the_npm_package_agrees(listing):
    with tarfile.open(DIST / f"rootbound-{listing['version']}.tgz") as tarball:
        manifest = json.load(tarball.extractfile("package/package.json"))
    listed = package(listing, "npm")
    assert manifest["mcpName"] == listing["name"]
    assert (manifest["name"], manifest["version"]) == (listed["identifier"], listed["version"])


def test_each_wheel_agrees(listing):
    listed = package(listing, "pypi")
    wheels = list(DIST.glob("*.whl"))
    assert wheels
    for file in wheels:
        with zipfile.ZipFile(file) as wheel:
            text = wheel.read(f"rootbound-{listing['version']}.dist-info/METADATA").decode()
        metadata = email.message_from_string(text)
        assert re.findall(r"mcp-name: (\S+)", metadata.get_payload()) == [listing["name"]]
        assert (metadata["Name"], metadata["Version"]) == (listed["identifier"], listed["version"])


def test_the_image_agrees(listing, container):
    labels = container.config["Labels"]
    listed = package(listing, "oci")
    assert labels["io.modelcontextprotocol.server.name"] == listing["name"]
    assert listed["identifier"].endswith(f":{labels['org.opencontainers.image.version']}")
    # The registry refuses an image whose version stands anywhere but in its tag.
    assert "version" not in listed


def test_the_addresses_are_those_that_the_workflow_publishes_to(tmp_path):
    workflow = {"GITHUB_REPOSITORY": "OWNER/Name", "CONTAINER_REGISTRY": "images.example"}
    subprocess.run([PACK, "1.2.3", tmp_path], env=os.environ | workflow, check=True)
    listing = read_listing(tmp_path)
    assert listing["repository"]["url"] == "https://github.com/OWNER/Name"
    assert package(listing, "oci")["identifier"] == "images.example/owner/name:1.2.3"
    assert "@" not in json.dumps(listing)


def test_the_image_mounts_the_folder_that_it_serves(listing):
    listed = package(listing, "oci")
    (mount,) = listed["runtimeArguments"]
    assert mount["value"].endswith(f",dst={listed['packageArguments'][-1]['value']}")


# Every package holds the same command, so the image's stands in for the others.
@pytest.mark.parametrize("kind", ["npm", "pypi", "oci"])
def test_the_listed_arguments_serve_a_folder_with_undo(listing, container, files, kind):
    listed = package(listing, kind)
    assert listed["transport"] == {"type": "stdio"}
    arguments = [argument.get("value", "/files") for argument in listed["packageArguments"]]
    with container.serving_stdio(arguments) as call:
        call("write_file", {"path": "hello.txt", "content": "Hello"})
        assert (files / "hello.txt").read_text() == "Hello"
        call("undo_changes", {})
        assert list(files.iterdir()) == []
