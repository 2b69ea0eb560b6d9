import os
import subprocess

import pytest
from servers import ROOTBOUND


@pytest.fixture(scope="session", autouse=True)
def compiled(tmp_path_factory):
    """Compiles the component once, into a cache of the tests' own, before any client's clock runs."""
    os.environ["ROOTBOUND_CACHE_DIR"] = str(tmp_path_factory.mktemp("compiled"))
    root = tmp_path_factory.mktemp("empty")
    subprocess.run([ROOTBOUND, "tools", "--root", root], check=True, stdout=subprocess.DEVNULL)
