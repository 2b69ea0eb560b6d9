"""Two replicas behind nginx, round robin, with the official clients in front: on one disk, and on two mounts."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest
from sdks import SDKS, Agent, NoAnswer
from servers import ROOTBOUND, Replica, nginx, replica, wait_until


@dataclass
class Cluster:
    root: Path
    replicas: list[Replica]
    agents: dict[str, Agent]


@pytest.fixture(params=["one disk", "MooseFS"])
def cluster(request, tmp_path):
    """One tenant, connected with every SDK."""
    disks = request.getfixturevalue("machines") if request.param == "MooseFS" else [tmp_path, tmp_path]
    add = [ROOTBOUND, "token", "add", "acme", "--tokens", disks[0] / "tokens.json"]
    token = subprocess.check_output(add, text=True).strip()
    with ExitStack() as stack:
        replicas = []
        for name, disk in zip("ab", disks, strict=True):
            flags = [
                "--tokens",
                disk / "tokens.json",
                "--root",
                disk / "tenants/{tenant}",
                "--max-chars",
                "7500",
            ]
            replicas.append(stack.enter_context(replica(tmp_path / f"{name}.log", *flags)))
        url = stack.enter_context(nginx(tmp_path / "nginx", replicas))
        server = {"url": url, "headers": {"Authorization": f"Bearer {token}"}}
        agents = {name: stack.enter_context(connect(server)) for name, connect in SDKS.items()}
        yield Cluster(disks[0] / "tenants/acme", replicas, agents)


def test_every_sdk_is_served_by_both_replicas(cluster):
    # Escaped, this is over nginx's default limit on a body.
    quotes = '"' * 90
    content = "".join(f"{number:04} {quotes}\n" for number in range(10_000))
    start = content[: 96 * 500]
    for name, agent in cluster.agents.items():
        before = [one.calls("fetch_full_result") for one in cluster.replicas]
        assert "write_file" in agent.tools()
        agent.call("write_file", path=name, content=content)
        assert (cluster.root / name).read_text() == content

        agent.call("write_file", path=name, content=start)
        assert agent.call("list_dir").split() == ["file", name, f"{len(start)}b"]
        assert "".join(agent.pages(name)) == start
        agent.call("delete_file", path=name)
        assert not (cluster.root / name).exists()
        for one, count in zip(cluster.replicas, before, strict=True):
            assert one.calls("fetch_full_result") > count


def test_parallel_edits_through_both_all_land(cluster):
    items = {name: [f"{name} {number};" for number in range(30)] for name in cluster.agents}

    def checklist(word):
        return "".join(f"{word} {item}\n" for own in items.values() for item in own)

    def tick_off(name):
        for item in items[name]:
            edit = {"old_text": f"open {item}", "new_text": f"done {item}"}
            cluster.agents[name].call("edit_file", path="list", edits=[edit])
            cluster.agents[name].call("write_file", path="journal", content=f"done {item}\n", mode="append")

    (cluster.root / "list").write_text(checklist("open"))
    with ThreadPoolExecutor(len(items)) as pool:
        list(pool.map(tick_off, items))
    assert (cluster.root / "list").read_text() == checklist("done")
    assert sorted((cluster.root / "journal").read_text().splitlines()) == sorted(
        checklist("done").splitlines()
    )
    assert all(one.calls("edit_file") for one in cluster.replicas)


def test_killing_a_replica_loses_no_acknowledged_write(cluster):
    victim, _ = cluster.replicas
    acknowledged = {name: [] for name in cluster.agents}
    killed, enough = threading.Event(), threading.Event()

    def content(path):
        return f"{path}\n" * 1000

    def keep_writing(name):
        for number in range(10_000):
            if enough.is_set():
                return
            path = f"{name}-{number}"
            try:
                cluster.agents[name].call("write_file", path=path, content=content(path))
                cluster.agents[name].call("write_file", path="journal", content=f"{path}\n", mode="append")
                edit = {"old_text": "end\n", "new_text": f"{path}\nend\n"}
                cluster.agents[name].call("edit_file", path="list", edits=[edit])
            except NoAnswer:
                assert killed.is_set()
            else:
                acknowledged[name].append(path)

    def wait_for_more_from_each():
        goals = {name: len(paths) + 10 for name, paths in acknowledged.items()}

        def reached():
            assert not [writer.result() for writer in writers if writer.done()], "a writer ran out"
            return all(len(acknowledged[name]) >= goal for name, goal in goals.items())

        wait_until("every client has written more", reached)

    (cluster.root / "list").write_text("end\n")
    with ThreadPoolExecutor(len(acknowledged)) as pool:
        writers = [pool.submit(keep_writing, name) for name in acknowledged]
        try:
            wait_for_more_from_each()
            assert victim.calls("write_file")
            killed.set()
            victim.process.kill()
            victim.process.wait()
            wait_for_more_from_each()
        finally:
            enough.set()
    for writer in writers:
        writer.result()

    expected = {path for paths in acknowledged.values() for path in paths}
    for name in ["journal", "list"]:
        lines = (cluster.root / name).read_text().splitlines()
        assert expected <= set(lines)
        assert len(lines) == len(set(lines)), "a write was carried out twice"
    # A write that was not acknowledged may be there too, but only whole.
    for path in expected | {file.name for file in cluster.root.glob("[!.]*-*")}:
        assert (cluster.root / path).read_text() == content(path)
