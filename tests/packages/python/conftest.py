import pytest
from rootbound import Sandbox
from support import SECRET, children, eventually

pytest.register_assert_rewrite("tasks")


@pytest.fixture(autouse=True)
def no_child_is_left():
    yield
    eventually(lambda: not children())


@pytest.fixture
def root(tmp_path):
    """An empty folder, with a secret beside it."""
    (tmp_path / "secret.txt").write_text(SECRET)
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


@pytest.fixture
def files(root):
    with Sandbox(root) as sandbox:
        yield sandbox
