import functools
from pathlib import Path

import pytest
from in_wasmtime import engine
from support import make_root, rootbound
from wasmtime.component import Component


@pytest.fixture
def root(tmp_path) -> Path:
    return make_root(tmp_path)


@pytest.fixture(scope="session")
def components(tmp_path_factory) -> dict[str, Path]:
    folder = tmp_path_factory.mktemp("components")
    files = {name: folder / f"{name}.wasm" for name in ["full", "files", "flat"]}
    for name, file in files.items():
        rootbound("component", name, "-o", file)
    return files


@pytest.fixture(scope="session")
def compiled(components):
    """Compiles a component for wasmtime, once: it takes seconds."""
    return functools.cache(lambda name: Component.from_file(engine, components[name]))
