import os
import subprocess

import moosefs
import pytest
from servers import ROOTBOUND


@pytest.fixture(scope="session", autouse=True)
def compiled(tmp_path_factory):
    """Compiles the component once, into a cache of the tests' own, before any client's clock runs."""
    os.environ["ROOTBOUND_CACHE_DIR"] = str(tmp_path_factory.mktemp("compiled"))
    root = tmp_path_factory.mktemp("empty")
    subprocess.run([ROOTBOUND, "tools", "--root", root], check=True, stdout=subprocess.DEVNULL)


@pytest.fixture(scope="session")
def volume(tmp_path_factory):
    with moosefs.volume(tmp_path_factory.mktemp("moosefs")) as made:
        yield made


@pytest.fixture(scope="session")
def mounts(volume):
    """One is mounted as MooseFS comes. The other trusts its caches for a minute, as NFS does."""
    caches = [f"mfs{cache}cacheto=60" for cache in ["attr", "entry", "direntry"]]
    with volume.mount("a") as usual, volume.mount("b", *caches) as caching:
        yield usual, caching


@pytest.fixture
def machines(mounts, tmp_path):
    """A new folder on the volume, as each of two machines sees it."""
    (mounts[0] / tmp_path.name).mkdir()
    return [mount / tmp_path.name for mount in mounts]
