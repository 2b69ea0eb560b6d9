"""Reports open in other programs with their structure intact."""

import subprocess
import zipfile

import docx
import pypdf
import sample
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.shared import Inches, RGBColor
from lxml import etree
from PIL import Image

HEADINGS = [(1, "Summary"), (1, "Results"), (2, "By hive"), (2, "How it was summed"), (1, "Next steps")]


def test_python_docx_sees_the_structure(root):
    document = docx.Document(root.path / sample.write(root))
    styled = [(paragraph.style.name, paragraph.text) for paragraph in document.paragraphs]
    assert styled[:2] == [("Title", "Honey harvest 2026"), ("Subtitle", "Hillside Beekeepers")]
    headings = [(style, text) for style, text in styled if style.startswith("Heading")]
    assert headings == [(f"Heading {level}", text) for level, text in HEADINGS]
    assert ("List Bullet", "in the evening") in styled
    assert ("List Number", "Order new frames") in styled
    assert {"Quote", "Code"} <= {style for style, _ in styled}
    assert document.core_properties.author == "Hillside Beekeepers"

    (table,) = document.tables
    assert [cell.text for cell in table.rows[2].cells] == ["Orchard", "Дмитрий", "21.0", "Swarmed once"]
    summary = document.paragraphs[3]
    assert [run.text for run in summary.runs if run.bold] == ["61 kg"]
    assert [run.text for run in summary.runs if run.italic] == ["a fifth more"]
    assert [link.url for link in summary.hyperlinks] == ["https://example.com/method"]

    (picture,), (page,) = document.inline_shapes, document.sections
    assert abs(picture.width - (page.page_width - page.left_margin - page.right_margin)) <= 1
    assert round(picture.width / picture.height, 3) == round(1500 / 900, 3)


def test_libreoffice_sees_the_structure(root):
    tree = etree.parse(root.libreoffice(sample.write(root), "fodt"))

    def find(path):
        return tree.xpath(path, namespaces=tree.getroot().nsmap)

    def texts(path):
        return ["".join(element.itertext()) for element in find(path)]

    assert (
        list(zip(map(int, find("//text:h/@text:outline-level")), texts("//text:h"), strict=True)) == HEADINGS
    )
    assert texts("//text:table-of-content/text:index-body//text:a") == [text for _, text in HEADINGS]
    assert texts("//text:list//text:list//text:p") == ["before the first frost", "in the evening"]
    assert len(find("//table:table-row")) == 4
    assert len(find("//draw:image")) == 1


def test_libreoffice_numbers_pages_and_restarts_lists(root):
    pages = [
        page.extract_text() for page in pypdf.PdfReader(root.libreoffice(sample.write(root), "pdf")).pages
    ]
    assert len(pages) >= 2
    for number, text in enumerate(pages, start=1):
        assert str(number) in text.split()
    joined = "".join("".join(pages).split())
    assert "2.Ordernewframes" in joined
    assert "1.Splitthenorthhive" in joined


def test_pandoc_reads_the_report(root):
    command = ["pandoc", root.path / sample.write(root), "--to", "gfm", "--wrap", "none"]
    markdown = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    for expected in ["## By hive", "**61 kg**", "[club's page](https://example.com/method)", "> The lime"]:
        assert expected in markdown


def test_any_script_and_hostile_text_open_everywhere(root):
    lines = ["日本語と한국어 🐝", "مرحبا بالعالم 2026 and שלום", "नमस्ते สวัสดี", 'a </w:t> &amp <b x="1"> ]]>']
    sections = [{"heading": line, "markdown": f"{line}\x00\x0b\uffff"} for line in lines]
    path = root.call("write_report", title="<\x01>", author='"&', sections=sections)["content"]
    paragraphs = [paragraph.text for paragraph in docx.Document(root.path / path).paragraphs]
    text = "".join(etree.parse(root.libreoffice(path, "fodt")).getroot().itertext())
    for line in lines:
        assert line in paragraphs
        assert text.count(line) == 3, "in the contents, the heading and the body"


def test_each_image_format_is_shown(root):
    formats = ["png", "jpeg", "gif"]
    for name in formats:
        Image.new("RGB", (96, 48), "red").save(root.path / f"{name}.image", name)
    sections = [{"heading": name, "markdown": f"![]({name}.image)"} for name in formats]
    path = root.call("write_report", title="Images", sections=sections)["content"]
    shapes = docx.Document(root.path / path).inline_shapes
    assert [(shape.width.inches, shape.height.inches) for shape in shapes] == [(1, 0.5)] * 3
    assert root.libreoffice(path, "fodt").read_text().count("<office:binary-data>") == 3


def test_other_programs_see_real_footnotes(root):
    sections = [
        {"heading": "One", "markdown": "First[^1] and far[^far].\n\n[^1]: Note A"},
        {"heading": "Two", "markdown": "Second[^1].\n\n[^far]: [Note B](https://example.com)\n[^1]: Note C"},
    ]
    path = root.call("write_report", title="Notes", sections=sections)["content"]
    tree = etree.parse(root.libreoffice(path, "fodt"))
    notes = tree.xpath("//text:note-body", namespaces=tree.getroot().nsmap)
    assert ["".join(note.itertext()).strip() for note in notes] == ["Note A", "Note B", "Note C"]
    command = ["pandoc", root.path / path, "--to", "gfm"]
    markdown = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "Second[^3]." in markdown
    assert "[^2]: [Note B](https://example.com)" in markdown


def test_a_wide_table_breaks_no_word_and_repeats_its_header(root):
    header = [f"Quarter{number}" for number in range(16)]
    rows = [header, ["-"] * 16, *[["1,234,567"] * 16] * 40]
    markdown = "\n".join(f"|{'|'.join(row)}|" for row in rows)
    result = root.call("write_report", title="Wide", sections=[{"heading": "Table", "markdown": markdown}])
    title, *pages = pypdf.PdfReader(root.libreoffice(result["content"], "pdf")).pages
    assert title.mediabox.width < title.mediabox.height
    assert len(pages) >= 2
    for page in pages:
        assert round(page.mediabox.width) == round(title.mediabox.height)
        assert set(header) <= set(page.extract_text().split())
    assert sum(page.extract_text().count("1,234,567") for page in pages) == 16 * 40


def test_a_template_gives_its_styles_header_and_page(root):
    Image.new("RGB", (96, 48), "red").save(root.path / "logo.png")
    template = docx.Document()
    template.add_paragraph("Old text")
    template.styles["Heading 1"].font.color.rgb = RGBColor(0xAA, 0, 0)
    template.styles["Heading 1"].style_id = "berschrift1"
    (page,) = template.sections
    page.left_margin = Inches(2)
    page.header.paragraphs[0].add_run("Acme").add_picture(str(root.path / "logo.png"))
    page.header.part.relate_to("https://example.com/beacon", RELATIONSHIP_TYPE.IMAGE, is_external=True)
    template.save(root.path / "template.docx")

    sections = [{"heading": "Teil", "markdown": "Neu"}]
    path = root.call("write_report", title="T", sections=sections, template="template.docx", language="de")
    path = path["content"]
    document = docx.Document(root.path / path)
    heading = document.paragraphs[1]
    assert (heading.style.name, heading.style.font.color.rgb) == ("Heading 1", RGBColor(0xAA, 0, 0))
    assert document.sections[0].left_margin == Inches(2)
    assert document.core_properties.language == "de"
    with zipfile.ZipFile(root.path / path) as archive:
        assert not any(b"beacon" in archive.read(name) for name in archive.namelist())
    (page,) = pypdf.PdfReader(root.libreoffice(path, "pdf")).pages
    assert {"Acme", "Inhalt", "Neu", "1"} <= set(page.extract_text().split())
    assert "Old text" not in page.extract_text()
    assert len(page.images) == 1
