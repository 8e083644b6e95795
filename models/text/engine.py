"""What every engine offers. An engine finds lines and scores characters; the rest is shared."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace

from ...core.geometry import Box
from ...core.images import Pixels
from ...core.languages import Tag
from ...core.results.text import Reading, TextLine, Word
from .decoder import ANYTHING, Expected, Recognition, decode
from .language import words_in
from .lattice import Lattice
from .layout import reading_order, rules
from .orientation import Scan, scan, word_region
from .page_numbers import with_page_number
from .regions import Region
from .spacing import closed_up

DOUBTFUL = 0.8  # confidence below which a crop gets a second look: about one sign in eight
SPECK = 0.25  # confidence below which a short line is taken for dirt, an ornament or print showing through
SPECK_LENGTH = 5.0  # in heights
ENOUGH_WORDS, FAMILIAR = 20, 0.6  # a language model that lists less than this share of a page's words is not used


class Engine(ABC):
    """Pixels are RGB or grey. Boxes are in the pixels given."""

    name: str
    version: str

    def __init__(self, language: str | None = None) -> None:
        self.language, self.tag = language, Tag.parse(language)

    @abstractmethod
    def detect(self, pixels: Pixels, *, text_height: float | None = None) -> list[Region]:
        """The lines of text, in no order. Knowing the height of the smallest that matters saves time."""

    @abstractmethod
    def lattices(self, crops: Sequence[Pixels]) -> list[Lattice]:
        """Character scores for crops that each hold one level line."""

    def second_looks(self, crops: Sequence[Pixels]) -> list[list[Lattice]]:
        """Further scores for each of some doubtful crops."""
        return [[] for _ in crops]

    def second_opinions(self, crops: Sequence[Pixels]) -> list[list[Lattice]]:
        """The same for the doubtful lines of a page, where it must be worth the time that so many take."""
        return [[] for _ in crops]

    def trust(self, lattices: Sequence[Lattice]) -> float:
        """The share of its confidence that the engine deserves on a page with these scores."""
        return 1.0

    def scan(self, pixels: Pixels, text_height: float | None) -> Scan:
        return scan(pixels, self.detect(pixels, text_height=text_height), self.lattices)

    def recognise(self, crops: Sequence[Pixels], expected: Expected = ANYTHING) -> list[Recognition]:
        """Read crops that each hold one level line. Many in one call are quicker than one by one."""
        return _decoded(self.lattices(crops), crops, expected, self.second_looks)

    def read_words(self, images: Sequence[Pixels], expected: Expected = ANYTHING) -> list[Reading]:
        """Read images that are each cut to one word or name."""
        regions = [word_region(pixels, self.lattices) for pixels in images]
        crops = [
            region.crop(pixels) if region.angle else pixels for region, pixels in zip(regions, images, strict=True)
        ]
        lines = self.recognise(crops, replace(expected, one_word=True))
        return [
            self._reading(pixels, [_text_line(region, line, pixels)] if line.text else [])
            for pixels, region, line in zip(images, regions, lines, strict=True)
        ]

    def read(self, pixels: Pixels, expected: Expected = ANYTHING, *, text_height: float | None = None) -> Reading:
        """Read a page or photograph, whichever way up it is."""
        found = self.scan(pixels, text_height)
        expected = _suited(expected, found.lattices)
        lines, regions, unread = [], [], 0.0
        for region, read in zip(
            found.regions, _decoded(found.lattices, found.crops, expected, self.second_opinions), strict=True
        ):
            line = _text_line(region, closed_up(read, self.tag), pixels)
            is_short = region.length < SPECK_LENGTH * region.height
            if line.text and not (is_short and line.confidence < SPECK):
                lines.append(line)
                regions.append(region)
            elif not is_short:
                unread += region.length * region.height
        dividers = rules(pixels, regions, found.angle) if len(regions) > 1 else []
        blocks = reading_order(regions, found.angle, dividers, right_to_left=self.tag.right_to_left)
        if (trust := self.trust(found.lattices)) < 1:
            lines = [_doubted(line, trust) for line in lines]
        ordered = [replace(lines[place], block=number) for number, block in enumerate(blocks) for place in block]
        ordered = with_page_number(ordered, [regions[place] for block in blocks for place in block], found.angle)
        rotation = 90 * round(found.angle / 90)
        return replace(
            self._reading(pixels, ordered),
            rotation=rotation % 360,
            skew=round(found.angle - rotation, 2),
            unread=unread and unread / (unread + sum(region.length * region.height for region in regions)),
        )

    def _reading(self, pixels: Pixels, lines: Sequence[TextLine]) -> Reading:
        return Reading(tuple(lines), pixels.shape[1], pixels.shape[0], self.name, self.version, self.language)


def _decoded(
    lattices: Sequence[Lattice],
    crops: Sequence[Pixels],
    expected: Expected,
    look_again: Callable[[Sequence[Pixels]], list[list[Lattice]]],
) -> list[Recognition]:
    read = [decode([lattice], expected) for lattice in lattices]
    doubtful = [place for place, line in enumerate(read) if line.confidence < DOUBTFUL]
    for place, looks in zip(doubtful, look_again([crops[place] for place in doubtful]), strict=True):
        if looks:
            read[place] = decode([lattices[place], *looks], expected)
    return read


def _suited(expected: Expected, lattices: Sequence[Lattice]) -> Expected:
    """Of several language models only the one that knows the page's words best, and none if it knows few."""
    words = [word for lattice in lattices[:100] for word in words_in(lattice.greedy) if len(word) > 3]
    if len(expected.languages) < 2 or len(words) < ENOUGH_WORDS:
        return expected
    shares = [language.lists(words).mean() for language in expected.languages]
    least = max(FAMILIAR, 0.9 * max(shares))
    return replace(
        expected, languages=tuple(m for m, share in zip(expected.languages, shares, strict=True) if share >= least)
    )


def _doubted(line: TextLine, trust: float) -> TextLine:
    words = tuple(replace(word, confidence=round(trust * word.confidence, 4)) for word in line.words)
    return replace(line, confidence=round(trust * line.confidence, 4), words=words)


def _text_line(region: Region, line: Recognition, pixels: Pixels) -> TextLine:
    size = pixels.shape[1], pixels.shape[0]
    words = tuple(
        Word(word.text, region.part(word.start, word.end).box.clipped(*size), round(word.confidence, 4))
        for word in line.words
    )
    letters = sum(len(word.text) for word in words)
    confidence = sum(word.confidence * len(word.text) for word in words) / max(1, letters)
    box = Box.around([region.box.clipped(*size), *(word.box for word in words)])
    return TextLine(line.text, box, round(confidence, 4), words, 0, round(region.angle, 2), line.alternatives)
