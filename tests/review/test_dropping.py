"""Dropping a session, a call or a file, taking that back, and conflicts."""

import json
import subprocess
from contextlib import closing
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect
from support import ROOTBOUND, button, card, numbered, tab

OLD = numbered(40)
FIRST = OLD.replace("line 5\n", "line five\n")
BOTH = FIRST.replace("line 30\n", "line thirty\n")


@pytest.fixture
def agent(project):
    project.put("a.txt", OLD)
    agent = project.agent()
    agent.edit("a.txt", "line 5\n", "line five\n")
    agent.write("b.txt", "b\n")
    agent.edit("a.txt", "line 30\n", "line thirty\n")
    return agent


def files(project):
    return [project.read("a.txt"), project.read("b.txt")]


def test_a_file_is_dropped_in_place_and_restored_after_a_reload(project, agent, visit):
    page = visit()
    button(card(page, "a.txt"), "Drop").dblclick()
    expect(card(page, "a.txt").locator(".badge")).to_have_text("dropped")
    assert files(project) == [OLD, "b\n"]
    button(card(page, "a.txt"), "Restore").click()
    expect(card(page, "a.txt")).to_contain_text("thirty")
    assert files(project) == [BOTH, "b\n"]

    button(card(page, "a.txt"), "Drop").click()
    expect(tab(page, "Dropped")).to_contain_text("1")
    page.reload()
    expect(page.locator(".file")).to_have_count(1)
    tab(page, "Dropped").click()
    button(page, "Restore").click()
    expect(page.get_by_text("Nothing is dropped")).to_be_visible()
    assert files(project) == [BOTH, "b\n"]


def test_a_call_is_dropped_and_later_edits_stay(project, agent, visit):
    page = visit()
    tab(page, "Calls").click()
    first = page.locator(".entries li").first
    button(first, "Drop").click()
    expect(first).to_contain_text("dropped")
    assert files(project) == [OLD.replace("line 30\n", "line thirty\n"), "b\n"]
    first.get_by_role("link").click()
    expect(page.locator("ins")).to_have_text("five")
    page.reload()
    button(page, "Restore").click()
    expect(button(page, "Drop call")).to_be_visible()
    assert files(project) == [BOTH, "b\n"]


def test_a_session_is_dropped_and_others_stay(project, agent, visit):
    project.agent(client="other").write("c.txt", "c\n")
    page = visit()
    expect(page.locator("#sidebar a b")).to_have_text(["other", "test-agent"])
    page.locator("#sidebar a").last.click()
    expect(card(page, "a.txt")).to_be_visible()
    button(page, "Drop session").click()
    expect(page.get_by_text("This session is dropped")).to_be_visible()
    assert (files(project), project.read("c.txt")) == ([OLD, None], "c\n")
    button(page, "Take back").click()
    expect(page.locator(".file")).to_have_count(2)
    assert files(project) == [BOTH, "b\n"]


def test_a_drop_takes_only_the_calls_that_are_shown(project, agent, visit):
    page = visit()
    expect(page.locator(".file")).to_have_count(2)
    agent.write("unseen.txt", "new\n")
    expect(page.locator("#news")).to_contain_text("1 new call")
    button(page, "Drop session").click()
    expect(card(page, "unseen.txt")).to_be_visible()
    assert (files(project), project.read("unseen.txt")) == ([OLD, None], "new\n")


def test_a_name_is_never_a_pattern(project, visit):
    names = ["*.txt", "[ab].txt", "!a.txt", " ", "a.txt"]
    project.put("seed", "x\n")
    agent = project.agent()
    for name in names:
        agent.copy("seed", f"./{name}")
    page = visit()
    for dropped, name in enumerate(names[:-1], 1):
        own = page.locator(f'.file[data-stop="{name}"]')
        button(own, "Drop").click()
        expect(button(own, "Restore")).to_be_visible()
        assert {path.name for path in project.root.iterdir()} == {"seed", *names[dropped:]}


def test_a_conflict_shows_at_its_file_and_force_is_a_second_step(project, agent, visit):
    mine = BOTH.replace("line five", "line FIVE, said I")
    project.put("a.txt", mine)
    page = visit()
    expect(card(page, "a.txt")).to_be_visible()
    button(page, "Drop session").click()
    expect(card(page, "a.txt").locator(".excerpt")).to_have_text(["line FIVE, said I", "line 5"])
    expect(card(page, "b.txt").locator(".conflict")).to_have_count(0)
    button(page, "Drop anyway…").click()
    button(page, "Cancel").click()
    assert files(project) == [mine, "b\n"]

    # A conflict that the person has not seen is not overridden.
    project.put("b.txt", "mine too\n")
    button(page, "Drop anyway…").click()
    button(page, "Overwrite").click()
    expect(card(page, "b.txt").locator(".conflict")).to_be_visible()
    assert files(project) == [mine, "mine too\n"]

    button(card(page, "b.txt"), "Drop anyway…").click()
    button(page, "Overwrite").click()
    expect(page.get_by_text("This session is dropped")).to_be_visible()
    assert files(project) == [OLD, None]
    button(page, "Restore 3 calls").click()
    expect(button(page, "Drop session")).to_be_visible()
    assert files(project) == [mine, "mine too\n"]


def test_a_conflict_with_a_later_call_names_it(project, agent, visit):
    agent.edit("a.txt", "line five", "line V")
    page = visit()
    tab(page, "Calls").click()
    first = page.locator(".entries li").first
    button(first, "Drop").click()
    expect(first.locator(".conflict a").first).to_have_text(project.log()[0]["id"])
    button(first, "Leave it").click()
    expect(page.locator(".conflict")).to_have_count(0)


def test_the_keyboard_does_it_all(project, agent, visit):
    page = visit()
    expect(page.locator(".file")).to_have_count(2)
    for key, name in [("j", "a.txt"), ("j", "b.txt"), ("k", "a.txt")]:
        page.keyboard.press(key)
        expect(card(page, name)).to_be_focused()
    expect(card(page, "a.txt")).to_have_css("outline-style", "solid")
    page.keyboard.press("o")
    expect(card(page, "a.txt").locator("table")).to_have_count(0)
    page.keyboard.press("d")
    expect(page.locator("#toast")).to_contain_text("Dropped a.txt")
    assert files(project) == [OLD, "b\n"]
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("Restored a.txt")
    assert files(project) == [BOTH, "b\n"]

    page.keyboard.press("/")
    page.keyboard.type("b.d")
    page.keyboard.press("Backspace")
    expect(page.locator(".file:visible h2")).to_have_text(["b.txt"])
    page.keyboard.press("Escape")
    page.keyboard.press("2")
    expect(page.locator(".entries li")).to_have_count(3)
    for key in ["j", "j", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("write_file")
    page.keyboard.press("]")
    expect(page.locator("ins")).to_have_text("thirty")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Next or previous file")


def test_a_tenants_calls_over_http_have_no_session_and_are_dropped_by_the_day(project, visit, tmp_path):
    tokens, root = tmp_path / "tokens", project.root / "{tenant}"
    add = [ROOTBOUND, "token", "add", "acme", "--tokens", tokens]
    token = subprocess.run(add, check=True, capture_output=True, text=True).stdout.strip()
    server = project.start("serve", "--root", root, "--http", "127.0.0.1:0", "--tokens", tokens)
    address = next(event["address"] for event in map(json.loads, server.stderr) if "address" in event)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    headers["Accept"] = "application/json, text/event-stream"
    for name in ["a.txt", "b.txt"]:
        params = {"name": "write_file", "arguments": {"path": name, "content": "x\n"}}
        message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        with closing(HTTPConnection(address)) as connection:
            connection.request("POST", "/mcp", message, headers)
            assert b"Wrote" in connection.getresponse().read()
    page = visit(project.review("--root", root, "--tenant", "acme"))
    expect(page.locator("h1")).to_have_text("No session (acme)")
    expect(page.locator(".file h2")).to_have_text(["a.txt", "b.txt"])
    button(page, "Drop calls").click()
    expect(button(page, "Restore 2 calls")).to_be_visible()
    assert list((project.root / "acme").iterdir()) == []
