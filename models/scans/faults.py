"""The faults that show in one scan, judged beside its neighbours where a volume's own habits matter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from ...core.results.scans import Finding, ScanLook

# Each limit was set between the sound pages of bench/scans/sound.py and the faults of bench/scans/faults.py.
PROSE_LINES = 8  # of text, from which a scan is no cover, plate or title page
LEAST_NEIGHBOURS = 3
BLANK_INKED = 0.003  # share of the page
DARK_PAPER = 55  # grey level
DARKER_PAPER = 0.55  # of the neighbours' level
WASHED_PAPER = 243  # grey level
WASHED_INK = 172
BLURRED_ANYWHERE = 3.6  # edge width, in thousandths of the longer side
BLURRED_AT_ALL = 2.1
SOFTER = 1.45  # than the neighbours
SOFTER_PART = 1.33  # than the sharpest part of the same page
COVER_ODDS = 1.0
PLATE_COVER_ODDS = 2.5  # a painting has shapes that look like things on a page
CUT_LINES = 5
NO_MARGIN = 0.035  # share of the scan
EMPTY_SIDE = 0.36
DPI_TOLERANCE = 0.98  # scanners that count in dots per centimetre round


@dataclass(frozen=True)
class Usual:
    """What the pages of text round a scan are like."""

    paper: float
    ink: float
    softness: float
    margins: tuple[float, float, float]  # the narrower side's, the head's and the foot's
    cut_lines: float

    @classmethod
    def of(cls, neighbours: Sequence[ScanLook]) -> Usual | None:
        looks = [look for look in neighbours if look.lines >= PROSE_LINES]
        if len(looks) < LEAST_NEIGHBOURS:
            return None
        left, top, right, bottom = zip(*(look.margins for look in looks), strict=True)
        return cls(
            median(look.paper for look in looks),
            median(look.ink for look in looks),
            median(look.softness for look in looks),
            (median(map(min, left, right, strict=True)), median(top), median(bottom)),
            median(look.cut_lines for look in looks),
        )


def is_blank(look: ScanLook) -> bool:
    return look.inked < BLANK_INKED and not (look.legible and not look.mirrored)


def picture_faults(look: ScanLook, usual: Usual | None, least_dpi: int | None) -> Iterator[Finding]:
    """Those that only another scan can mend."""
    if exposure := _exposure(look, usual):
        yield Finding("exposure", exposure)
    elif blur := _blur(look, usual):
        yield Finding("blurred", blur)
    if least_dpi and look.dpi and look.dpi < DPI_TOLERANCE * least_dpi:
        yield Finding("blurred", f"has {look.dpi:.0f} dpi, and this line asks for {least_dpi}")
    if _is_cut_off(look, usual):
        yield Finding("cut_off", "is cut off: its text runs into the edge")
    if look.cover_odds > (COVER_ODDS if look.lines >= PROSE_LINES / 2 else PLATE_COVER_ODDS):
        yield Finding("covered", "is partly covered, by a hand, a slip or a folded corner")
    if look.streak and look.legible:
        yield Finding("covered", "has a streak through its text, as dust on the sensor draws")


def _exposure(look: ScanLook, usual: Usual | None) -> str | None:
    if look.lines < PROSE_LINES and not (look.legible and look.lines >= 3):
        return None
    if look.paper < DARK_PAPER or (usual and look.lines >= 2 * PROSE_LINES and look.paper < DARKER_PAPER * usual.paper):
        return "is too dark"
    # Faded ink is no fault. It is told from too much light by the neighbours, or else by not being legible.
    paler = (look.ink - usual.ink) / max(1, usual.paper - usual.ink) if usual else 0.5
    is_washed = look.ink >= WASHED_INK or (usual is not None and look.ink > usual.paper - 30 < look.paper - 60)
    is_plain = paler > 0.4 if look.legible else paler > 0.62 and look.softness < BLURRED_AT_ALL
    return "is too light" if look.paper >= WASHED_PAPER and is_washed and is_plain else None


def _blur(look: ScanLook, usual: Usual | None) -> str | None:
    if look.softness > (
        min(BLURRED_ANYWHERE, max(BLURRED_AT_ALL, SOFTER * usual.softness)) if usual else BLURRED_ANYWHERE
    ):
        return "is blurred"
    return "is blurred in one part" if look.soft_part > SOFTER_PART and look.legible else None


def _is_cut_off(look: ScanLook, usual: Usual | None) -> bool:
    if look.cut_lines >= max(CUT_LINES, look.lines / 12) + 2 * (usual.cut_lines if usual else 0):
        return True
    if usual is None or look.lines < PROSE_LINES:
        return False
    left, top, right, bottom = look.margins
    # The edge may fall between two columns or two lines. Then the text stands where no other page's does.
    is_shifted = min(left, right) < 0.7 * usual.margins[0] and max(left, right) > EMPTY_SIDE + usual.margins[0] / 2
    is_cut_across = any(
        look.legible and margin < 0.15 * NO_MARGIN and other > 1.15 * usual_other and usual_margin > 0.7 * NO_MARGIN
        for margin, other, usual_margin, usual_other in (
            (top, bottom, *usual.margins[1:]),
            (bottom, top, *usual.margins[:0:-1]),
        )
    )
    return (is_shifted and min(left, right) < 2 * NO_MARGIN) or is_cut_across
