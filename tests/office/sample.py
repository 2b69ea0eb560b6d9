"""The sample report. Run as a program, it renders docs/report.png."""

import subprocess
import tempfile
from pathlib import Path

from conftest import Root
from PIL import Image, ImageDraw, ImageFont, ImageOps

SUMMARY = """\
The three hives yielded **61 kg** of honey, *a fifth more* than last year. Weights come from
`scales.csv`, and the method is on the [club's page](https://example.com/method).

> The lime trees flowered two weeks early, and the bees were ready.

![Yield by month](chart.png)
"""

RESULTS = """\
## By hive

| Hive | Keeper | Yield (kg) | Remark |
|---|---|--:|---|
| North | Zoë | 24.5 | New queen in May; calm and strong since then |
| Orchard | Дмитрий | 21.0 | Swarmed once |
| River | Ελένη | 15.5 | Damp site |

## How it was summed

```python
for hive, rows in by_hive.items():
    print(hive, sum(row.kg for row in rows))
```
"""

NEXT_STEPS = """\
1. Move the river hive uphill
   - before the first frost
   - in the evening
2. Order new frames

For the spring:

1. Split the north hive
"""

REPORT = {
    "title": "Honey harvest 2026",
    "author": "Hillside Beekeepers",
    "sections": [
        {"heading": "Summary", "markdown": SUMMARY},
        {"heading": "Results", "markdown": RESULTS},
        {"heading": "Next steps", "markdown": NEXT_STEPS},
    ],
}


def write(root: Root) -> str:
    """Writes the report and its chart, which is wider than a page, and returns the report's path."""
    chart = Image.new("RGB", (1500, 900), "white")
    draw, font = ImageDraw.Draw(chart), ImageFont.load_default(40)
    for index, (month, kg) in enumerate({"May": 8, "June": 19, "July": 22, "August": 12}.items()):
        middle, top = 240 + index * 340, 800 - kg * 32
        draw.rectangle((middle - 110, top, middle + 110, 800), fill="#2f6db5")
        draw.text((middle, top - 16), f"{kg} kg", fill="#1f3a5f", font=font, anchor="ms")
        draw.text((middle, 860), month, fill="#595f69", font=font, anchor="ms")
    chart.save(root.path / "chart.png")
    return root.call("write_report", **REPORT)["content"]


def render(picture: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Root(Path(folder), Path(folder, "profile"))
        pdf = root.libreoffice(write(root), "pdf")
        subprocess.run(["pdftoppm", "-png", "-r", "70", pdf, root.path / "page"], check=True)
        pages = [ImageOps.expand(Image.open(page), 8, "#d0d4da") for page in sorted(root.path.glob("page*"))]
    sheet = Image.new("RGB", (pages[0].width * len(pages), pages[0].height))
    for index, page in enumerate(pages):
        sheet.paste(page, (index * page.width, 0))
    sheet.quantize(64).save(picture, optimize=True)


if __name__ == "__main__":
    render(Path(__file__).parents[2] / "docs" / "report.png")
