"""The replacement list as a PDF to carry along the shelves."""

import io
from collections.abc import Sequence
from itertools import groupby
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Image, Paragraph, SimpleDocTemplate, Spacer, Table

from ...store.derived import Derived
from ...store.shelves.flags import Replacement
from .fonts import Fonts

COLUMNS = {"Done": 12, "Shelf, book": 19, "Label": 24, "Call number": 60, "Between": 42, "Reason": 25}  # millimetres
CROP = 20 * mm
LONGEST_TEXT = 160  # characters, so that a row always fits on a page
BODY = ParagraphStyle("body", fontSize=9, leading=11.5)
HEADING = ParagraphStyle("heading", fontSize=13, leading=20)
RULES: list[Any] = [
    ("SPAN", (0, 0), (-1, 0)),
    ("FONT", (0, 1), (-1, -1), "Helvetica", 8),
    ("LINEBELOW", (0, 1), (-1, -1), 0.4, "grey"),
    ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
]


def replacement_pdf(replacements: Sequence[Replacement], derived: Derived, fonts: Fonts) -> bytes:
    story: list[Flowable] = []
    for location, group in groupby(replacements, key=lambda each: each.flag.location):
        rows = [_row(each, derived, fonts) for each in group]
        heading = Paragraph(_markup(f"Labels to replace: {location} ({len(rows)})", fonts, bold=True), HEADING)
        widths = [width * mm for width in COLUMNS.values()]
        story += [Table([[heading], list(COLUMNS), *rows], widths, style=RULES, repeatRows=2), Spacer(0, 8 * mm)]
    data = io.BytesIO()
    margins: dict[str, Any] = dict.fromkeys(["leftMargin", "rightMargin", "topMargin", "bottomMargin"], 12 * mm)
    document = SimpleDocTemplate(data, pagesize=A4, title="Labels to replace", **margins)
    document.build(story or [Paragraph("No label needs replacing.", HEADING)], _number_page, _number_page)
    return data.getvalue()


def _row(each: Replacement, derived: Derived, fonts: Fonts) -> list[object]:
    book = each.sighting
    number = _markup(book.call_number or "(not read)", fonts, bold=True)
    if book.call_number and not each.label_text:
        number += " (check it)"
    details = [_markup(text, fonts) for text in (book.title, book.barcode) if text]
    return [
        Table([[""]], 4 * mm, 4 * mm, style=[("BOX", (0, 0), (0, 0), 0.8, "black")]),
        f"{book.shelf}, {book.place}\nflag {each.flag.id}",
        Image(derived.path(book.crop), CROP, CROP, kind="proportional"),
        Paragraph("<br/>".join([number, *details]), BODY),
        Paragraph(f"{_markup(book.left or '–', fonts)}<br/>{_markup(book.right or '–', fonts)}", BODY),
        Paragraph(_markup(each.reason, fonts), BODY),
    ]


def _markup(text: str, fonts: Fonts, bold: bool = False) -> str:
    return "".join(
        f"<font name={quoteattr(font)}>{escape(run)}</font>" for font, run in fonts.runs(text[:LONGEST_TEXT], bold)
    )


def _number_page(canvas: Canvas, _: object) -> None:
    canvas.setFont("Helvetica", 8)
    canvas.drawCentredString(A4[0] / 2, 7 * mm, str(canvas.getPageNumber()))
