"""A searchable PDF: each page's picture, with its words set invisibly where they stand."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from PIL import Image

from ..core.results.text import TextLine
from .markup import SOFTWARE, VERSION
from .package import Leaf, Package
from .pdf_file import Name, PdfFile, Reference
from .pdf_font import ADVANCE, ASCENT, DESCENT, EM, BlankFont
from .words import good_blocks, placed_words

ASSUMED_DPI = 300
LARGEST_SIDE = 14_400  # points: Acrobat's limit
BELOW_MIDDLE = (ASCENT + DESCENT) / 2 / EM  # where the baseline is, in font sizes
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
    yield file.dictionary(root, Type=Name("Catalog"), Pages=tree, Outlines=outline, Lang=package.language)
    yield file.dictionary(info, Title=package.label, Producer=f"{SOFTWARE} {VERSION}")
    yield from file.end(root, info)


def _image(file: PdfFile, reference: Reference, path: Path) -> bytes:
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


def _line(line: TextLine, leaf: Leaf, font: BlankFont) -> Iterator[str]:
    words = placed_words(line, leaf)
    across, up = DIRECTIONS[round(line.angle / 90) % 4]
    # One size for the line, or readers would not find a phrase across words with and without ascenders.
    size = max((word.box.height if across else word.box.width for word in words), default=1)
    drop = size * BELOW_MIDDLE
    yield f"/Blank {size} Tf"
    for word in sorted(words, key=lambda word: across * word.box.x - up * word.box.y):
        x, y, width, height = word.box
        half = (width if across else height) / 2
        left, bottom = (
            x + width / 2 - across * half + up * drop,
            leaf.height - y - height / 2 - up * half - across * drop,
        )
        stretch = 200 * half * EM / (ADVANCE * size * len(word.text))  # per cent
        codes = font.encoded(_as_seen(word.text) + " " * word.spaced)
        yield f"{across} {up} {-up} {across} {left:.1f} {bottom:.1f} Tm {stretch:.2f} Tz <{codes}> Tj"


def _as_seen(word: str) -> str:
    """PDF holds Arabic and Hebrew from left to right, as on the page, and readers turn them round again."""
    if word.isascii() or not any(unicodedata.bidirectional(sign) in ("R", "AL") for sign in word):
        return word
    return "".join(reversed(NUMBER_OR_SIGN.findall(word)))


def _outline(file: PdfFile, outline: Reference, package: Package, pages: Sequence[Reference]) -> Iterator[bytes]:
    items = [file.reserve() for _ in package.issues]
    yield file.dictionary(outline, Type=Name("Outlines"), First=items[0], Last=items[-1], Count=len(items))
    for item, before, after, issue in zip(items, [None, *items], [*items[1:], None], package.issues, strict=False):
        place = [pages[issue.leaves[0] - 1], Name("Fit")]
        yield file.dictionary(item, Title=issue.label, Parent=outline, Prev=before, Next=after, Dest=place)
