"""A small invented newspaper, drawn with Pillow's own font, for the demo and the tests."""

import datetime as dt
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random

from PIL import Image, ImageDraw, ImageFont

TITLE = "Harbour Courier"
ISSUES = ((dt.date(1927, 3, 4), 118, 4), (dt.date(1927, 3, 11), 119, 2), (dt.date(1927, 3, 18), 120, 4))
SIZE = (900, 1280)  # pixels
MARGIN = 50  # pixels
COLUMNS = 3
GUTTER = 24  # pixels
PAPER = (243, 238, 224)
INK = (30, 28, 26)

_WHO = ("The council", "The harbour board", "A visiting engineer", "The library committee", "The ferry company")
_DID = ("has approved", "will discuss", "spoke against", "asks for tenders for", "has raised money for")
_WHAT = ("a new reading room", "repairs to the north pier", "the spring regatta", "electric lamps on the quay")
_HEADLINES = ("Pier to be mended", "Good herring catch", "New reading room", "Ferry fares fall", "Storm at the point")


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def draw_issue(date: dt.date, number: int, pages: int, title: str = TITLE) -> Iterator[Image.Image]:
    for page_number in range(1, pages + 1):
        page = Image.new("RGB", SIZE, PAPER)
        draw = ImageDraw.Draw(page)
        top = _masthead(draw, title, date, number) if page_number == 1 else _running_head(draw, title, page_number)
        random = Random(f"{date} {page_number}")
        width = (SIZE[0] - 2 * MARGIN + GUTTER) // COLUMNS
        for left in range(MARGIN, SIZE[0] - MARGIN, width):
            _column(draw, left, top, width - GUTTER, random)
        yield page


def write_bundle(folder: Path, issues: Sequence[tuple[dt.date, int, int]] = ISSUES) -> Path:
    """Write issues, each given by date, number and length, as a bundle named by the default pattern."""
    bundle = folder / f"{TITLE}_{issues[0][0]:%Y%m%d}_{issues[-1][0]:%Y%m%d}_{len(issues)}"
    bundle.mkdir(parents=True, exist_ok=True)
    for number, page in enumerate((page for issue in issues for page in draw_issue(*issue)), 1):
        page.save(bundle / f"{number:04}.jpg", quality=90)
    return bundle


def write_demo(folder: Path) -> None:
    write_bundle(folder)


def _masthead(draw: ImageDraw.ImageDraw, title: str, date: dt.date, number: int) -> int:
    left, middle, right = MARGIN, SIZE[0] // 2, SIZE[0] - MARGIN
    draw.text((middle, 125), title, INK, _font(96), "mm", stroke_width=2)
    draw.text((middle, 200), "A weekly paper for the town and the islands", INK, _font(24), "mm")
    draw.line((left, 228, right, 228), INK, 4)
    draw.text((left, 250), f"No. {number}", INK, _font(22), "lm")
    draw.text((middle, 250), f"{date:%A}, {date.day} {date:%B %Y}", INK, _font(22), "mm")
    draw.text((right, 250), "One penny", INK, _font(22), "rm")
    draw.line((left, 272, right, 272), INK, 2)
    return 290


def _running_head(draw: ImageDraw.ImageDraw, title: str, page: int) -> int:
    x, anchor = (SIZE[0] - MARGIN, "rm") if page % 2 else (MARGIN, "lm")
    draw.text((x, 55), f"Page {page}", INK, _font(16), anchor)
    draw.text((SIZE[0] // 2, 55), title, INK, _font(16), "mm")
    draw.line((MARGIN, 70, SIZE[0] - MARGIN, 70), INK, 1)
    return 86


def _column(draw: ImageDraw.ImageDraw, left: int, y: int, width: int, random: Random) -> None:
    while y < SIZE[1] - 200:
        draw.text((left, y), random.choice(_HEADLINES), INK, _font(25))
        y += 40
        story = " ".join(" ".join(map(random.choice, (_WHO, _DID, _WHAT))) + "." for _ in range(random.randint(3, 6)))
        for line in _wrapped(story, width):
            if y < SIZE[1] - MARGIN - 22:
                draw.text((left, y), line, INK, _font(17))
                y += 23
        y += 22


def _wrapped(text: str, width: int) -> list[str]:
    lines = [""]
    for word in text.split():
        if _font(17).getlength(f"{lines[-1]} {word}") > width:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".strip()
    return lines
