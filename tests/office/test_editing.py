"""Edited files open in other programs, which show the change and nothing else."""

import datetime
import io
import os
import subprocess
import zipfile

import docx
import openpyxl
import pptx
import pytest
from lxml import etree
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font, Protection
from openpyxl.workbook.defined_name import DefinedName
from pptx.util import Inches

ODF_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edit(root, name, **arguments):
    """Returns the names of the parts that changed."""
    before = parts(root.path / name)
    result = root.call("edit_document", path=name, **arguments)
    assert result.get("content", "").startswith("Edited"), result
    after = parts(root.path / name)
    assert list(after) == list(before)
    return {part for part in before if before[part] != after[part]}


def edits(*pairs):
    return [{"old_text": old, "new_text": new} for old, new in pairs]


@pytest.fixture
def contract(root):
    document = docx.Document()
    document.add_heading("Terms", 1)
    paragraph = document.add_paragraph("Pay the ")
    paragraph.add_run("full").bold = True
    paragraph.add_run(" fee in thirty days.")
    document.add_paragraph("By post", style="List Bullet")
    document.add_paragraph("By fax", style="List Bullet")
    document.add_table(1, 2).cell(0, 0).text = "Name"
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.save(root.path / "a.docx")
    return root.path / "a.docx"


def test_docx(root, contract):
    changes = edits(
        ("the **full** fee in thirty", "a **full** rent in <30>"),
        ("# Terms", "# Terms\n\nRead them."),
        ("- By fax\n", ""),
        ("By post", "By post\nBy mail"),
        ("| Name |  |", "| Name | Zoë |"),
        ("Draft", "Final"),
    )
    assert edit(root, "a.docx", edits=changes) == {
        "word/document.xml",
        "word/header1.xml",
    }
    document = docx.Document(contract)
    expected = [
        ("Heading 1", "Terms"),
        ("Normal", "Read them."),
        ("Normal", "Pay a full rent in <30> days."),
        ("List Bullet", "By post"),
        ("List Bullet", "By mail"),
    ]
    assert [(paragraph.style.name, paragraph.text) for paragraph in document.paragraphs] == expected
    assert [run.text for run in document.paragraphs[2].runs if run.bold] == ["full"]
    assert document.sections[0].header.paragraphs[0].text == "Final"
    shown = root.libreoffice("a.docx", "txt").read_text("utf-8-sig")
    assert shown.replace("•", "").split() == " ".join(text for _, text in expected).split() + ["Name", "Zoë"]


def test_tracked_changes(root, contract):
    edit(root, "a.docx", edits=edits(("thirty", "sixty")), track_changes=True)
    converted = etree.parse(root.libreoffice("a.docx", "fodt"))
    regions = list(converted.iter(f"{ODF_TEXT}changed-region"))
    assert [region[0].tag for region in regions] == [
        f"{ODF_TEXT}deletion",
        f"{ODF_TEXT}insertion",
    ]
    assert all("Rootbound" in "".join(region.itertext()) for region in regions)
    assert "thirty" in "".join(converted.getroot().itertext())
    assert "Pay the **full** fee in sixty days." in root.read("a.docx")


def test_one_undo_takes_back_all_edits(root, contract):
    before = contract.read_bytes()
    edit(root, "a.docx", edits=edits(("thirty", "sixty"), ("Draft", "Final")))
    subprocess.run([os.environ["ROOTBOUND"], "undo", root.path], check=True, capture_output=True)
    assert contract.read_bytes() == before


def test_pptx(root):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Plan for 2025"
    slide.placeholders[1].text = "Hire\nShip"
    box = (Inches(1), Inches(5), Inches(4), Inches(1))
    slide.shapes.add_table(1, 1, *box).table.cell(0, 0).text = "Budget 2025"
    slide.shapes.add_group_shape().shapes.add_textbox(*box).text = "Until 2025"
    slide.notes_slide.notes_text_frame.text = "Mention 2025"
    deck.slides.add_slide(deck.slide_layouts[1]).shapes.title.text = "Thanks"
    deck.save(root.path / "a.pptx")

    changes = [
        {"old_text": "2025", "new_text": "2026", "replace_all": True},
        *edits(("- Hire", "- Hire\n- Test")),
    ]
    assert edit(root, "a.pptx", edits=changes) == {
        "ppt/slides/slide1.xml",
        "ppt/notesSlides/notesSlide1.xml",
    }
    slide = pptx.Presentation(root.path / "a.pptx").slides[0]
    assert slide.placeholders[1].text == "Hire\nTest\nShip"
    assert slide.notes_slide.notes_text_frame.text == "Mention 2026"
    converted = etree.parse(root.libreoffice("a.pptx", "fodp"))
    shown = {"".join(paragraph.itertext()) for paragraph in converted.iter(f"{ODF_TEXT}p")}
    assert {
        "Plan for 2026",
        "Test",
        "Budget 2026",
        "Until 2026",
        "Mention 2026",
    } <= shown


@pytest.fixture
def budget(root):
    """A workbook with stored results, which openpyxl alone does not write."""
    book = openpyxl.Workbook()
    costs = book.active
    costs.title = "Costs"
    for row in [["Item", "Price", "Double"], ["Tea", 2, "=B2*2"], ["Cake", 3, "=B3*2"]]:
        costs.append(row)
    costs["B2"].font = Font(bold=True)
    chart = BarChart()
    chart.add_data(Reference(costs, min_col=2, min_row=2, max_row=3))
    costs.add_chart(chart, "H2")
    book.defined_names["Price"] = DefinedName("Price", attr_text="Costs!$B$2")
    book.create_sheet("Totals").append(["=SUM(Costs!C:C)", "=Price+1", "=Costs!B3"])
    book.save(root.path / "plain.xlsx")
    return root.libreoffice("plain.xlsx", "xlsx").rename(root.path / "a.xlsx")


def computed(root):
    return openpyxl.load_workbook(io.BytesIO(root.libreoffice("a.xlsx", "xlsx").read_bytes()), data_only=True)


def test_totals_are_never_stale(root, budget):
    assert list(openpyxl.load_workbook(budget, data_only=True)["Totals"].values) == [(10, 3, 3)]
    cells = {
        "B2": 10,
        "A4": "=Jam",
        "C4": {"formula": "=IFS(B2>5,1,TRUE,2)"},
        "A3": None,
    }
    changed = edit(root, "a.xlsx", cells=cells, sheet="costs")
    assert changed == {
        "xl/workbook.xml",
        "xl/worksheets/sheet1.xml",
        "xl/worksheets/sheet2.xml",
    }
    stored = openpyxl.load_workbook(budget, data_only=True)
    assert list(stored["Totals"].values) == [(None, None, 3)]
    assert stored["Costs"]["B2"].font.bold
    assert "=SUM(Costs!C:C)" in root.read("a.xlsx")
    book = computed(root)
    assert list(book["Costs"].values)[1:] == [
        ("Tea", 10, 20),
        (None, 3, 6),
        ("=Jam", None, 1),
    ]
    assert list(book["Totals"].values) == [(27, 11, 3)]


def test_dates_truths_and_formulas_over_ranges(root, budget):
    cells = [
        {"cell": "A9", "date": "2026-01-31"},
        {"cell": "B9", "formula": "TRUE"},
        {"cell": "C9", "formula": "SUM(B2:B3*C2:C3)"},
        {"cell": "D9", "text": " a\nb "},
    ]
    edit(root, "a.xlsx", cells=cells)
    expected = (datetime.datetime.fromisoformat("2026-01-31"), True, 26, " a\nb ")
    assert list(computed(root)["Costs"].values)[8] == expected


def test_only_unlocked_cells_of_a_protected_sheet_change(root):
    book = openpyxl.Workbook()
    book.active["A1"].protection = Protection(locked=False)
    book.active.protection.sheet = True
    book.save(root.path / "a.xlsx")
    assert "protected sheet" in str(root.call("edit_document", path="a.xlsx", cells={"A1": 1, "B1": 2}))
    edit(root, "a.xlsx", cells={"A1": 3})
    assert list(openpyxl.load_workbook(root.path / "a.xlsx").active.values) == [(3,)]
