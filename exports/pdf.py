"""A searchable PDF: each page's picture, with its words set invisibly where they stand."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from PIL import Image

from ..core.results.text import TextLine
from .markup import SOFTWARE, VERSION
from .package import Leaf, Package
from .pdf_file import Name, ObjectReference, PdfFile
from .pdf_font import ADVANCE, ASCENT, DESCENT, EM, BlankFont
from .words import PlacedWord, good_blocks, placed_words

ASSUMED_DPI = 300
LARGEST_SIDE = 14_400  # points: Acrobat's limit
BELOW_MIDDLE = (ASCENT + DESCENT) / 2 / EM  # where the baseline is, in font sizes
# These three were chosen by how many lines Poppler finds whole, in bench/delivery/formats.py.
SIZE_IN_BOX = 0.8  # font size over a word's height: boxes of close lines overlap, and readers would mix the lines
LEAST_GAP = 0.2  # between words, in font sizes
MOST_LEVELLED = 0.45  # how far a word of a skewed line is moved to the line's level, in its heights
DIRECTIONS = ((1, 0), (0, -1), (-1, 0), (0, 1))  # of writing, by quarter turns clockwise, with y upwards
NUMBER_OR_SIGN = re.compile(r"[\dA-Za-z]+(?:[.,:/]\d+)*|.")


def searchable_pdf(package: Package, picture: Callable[[Leaf], Path]) -> Iterator[bytes]:
    file, font = PdfFile(), BlankFont()
    root, info, tree, typeface = (file.reserve() for _ in range(4))
    pages = [file.reserve() for _ in package.leaves]
    yield file.start()
    for leaf, page in zip(package.leaves, pages, strict=True):
        image, marks = file.reserve(), file.reserve()
        scale = min(72 / (leaf.dpi or ASSUMED_DPI), LARGEST_SIDE / max(leaf.width, leaf.height))
        yield _image(file, image, picture(leaf))
        yield file.stream(marks, "\n".join(_marks(leaf, scale, font)).encode())
        resources = {"XObject": {"Scan": image}, "Font": {"Blank": typeface}}
        size = [0, 0, leaf.width * scale, leaf.height * scale]
        yield file.dictionary(page, Type=Name("Page"), Parent=tree, MediaBox=size, Resources=resources, Contents=marks)
    yield from font.objects(file, typeface)
    yield file.dictionary(tree, Type=Name("Pages"), Kids=pages, Count=len(pages))
    outline = file.reserve() if len(package.issues) > 1 else None
    if outline:
        yield from _outline(file, outline, package, pages)
    shown = {"PageLabels": _page_labels(package), "ViewerPreferences": _preferences(package)}
    yield file.dictionary(root, Type=Name("Catalog"), Pages=tree, Outlines=outline, Lang=package.language, **shown)
    yield file.dictionary(info, Title=package.label, Producer=f"{SOFTWARE} {VERSION}")
    yield from file.end(root, info)


def _page_labels(package: Package) -> dict[str, object] | None:
    """Beside printed numbers, a page that has none shows its position in brackets."""
    if not any(leaf.printed_number for leaf in package.leaves):
        return None
    labels = (leaf.printed_number or f"[{leaf.number}]" for leaf in package.leaves)
    return {"Nums": [part for index, label in enumerate(labels) for part in (index, {"P": label})]}


def _preferences(package: Package) -> dict[str, object]:
    return {"Direction": Name("R2L" if package.right_to_left else "L2R"), "DisplayDocTitle": True}


def _image(file: PdfFile, reference: ObjectReference, path: Path) -> bytes:
    """A JPEG goes in as it is. Anything else is black and white."""
    with Image.open(path) as image:
        space = Name("DeviceRGB" if image.mode == "RGB" else "DeviceGray")
        kind = {"Subtype": Name("Image"), "Width": image.width, "Height": image.height, "ColorSpace": space}
        if image.format == "JPEG":
            return file.stream(reference, path.read_bytes(), **kind, BitsPerComponent=8, Filter=Name("DCTDecode"))
        return file.stream(reference, image.tobytes(), **kind, BitsPerComponent=1)


def _marks(leaf: Leaf, scale: float, font: BlankFont) -> Iterator[str]:
    """The page's content, in pixels of the master."""
    yield f"{scale:.8f} 0 0 {scale:.8f} 0 0 cm q {leaf.width} 0 0 {leaf.height} 0 0 cm /Scan Do Q"
    for block in good_blocks(leaf.read()):
        yield "BT 3 Tr"
        for line in block:
            yield from _line(line, leaf, font)
        yield "ET"


class TextRun(NamedTuple):
    """A word in its line's own frame: along the direction of writing, and at right angles to it."""

    start: float
    end: float
    middle: float
    thickness: int
    text: str
    spaced: bool


def _line(line: TextLine, leaf: Leaf, font: BlankFont) -> Iterator[str]:
    """Readers find a phrase only if its words share a size and a baseline, with gaps between them."""
    across, up = DIRECTIONS[round(line.angle / 90) % 4]
    if not (runs := sorted(_run(word, leaf, across, up) for word in placed_words(line, leaf))):
        return
    thickness, middle = median(run.thickness for run in runs), median(run.middle for run in runs)
    size = thickness * SIZE_IN_BOX
    yield f"/Blank {size:.1f} Tf"
    for run, following in zip(runs, [*(run.start for run in runs[1:]), math.inf], strict=True):
        length = max(min(run.end, following - run.spaced * size * LEAST_GAP) - run.start, (run.end - run.start) / 2)
        level = middle if abs(run.middle - middle) < run.thickness * MOST_LEVELLED else run.middle
        base = level - size * BELOW_MIDDLE
        place = (
            f"{across} {up} {-up} {across} {across * run.start - up * base:.1f} {up * run.start + across * base:.1f}"
        )
        stretch = 100 * length * EM / (ADVANCE * size * len(run.text))  # per cent
        yield f"{place} Tm {stretch:.2f} Tz <{font.encoded(_as_seen(run.text) + ' ' * run.spaced)}> Tj"


def _run(word: PlacedWord, leaf: Leaf, across: int, up: int) -> TextRun:
    x, y = word.box.x + word.box.width / 2, leaf.height - word.box.y - word.box.height / 2
    length, thickness = (word.box.width, word.box.height) if across else (word.box.height, word.box.width)
    centre = across * x + up * y
    return TextRun(centre - length / 2, centre + length / 2, across * y - up * x, thickness, word.text, word.spaced)


def _as_seen(word: str) -> str:
    """PDF holds Arabic and Hebrew from left to right, as on the page, and readers turn them round again."""
    if word.isascii() or not any(unicodedata.bidirectional(sign) in ("R", "AL") for sign in word):
        return word
    return "".join(reversed(NUMBER_OR_SIGN.findall(word)))


def _outline(
    file: PdfFile, outline: ObjectReference, package: Package, pages: Sequence[ObjectReference]
) -> Iterator[bytes]:
    items = [file.reserve() for _ in package.issues]
    yield file.dictionary(outline, Type=Name("Outlines"), First=items[0], Last=items[-1], Count=len(items))
    for item, before, after, issue in zip(items, [None, *items], [*items[1:], None], package.issues, strict=False):
        place = [pages[issue.leaves[0] - 1], Name("Fit")]
        yield file.dictionary(item, Title=issue.label, Parent=outline, Prev=before, Next=after, Dest=place)
