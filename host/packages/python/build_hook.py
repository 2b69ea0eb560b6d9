"""Puts the binary and its licences into the wheel.

ROOTBOUND_BINARY_DIR names a folder that `host/packages/binary` has filled, and ROOTBOUND_WHEEL_PLATFORM
the platform tag of that binary. Without them, the binary is built for this machine.
"""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BinaryHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        given_folder = os.environ.get("ROOTBOUND_BINARY_DIR")
        given_platform = os.environ.get("ROOTBOUND_WHEEL_PLATFORM")
        if given_platform and not given_folder:
            sys.exit("ROOTBOUND_WHEEL_PLATFORM needs ROOTBOUND_BINARY_DIR, with a binary for that platform.")
        wheel_platform = given_platform or own_platform()
        build_data["tag"] = f"py3-none-{wheel_platform}"
        build_data["pure_python"] = False

        folder = Path(given_folder).absolute() if given_folder else self.build_binary()
        binary = folder / ("rootbound.exe" if wheel_platform.startswith("win") else "rootbound")
        licences = folder / "LICENSES.txt"
        for file in (binary, licences):
            if not file.is_file():
                sys.exit(f"{file} is missing. `host/packages/binary {folder}` makes it.")

        # The command is the binary itself, so a server starts without Python.
        build_data["shared_scripts"][str(binary)] = binary.name
        # `license-files` takes only what is in the checkout.
        dist_info = f"rootbound-{self.metadata.version}.dist-info"
        build_data["force_include"][str(licences)] = f"{dist_info}/licenses/{licences.name}"

    def build_binary(self) -> Path:
        if platform.system() == "Windows":
            sys.exit("On Windows, install a wheel. In Git Bash, host/packages/build makes one.")
        if shutil.which("cargo") is None:
            sys.exit(
                "Building rootbound needs cargo, which is not on the PATH. Install Rust, or use a wheel."
            )
        # The folder lasts as long as the hook, and so until the wheel is written.
        self.scratch = tempfile.TemporaryDirectory(prefix="rootbound-")
        built = subprocess.run([Path(self.root, "host/packages/binary"), self.scratch.name], check=False)
        if built.returncode != 0:
            sys.exit("The rootbound binary could not be built. The cause is above.")
        return Path(self.scratch.name)


def own_platform() -> str:
    if platform.system() == "Linux":
        return f"linux_{platform.machine()}"
    if platform.system() == "Darwin":
        return f"macosx_11_0_{platform.machine()}"
    if platform.system() == "Windows":
        return "win_amd64"
    sys.exit("Rootbound runs on Linux, macOS and Windows.")
