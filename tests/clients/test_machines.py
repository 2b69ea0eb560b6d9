"""Two machines on one MooseFS volume. Each step is taken on one, and must show at once on the other."""

import fcntl
import json
import os
import re
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx2
import pytest
from sdks import NOTICE, PATIENCE, SDKS, ToolError
from servers import ROOTBOUND, replica, running

LOCK = ".rootbound-tmp-lock"
WARNING = "has no lock that other machines share"


def run(*arguments, status=0):
    done = subprocess.run([ROOTBOUND, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


@contextmanager
def agents(machines, logs, *flags):
    """One tenant's client on each machine's replica."""
    token = run("token", "add", "acme", "--tokens", logs / "tokens.json").stdout.strip()
    with ExitStack() as stack:
        connected = []
        for machine in machines:
            own = ["--root", machine / "tenants/{tenant}", "--history", machine / "history"]
            log = logs / f"{machine.parent.name}.log"
            server = stack.enter_context(replica(log, "--tokens", logs / "tokens.json", *own, *flags))
            address = {"url": f"http://{server.address}/mcp", "headers": {"Authorization": f"Bearer {token}"}}
            connected.append(stack.enter_context(SDKS["python-newest"](address)))
        yield connected


def operate(machine, *arguments, **options):
    own = ["--root", machine / "tenants/{tenant}", "--history", machine / "history", "--tenant", "acme"]
    return run(*arguments, *own, **options).stdout


def both_ways(pair):
    return [pair, pair[::-1]] * 2


def test_reads_hashes_and_cursors_are_never_outdated(machines, tmp_path):
    def hash_of(agent):
        return re.search(r"[0-9a-f]{64}", agent.call("file_info", path="file"))[0]

    with agents(machines, tmp_path, "--max-chars", "2000") as pair:
        for turn, (one, other) in enumerate(both_ways(pair)):
            text = f"version {turn}\n" * 500
            one.call("write_file", path="file", content=text)
            assert "".join(other.pages("file")) == text
            seen = hash_of(other)
            cursor = NOTICE.search(other.call("read_file", path="file"))[1]

            one.call("write_file", path="file", content="more\n", mode="append")
            assert f"{len(text) + 5}b" in other.call("list_dir")
            with pytest.raises(ToolError, match="^changed"):
                other.call("write_file", path="file", content="lost", if_hash=seen)
            assert one.call("fetch_full_result", cursor=cursor) == other.call(
                "fetch_full_result", cursor=cursor
            )

            # The same size, and most likely the same second.
            one.call("edit_file", path="file", edits=[{"old_text": "more", "new_text": "less"}])
            with pytest.raises(ToolError, match="^changed"):
                other.call("fetch_full_result", cursor=cursor)
            other.call("write_file", path="file", content="agreed", if_hash=hash_of(one))
            assert one.call("read_file", path="file") == "agreed"


def test_a_write_does_not_follow_a_folder_that_the_other_machine_has_moved(machines, tmp_path):
    with agents(machines, tmp_path) as pair:
        for turn, (one, other) in enumerate(both_ways(pair)):
            one.call("write_file", path="drafts/file", content="old")
            other.call("move_file", source="drafts", destination=f"kept-{turn}")
            one.call("write_file", path="drafts/file", content="new", mode="create")
            assert other.call("read_file", path=f"kept-{turn}/file") == "old"
            assert other.call("read_file", path="drafts/file") == "new"
            other.call("delete_tree", path="drafts")


def test_the_quota_is_exact_and_the_lock_is_no_part_of_it(machines, tmp_path):
    def write(number):
        try:
            pair[number % 2].call("write_file", path=f"file-{number}", content="x" * 4096)
        except ToolError as error:
            assert str(error).startswith("quota")
            return False
        return True

    with agents(machines, tmp_path, "--quota", str(20 * 4096)) as pair, ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(write, range(40))) == 20
        assert (machines[0] / "tenants/acme" / LOCK).exists()
        listed = pair[1].call("list_dir").splitlines()
        assert len(listed) == 20 and all(line.startswith("file\tfile-") for line in listed)
        with pytest.raises(ToolError):
            pair[0].call("delete_file", path=LOCK)


def test_both_keep_one_history(machines, tmp_path):
    def append(number):
        pair[number % 2].call("write_file", path="journal", content=f"{number}\n", mode="append")

    with agents(machines, tmp_path) as pair, ThreadPoolExecutor(4) as pool:
        pair[0].call("write_file", path="journal", content="start\n")
        list(pool.map(append, range(60)))
        logs = [operate(machine, "log", "--json") for machine in machines]
        assert logs[0] == logs[1]
        entries = [json.loads(line)["id"] for line in logs[0].splitlines()]
        assert len(entries) == 61

        operate(machines[1], "undo", "--since", entries[-2])
        assert pair[0].call("read_file", path="journal") == "start\n"
        operate(machines[0], "undo")
        assert pair[1].call("list_dir") == "(empty directory)"


def test_a_killed_holder_frees_the_lock_and_the_other_machine_takes_its_call_back(machines):
    def call(machine, tool, arguments):
        return [
            "call",
            tool,
            json.dumps(arguments),
            "--root",
            machine / "root",
            "--history",
            machine / "history",
        ]

    one, other = machines
    files = [one / f"root/{number}" for number in range(300)]
    files[0].parent.mkdir()
    for file in files:
        file.write_text("old\n")
    with running([ROOTBOUND, *call(one, "replace_text", {"pattern": "old", "replacement": "new"})]) as holder:
        # It runs in short bursts, so that it cannot get through unseen.
        while True:
            holder.send_signal(signal.SIGSTOP)
            if files[0].read_text() == "new\n":
                break
            assert holder.poll() is None
            holder.send_signal(signal.SIGCONT)
            time.sleep(0.002)
        with (other / "root" / LOCK).open("r+") as lock, pytest.raises(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        holder.kill()

    assert "has been taken back" in run(*call(other, "write_file", {"path": "after", "content": ""})).stderr
    assert {file.read_text() for file in files} == {"old\n"}
    assert [name for name in os.listdir(one / "root") if name.startswith(".")] == [LOCK]


def test_a_lock_on_the_root_folder_keeps_writes_out_too(machines, tmp_path):
    (tmp_path / "config.json").write_text('{"limits": {"timeoutMs": 500}}')
    flags = ["--root", machines[0], "--no-history", "--config", tmp_path / "config.json"]
    folder = os.open(machines[0], os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    assert "timeoutMs" in run("call", "make_dir", '{"path": "new"}', *flags, status=1).stderr
    os.close(folder)
    run("call", "make_dir", '{"path": "new"}', *flags)


def test_nested_roots_take_turns_across_machines(machines):
    def tick_off(side):
        root, path = [(machines[0], "inner/list"), (machines[1] / "inner", "list")][side]
        with SDKS["python-newest"](stdio(root)) as agent:
            started.wait(PATIENCE)
            for item in range(side, 80, 2):
                agent.call("edit_file", path=path, edits=[{"old_text": f"<{item}>", "new_text": "done"}])

    def stdio(root):
        return {"command": ROOTBOUND, "args": ["serve", "--no-history", str(root)], "env": dict(os.environ)}

    started = threading.Barrier(2)
    (machines[0] / "inner").mkdir()
    (machines[0] / "inner/list").write_text("".join(f"<{item}>\n" for item in range(80)))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(tick_off, range(2)))
    assert (machines[0] / "inner/list").read_text() == "done\n" * 80


def test_two_machines_take_turns_in_a_shared_disk_below_their_local_roots(volume, machines, tmp_path):
    def tick_off(side):
        path = f"shared/{machines[0].name}/list"
        arguments = ["serve", "--no-history", str(tmp_path / str(side))]
        command = {"command": ROOTBOUND, "args": arguments, "env": dict(os.environ)}
        with SDKS["python-newest"](command) as agent:
            started.wait(PATIENCE)
            for item in range(side, 80, 2):
                agent.call("edit_file", path=path, edits=[{"old_text": f"<{item}>", "new_text": "done"}])

    started = threading.Barrier(2)
    (machines[0] / "list").write_text("".join(f"<{item}>\n" for item in range(80)))
    with ExitStack() as stack:
        for side in range(2):
            (tmp_path / str(side)).mkdir()
            stack.enter_context(volume.mount(tmp_path / str(side) / "shared"))
        list(stack.enter_context(ThreadPoolExecutor(2)).map(tick_off, range(2)))
        assert (tmp_path / "0/shared" / machines[0].name / "list").read_text() == "done\n" * 80


def test_no_token_is_lost_and_a_revoked_one_is_refused_at_once(machines, tmp_path):
    def token(number, *arguments):
        return run("token", *arguments, "--tokens", machines[number % 2] / "tokens.json").stdout

    def status(server, bearer):
        headers = {"Authorization": f"Bearer {bearer}", "Accept": "application/json, text/event-stream"}
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        url = f"http://{server.address}/mcp"
        return httpx2.post(url, json=ping, headers=headers, timeout=PATIENCE, trust_env=False).status_code

    with ThreadPoolExecutor(8) as pool:
        bearers = list(pool.map(lambda number: token(number, "add", f"t{number}").strip(), range(24)))
    assert [len(token(number, "list").splitlines()) for number in range(2)] == [24, 24]
    for side, machine in enumerate(machines):
        flags = ["--tokens", machine / "tokens.json", "--root", machine / "tenants/{tenant}"]
        with replica(tmp_path / f"{side}.log", *flags) as server:
            for number in range(side, 8, 2):
                assert status(server, bearers[number]) == 200
                token(side + 1, "remove", f"t{number}")
                assert status(server, bearers[number]) == 401
            assert status(server, token(side + 1, "add", "late").strip()) == 200


def test_a_mount_without_shared_locks_is_named_at_the_start_and_in_check(volume, machines, tmp_path):
    assert WARNING not in run("check", "--root", machines[0]).stdout
    with volume.mount("unshared", "mfsnobsdlocks") as mount:
        root = mount / machines[0].name
        assert WARNING in run("check", "--root", root).stdout
        assert WARNING in run("call", "make_dir", '{"path": "new"}', "--root", root, "--no-history").stderr
        with replica(tmp_path / "log", "--root", root):
            assert WARNING in (tmp_path / "log").read_text()
    assert os.listdir(machines[0]) == ["new"]


def test_a_reader_that_starts_before_the_first_writer_is_never_outdated(machines):
    for turn, (one, other) in enumerate([machines, machines[::-1]]):
        root = f"root-{turn}"
        (one / root).mkdir()
        flags = ["--read-only", "--root", str(one / root)]
        command = {"command": ROOTBOUND, "args": ["serve", *flags], "env": dict(os.environ)}
        with SDKS["python-newest"](command) as reader:
            for text in ["first", "the second", "and the third"]:
                arguments = json.dumps({"path": "file", "content": text})
                run("call", "write_file", arguments, "--root", other / root, "--no-history")
                assert reader.call("read_file", path="file") == text


def test_a_tenant_whose_lock_file_cannot_be_opened_is_named_and_gets_it_later(machines, tmp_path):
    folders = [machine / "tenants/acme" for machine in machines]
    (folders[0] / LOCK).mkdir(parents=True)
    with agents(machines, tmp_path) as pair:
        for agent in pair:
            agent.call("list_dir")
        assert [WARNING in log.read_text() for log in tmp_path.glob("*.log")] == [True, True]
        (folders[0] / LOCK).rmdir()
        for turn, (one, other) in enumerate(both_ways(pair)):
            one.call("write_file", path="file", content="x" * (turn + 1))
            assert other.call("read_file", path="file") == "x" * (turn + 1)
    assert (folders[0] / LOCK).is_file()
