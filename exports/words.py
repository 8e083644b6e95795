"""The words of a page as the text formats need them."""

from dataclasses import replace
from typing import NamedTuple

from ..core.geometry import Box
from ..core.results.text import Reading, TextLine, Word
from .markup import clean
from .package import Leaf, Stamp


class PlacedWord(NamedTuple):
    text: str
    box: Box  # on the page
    confidence: float
    spaced: bool  # a space follows, which in Chinese or Japanese it does not


def good_blocks(reading: Reading | None) -> list[tuple[TextLine, ...]]:
    """Nothing of a page that was not legible: wrong text in an index is worse than none."""
    return reading.blocks if reading and reading.legible else []


def plain_text(reading: Reading | None) -> str:
    """Lines as printed, with an empty line between blocks."""
    return clean("\n".join("".join(f"{line.text}\n" for line in block) for block in good_blocks(reading)))


def placed_words(line: TextLine, leaf: Leaf) -> list[PlacedWord]:
    words, end = [], 0
    for word in line.words:
        if text := word.text.strip():
            end = line.text.find(text, end) + len(text)
            spaced = end >= len(line.text) or line.text[end].isspace() or not line.text.endswith(text, 0, end)
            words.append(PlacedWord(clean(text), on_page(word.box, leaf), word.confidence, spaced))
    return words


def resized(leaf: Leaf, reading: Reading, size: tuple[int, int]) -> tuple[Leaf, Reading]:
    """With every box in pixels of a picture of this size."""
    factor = max(size) / max(leaf.width, leaf.height)

    def moved[T: (Word, TextLine, Stamp)](boxed: T) -> T:
        return replace(boxed, box=boxed.box.scaled(factor))

    lines = tuple(replace(moved(line), words=tuple(map(moved, line.words))) for line in reading.lines)
    shown = replace(leaf, width=size[0], height=size[1], stamps=tuple(map(moved, leaf.stamps)))
    return shown, replace(reading, lines=lines)


def on_page(box: Box, leaf: Leaf) -> Box:
    """At least a pixel of the box, within the page."""
    x, y, width, height = box
    if 0 <= x < x + width <= leaf.width and 0 <= y < y + height <= leaf.height:
        return box
    left, top = min(max(x, 0), leaf.width - 1), min(max(y, 0), leaf.height - 1)
    return Box(left, top, max(1, min(x + width, leaf.width) - left), max(1, min(y + height, leaf.height) - top))
