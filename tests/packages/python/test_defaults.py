"""What protects a user who sets no option: guards, the check for slips, and pages that clients can hold."""

import re

import pytest
from rootbound import Sandbox, ToolError
from support import LONG_TEXT, PAGE_BYTES, SECRET

RUN_UNASKED = [".git/hooks/pre-push", ".mcp.json"]
STEPS = "".join(f"def step_{number}():\n    return {number}\n\n" for number in range(40))
SHORTENED = "def step_0():\n    return 0\n\n# ... rest unchanged ...\n"


def refusal(call, *arguments, **named):
    with pytest.raises(ToolError) as caught:
        call(*arguments, **named)
    return caught.value


@pytest.fixture
def project(root):
    (root / ".git/hooks").mkdir(parents=True)
    (root / ".env").write_text(SECRET)
    return root


def test_guards_bind_calls_and_typed_methods(project, files):
    for error in [refusal(files.read_text, ".env"), refusal(files.call, "read_file", path=".env")]:
        assert error.code == "denied" and "--allow" in error.text
    for path in RUN_UNASKED:
        error = refusal(files.write_text, path, "{}")
        assert error.code == "read-only" and "--allow" in error.text
        assert not (project / path).exists()


def test_allow_lifts_the_guards_that_it_names(project):
    with Sandbox(project, allow=[".env"]) as files:
        assert files.read_text(".env") == SECRET
        assert refusal(files.write_text, ".mcp.json", "{}").code == "read-only"


def test_allow_lifts_every_guard_but_no_deny(project):
    with Sandbox(project, allow=["*"], deny=[".env"]) as files:
        for path in RUN_UNASKED:
            files.write_text(path, "{}")
            assert (project / path).read_text() == "{}"
        assert refusal(files.read_text, ".env").code == "denied"


def test_only_a_models_write_is_checked_for_slips(files, root):
    files.write_text("steps.py", STEPS)
    error = refusal(files.call, "write_file", path="steps.py", content=SHORTENED)
    assert error.code == "invalid-argument" and "as_is" in error.text
    assert files.read_text("steps.py") == STEPS

    files.call("write_file", path="steps.py", content=SHORTENED, as_is=True)
    assert files.read_text("steps.py") == SHORTENED

    files.write_text("steps.py", STEPS)
    files.write_text("steps.py", SHORTENED)
    assert (root / "steps.py").read_text() == SHORTENED


def test_a_call_reads_in_pages(files, root):
    (root / "long.txt").write_text(LONG_TEXT)
    pages = [files.call("read_file", path="long.txt").text]
    while cursor := re.search(r'cursor "([^"]+)"', pages[-1]):
        pages.append(files.call("fetch_full_result", cursor=cursor[1]).text)
    assert max(len(page.encode()) for page in pages) <= PAGE_BYTES
    assert "".join(page.partition("\n[")[0] for page in pages) == LONG_TEXT


def test_a_typed_read_takes_pages_of_max_bytes(root, tmp_path):
    (root / "long.txt").write_text(LONG_TEXT)
    with Sandbox(root, audit=tmp_path / "audit") as files:
        assert files.read_text("long.txt") == LONG_TEXT
        assert files.read_bytes("long.txt") == LONG_TEXT.encode()
    # Pages for a model would take over 80 calls.
    assert len((tmp_path / "audit").read_text().splitlines()) <= 5


@pytest.mark.parametrize("option", ["max_chars", "max_bytes"])
def test_an_option_sets_the_page_size(option, root):
    (root / "long.txt").write_text(LONG_TEXT)
    with Sandbox(root, **{option: 200_000}) as files:
        assert 190_000 < len(files.call("read_file", path="long.txt").text) < 201_000
