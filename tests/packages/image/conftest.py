import os
import shutil
from pathlib import Path

import pytest
from container import PLATFORM, Container


@pytest.fixture(scope="module")
def archive():
    found = list(Path(os.environ["DIST"]).glob(f"rootbound-*-{PLATFORM}.oci.tar"))
    assert len(found) == 1, f"DIST must hold one image for {PLATFORM}"
    return found[0]


@pytest.fixture(scope="module")
def unpacked(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    yield Container(archive, folder)
    shutil.rmtree(folder)


@pytest.fixture
def container(unpacked):
    """The volume is emptied after each test. The code cache stays, which saves compiling again."""
    yield unpacked
    for entry in (unpacked.root / "data").iterdir():
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()
