"""An empty history, a growing one, a broken one, and the window's shapes."""

from playwright.sync_api import expect
from support import button, card, numbered, tab


def test_a_folder_without_a_history_picks_up_its_first_call(project, visit):
    page = visit()
    expect(page.get_by_text("No changes yet")).to_be_visible()
    project.agent().write("a.txt", "first\n")
    expect(card(page, "a.txt")).to_contain_text("first")


def test_new_calls_move_nothing_that_is_being_read(project, visit):
    agent = project.agent()
    agent.write("m.txt", numbered(200))
    page = visit()
    line = page.get_by_text("line 100", exact=True)
    line.scroll_into_view_if_needed()
    place = line.bounding_box()
    agent.write("a.txt", numbered(50))
    expect(page.locator("#sidebar a")).to_contain_text("2 calls")
    assert line.bounding_box() == place
    page.keyboard.press(".")
    expect(page.locator(".file")).to_have_count(2)
    assert abs(line.bounding_box()["y"] - place["y"]) <= 1

    tab(page, "Calls").click()
    last = button(page.locator(".entries li").nth(1), "Drop")
    place = last.bounding_box()
    agent.write("b.txt", "b\n")
    expect(page.locator(".entries li")).to_contain_text(["m.txt", "a.txt", "b.txt"])
    assert last.bounding_box() == place


def test_no_row_moves_under_the_pointer(project, visit):
    project.agent(client="first").write("a.txt", "a\n")
    page = visit()
    page.locator("#sidebar a").hover()
    project.agent(client="second").write(".vscode/tasks.json", "{}\n", is_held=True)
    expect(page.locator("#news")).to_be_visible()
    expect(page.locator("#sidebar a")).to_have_count(1)
    page.locator("h1").hover()
    expect(page.locator("#sidebar a")).to_contain_text(["tasks.json", "first"])
    expect(page.locator("h1")).to_have_text("first")


def test_older_sessions_come_on_demand_and_a_long_one_is_whole(project, visit):
    long = project.agent(client="long")
    long.write("early.txt", "x\n")
    for number in range(21):
        project.run("call", "write_file", f'{{"path": "{number}.txt", "content": "x"}}', "--root", ".")
    long.write("late.txt", "x\n")
    page = visit()
    expect(page.locator("#sidebar a")).to_have_count(20)
    expect(page.locator("#sidebar a").first).to_contain_text("2 calls")
    button(page, "Show older sessions").click()
    page.locator("#sidebar a").nth(21).click()
    expect(card(page, "0.txt")).to_be_visible()
    page.reload()
    expect(card(page, "0.txt")).to_be_visible()


def test_a_stopped_server_is_said_to_be_gone(project, visit):
    project.agent().write("a.txt", "a\n")
    review = project.review()
    page = visit(review)
    expect(card(page, "a.txt")).to_be_visible()
    assert review.stop() == 0
    expect(page.get_by_role("alert")).to_contain_text("The server has stopped")
    expect(card(page, "a.txt")).to_be_visible()


def test_a_damaged_history_is_named_and_the_page_recovers(project, visit):
    project.run("call", "write_file", '{"path": "a.txt", "content": "a"}', "--root", ".")
    database = project.history() / "history.sqlite"
    sound = database.read_bytes()
    database.write_bytes(b"not a database" * 1000)
    page = visit()
    expect(page.locator(".empty")).to_contain_text("is damaged")
    database.write_bytes(sound)
    expect(card(page, "a.txt")).to_be_visible()


def test_a_forgotten_history_starts_anew(project, visit):
    agent = project.agent()
    agent.write(".vscode/tasks.json", "{}\n", is_held=True)
    page = visit()
    expect(page.locator("#sidebar a")).to_have_count(1)
    project.run("history", "forget", ".")
    expect(page.locator("#sidebar a")).to_have_count(0)
    agent.write("a.txt", "a\n")
    expect(page.locator("#sidebar a")).to_contain_text("a.txt")


def test_light_dark_and_narrow(project, visit):
    project.put("a.txt", "old\n")
    project.agent().write("a.txt", "a-long-word" * 40 + "\n")
    page = visit()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 24)")
    expect(page.locator("table.split")).to_be_visible()
    page.keyboard.press("t")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")

    page.set_viewport_size({"width": 360, "height": 700})
    expect(page.locator("table.inline")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("#sidebar")).to_be_hidden()
    button(page, "Held changes and sessions").click()
    page.locator("#sidebar a").click()
    expect(page.locator("#sidebar")).to_be_hidden()
