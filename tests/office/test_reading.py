"""Documents from other programs read back with their text complete and in order."""

import datetime
import re

import docx
import openpyxl
import pypdf
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

MARKDOWN = """\
# Première partie

Plain, **bold**, *italic*, `code` and a [link](https://example.com/a?b&c) in Ελληνικά.

## Lists

- office
    - waffle
- Привет

> A quotation

3. third
4. fourth

| Name | Count |
| --- | --- |
| apples | 12 |
| pears | 7 |

```
if a < b:
    stop()
```

The end.
"""


def words(text):
    return re.findall(r"\w+", re.sub(r"<!--.*?-->|\(https:.*?\)", "", text))


def test_docx_from_pandoc(root):
    root.pandoc(MARKDOWN, "a.docx")
    assert root.read("a.docx") == MARKDOWN


def test_footnotes_from_pandoc(root):
    root.pandoc("Claim.[^a]\n\n[^a]: Source.", "a.docx")
    assert re.fullmatch(r"Claim\.(\[\^\d+\])\n\n\1: Source\.\n", root.read("a.docx"))


def test_docx_from_libreoffice(root):
    root.pandoc(MARKDOWN, "a.odt")
    root.libreoffice("a.odt", "docx")
    text = root.read("converted/a.docx")
    assert words(text) == words(MARKDOWN)
    for expected in ["## Lists\n", "- office\n    - waffle\n", "4. fourth", "| apples | 12 |", "**bold**"]:
        assert expected in text


@pytest.mark.parametrize("kind", ["odt", "epub", "ipynb"])
def test_other_texts_from_pandoc(root, kind):
    root.pandoc(MARKDOWN, f"a.{kind}")
    text = root.read(f"a.{kind}")
    # Pandoc numbers a notebook's lists from 1.
    source = MARKDOWN.replace("3. third\n4.", "1. third\n2.") if kind == "ipynb" else MARKDOWN
    assert " ".join(words(source)) in " ".join(words(text))
    for expected in ["# Première partie\n", "## Lists\n", "**bold**"]:
        assert expected in text


def test_odt_from_libreoffice(root):
    root.pandoc(MARKDOWN, "a.docx")
    root.libreoffice("a.docx", "odt")
    text = root.read("converted/a.odt")
    assert words(text) == words(MARKDOWN)
    for expected in ["## Lists\n", "- office\n    - waffle\n", "4. fourth", "| apples | 12 |", "**bold**"]:
        assert expected in text


SLIDES = """\
# Plan

- first
    - inner

::: notes
Smile.
:::

# Figures

| Name | Count |
| --- | --- |
| apples | 12 |
"""


def test_slides_from_pandoc_and_libreoffice(root):
    root.pandoc(SLIDES, "a.pptx")
    root.libreoffice("a.pptx", "odp")
    first = "<!-- Slide 1 of 2 -->\n\n# Plan\n\n- first\n    - inner\n\n<!-- Speaker notes -->\n\nSmile.\n"
    second = "<!-- Slide 2 of 2 -->\n\n" + SLIDES[SLIDES.index("# Figures") :]
    for name in ["a.pptx", "converted/a.odp"]:
        assert root.read(name) == f"{first}\n{second}"
        assert root.call("read_document", path=name, pages="2") == {"content": second}


@pytest.mark.parametrize(("kind", "better"), [("doc", "DOCX"), ("rtf", "DOCX"), ("ppt", "PPTX")])
def test_an_old_format_says_what_to_save_it_as(root, kind, better):
    root.pandoc(SLIDES, f"a.{better.lower()}")
    root.libreoffice(f"a.{better.lower()}", kind)
    assert f"saved as {better}" in root.call("read_document", path=f"converted/a.{kind}")["error"]


def test_docx_from_python_docx(root):
    document = docx.Document()
    document.add_heading("Plan", 2)
    for style in ["List Bullet", "List Number", "List Number"]:
        document.add_paragraph("step", style)
    document.sections[0].footer.paragraphs[0].text = "Draft"
    document.save(root.path / "a.docx")
    assert root.read("a.docx") == "## Plan\n\n- step\n1. step\n2. step\n\n<!-- Page footer -->\nDraft\n"


def test_pdf_from_libreoffice(root):
    long = "\n\n".join(
        f"Paragraph {number} " + "fills the first line and flows on " * 9 for number in range(30)
    )
    root.pandoc(f"{MARKDOWN}\nשלום עולם\n\n{long}", "a.docx")
    pages = len(pypdf.PdfReader(root.libreoffice("a.docx", "pdf")).pages)
    text = root.read("converted/a.pdf")
    assert words(text) == words(f"{MARKDOWN} שלום עולם {long}")
    assert pages > 1
    assert re.findall("<!-- (.*) -->", text) == [f"Page {page} of {pages}" for page in range(1, pages + 1)]
    for expected in ["# Première partie\n", "## Lists\n", "- office\n", "| apples | 12 |"]:
        assert expected in text


def write_pdf(path):
    canvas = Canvas(str(path))
    canvas.drawString(72, 700, "Zoë’s well-known café costs 5 €")
    canvas.save()
    return "<!-- Page 1 of 1 -->\n\nZoë’s well-known café costs 5 €\n"


def test_pdf_from_reportlab(root):
    expected = write_pdf(root.path / "named.xlsx")
    assert root.read("named.xlsx") == expected


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_an_encrypted_pdf_is_read_only_if_it_opens_without_a_password(root, algorithm):
    expected = write_pdf(root.path / "plain.pdf")
    for name, password in [("open.pdf", ""), ("locked.pdf", "secret")]:
        writer = pypdf.PdfWriter(clone_from=root.path / "plain.pdf")
        writer.encrypt(password, "owner", algorithm=algorithm)
        writer.write(root.path / name)
    assert root.read("open.pdf") == expected
    assert "is encrypted" in root.call("read_document", path="locked.pdf")["error"]


def test_a_scanned_pdf_comes_as_an_image(root):
    Image.new("RGB", (200, 300), "white").save(root.path / "scan.pdf")
    result = root.call("read_document", path="scan.pdf")
    assert "Scanned" in result["note"] and [file["mimeType"] for file in result["attachments"]] == [
        "image/png"
    ]


def test_a_pdf_that_was_cut_short_says_so(root):
    path = root.path / "a.pdf"
    write_pdf(path)
    whole = path.read_bytes()
    for tenths in range(1, 10):
        path.write_bytes(whole[: len(whole) * tenths // 10])
        result = root.call("read_document", path="a.pdf")
        assert "is damaged" in (result.get("error") or result["note"])


COMPUTED = """\
## Sales

| Item | Day | Moment | Time | Share | Paid |
| --- | --- | --- | --- | --- | --- |
| Tea \\| 茶 | 2024-02-29 | 2026-01-02 03:04:05 | 09:30:00 | 12.5% | TRUE |
| two<br>lines | 1999-12-31 |  |  | 0.3 | 42 |
"""

UNCOMPUTED = """\
## Sales

| A | B | C | D | E | F |  |
| --- | --- | --- | --- | --- | --- | --- |
| Item | Day | Moment | Time | Share | Paid | (row 1) |
| Tea \\| 茶 | 2024-02-29 | 2026-01-02 03:04:05 | 09:30:00 | 12.5% | TRUE | (row 2) |
| two<br>lines | 1999-12-31 |  |  | 0.3 | =6*7 | (row 3) |
"""

OTHER_SHEETS = """
## Empty

(no cells)

## Far (hidden)

| corner |
| --- |
"""
GAPS = "Empty rows or columns are left out. For cells' addresses, read with `rows`."


def write_workbook(path, epoch):
    workbook = openpyxl.Workbook()
    workbook.epoch = epoch
    sheet = workbook.active
    sheet.title = "Sales"
    sheet.append(["Item", "Day", "Moment", "Time", "Share", "Paid"])
    moment = datetime.datetime.fromisoformat("2026-01-02 03:04:05")
    sheet.append(["Tea | 茶", datetime.date(2024, 2, 29), moment, datetime.time(9, 30), 0.125, True])
    sheet.append(["two\nlines", datetime.date(1999, 12, 31), None, None, 0.1 + 0.2, "=6*7"])
    sheet["E2"].number_format = "0.0%"
    workbook.create_sheet("Empty")
    far = workbook.create_sheet("Far")
    far["IV50000"], far.sheet_state = "corner", "hidden"
    workbook.save(path)


@pytest.mark.parametrize("epoch", ["WINDOWS_EPOCH", "MAC_EPOCH"])
def test_xlsx_from_openpyxl(root, epoch):
    write_workbook(root.path / "a.xlsx", getattr(openpyxl.utils.datetime, epoch))
    assert root.call("read_document", path="a.xlsx") == {"content": UNCOMPUTED + OTHER_SHEETS, "note": GAPS}


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_workbook_from_libreoffice(root, kind):
    write_workbook(root.path / "a.xlsx", openpyxl.utils.datetime.WINDOWS_EPOCH)
    root.libreoffice("a.xlsx", kind)
    whole = root.call("read_document", path=f"converted/a.{kind}")
    assert whole == {"content": COMPUTED + OTHER_SHEETS, "note": GAPS}
    assert root.call("read_document", path=f"converted/a.{kind}", sheet="sales") == {"content": COMPUTED}
