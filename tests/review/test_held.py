"""Approving and rejecting."""

from playwright.sync_api import expect
from support import button, card, numbered, png

TASKS = ".vscode/tasks.json"


def test_held_changes_come_first_and_can_be_approved_or_rejected(project, visit):
    project.put("contracts/lease.md", "Rent: 900\n")
    agent = project.agent("--ask", "contracts/")
    agent.write(TASKS, '{"command": "make"}\n', is_held=True)
    agent.edit("contracts/lease.md", "900", "950", is_held=True)
    agent.write("notes.md", "Later than both\n")
    page = visit()
    expect(page.locator("#sidebar a")).to_contain_text([TASKS, "contracts/lease.md", "test-agent"])
    expect(card(page, TASKS)).to_contain_text('{"command": "make"}')
    assert project.read(TASKS) is None

    button(page, "Approve").click()
    expect(page.locator(".decision")).to_contain_text("Approved.")
    assert project.read(TASKS) == '{"command": "make"}\n'
    page.get_by_role("link", name="Next held change").click()
    expect(page.locator("ins")).to_have_text("950")
    button(page, "Reject").click()
    expect(page.locator(".decision")).to_contain_text("Rejected.")
    assert project.read("contracts/lease.md") == "Rent: 900\n"
    assert "rejected" in agent.call("list_changes")

    page.locator("#sidebar a").click()
    button(card(page, TASKS), "Drop").click()
    expect(button(card(page, TASKS), "Restore")).to_be_visible()
    assert project.read(TASKS) is None


def test_an_outdated_change_cannot_be_approved(project, visit):
    project.put(TASKS, "one\n")
    project.agent().edit(TASKS, "one", "two", is_held=True)
    page = visit()
    expect(page.locator("ins")).to_have_text("two")
    project.put(TASKS, "one, and mine\n")
    button(page, "Approve").click()
    for _ in ["as the approval finds", "after a reload"]:
        expect(page.locator("h1")).to_contain_text("outdated")
        expect(button(page, "Approve")).to_be_disabled()
        page.reload()
    button(page, "Reject").click()
    expect(page.locator("h1")).to_contain_text("rejected")
    assert project.read(TASKS) == "one, and mine\n"


def test_what_is_not_shown_is_named_before_an_approval(project, visit):
    files = {"a.bin": bytes(range(256)), "b.png": png(4, 4), "c.txt": numbered(2000), "d.txt": "d\n"}
    for name, content in {**files, "e.txt": b"e" * (17 << 20), "f.txt": "f\n"}.items():
        project.put(f"draft/{name}", content)
    project.agent("--ask", "final/").call("copy_file", True, source="draft", destination="final")
    page = visit()
    expect(page.locator(".decision")).to_contain_text("4 of 6 files not shown in full")
    button(card(page, "final/d.txt"), "Show this file").click()
    button(page, "Approve").click()
    whys = [
        "a.bin (binary)",
        "b.png (only as a picture)",
        "c.txt (large",
        "d.txt (collapsed)",
        "e.txt (too large",
    ]
    expect(page.locator("dialog li")).to_contain_text(whys)
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_have_count(0)
    assert not (project.root / "final").exists()

    button(page, "Show the diff").click()
    expect(page.locator(".decision")).to_contain_text("4 of 6 files")
    button(page, "Approve").click()
    button(page, "Approve anyway").click()
    expect(page.locator(".decision")).to_contain_text("Approved.")
    assert project.read("final/d.txt") == "d\n"


def test_one_key_alone_does_not_answer(project, visit):
    project.agent().write(TASKS, "{}\n", is_held=True)
    page = visit()
    expect(button(page, "Approve")).to_be_enabled()
    for key, title in [("r", "Reject this change?"), ("a", "Approve this change?")]:
        page.keyboard.press(key)
        expect(page.get_by_role("dialog", name=title)).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.locator("dialog")).to_have_count(0)
    assert project.log()[0]["status"] == "held"
    for key in ["a", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("h1")).to_contain_text("approved")


def test_an_answer_given_elsewhere_shows(project, visit):
    project.agent().write(TASKS, "{}\n", is_held=True)
    page = visit()
    expect(button(page, "Approve")).to_be_enabled()
    project.run("reject", project.log()[0]["id"])
    expect(page.locator("h1")).to_contain_text("no longer waits")
    expect(button(page, "Approve")).to_be_disabled()


def test_a_read_only_review_offers_no_change(project, visit):
    agent = project.agent()
    agent.write("a.txt", "a\n")
    agent.write(TASKS, "{}\n", is_held=True)
    review = project.review("--read-only")
    page = visit(review)
    for name in [TASKS, "a.txt"]:
        expect(card(page, name)).to_be_visible()
        expect(page.locator("button.changes")).to_have_count(0)
        page.keyboard.press("n")
    assert "read-only" in review.post({"do": "approve", "id": project.log()[0]["id"]}).text
