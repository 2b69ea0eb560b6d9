"""What Windows' packages hold. Nothing in them is run."""

import json
import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[3]
TRIPLE = "x86_64-pc-windows-msvc"
STAND_IN = b"MZ\r\n\0a stand-in\n"


@pytest.fixture
def built(tmp_path):
    folder = tmp_path / "built"
    folder.mkdir()
    (folder / "rootbound.exe").write_bytes(STAND_IN)
    (folder / "LICENSES.txt").write_text("The licences")
    return folder


@pytest.fixture
def dist(tmp_path):
    """A shell would expand its name."""
    return tmp_path / "it's $HOME & more"


def test_the_wheel_has_the_tag_and_the_exe_as_its_command(built, dist):
    env = {**os.environ, "ROOTBOUND_BINARY_DIR": str(built), "ROOTBOUND_WHEEL_PLATFORM": "win_amd64"}
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", dist]
    subprocess.run(build, cwd=CHECKOUT, env=env, check=True)
    [path] = dist.glob("rootbound-*-py3-none-win_amd64.whl")
    name = path.name.split("-py3")[0]
    with zipfile.ZipFile(path) as wheel:
        assert [file for file in wheel.namelist() if ".data/" in file] == [
            f"{name}.data/scripts/rootbound.exe"
        ]
        assert wheel.read(f"{name}.data/scripts/rootbound.exe") == STAND_IN
        assert b"Tag: py3-none-win_amd64\n" in wheel.read(f"{name}.dist-info/WHEEL")
        assert wheel.read(f"{name}.dist-info/licenses/LICENSES.txt") == b"The licences"


def test_node_finds_the_exe_in_the_package_for_windows(built, dist, tmp_path):
    pack = ["node", CHECKOUT / "host/packages/node/pack.js", "--version", "1.2.3", "--out", dist]
    subprocess.run([*pack, f"{TRIPLE}={built}"], check=True)
    manifests = []
    for tarball, name in [("rootbound", "rootbound"), ("rootbound-win32-x64", "@rootbound/win32-x64")]:
        folder = tmp_path / "node_modules" / name
        folder.parent.mkdir(exist_ok=True)
        with tarfile.open(dist / f"{tarball}-1.2.3.tgz") as archive:
            archive.extractall(tmp_path, filter="data")
        (tmp_path / "package").rename(folder)
        manifests.append(json.loads((folder / "package.json").read_text()))
    assert manifests[0]["optionalDependencies"]["@rootbound/win32-x64"] == "1.2.3"
    assert [manifests[1].get(key) for key in ("os", "cpu", "libc")] == [["win32"], ["x64"], None]

    find = """
        const { findBinary } = await import("./node_modules/rootbound/src/binary.js");
        Object.defineProperties(process, { platform: { value: "win32" }, arch: { value: "x64" } });
        delete process.env.ROOTBOUND_BINARY;
        process.stdout.write(findBinary());
    """
    found = Path(
        subprocess.check_output(["node", "--input-type=module", "-e", find], cwd=tmp_path, text=True)
    )
    assert (found.name, found.read_bytes()) == ("rootbound.exe", STAND_IN)


def test_the_bundle_starts_the_exe_without_a_shell(built, dist):
    subprocess.run([CHECKOUT / "host/packages/bundle/pack", "1.2.3", TRIPLE, built, dist], check=True)
    with zipfile.ZipFile(dist / "rootbound-1.2.3-win32-x64.mcpb") as bundle:
        expected = ["LICENSE-APACHE", "LICENSE-MIT", "LICENSES.txt", "manifest.json", "rootbound.exe"]
        assert sorted(bundle.namelist()) == expected
        assert bundle.read("rootbound.exe") == STAND_IN
        manifest = json.loads(bundle.read("manifest.json"))
    assert manifest["compatibility"]["platforms"] == ["win32"]
    assert manifest["server"] == {
        "type": "binary",
        "entry_point": "rootbound.exe",
        "mcp_config": {"command": "${__dirname}/rootbound.exe", "args": ["serve", "${user_config.folders}"]},
    }
