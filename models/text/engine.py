"""What every engine offers. An engine finds lines and scores characters; the rest is shared."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.geometry import Box
from ...core.images import Pixels
from ...core.languages import Tag
from ...core.results.text import Reading, TextLine, Word
from .decoder import ANYTHING, Expected, Recognition, decode, decode_page
from .hyphens import with_hyphens
from .initials import Placed, with_initials
from .ink.lines import MAY_BE_PRINT, find_dividers
from .ink.survey import Survey, survey
from .ink.unread import share_of_print, unread_print
from .language import words_in
from .lattice import Lattice
from .layout import Frame, reading_order
from .orientation import PAGE_LINES, Scan, along, scan, word_region
from .page_numbers import with_page_number
from .regions import Region
from .spacing import closed_up
from .tables import table_rows

type Read = tuple[Recognition, Region]

DOUBTFUL_CONFIDENCE = 0.8  # below it a crop gets a second look: about one sign in eight
SPECK_CONFIDENCE = 0.25  # below it a short line is taken for dirt
SPECK_LENGTH = 5.0  # line heights
UNEVEN_LINE_CONFIDENCE = 0.35  # the same for a line whose ink does not look like print
LONE_LETTER_CONFIDENCE = 0.6  # and for one or two such letters
MARGIN_REACH = 2.5  # line heights beside the text, beyond which they are crumbs of the leaf's edge
RECOVERED_CONFIDENCE = 0.5  # below it, a nearly empty line, or one that is looked at again, counts as unread
LOST_WORDS_LENGTH = 3.0  # line heights without a word, from which that stretch is checked for ink
FEWEST_TELLING_WORDS = 20  # on a page, before they decide its language
FAMILIAR_SHARE = 0.6  # a language model that lists less than this share of a page's words is not used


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

    def trust(self, lattices: Sequence[Lattice]) -> float:
        """The share of its confidence that the engine deserves on a page with these scores."""
        return 1.0

    def scan(self, pixels: Pixels, page: Survey, text_height: float | None) -> Scan:
        """The lines the right way up, with their scores. `page` is there for an engine that goes by the ink."""
        return scan(pixels, self.detect(pixels, text_height=text_height), self.lattices)

    def look_again(self, pixels: Pixels, regions: Sequence[Region]) -> list[Lattice]:
        """Scores for print that the scan missed."""
        return self.lattices([region.crop(pixels) for region in regions])

    def recognise(self, crops: Sequence[Pixels], expected: Expected = ANYTHING) -> list[Recognition]:
        """Read crops that each hold one level line. Many in one call are quicker than one by one."""
        lattices = self.lattices(crops)
        read = [decode([lattice], expected) for lattice in lattices]
        doubtful = [place for place, line in enumerate(read) if line.confidence < DOUBTFUL_CONFIDENCE]
        for place, looks in zip(doubtful, self.second_looks([crops[place] for place in doubtful]), strict=True):
            if looks:
                read[place] = decode([lattices[place], *looks], expected)
        return read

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
        """Read a page or photograph, whichever way up it is, and check what was read against its ink."""
        page = survey(pixels)
        found = self.scan(pixels, page, text_height)
        expected = _suited(expected, found.lattices)
        read = self._worth_keeping(found.regions, found.lattices, expected)
        if missed := unread_print(page, _covered(read)):
            regions = [along(region, found.angle) for region in missed]
            again = self._worth_keeping(regions, self.look_again(pixels, regions), expected)
            read += [(line, region) for line, region in again if _word_confidence(line) >= RECOVERED_CONFIDENCE]
            missed = unread_print(page, _covered(read))
        trust = self.trust(found.lattices)
        placed = [(_text_line(region, line, pixels, trust), region) for line, region in read]
        placed = _without_strays(with_initials(placed, found.angle, expected.languages), found.angle)
        lines = self._in_order(placed, find_dividers(page), found.angle)
        rotation = 90 * round(found.angle / 90)
        return replace(
            self._reading(pixels, with_hyphens(lines, expected.languages, self.tag)),
            rotation=(rotation - 90 * found.is_in_columns) % 360,
            skew=round(found.angle - rotation, 2),
            unread=share_of_print(missed, [region for _, region in read]),
            unread_boxes=tuple(region.box.clipped(pixels.shape[1], pixels.shape[0]) for region in missed),
        )

    def _worth_keeping(self, regions: Sequence[Region], lattices: Sequence[Lattice], expected: Expected) -> list[Read]:
        lines = [closed_up(line, self.tag) for line in decode_page(lattices, expected)]
        return [(line, region) for line, region in zip(lines, regions, strict=True) if not _is_dirt(line, region)]

    def _in_order(self, placed: Sequence[Placed], dividers: Sequence[Region], angle: float) -> list[TextLine]:
        if not placed:
            return []
        lines = [line for line, _ in placed]
        frame = Frame.of([*(region for _, region in placed), *dividers], angle)
        of_lines = frame[range(len(lines))]
        rows = table_rows(of_lines, [line.text for line in lines])
        lines = with_page_number(lines, of_lines, {place for row in rows if len(row) > 1 for place in row})
        rules = range(len(lines), len(lines) + len(dividers))
        blocks = reading_order(frame, rows, rules, right_to_left=self.tag.right_to_left)
        return [replace(lines[place], block=number) for number, block in enumerate(blocks) for place in block]

    def _reading(self, pixels: Pixels, lines: Sequence[TextLine]) -> Reading:
        return Reading(tuple(lines), pixels.shape[1], pixels.shape[0], self.name, self.version, self.language)


def _word_confidence(line: Recognition) -> float:
    """The mean over its words, by length."""
    return sum(word.confidence * len(word.text) for word in line.words) / max(1, sum(len(w.text) for w in line.words))


def _is_dirt(line: Recognition, region: Region) -> bool:
    """Dirt, an ornament, a piece of a picture, or print that shows through."""
    confidence = _word_confidence(line)
    if region.score <= MAY_BE_PRINT:
        return confidence < UNEVEN_LINE_CONFIDENCE or not any(map(str.isalnum, line.text))
    lengths = region.length / region.height
    if lengths < SPECK_LENGTH:
        return not line.text or confidence < SPECK_CONFIDENCE
    is_sparse = sum(map(str.isalnum, line.text)) < lengths / 2
    return is_sparse and confidence < RECOVERED_CONFIDENCE


def _without_strays(placed: Sequence[Placed], angle: float) -> list[Placed]:
    """One or two letters on their own are easily seen in a speck. In a table they are kept, however doubtful."""
    lone = [
        place
        for place, (line, region) in enumerate(placed)
        if region.score <= MAY_BE_PRINT and sum(map(str.isalnum, line.text)) < 3
    ]
    if not lone:
        return list(placed)
    frame = Frame.of([region for _, region in placed], angle)
    text = frame[[place for place in range(len(placed)) if place not in lone]]
    is_astray = np.zeros(len(placed), bool)
    if len(text.left) >= PAGE_LINES:  # far out in the margin, where a page number does not stand
        reach = MARGIN_REACH * np.median(text.height)
        is_astray = (frame.right < text.left.min() - reach) | (frame.left > text.right.max() + reach)
        is_astray &= abs(frame.middle - text.middle.min()) > reach
    strays = {place for place in lone if is_astray[place] or placed[place][0].confidence < LONE_LETTER_CONFIDENCE}
    if strays:
        rows = table_rows(frame, [line.text for line, _ in placed])
        strays -= {place for row in rows if len(row) > 1 for place in row}
    return [pair for place, pair in enumerate(placed) if place not in strays]


def _covered(read: Sequence[Read]) -> list[Region]:
    """Where words were read. A line may have lost some of its words."""
    covered = []
    for line, region in read:
        reach, runs = LOST_WORDS_LENGTH * region.height / region.length, [[0.0, 0.0]]
        for start, end in [*sorted((word.start, word.end) for word in line.words), (1.0, 1.0)]:
            if start - runs[-1][1] > reach:
                runs.append([start, end])
            runs[-1][1] = end
        covered += [region] if len(runs) == 1 else [region.trimmed(start, end) for start, end in runs if end > start]
    return covered


def _suited(expected: Expected, lattices: Sequence[Lattice]) -> Expected:
    """Of several language models only the one that knows the page's words best, and none if it knows few."""
    words = [word for lattice in lattices[:100] for word in words_in(lattice.greedy) if len(word) > 3]
    if len(expected.languages) < 2 or len(words) < FEWEST_TELLING_WORDS:
        return expected
    shares = [language.lists(words).mean() for language in expected.languages]
    least = max(FAMILIAR_SHARE, 0.9 * max(shares))
    return replace(
        expected, languages=tuple(m for m, share in zip(expected.languages, shares, strict=True) if share >= least)
    )


def _text_line(region: Region, line: Recognition, pixels: Pixels, trust: float = 1.0) -> TextLine:
    size = pixels.shape[1], pixels.shape[0]
    words = tuple(
        Word(word.text, region.part(word.start, word.end).box.clipped(*size), round(trust * word.confidence, 4))
        for word in line.words
    )
    confidence = trust * _word_confidence(line)
    box = Box.around([region.box.clipped(*size), *(word.box for word in words)])
    return TextLine(line.text, box, round(confidence, 4), words, 0, round(region.angle, 2), line.alternatives)
