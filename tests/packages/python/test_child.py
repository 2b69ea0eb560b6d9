"""The child process: sharing it, stopping its calls, replacing it and leaving none behind."""

import asyncio
import gc
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
from rootbound import Sandbox, SandboxError
from support import COMMAND, children, eventually, has_ended, output_of, script_at, writers_held_up


@contextmanager
def program(source, root):
    """Runs `source` with an open sandbox `files`. Yields the program and the sandbox's child."""
    start = "import os, sys, rootbound\nfiles = rootbound.Sandbox('.')\nprint('ready')\ninput()\n"
    pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
    command = [sys.executable, "-u", "-c", start + source]
    with subprocess.Popen(command, cwd=root, text=True, start_new_session=True, **pipes) as parent:
        try:
            assert parent.stdout.readline() == "ready\n"
            [child] = psutil.Process(parent.pid).children()
            print(file=parent.stdin, flush=True)
            yield parent, child
        finally:
            parent.kill()


def test_threads_and_event_loops_each_get_their_own_answers(root):
    async def gathered(name):
        return await asyncio.gather(*(files.acall("read_file", path=name) for _ in range(5)))

    def work(number):
        text = f"{number} " * 30_000
        files.write_text(str(number), text)
        return {files.read_text(str(number)), *(read.text for read in asyncio.run(gathered(str(number))))}

    # With `max_bytes`, each file fits in one page.
    with Sandbox(root, max_bytes="1MiB") as files, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(32))) == [{f"{number} " * 30_000} for number in range(32)]


def test_gathered_calls_keep_their_order_though_a_ping_is_answered_late(root, tmp_path):
    # Request 1 is the constructor's ping and 2 its listing, so 3 is the ping before the write.
    delay = """case $line in *'"id":3,'*) (sleep 0.3; printf '%s\\n' "$line") & continue;; esac"""
    relay = f"""while read -r line; do {delay}; printf '%s\\n' "$line"; done"""

    async def write_and_read(files):
        write = files.acall("write_file", path="a", content="new")
        return await asyncio.gather(write, files.acall("read_file", path="a"))

    with Sandbox(root, binary=script_at(tmp_path / "wrapper", f'"{COMMAND}" "$@" | {relay}')) as files:
        assert asyncio.run(write_and_read(files))[1].text == "new"


def test_cancelling_stops_a_call_while_others_go_on(root):
    async def main():
        async with Sandbox(root) as files:
            [child] = children()
            with writers_held_up(root) as is_waiting:
                write = asyncio.create_task(files.acall("write_file", path="cancelled", content=""))
                await asyncio.to_thread(eventually, is_waiting)
                await files.acall("list_dir")
                write.cancel()
                await asyncio.to_thread(eventually, lambda: not is_waiting())
            await files.acall("write_file", path="later", content="")
            assert write.cancelled() and children() == [child]
        assert not children()

    asyncio.run(main())
    assert os.listdir(root) == ["later"]


def test_ctrl_c_stops_the_call_and_spares_the_child(root):
    # A shell's background job inherits this signal as ignored.
    source = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    files.write_text("interrupted", "")
except KeyboardInterrupt:
    input()
    files.write_text("later", "")
    print("done")
    input()
"""
    with program("input()\n" + source, root) as (parent, child):
        with writers_held_up(root) as is_waiting:
            print(file=parent.stdin, flush=True)
            eventually(is_waiting)
            os.killpg(parent.pid, signal.SIGINT)
            eventually(lambda: not is_waiting())
        print(file=parent.stdin, flush=True)
        assert parent.stdout.readline() == "done\n"
        assert not has_ended(child)
    assert os.listdir(root) == ["later"]


def test_a_child_that_died_is_replaced_even_if_nobody_has_noticed(files, root):
    for _ in range(5):
        children()[0].kill()
        files.call("write_file", path="a", content="s", mode="append")
        children()[0].kill()
        asyncio.run(files.acall("write_file", path="a", content="a", mode="append"))
    assert (root / "a").read_text() == "sa" * 5
    assert len(children()) == 1


def test_a_write_in_a_crash_is_reported_and_not_repeated(files, root):
    [child] = children()
    with ThreadPoolExecutor() as pool, writers_held_up(root) as is_waiting:
        write = pool.submit(files.write_text, "lost", "")
        eventually(is_waiting)
        child.kill()
        with pytest.raises(SandboxError, match=r"ended during the call \(killed by SIGKILL\)"):
            write.result()
    files.write_text("later", "")
    assert os.listdir(root) == ["later"]


def test_a_restart_keeps_the_grant_after_a_change_of_folder(root, monkeypatch):
    (root / "private").write_text("")
    monkeypatch.chdir(root.parent)
    with Sandbox("root", deny=["root/private"]) as files:
        files.write_text("public", "")
        before = files.call("list_dir").text
        monkeypatch.chdir(root)
        children()[0].kill()
        assert files.call("list_dir").text == before
    assert "public" in before and "private" not in before


def test_close_ends_every_child_for_good(files):
    files.write_text("a", "a")
    files.read_text("a")
    files.close()
    assert not children()
    for call in [lambda: files.call("list_dir"), lambda: files.read_text("a")]:
        with pytest.raises(SandboxError, match="closed"):
            call()


def test_close_lets_a_call_finish(files, root):
    with ThreadPoolExecutor() as pool:
        with writers_held_up(root) as is_waiting:
            write = pool.submit(files.write_text, "a", "a")
            eventually(is_waiting)
            closing = pool.submit(files.close)
        assert write.result() is closing.result() is None
    assert (root / "a").read_text() == "a"


def test_leaving_the_block_waits_for_the_calls_that_were_made(root):
    async def write_and_leave():
        async with Sandbox(root) as files:
            writes = [files.acall("write_file", path=str(number), content="a") for number in range(20)]
            all_writes = asyncio.gather(*writes)
            await asyncio.sleep(0)
        await all_writes

    asyncio.run(write_and_leave())
    assert len(list(root.iterdir())) == 20


def test_whole_reads_use_the_same_child(files):
    files.write_text("a", "a")
    assert files.read_text("a") == "a" and len(children()) == 1


def test_close_kills_a_child_that_is_stuck(files, monkeypatch):
    monkeypatch.setattr("rootbound._process.EXIT_SECONDS", 0.1)
    children()[0].suspend()
    files.close()
    eventually(lambda: not children())


def test_a_collected_sandbox_leaves_no_child_or_descriptor(root):
    descriptors = psutil.Process().num_fds()
    files = Sandbox(root)
    files.write_text("a", "a")
    files.read_text("a")
    del files
    gc.collect()
    eventually(lambda: not children() and psutil.Process().num_fds() <= descriptors)


def test_an_exit_waits_for_the_child_and_prints_nothing(root):
    with program("", root) as (parent, child):
        assert parent.communicate() == ("", "")
        assert parent.returncode == 0 and not child.is_running()


def test_a_killed_program_leaves_no_child_though_its_fork_lives(root):
    with program("if os.fork() == 0:\n    print('forked')\ninput()", root) as (parent, child):
        assert parent.stdout.readline() == "forked\n"
        parent.kill()
        eventually(lambda: has_ended(child))


def test_forks_of_a_busy_program_get_children_of_their_own(root):
    source = """
import os, sys, threading, rootbound
files = rootbound.Sandbox(".")
def keep_busy():
    while True:
        files.call("list_dir")
threading.Thread(target=keep_busy, daemon=True).start()
for number in range(6):
    if os.fork() == 0:
        if number % 2:
            files.call("write_file", path="a", content=str(number), mode="append")
        if number % 3:
            files.close()
        sys.exit()
    assert os.wait()[1] == 0
print(files.read_text("a"))
"""
    assert output_of(sys.executable, "-c", source, cwd=root) == "135\n"


def test_a_talkative_child_is_not_blocked_and_its_warnings_are_logged(root, tmp_path, caplog):
    wrapper = script_at(tmp_path / "wrapper", f'head -c 3000000 /dev/zero >&2; echo >&2; "{COMMAND}" "$@"')
    with Sandbox(root, binary=wrapper, deny=["${UNFILLED}"]) as files:
        files.write_text("a", "a")
    assert [record.levelname for record in caplog.records] == ["WARNING"]
    assert "UNFILLED" in caplog.text
