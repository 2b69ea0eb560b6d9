"""How changes are shown."""

import io
import zipfile

from playwright.sync_api import expect
from support import button, card, numbered, png, tab


def docx(text: str) -> bytes:
    office = "http://schemas.openxmlformats.org"
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{office}/package/2006/content-types"/>',
        "_rels/.rels": f'<Relationships xmlns="{office}/package/2006/relationships"><Relationship Id="r" '
        f'Type="{office}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
        "</Relationships>",
        "word/document.xml": f'<w:document xmlns:w="{office}/wordprocessingml/2006/main"><w:body><w:p><w:r>'
        f"<w:t>{text}</w:t></w:r></w:p></w:body></w:document>",
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def replace(project, versions: dict) -> None:
    """Has an agent replace each file's first version with its second."""
    agent = project.agent()
    for name, (old, new) in versions.items():
        project.put(name, old)
        project.put("source", new)
        agent.copy("source", name)


def test_lines_are_side_by_side_or_inline_with_their_words_marked(project, visit):
    old = numbered(30).replace("line 15\n", "the quick brown fox jumps\n")
    replace(project, {"a.txt": (old, old.replace("the quick brown", "a new line\nthe quick red"))})
    page = visit()
    row = page.locator("tr", has=page.locator("del"))
    expect(row.locator("del, ins")).to_have_text(["brown", "red"])
    assert [cell.get_attribute("data-number") for cell in row.locator(".number").all()] == ["15", "16"]
    expect(page.locator(".gap")).to_have_text(["11 unchanged lines", "12 unchanged lines"])
    button(page, "Inline").click()
    expect(row.locator("del, ins")).to_have_text(["brown"])
    button(page, "11 unchanged lines").click()
    expect(page.locator(".lines tr")).to_have_count(32)


def test_a_session_shows_its_net_change(project, visit):
    project.put("old.txt", "kept\n")
    project.put("gone.txt", "bye\n")
    agent = project.agent()
    agent.write("scratch.txt", "x\n")
    agent.call("delete_file", path="scratch.txt")
    agent.call("delete_file", path="gone.txt")
    agent.call("move_file", source="old.txt", destination="new.txt")
    agent.write("oops.txt", "x\n")
    agent.call("undo_changes")
    page = visit()
    expect(page.locator(".file h2")).to_have_text(["gone.txt", "old.txt → new.txt"])
    expect(page.locator(".file .badge")).to_have_text(["removed", "moved"])
    tab(page, "Calls").click()
    expect(page.locator(".entries li").nth(4)).to_contain_text("undone by the agent")


def test_documents_show_as_text_and_images_as_before_and_after(project, visit):
    lease = (docx("The rent is 900 a month."), docx("The rent is 950 a month."))
    replace(project, {"lease.docx": lease, "logo.dat": (png(8, 6), png(12, 6)), "not.png": ("a\n", "b\n")})
    page = visit()
    expect(card(page, "lease.docx").locator("del, ins")).to_have_text(["900", "950"])
    expect(card(page, "lease.docx")).to_contain_text("The document's text")
    expect(card(page, "logo.dat").locator("figcaption")).to_contain_text(["Before8 × 6", "After12 × 6"])
    expect(card(page, "not.png").locator(".code")).to_have_text(["a", "b"])
    assert list((project.state / "review").iterdir()) == []


def test_text_in_other_encodings_is_readable(project, visit):
    old, new = "Grüße aus Köln\r\n", "Grüße aus München\r\n"
    versions = {name: (old.encode(name), new.encode(name)) for name in ["cp1252", "utf-16"]}
    replace(project, {**versions, "recoded": (old.encode("cp1252"), old), "ends": ("a\n", "a\r\n")})
    page = visit()
    for name in versions:
        expect(card(page, name).locator(".code")).to_have_text([old, new])
    expect(card(page, "recoded")).to_contain_text("windows-1252 → UTF-8")
    expect(card(page, "ends").locator("ins")).to_have_text("CR")


def test_an_agents_names_and_content_stay_text(project, visit):
    markup = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>"
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" onload="document.title=\'run\'">{markup}</svg>'
    name = "<img src=x onerror=alert(1)>.html"
    agent = project.agent(client="<i>agent</i>")
    agent.write(name, f"{markup}\n")
    agent.write("logo.svg", f"{svg}\n")
    agent.write("./invoice\u202etxt.sh", "ok\u200b = \u2066admin\u2069\x1b[2K\u00a0\U000e0041\t❤️\n")
    page = visit()
    expect(page.locator("h1")).to_have_text("<i>agent</i>")
    expect(card(page, name).locator(".code")).to_have_text(markup)
    expect(card(page, "logo.svg").locator(".code")).to_have_text(svg)
    marks = ["U+202E", "U+200B", "U+2066", "U+2069 ESC", "U+00A0 U+E0041"]
    expect(card(page, "invoice<U+202E>txt.sh").locator(".unseen")).to_have_text(marks)
    for view in ["Net change", "Calls"]:
        tab(page, view).click()
        expect(tab(page, view)).to_have_attribute("aria-current", "page")
        expect(page.locator("main, #sidebar").locator("img, script, h1 i, svg:not(.icon)")).to_have_count(0)
        assert not set("\u202e\u200b\u2066\x1b") & set(page.content())
    assert page.title() == "<i>agent</i> · Rootbound"


def test_a_change_to_5000_files_is_drawn_as_it_comes_into_view(project, visit):
    for number in range(5000):
        project.put(f"src/{number // 100:02}/{number:04}.txt", f"file {number}\nold name\n")
    project.agent().call("replace_text", pattern="old", replacement="new", path="src")
    page = visit()
    expect(page.locator("summary")).to_contain_text("5,000 files")
    assert page.locator(".file table").count() < 100
    page.keyboard.press("End")
    expect(page.locator(".file").last.locator("ins")).to_have_text("new")
    page.get_by_label("Filter files").fill("2500")
    own = page.locator(".file:visible")
    expect(own).to_contain_text(["file 2500"])
    button(own, "Drop").click()
    expect(button(own, "Restore")).to_be_visible()
    assert [project.read(f"src/25/{number}.txt")[-9:] for number in [2500, 2501]] == [
        "old name\n",
        "new name\n",
    ]
