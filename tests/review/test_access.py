"""Who the server answers, and what its process can reach."""

import os
import re
import shutil
import socket
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import Review, card


@pytest.fixture
def held(project):
    """A question that would change a file, if it were let through."""
    project.agent().write(".vscode/tasks.json", "{}\n", is_held=True)
    return {"do": "approve", "id": project.log()[0]["id"]}


def test_each_start_has_its_own_secret_and_listens_on_loopback_only(project):
    reviews = [project.review(), project.review()]
    assert all(re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", review.address) for review in reviews)
    assert reviews[0].path != reviews[1].path
    rows = [row.split() for row in Path("/proc/net/tcp").read_text().splitlines()]
    port = f":{reviews[0].port:04X}"
    assert [row[1] for row in rows if row[1].endswith(port) and row[3] == "0A"] == [f"0100007F{port}"]


def test_nothing_is_served_without_the_secret(project, held):
    review = project.review()
    secret = review.path.strip("/")
    for start in ["/", "//", f"/{secret[:-1]}/", f"/{secret}0/", f"/{'0' * 32}/", f"/x/{secret}/"]:
        for name in ["", "main.js", "icon.svg"]:
            response = review.request("GET", start + name, {})
            assert response.status == 404 and secret not in response.text
    review.path = "/"
    assert review.post(held).status == 404
    assert project.read(".vscode/tasks.json") is None
    assert review.request("GET", f"/{secret}", {}).headers["Location"] == review.address


def test_only_the_page_itself_can_ask(project, held):
    review, other = project.review(), project.review()
    for host in [f"localhost:{review.port}", "127.0.0.1", f"127.0.0.1:{other.port}"]:
        assert review.request("GET", review.path, {"Host": host}).status == 403
        assert review.post(held, Host=host).status == 403
    for origin in [None, "null", other.origin, f"{review.origin}0"]:
        assert review.post(held, Origin=origin).status == 403
    assert review.request("GET", review.path, {"Origin": other.origin}).status == 403
    assert review.post(held, **{"Content-Type": "text/plain"}).status == 415
    assert review.request("GET", f"{review.path}api?do=approve&id={held['id']}", {}).status == 405
    assert review.request("OPTIONS", f"{review.path}api", {"Origin": other.origin}).status == 403
    assert project.read(".vscode/tasks.json") is None
    assert review.post(held).status == 200
    assert project.read(".vscode/tasks.json") == "{}\n"


def test_a_question_is_bounded_and_names_what_it_means(project):
    project.agent().write("a.txt", "a\n")
    review = project.review()
    assert review.post({"do": "version", "padding": "x" * (4 << 20)}).status == 413
    assert review.post({"do": "undo"}).status == 400
    assert review.post({"do": "undo", "scope": {"ids": []}}).status == 409
    assert project.read("a.txt") == "a\n"


def test_a_client_that_never_ends_its_headers_is_dropped(project):
    with socket.create_connection(("127.0.0.1", project.review().port), timeout=30) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\n")
        assert connection.recv(1) == b""


def test_every_response_has_the_policy(project):
    review = project.review()
    gets = [review.request("GET", path, {}) for path in [review.path, f"{review.path}icon.svg", "/"]]
    for response in [*gets, review.post({"do": "version"})]:
        policy = response.headers["Content-Security-Policy"]
        for rule in ["default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for 'script'"]:
            assert rule in policy
        assert "unsafe" not in policy
        names = ["X-Content-Type-Options", "Referrer-Policy", "Cache-Control", "Cross-Origin-Resource-Policy"]
        assert [response.headers[name] for name in names] == [
            "nosniff",
            "no-referrer",
            "no-store",
            "same-origin",
        ]


def test_the_process_is_behind_the_second_wall(project):
    project.agent().write("a.txt", "a\n")
    review = project.review()
    assert review.post({"do": "overview", "sessions": 1}).status == 200
    assert "Landlock is active" in review.process.stderr.readline()
    statuses = [path.read_text() for path in Path(f"/proc/{review.process.pid}/task").glob("*/status")]
    assert len(statuses) > 1
    assert all("NoNewPrivs:\t1" in status and "Seccomp:\t2" in status for status in statuses)
    # The same files in another folder at the same path are out of its reach.
    history = project.history()
    shutil.copytree(history.rename(project.state / "moved"), history)
    assert "Permission denied" in review.post({"do": "overview", "sessions": 1}).text
    assert len(project.log()) == 1


@pytest.fixture
def opened(project, tmp_path):
    """A review that has opened a stand-in for the browser, and that one's arguments."""
    launcher, record = tmp_path / "xdg-open", tmp_path / "arguments"
    launcher.write_text(f'#!/bin/sh\necho "$@" >{record}.new && mv {record}.new {record}\n')
    launcher.chmod(0o755)
    review = Review(project.start("review", env={**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}))
    deadline = time.monotonic() + 20
    while not record.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    return review, record.read_text().strip()


def test_the_browser_gets_a_private_file_and_not_the_secret(project, opened, browser):
    review, arguments = opened
    project.agent().write("a.txt", "a\n")
    file = Path(arguments)
    assert review.path.strip("/") not in arguments
    assert (file.parent, file.stat().st_mode & 0o777) == (project.history(), 0o600)
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(file.as_uri(), wait_until="commit")
        expect(card(page, "a.txt")).to_be_visible()
    assert not file.exists()


def test_the_file_goes_at_the_end_if_no_browser_came(opened):
    review, arguments = opened
    assert Path(arguments).exists()
    assert review.stop() == 0
    assert not Path(arguments).exists()
