"""What one line says of the date, as probabilities."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ....core.dates import MONTHS, YEARS, plain
from ...runtime import Array
from ...text.lattice import Lattice
from . import words
from .pairs import date_pair
from .spotting import MastheadLine, Slot, Spotted

Precision = Literal["day", "month", "year"]

_LEAST_MONTH_ODDS = -1.0  # log-odds of a month's name, under which a line is not worth parsing
_LEAST_ODDS = 8.0  # log-odds of a whole date against ordinary text; a clearly printed "May 1984" has about 12
_OWN_LINE_ODDS = 4.0  # what filling its line adds to that
_DAY_ODDS = 5.0  # and what favours taking a number beside the month for the day
_LEAST_CLARITY = 0.5  # under this a line is a picture, or type too small to read
_LONGEST_WITHOUT_YEAR = 32  # characters, as in "Donnerstag, den 23. September"
_FEWEST_DIGITS = 1.5
_PERIOD_ALONE = 0.4  # the share of a line without digits that its month must cover
_ALONE = 0.9  # the share of a line that a date with no year must cover

_MONTH = Slot.of(MONTHS)
_QUARTER = Slot.of(words.QUARTERS)
_SEASON = Slot.of([words.SEASONS])
_PERIOD = Slot.of([*MONTHS, *words.QUARTERS, words.SEASONS])
_LATER_MONTH = Slot.of(MONTHS, absent=0.8)  # as in April–May
_WEEKDAY = Slot.of(words.WEEKDAYS, absent=0.3)
_DAY = Slot.of([f"{day} {day:02}" if day < 10 else str(day) for day in range(1, 32)])
_ORDINAL = Slot.of([words.ORDINALS], 0.6)
_LINK = Slot.of([words.BEFORE_DAY], 0.6)
_OF = Slot.of(["de del of"], 0.85)
_YEAR = Slot.of([str(year) for year in YEARS])
_SHORT_YEAR = Slot.of([f"{year:02}" for year in range(100)], absent=0.5)
_FORMS = (
    (_WEEKDAY, _LINK, _DAY, _ORDINAL, _MONTH, _OF, _YEAR),
    (_WEEKDAY, _LINK, _MONTH, _DAY, _ORDINAL, _YEAR),
    (_MONTH, _LATER_MONTH, _OF, _YEAR),
    (_QUARTER, _OF, _YEAR),
    (_SEASON, _YEAR),
)
_FORMS_WITHOUT_YEAR = (
    (_WEEKDAY, _LINK, _DAY, _ORDINAL, _MONTH),
    (_WEEKDAY, _LINK, _MONTH, _DAY, _ORDINAL),
    (_MONTH, _LATER_MONTH, _SHORT_YEAR),
    (_QUARTER,),
)
_FIGURES = re.compile(r"(?<![\d./-])(\d{1,4})([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d/-])")
_YEAR_IN_TEXT = re.compile(r"\d{4}")
_WEEKDAY_IN_TEXT = re.compile("|".join(" ".join(words.WEEKDAYS).split()))
_MONTH_IN_FIGURES = re.compile(r"(\d\d?)/(\d{4}|\d\d)")

type Chances = tuple[float, ...]


@dataclass(frozen=True)
class Dateline:
    """The probability of each value of each part. A part that is not printed is empty."""

    years: Chances = ()  # over YEARS
    months: Chances = ()
    days: Chances = ()
    weekdays: Chances = ()
    two_calendars: bool = False  # the Julian date stands beside this one

    @property
    def precision(self) -> Precision:
        return "day" if self.days else "month" if self.months else "year"


@dataclass(frozen=True)
class DateReading:
    dateline: Dateline
    share: float  # of the line that the date covers
    odds: float


def without_other_dates(line: Lattice, above: str = "") -> Lattice:
    """The line less any postal notice, year of founding or the like, even one that begins in the line `above`."""
    text, kept = plain(line.greedy), np.ones(len(line.frames), bool)
    starts = [found.start() for found in words.OTHER_DATE.finditer(text)]
    if (begun := words.OTHER_DATE.search(plain(above))) and not _YEAR_IN_TEXT.search(begun.string, begun.start()):
        starts += [0] if not _WEEKDAY_IN_TEXT.search(text) else []
    frames = np.append(line.starts, len(kept))
    for start in starts:
        end = year.end() if (year := _YEAR_IN_TEXT.search(text, start)) else len(text)
        kept[frames[min(start, len(frames) - 1)] : frames[min(end, len(frames) - 1)]] = False
    return line.only(kept) if starts else line


def hints_at_date(line: Lattice) -> bool:
    """A quick test that spares most lines the parsing."""
    text = plain(line.greedy)
    if len(text) < len("may") or line.clarity < _LEAST_CLARITY:
        return False
    if _in_figures(line) or date_pair(text):
        return True
    if len(text) > _LONGEST_WITHOUT_YEAR and not re.search(r"\d\D?\d", text):
        return False
    period = (scores := MastheadLine(line)).spot([_PERIOD], _LEAST_MONTH_ODDS)
    return bool(period and (scores.digits >= _FEWEST_DIGITS or period.share >= _PERIOD_ALONE))


def sight_date(looks: Sequence[Lattice]) -> DateReading | None:
    """The date in a line, from any number of readings of it."""
    if not looks:
        return None
    lines = [MastheadLine(look) for look in looks]
    dayless = any(_number_precedes_month(plain(look.greedy)) for look in looks)
    forms = [form for form in _FORMS if not (dayless and _DAY in form)]
    paired = next(filter(None, map(_of_pair, looks)), None)
    yearless = _FORMS_WITHOUT_YEAR if len(looks[0].greedy) <= _LONGEST_WITHOUT_YEAR else ()
    return paired or _in_figures(looks[0]) or _best(lines, forms, 0) or _best(lines, yearless, _ALONE)


def confidence_in(line: Lattice, start: int, end: int) -> float:
    """That of the least sure of these characters of the line, against any other character."""
    if not len(line.starts):
        return 1.0
    printed = np.add.reduceat(line.frames[:, 1:] * (line.path != 0)[:, None], line.starts)[start:end]
    return float((printed.max(1, initial=0) / printed.sum(1)).min(initial=1))


def _number_precedes_month(text: str) -> bool:
    """As in "No. 15 December 2012", where 15 is not the day."""
    numbers = (*words.NUMBER.finditer(text), *words.VOLUME.finditer(text))
    return any(len(re.findall(r"\d+", text[number.end() :])) == 1 for number in numbers)


def _best(lines: Sequence[MastheadLine], forms: Sequence[Sequence[Slot]], least_share: float) -> DateReading | None:
    sightings = []
    for form in forms:
        if spotted := [found for line in lines if (found := line.spot(form, 0))]:
            odds = sum(found.odds + _DAY_ODDS * (_DAY in form) for found in spotted) / len(lines)
            share = max(found.share for found in spotted)
            if max(found.odds for found in spotted) >= _LEAST_ODDS - _OWN_LINE_ODDS * share and share >= least_share:
                sightings.append(DateReading(_dateline(form, spotted), share, odds))
    return max(sightings, key=lambda sighting: sighting.odds, default=None)


def _dateline(form: Sequence[Slot], spotted: Sequence[Spotted]) -> Dateline:
    def part(slot: Slot) -> Array:
        """Readings of one line err alike, so their median is taken and not their product."""
        if slot not in form:
            return np.zeros(0)
        chances = np.array([found.chances[form.index(slot)] for found in spotted])
        if chances.sum(1).mean() < 0.5:
            return np.zeros(0)
        return np.asarray(np.median(chances, 0) + 1e-7)

    months = part(_MONTH) if _MONTH in form else np.kron(part(_QUARTER), [1, 0, 0])
    short = part(_SHORT_YEAR)
    years = short[np.array(YEARS) % 100] if len(short) else part(_YEAR)
    return Dateline(_normalised(years), _normalised(months), _normalised(part(_DAY)), _normalised(part(_WEEKDAY)))


def _normalised(weights: Array) -> Chances:
    return tuple(float(f"{chance:.3g}") for chance in weights / (weights.sum() or 1))


def _in_figures(line: Lattice) -> DateReading | None:
    """2.3.1972, 1972-03-02 or 3/79. With slashes either of the first two may be the month, unless one is over 12."""
    text = plain(line.greedy)
    days: list[int] = []
    if (found := _FIGURES.search(text)) and (len(found[1]) == 4 or len(found[4]) == 4 or found[2] != "."):
        first, mark, second, last = found.groups()
        year, day = (first, last) if len(first) == 4 else (last, first)
        orders = [(int(second), int(day)), *([(int(day), int(second))] if mark != "." and year == last else [])]
        valid = [(month, day) for month, day in orders if 1 <= month <= 12 and 1 <= day <= 31]
        months, days = [month for month, _ in valid], [day for _, day in valid]
    elif found := _MONTH_IN_FIGURES.fullmatch(text):
        year, months = found[2], [month for month in [int(found[1])] if 1 <= month <= 12]
    else:
        return None
    years = [each for each in YEARS if str(each).endswith(year)]
    if not months or not years or (len(year) < 4 and len(found[0]) < _ALONE * len(text)):
        return None
    dateline = _one_of(years, months, days, confidence_in(line, *found.span()))
    return DateReading(dateline, len(found[0]) / len(text), _LEAST_ODDS)


def _of_pair(line: Lattice) -> DateReading | None:
    if not (pair := date_pair(text := plain(line.greedy))):
        return None
    confidence = min(confidence_in(line, *span) for span in pair.figures)
    dateline = _one_of([pair.year], [pair.month] if pair.month else [], [pair.day] if pair.day else [], confidence)
    return DateReading(replace(dateline, two_calendars=pair.two_calendars), pair.length / len(text), _LEAST_ODDS)


def _one_of(years: Sequence[int], months: Sequence[int], days: Sequence[int], confidence: float) -> Dateline:
    def part(seen: Sequence[int], values: range) -> Chances:
        return _normalised(np.isin(values, seen) + (1.001 - confidence) / len(values)) if seen else ()

    return Dateline(part(years, YEARS), part(months, range(1, 13)), part(days, range(1, 32)))
