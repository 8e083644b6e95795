"""New spine labels, laid out for a sheet of blank labels."""

import io
import re
from collections.abc import Sequence

from reportlab.lib.units import mm
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from ...core.errors import BadInput
from ...core.settings import Settings
from ...core.settings.shelves import BlankSheet
from ...store.shelves.flags import Replacement
from .fonts import Fonts, fonts_of

NO_SURE_NUMBER_ADVICE = "Import the catalogue, or type their call numbers at the desk."

LARGEST = 12  # points
LEADING = 1.12  # ems from line to line
PADDING = 2 * mm
# Where a number is broken: at spaces, except in "v. 2", and before a Cutter's point.
BREAKS = re.compile(r"(?<![a-z]\.) +|(?<=\d)(?=\.[A-Z]\d)")


def label_lines(call_number: str) -> list[str]:
    if call_number.count("/") == 1 and " " not in call_number:  # a class and its book number
        call_number = call_number.replace("/", "/ ")
    return [line for line in BREAKS.split(call_number) if line]


def labels_for(replacements: Sequence[Replacement], settings: Settings, skip: int = 0) -> bytes:
    """Only where the catalogue or a person gave the call number."""
    if not replacements:
        raise BadInput("No label needs replacing.")
    if not (numbers := [flagged.label_text for flagged in replacements if flagged.label_text]):
        raise BadInput(f"No flagged book has a known call number. {NO_SURE_NUMBER_ADVICE}")
    return label_sheet(numbers, settings.shelves.stock, fonts_of(settings), skip)


def label_sheet(call_numbers: Sequence[str], blanks: BlankSheet, fonts: Fonts, skip: int = 0) -> bytes:
    """Row by row, leaving the first `skip` labels of a started sheet alone."""
    if unprintable := next((number for number in call_numbers if not fonts.can_print(number)), None):
        raise BadInput(
            f"No font has all the characters of {unprintable}. Set shelves.font to a TrueType file that has."
        )
    data = io.BytesIO()
    canvas = Canvas(data, (blanks.page_width * mm, blanks.page_height * mm))
    canvas.setTitle("Spine labels")
    canvas.setViewerPreference("PrintScaling", "None")
    across, down, per_sheet = (
        blanks.width + blanks.gap_across,
        blanks.height + blanks.gap_down,
        blanks.columns * blanks.rows,
    )
    left = (blanks.page_width - blanks.columns * across + blanks.gap_across) / 2
    top = (blanks.page_height + blanks.rows * down - blanks.gap_down) / 2
    for place, number in enumerate(call_numbers, skip % per_sheet):
        if place and place % per_sheet == 0:
            canvas.showPage()
        row, column = divmod(place % per_sheet, blanks.columns)
        _print(canvas, label_lines(number), (left + column * across) * mm, (top - row * down) * mm, blanks, fonts)
    canvas.save()
    return data.getvalue()


def _print(canvas: Canvas, lines: Sequence[str], left: float, top: float, blanks: BlankSheet, fonts: Fonts) -> None:
    """As large as fits, flush left in a block that is centred on the label and so on the spine."""
    runs = [fonts.runs(line, bold=True) for line in lines]
    widest = max(sum(stringWidth(run, font, 1) for font, run in line) for line in runs)
    width, height = blanks.width * mm, blanks.height * mm
    size = min(LARGEST, (width - 2 * PADDING) / widest, (height - 2 * PADDING) / (LEADING * len(lines)))
    text = canvas.beginText(
        left + (width - widest * size) / 2, top - (height - LEADING * size * len(lines)) / 2 - size * 0.9
    )
    for line in runs:
        for font, run in line:
            text.setFont(font, size, LEADING * size)
            text.textOut(run)
        text.textLine()
    canvas.drawText(text)
