"""A page as ALTO 4.4, in pixels of the upright master."""

from collections.abc import Sequence
from itertools import pairwise

from lxml import etree

from ..core.geometry import Box
from ..core.results.text import HYPHENS, Reading, TextLine
from .markup import NAMESPACES, SOFTWARE, VERSION, Element, add, qualified, serialised
from .package import Leaf
from .words import PlacedWord, good_blocks, on_page, placed_words

ALTO = "http://www.loc.gov/standards/alto/ns-v4#"
SCHEMA = "http://www.loc.gov/standards/alto/v4/alto-4-4.xsd"
LINE = f"{{{ALTO}}}TextLine"
STRING = f"{{{ALTO}}}String"
SPACE = f"{{{ALTO}}}SP"


def alto(leaf: Leaf, reading: Reading, image: str, language: str | None) -> bytes:
    """`image` names the file on which the boxes lie."""
    root = etree.Element(f"{{{ALTO}}}alto", SCHEMAVERSION="4.4", nsmap={None: ALTO, "xsi": NAMESPACES["xsi"]})
    root.set(qualified("xsi:schemaLocation"), f"{ALTO} {SCHEMA}")
    _describe(add(root, "Description"), reading, image)
    blocks = good_blocks(reading)
    read_number = next((line.text for block in blocks for line in block if line.is_page_number), None)
    page = add(
        root,
        "Layout/Page",
        ID=f"P{leaf.number}",
        PHYSICAL_IMG_NR=leaf.number,
        PRINTED_IMG_NR=leaf.printed_number or read_number,
        WIDTH=leaf.width,
        HEIGHT=leaf.height,
        LANG=language,
        PC=f"{reading.confidence:.2f}",
        PAGECLASS=None if reading.legible else "illegible",
    )
    space = add(page, "PrintSpace", **_position(Box(0, 0, leaf.width, leaf.height)))
    for number, lines in enumerate(blocks, 1):
        _add_block(space, f"P{leaf.number}_B{number}", lines, leaf)
    for number, stamp in enumerate(leaf.stamps, 1):
        add(space, "Illustration", ID=f"P{leaf.number}_I{number}", TYPE="stamp", **_position(on_page(stamp.box, leaf)))
    return serialised(root)


def _describe(description: Element, reading: Reading, image: str) -> None:
    add(description, "MeasurementUnit", "pixel")
    add(description, "sourceImageInformation/fileName", image)
    step = add(description, "Processing", ID="OCR")
    add(step, "processingCategory", "contentGeneration")
    if not reading.legible:
        add(step, "processingStepDescription", "The page could not be read reliably, so its text is withheld.")
    add(step, "processingStepSettings", f"engine: {reading.engine}; model: {reading.version}")
    software = add(step, "processingSoftware")
    add(software, "softwareName", SOFTWARE)
    add(software, "softwareVersion", VERSION)


def _position(box: Box) -> dict[str, str]:
    return {"HPOS": str(box.x), "VPOS": str(box.y), "WIDTH": str(box.width), "HEIGHT": str(box.height)}


def _add_block(space: Element, name: str, lines: Sequence[TextLine], leaf: Leaf) -> None:
    worded = [(line, words) for line in lines if (words := placed_words(line, leaf))]
    if not worded:
        return
    boxes = [Box.around([on_page(line.box, leaf), *(word.box for word in words)]) for line, words in worded]
    turn = round(-lines[0].angle) % 360  # ALTO counts anticlockwise
    block = add(space, "TextBlock", ID=name, **_position(Box.around(boxes)), ROTATION=turn or None)
    written = [
        (line, _add_line(block, f"{name}_L{number}", box, words))
        for number, (box, (line, words)) in enumerate(zip(boxes, worded, strict=True), 1)
    ]
    for (line, above), (following, below) in pairwise(written):
        if line.runs_into(following):
            _join_hyphenated(above, below)


def _add_line(block: Element, name: str, box: Box, words: Sequence[PlacedWord]) -> Element:
    # Straight to lxml, since a broadsheet has ten thousand words.
    line = etree.SubElement(block, LINE, {"ID": name, **_position(box)})
    for number, word in enumerate(words, 1):
        said = {"CONTENT": word.text, "WC": f"{word.confidence:.2f}"}
        etree.SubElement(line, STRING, {"ID": f"{name}_S{number}", **_position(word.box), **said})
        if word.spaced and number < len(words):
            etree.SubElement(line, SPACE)
    return line


def _join_hyphenated(above: Element, below: Element) -> None:
    """Give both halves of a word broken at a line's end the whole word, so that an index finds it."""
    first, second = above[-1], below[0]
    start, rest = first.get("CONTENT"), second.get("CONTENT")
    if start[-1] in HYPHENS and start[:-1] and not first.get("SUBS_TYPE"):
        whole = start[:-1] + rest
        first.attrib.update({"CONTENT": start[:-1], "SUBS_TYPE": "HypPart1", "SUBS_CONTENT": whole})
        second.attrib.update({"SUBS_TYPE": "HypPart2", "SUBS_CONTENT": whole})
        add(above, "HYP", CONTENT=start[-1])
