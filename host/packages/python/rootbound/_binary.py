"""Finds the binary."""

import os
import shutil
import sys
from importlib import metadata
from pathlib import Path

from ._errors import SandboxError

NAME = "rootbound.exe" if sys.platform == "win32" else "rootbound"
VARIABLE = "ROOTBOUND_BINARY"
ADVICE = f"Install the rootbound wheel again, or name a rootbound binary with `binary=` or {VARIABLE}."


def find_binary(named: str | os.PathLike[str] | None = None) -> str:
    """Returns an absolute path. Only a name that the user gave is looked up on the PATH."""
    named = named or os.environ.get(VARIABLE)
    if named:
        return str(Path(shutil.which(named) or named).absolute())
    for candidate in installed_places():
        if candidate.is_file():
            return str(candidate.resolve())
    raise SandboxError(f"This installation of rootbound has no binary. {ADVICE}")


def installed_places() -> list[Path]:
    site = Path(__file__).absolute().parent.parent
    # `pip install --target` moves the command here after it has recorded another place.
    places = [site / "bin" / NAME]
    # An editable install has its record elsewhere than its code.
    beside = list(metadata.distributions(name="rootbound", path=[str(site)]))
    for distribution in beside or metadata.distributions(name="rootbound"):
        commands = [file for file in distribution.files or [] if file.name == NAME]
        places += [Path(command.locate()) for command in commands]
    return places


def cannot_run(binary: str, error: OSError) -> SandboxError:
    return SandboxError(f"Cannot run {binary}: {error.strerror}. {ADVICE}")
