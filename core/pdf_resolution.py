"""How finely a PDF page must be rendered to show all that it holds. Its size in points says little about that."""

import math
from collections import Counter
from collections.abc import Callable

import pypdfium2 as pdfium
import pypdfium2.raw as raw

POINTS_PER_INCH = 72
DRAWN_DPI = 300  # for text and drawings, which have no resolution of their own
DRAWN_SIDES = (1200, 12_000)  # pixels on the longer side, since a page may be as small as a film frame or metres wide
LAYERED_SIDE = 2400  # at least, where the sharp layer is a mask whose size PDFium does not tell
SCAN_SHARE = 0.4  # of the page, which images of one resolution must cover to count as its scan


def pdf_resolution(sheet: pdfium.PdfPage, check_size: Callable[[int, int], None]) -> float:
    """Dots per inch: those of a scan, be it whole or in strips, and more if anything is drawn or laid over it."""
    shares: Counter[float] = Counter()
    is_drawn_on = False
    for part in sheet.get_objects():
        if part.type == raw.FPDF_PAGEOBJ_IMAGE:
            check_size(*part.get_px_size())
            left, bottom, right, top = part.get_bounds()
            if area := (right - left) * (top - bottom):
                dpi = POINTS_PER_INCH * math.sqrt(math.prod(part.get_px_size()) / area)
                shares[round(dpi) if dpi > POINTS_PER_INCH else round(dpi, 3)] += area / math.prod(sheet.get_size())
        elif part.type == raw.FPDF_PAGEOBJ_TEXT:  # recognised text lies unseen behind its scan
            is_drawn_on |= raw.FPDFTextObj_GetTextRenderMode(part) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
    inches = max(sheet.get_size()) / POINTS_PER_INCH
    drawn: float = min(max(DRAWN_DPI, DRAWN_SIDES[0] / inches), DRAWN_SIDES[1] / inches)
    scanned = [dpi for dpi, share in shares.items() if share > SCAN_SHARE]
    if not scanned:
        return drawn
    if is_drawn_on or shares.total() > 1 + SCAN_SHARE:
        return max(*scanned, min(max(DRAWN_DPI, LAYERED_SIDE / inches), 2 * LAYERED_SIDE / inches))
    return max(scanned)
