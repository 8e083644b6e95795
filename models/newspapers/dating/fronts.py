"""Reads what the top of a page says of itself: its name, date, number and page number."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from ....core.dates import plain
from ....core.images import Pixels
from ...text.engine import Engine
from ...text.lattice import Lattice
from ...text.regions import Region
from . import words
from .bands import Band
from .calendar import printed_date
from .datelines import Dateline, DateReading, confidence_in, hints_at_date, sight_date, without_other_dates
from .names import names_supplement

READING_SIZE = 1600  # pixels on the longer side, at which a broadsheet's dateline is legible

# Bands of the page, as shares of its height.
_TOP_BAND = (0.0, 0.28)
_MIDDLE_BAND = (0.22, 0.5)
_FOOT_BAND = (0.88, 1.0)  # covers are dated there
_HEADING_BAND = (0.0, 0.4)
# The smallest line that is sought, as a share of the page's height.
_DATELINE_TYPE = 1 / 66
_FINE_TYPE = 1 / 110
_HEADING_TYPE = 1 / 36

_MOST_LINES = 30  # that are read in a band
_HEADING_LINES = 14  # that are read in a quick look
_NAME_LINES = 3  # of those, the ones chosen for their size
_MASTHEAD_DEPTH = 0.2  # of the height: above it, a date need not fill its line
_OWN_LINE_SHARE = 0.4  # the share of a line that a date lower down must cover
_WORDS_BESIDE_NUMBER = 24  # characters; a longer line is prose or an address, unless it has the date or the volume
_CLEAR_LINE = 0.7  # the clarity from which a line may name an edition or a supplement
_CLEAR_NAME = 0.88  # and from which it is taken for a title's name
_NAME_TYPE = 1 / 40  # of the page's height
_SHORTEST_NAME = 6  # characters
_SURE_NUMBER = 0.7  # the least confidence in each digit of a number


@dataclass(frozen=True)
class Masthead:
    dateline: Dateline | None = None
    number: int | None = None
    supplement: bool = False
    lines: tuple[str, ...] = ()  # those that were read clearly, the tallest first

    @property
    def has_sure_date(self) -> bool:
        return bool(self.dateline and printed_date(self.dateline))

    def completed(self, other: Masthead) -> Masthead:
        """With another engine's date and number, where that found any."""
        return replace(self, dateline=other.dateline or self.dateline, number=other.number or self.number)


@dataclass(frozen=True)
class Heading:
    """A quick look at a page's top."""

    lines: tuple[tuple[str, float], ...]  # each with its height as a share of the page's, tallest first
    masthead: Masthead
    page_number: int | None
    name: str | None = None  # its tallest line, if that is in display type and was read clearly


def read_masthead(engine: Engine, page: Pixels) -> Masthead:
    """The date that stands most as a dateline does, and the number nearest to it."""
    top: dict[Region, Lattice] = {}
    for band, found in _searches(engine, page):
        regions = found[:_MOST_LINES]
        read = zip(regions, band.read(regions), strict=True)
        lines = {region: _with_surer_number(band, region, line) for region, line in read}
        top = top or lines
        if dated := _dateline(band, lines, reread=True):
            return _masthead(dated, lines, top)
    return _masthead(None, top, top)


def _with_surer_number(band: Band, region: Region, line: Lattice) -> Lattice:
    """Where the number is unsure, another reading of the line that is sure of the same one."""
    if not (found := words.NUMBER.search(plain(line.greedy))) or confidence_in(line, *found.span(1)) > _SURE_NUMBER:
        return line
    return next((look for look in band.reread(region) if str(issue_number(look)) == found[1]), line)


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
    folios = (_page_number(line) for region, line in lines.items() if region.y < regions[0].y + region.height)
    sized = [(plain(line.greedy), region.height / band.page_height) for region, line in lines.items()]
    masthead = _masthead(_dateline(band, lines, reread=False), lines, lines)
    large = (lines[region] for region in tallest[:1] if region.height > _NAME_TYPE * band.page_height)
    name = next(
        (line.greedy for line in large if line.clarity >= _CLEAR_NAME and len(line.greedy) >= _SHORTEST_NAME), None
    )
    return Heading(tuple(sorted(sized, key=lambda line: -line[1])), masthead, next(filter(None, folios), None), name)


@dataclass(frozen=True)
class _FoundDate:
    reading: DateReading
    region: Region
    looks: Sequence[Lattice]


def _dateline(band: Band, lines: Mapping[Region, Lattice], *, reread: bool) -> _FoundDate | None:
    """Of the dates that stand in a dateline's place, the one with most signs of being it; of equals, the highest."""
    best, most = None, -1
    for region, whole in lines.items():
        above = " ".join(line.greedy for other, line in lines.items() if _is_just_above(other, region))
        if not hints_at_date(line := without_other_dates(whole, above)):
            continue
        looks = [line, *(without_other_dates(look, above) for look in (band.reread(region) if reread else ()))]
        row = plain(" ".join(each.greedy for other, each in lines.items() if abs(other.y - region.y) < region.height))
        is_numbered = bool(words.NUMBER.search(row) or words.VOLUME_WORD.search(row))
        if not (reading := sight_date(looks)):
            continue
        signs = (reading.share >= _OWN_LINE_SHARE) + is_numbered
        if (signs or band.depth(region) < _MASTHEAD_DEPTH) and signs > most:
            best, most = _FoundDate(reading, region, looks), signs
        if most == 2:
            break
    return best


def _is_just_above(other: Region, line: Region) -> bool:
    """Whether the two may be one paragraph."""
    is_alike = 0.75 < other.height / line.height < 1.33 and abs(other.x - line.x) < max(other.length, line.length) / 2
    return is_alike and 0.5 < (line.y - other.y) / line.height < 1.7


def _masthead(date: _FoundDate | None, lines: Mapping[Region, Lattice], top: Mapping[Region, Lattice]) -> Masthead:
    nearest = sorted(lines, key=lambda region: abs(region.y - date.region.y) if date else 0)
    numbers = chain(
        (issue_number(look, is_dateline=True) for look in (date.looks if date else ())),
        map(issue_number, chain((lines[region] for region in nearest), top.values())),
    )
    tallest = [top[region] for region in sorted(top, key=lambda region: -region.height)]
    return Masthead(
        date.reading.dateline if date else None,
        next(filter(None, numbers), None),
        any(names_supplement(line.greedy) for line in tallest),
        tuple(line.greedy.strip() for line in tallest if line.clarity >= _CLEAR_LINE),
    )


def issue_number(line: Lattice, *, is_dateline: bool = False) -> int | None:
    """Houses, telephones and prices have numbers too."""
    text = plain(line.greedy)
    for found in words.NUMBER.finditer(text):
        stands_out = is_dateline or len(text) - len(found[0]) <= _WORDS_BESIDE_NUMBER or words.VOLUME_WORD.search(text)
        is_other = words.BEFORE_OTHER_NUMBER.search(text, 0, found.start()) or words.AFTER_OTHER_NUMBER.match(
            text, found.end()
        )
        if stands_out and not is_other and confidence_in(line, *found.span(1)) > _SURE_NUMBER:
            return int("".join(filter(str.isdigit, found[1])))
    return None


def _page_number(line: Lattice) -> int | None:
    found = words.PAGE_NUMBER.fullmatch(plain(line.greedy))
    return int(found[1]) if found and confidence_in(line, *found.span(1)) > _SURE_NUMBER else None
