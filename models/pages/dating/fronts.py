"""Reads what the top of a page says of itself: its name, date, number and page number."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ....core.images import Pixels
from ...text.engine import Engine
from ...text.lattice import Lattice
from ...text.regions import Region
from . import words
from .datelines import Dateline, digit_confidence, sight_date

READING_SIZE = 1600  # pixels on the longer side, at which a broadsheet's dateline is legible

_BANDS = ((0.0, 0.26), (0.22, 0.5), (0.88, 1.0))  # of the height, in the order of search; covers are dated at the foot
_DATELINE_TYPE, _HEADING_TYPE = 1 / 100, 1 / 36  # the smallest line that is looked for, as a share of the page's height
_MOST_LINES = 30  # read in a band
_HEAD = 0.2  # of the height: above it, a date need not fill its line
_OWN_LINE = 0.4  # the share of a line that a date lower down must cover
_SURE_NUMBER = 0.7  # the least confidence in the digits of a line that gives a number
# Margins beside and above a line, in its heights, and its stretch: faint type reads differently with each.
_LOOKS = ((0.5, 0.0, 1.0), (0.5, -0.1, 1.25), (1.0, 0.15, 1.5), (0.3, -0.15, 0.9), (0.8, 0.05, 1.25))


@dataclass(frozen=True)
class Masthead:
    dateline: Dateline | None = None
    number: int | None = None
    supplement: bool = False


@dataclass(frozen=True)
class Heading:
    """A quick look at a page's top."""

    lines: tuple[tuple[str, float], ...]  # each with its height as a share of the page's, tallest first
    masthead: Masthead
    page_number: int | None


class _Band:
    """A strip of a page, and the lines in it that are not part of a paragraph."""

    def __init__(self, engine: Engine, page: Pixels, top: float, bottom: float, smallest_type: float) -> None:
        self._engine, self._top, self.height = engine, top, len(page)
        self._pixels = page[int(top * len(page)) : max(1, int(bottom * len(page)))]
        found = engine.detect(self._pixels, text_height=self.height * smallest_type)
        level = sorted((r for r in found if abs(r.angle) < 8 and r.length > 0.5 * r.height), key=lambda r: r.y)
        self.regions = _joined([region for region in level if not _in_paragraph(region, level)])

    def depth(self, region: Region) -> float:
        return self._top + region.y / self.height

    def read(self, regions: Sequence[Region]) -> list[Lattice]:
        return self._engine.lattices([_contrasty(region.crop(self._pixels)) for region in regions]) if regions else []

    def reread(self, region: Region) -> list[Lattice]:
        crops = []
        for beside, above, stretch in _LOOKS:
            grown = replace(
                region, length=region.length + 2 * beside * region.height, height=region.height * (1 + 2 * above)
            )
            crops.append(_scaled(_contrasty(grown.crop(self._pixels)), stretch, 1))
        return self._engine.lattices(crops)


def read_masthead(engine: Engine, page: Pixels) -> Masthead:
    """The first date from the top that stands as a dateline does."""
    seen: list[Lattice] = []
    for top, bottom in _BANDS:
        band = _Band(engine, page, top, bottom, _DATELINE_TYPE)
        regions = band.regions[:_MOST_LINES]
        lines = band.read(regions)
        for region, line, dateline in _datelines(band, regions, lines):
            nearest = sorted(zip(regions, lines, strict=True), key=lambda pair: abs(pair[0].y - region.y))
            closer = sight_date([line, *band.reread(region)])
            return _masthead(closer.dateline if closer else dateline, [*(read for _, read in nearest), *seen])
        seen = seen or lines
    return _masthead(None, seen)


def read_heading(engine: Engine, page: Pixels, most_lines: int = 10) -> Heading:
    """Reads only the largest lines and the highest, for speed."""
    band = _Band(engine, page, 0, 0.36, _HEADING_TYPE)
    tallest = sorted(band.regions, key=lambda region: -region.height)[:3]
    regions = tallest + [region for region in band.regions if region not in tallest][: most_lines - len(tallest)]
    lines = band.read(regions)
    dateline = next((found for _, _, found in _datelines(band, regions, lines)), None)
    folios = [
        int(found[1])
        for region, line in zip(regions, lines, strict=True)
        if (found := words.PAGE_NUMBER.fullmatch(words.plain(line.greedy)))
        and digit_confidence(line) > _SURE_NUMBER
        and region.y < band.regions[0].y + region.height
    ]
    sized = sorted(
        ((words.plain(line.greedy), r.height / band.height) for r, line in zip(regions, lines, strict=True)),
        key=lambda pair: -pair[1],
    )
    return Heading(tuple(sized), _masthead(dateline, lines), folios[0] if folios else None)


def _datelines(
    band: _Band, regions: Sequence[Region], lines: Sequence[Lattice]
) -> Iterator[tuple[Region, Lattice, Dateline]]:
    for region, line in zip(regions, lines, strict=True):
        if sighting := sight_date([line]):
            numbered = words.NUMBER.search(words.plain(line.greedy))
            if sighting.share >= _OWN_LINE or numbered or band.depth(region) < _HEAD:
                yield region, line, sighting.dateline


def _masthead(dateline: Dateline | None, lines: Sequence[Lattice]) -> Masthead:
    texts = [words.plain(line.greedy) for line in lines]
    numbers = (_number(line) for line in lines)
    supplement = any(words.SUPPLEMENT.search(text) for text in texts)
    return Masthead(dateline, next((number for number in numbers if number), None), supplement)


def _number(line: Lattice) -> int | None:
    found = words.NUMBER.search(words.plain(line.greedy))
    if found and digit_confidence(line) > _SURE_NUMBER:
        return int("".join(filter(str.isdigit, found[1])))
    return None


def _joined(regions: Sequence[Region]) -> list[Region]:
    """From the top down, with the pieces of a widely spaced line made one."""
    lines: list[Region] = []
    for piece in sorted(regions, key=lambda region: region.box.x):
        line = next((line for line in lines if _continues(piece, line)), None)
        if line:
            lines.remove(line)
            left, right = line.corners[::3].mean(0), piece.corners[1:3].mean(0)
            (x, y), (across, down) = (left + right) / 2, right - left
            angle, height = math.degrees(math.atan2(down, across)), max(line.height, piece.height)
            piece = Region(x, y, math.hypot(across, down), height, angle)
        lines.append(piece)
    return sorted(lines, key=lambda line: line.y)


def _continues(piece: Region, line: Region) -> bool:
    level = abs(piece.y - line.y) < 0.35 * line.height and 0.7 < piece.height / line.height < 1.4
    return level and piece.box.right > line.box.right > piece.box.x - 2 * line.height


def _in_paragraph(line: Region, lines: Sequence[Region]) -> bool:
    """Whether at least three more lines of its size and width lie close above or below."""
    alike = sum(
        abs(other.y - line.y) < 3.6 * line.height
        and abs(other.x - line.x) + abs(other.length - line.length) / 2 < 1.5 * line.height
        and 0.7 < other.height / line.height < 1.4
        for other in lines
    )
    return alike > 3


def _scaled(pixels: Pixels, across: float, down: float) -> Pixels:
    size = max(1, round(pixels.shape[1] * across)), max(1, round(len(pixels) * down))
    return np.asarray(
        cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC if across > 1 else cv2.INTER_AREA), np.uint8
    )


def _contrasty(crop: Pixels) -> Pixels:
    darkest, lightest = np.percentile(crop, (0.5, 99.5))
    return np.asarray(((crop - darkest) * 255 / max(40, lightest - darkest)).clip(0, 255), np.uint8)
