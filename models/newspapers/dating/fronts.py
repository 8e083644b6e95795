"""Reads what the top of a page says of itself: its name, date, number and page number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....core.images import Pixels
from ...text.engine import Engine
from ...text.lattice import Lattice
from ...text.regions import Region
from . import words
from .bands import Band
from .datelines import Dateline, DateReading, confidence_in, hints_at_date, sight_date

READING_SIZE = 1600  # pixels on the longer side, at which a broadsheet's dateline is legible

# Bands of the page, as shares of its height.
_TOP_BAND = (0.0, 0.28)
_MIDDLE_BAND = (0.22, 0.5)
_FOOT_BAND = (0.88, 1.0)  # covers are dated there
_HEADING_BAND = (0.0, 0.36)
# The smallest line that is sought, as a share of the page's height.
_DATELINE_TYPE = 1 / 66
_FINE_TYPE = 1 / 110
_HEADING_TYPE = 1 / 36

_MOST_LINES = 30  # that are read in a band
_HEADING_LINES = 10  # that are read in a quick look
_NAME_LINES = 3  # of those, the ones chosen for their size
_MASTHEAD_DEPTH = 0.2  # of the height: above it, a date need not fill its line
_OWN_LINE_SHARE = 0.4  # the share of a line that a date lower down must cover
_SURE_NUMBER = 0.7  # the least confidence in each digit of a number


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


def read_masthead(engine: Engine, page: Pixels) -> Masthead:
    """The first date from the top that stands as a dateline does, and the number nearest to it."""
    top: list[Lattice] = []
    for band, found in _searches(engine, page):
        regions = found[:_MOST_LINES]
        lines = dict(zip(regions, band.read(regions), strict=True))
        top = top or list(lines.values())
        for region, line in lines.items():
            looks = [line, *band.reread(region)] if hints_at_date(line) else []
            if (sighting := sight_date(looks)) and _stands_as_dateline(sighting, line, band.depth(region)):
                nearest = sorted(regions, key=lambda other: abs(other.y - region.y))
                return _masthead(sighting.dateline, [*looks, *(lines[other] for other in nearest), *top])
    return _masthead(None, top)


def _searches(engine: Engine, page: Pixels) -> Iterator[tuple[Band, list[Region]]]:
    top = Band(engine, page, *_TOP_BAND, _DATELINE_TYPE)
    yield top, top.regions
    yield top, top.beside_display_type(_FINE_TYPE)
    for extent in (_MIDDLE_BAND, _FOOT_BAND):
        band = Band(engine, page, *extent, _DATELINE_TYPE)
        yield band, band.regions


def read_heading(engine: Engine, page: Pixels) -> Heading:
    """Reads only the largest lines and the highest, for speed."""
    band = Band(engine, page, *_HEADING_BAND, _HEADING_TYPE)
    tallest = sorted(band.regions, key=lambda region: -region.height)[:_NAME_LINES]
    regions = sorted(list(dict.fromkeys(tallest + band.regions))[:_HEADING_LINES], key=lambda region: region.y)
    lines = dict(zip(regions, band.read(regions), strict=True))
    datelines = (
        sighting.dateline
        for region, line in lines.items()
        if hints_at_date(line)
        and (sighting := sight_date([line]))
        and _stands_as_dateline(sighting, line, band.depth(region))
    )
    folios = (_page_number(line) for region, line in lines.items() if region.y < regions[0].y + region.height)
    sized = [(words.plain(line.greedy), region.height / band.page_height) for region, line in lines.items()]
    masthead = _masthead(next(datelines, None), list(lines.values()))
    return Heading(tuple(sorted(sized, key=lambda line: -line[1])), masthead, next(filter(None, folios), None))


def _stands_as_dateline(sighting: DateReading, line: Lattice, depth: float) -> bool:
    return (
        sighting.share >= _OWN_LINE_SHARE
        or depth < _MASTHEAD_DEPTH
        or bool(words.NUMBER.search(words.plain(line.greedy)))
    )


def _masthead(dateline: Dateline | None, lines: Sequence[Lattice]) -> Masthead:
    supplement = any(words.SUPPLEMENT.search(words.plain(line.greedy)) for line in lines)
    return Masthead(dateline, next(filter(None, map(_number, lines)), None), supplement)


def _number(line: Lattice) -> int | None:
    found = words.NUMBER.search(words.plain(line.greedy))
    if found and confidence_in(line, *found.span(1)) > _SURE_NUMBER:
        return int("".join(filter(str.isdigit, found[1])))
    return None


def _page_number(line: Lattice) -> int | None:
    found = words.PAGE_NUMBER.fullmatch(words.plain(line.greedy))
    return int(found[1]) if found and confidence_in(line, *found.span(1)) > _SURE_NUMBER else None
