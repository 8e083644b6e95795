"""Dates a run of issues together: each masthead is weighed against its neighbours, the range and the weekdays."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from ....core.dates import YEARS, day_of
from ....core.results.newspapers import ValueSource
from ...runtime import Array
from .datelines import Dateline, Precision
from .pairs import julian_lag

SURE_READ = 0.95  # the probability, from the masthead alone, at which a date counts as read
SURE_INFERRED = 0.9  # and from everything, at which one is given at all

_MISLEADING = 0.002  # that a masthead is misprinted, or that the date seen on it is not the issue's
_MISFILED = 0.02  # that an issue is out of order
_AGAINST_FACTS = 0.002  # the weight of a date outside the stated range or weekdays
_SAME_DATE = {"D": 0.02, "M": 0.1, "Y": 1.5}  # the weight of two issues sharing a date, beside 0.35 for the next one
_LONGEST_RUN = {"day": 12, "month": 80, "year": 200}  # years
_LAST_JULIAN_YEAR = 1923  # Greece was the last to change
_UNITS = {"day": "datetime64[D]", "month": "datetime64[M]", "year": "datetime64[Y]"}


@dataclass(frozen=True)
class Publication:
    """What people have said of when the issues appeared."""

    first: dt.date | None = None
    last: dt.date | None = None
    weekdays: tuple[int, ...] = ()  # Monday is 0
    editions: tuple[str, ...] = ()
    dates: dict[int, str] = field(default_factory=dict)  # by the place, from 0


@dataclass(frozen=True)
class Dated:
    date: str | None = None
    source: ValueSource | None = None
    printed: str | None = None  # what the masthead seems to say, where that is clear
    may_be_julian: bool = False


def date_run(datelines: Sequence[Dateline | None], publication: Publication) -> list[Dated]:
    """Nothing is inferred from one calendar for the other, and a date that may be Julian is not given."""
    beside = [place for place, dateline in enumerate(datelines) if dateline and dateline.two_calendars]
    julian = [place for place, dateline in enumerate(datelines) if dateline and _is_julian(dateline)]
    if not beside and not julian:
        return _in_one_calendar(datelines, publication)
    dated = []
    for place, dateline in enumerate(datelines):
        # Among issues with both dates, a single one is Gregorian only if its weekday says so.
        is_gregorian = dateline and place not in julian and (dateline.two_calendars or dateline.weekdays)
        date = printed_date(dateline) if dateline and is_gregorian else None
        dated.append(Dated(date, "read" if date else None, may_be_julian=bool(dateline and not is_gregorian)))
    return dated


def _is_julian(dateline: Dateline) -> bool:
    """Whether all is clearly printed, and the weekday fits the date only in the Julian calendar."""
    date = max(dateline.weekdays, default=0) > SURE_READ and printed_date(replace(dateline, weekdays=()))
    if not date or not (day := day_of(date)) or day.year > _LAST_JULIAN_YEAR:
        return False
    return bool((day.weekday() + julian_lag(day.year)) % 7 == np.argmax(dateline.weekdays))


def _in_one_calendar(datelines: Sequence[Dateline | None], publication: Publication) -> list[Dated]:
    precisions = Counter(dateline.precision for dateline in datelines if dateline)
    precision: Precision = precisions.most_common(1)[0][0] if precisions else "day"
    calendar = _calendar(datelines, publication, precision)
    if not len(calendar):
        return [Dated() for _ in datelines]
    printed = [printed_date(dateline) if dateline else None for dateline in datelines]
    clear = [text if text and len(text) == len(str(calendar[0])) else None for text in printed]
    known = [publication.dates.get(place, text) for place, text in enumerate(clear)]
    weights = np.array([_weights(dateline, calendar) for dateline in datelines])
    weights *= _allowed(calendar, publication, datelines, known)
    for place, stated in _anchors(publication, len(datelines)):
        weights[place] *= np.where(_within(calendar, np.datetime64(stated)), 1, _AGAINST_FACTS / 30)
    smoothed = _smoothed(weights, _gap_chances(known, calendar)) * _in_these_years(calendar, datelines, publication)
    dated = []
    for chances, text, own in zip(smoothed, printed, clear, strict=True):
        date = str(calendar[chances.argmax()]) if chances.max() >= SURE_INFERRED else None
        dated.append(Dated(date, None if not date else "read" if date == own else "inferred", text))
    return dated


def printed_date(dateline: Dateline) -> str | None:
    """The date that a masthead gives by itself, if it is sure."""
    if not dateline.years:
        return None
    years = np.argsort(dateline.years)[-12:]
    calendar = np.concatenate([_span(YEARS[year], YEARS[year], dateline.precision) for year in years])
    chances = _likelihoods(dateline, calendar)
    # The weekday is a check: where it fits no likely date, nothing is sure.
    doubt = _MISLEADING + (1 - np.array(dateline.years)[years].sum()) / (7 if dateline.weekdays else 1)
    return str(calendar[chances.argmax()]) if chances.max() >= SURE_READ * (chances.sum() + doubt) else None


def _span(first: int, last: int, precision: Precision) -> Array:
    return np.arange(np.datetime64(f"{first:04}"), np.datetime64(f"{last + 1:04}"), dtype=_UNITS[precision])


def _calendar(datelines: Sequence[Dateline | None], publication: Publication, precision: Precision) -> Array:
    """Every date worth considering: the years that are stated or likely, and one more to either side."""
    stated = [int(date[:4]) for _, date in _anchors(publication, len(datelines))]
    seen = [YEARS[int(np.argmax(d.years))] for d in datelines if d and d.years and max(d.years) > 0.5]
    if not stated and not seen:
        return np.zeros(0)
    middle = sorted(stated or seen)[len(stated or seen) // 2]
    years = [year for year in stated + seen if abs(year - middle) <= _LONGEST_RUN[precision]]
    return _span(max(1, min(years) - 1), min(9998, max(years) + 1), precision)


def _in_these_years(calendar: Array, datelines: Sequence[Dateline | None], publication: Publication) -> float:
    """The probability that the run lies in the calendar at all, and not in years that were misread as these."""
    if _anchors(publication, len(datelines)):
        return 1.0
    considered = np.isin(YEARS, calendar.astype(_UNITS["year"]).astype(int) + 1970)
    return 1 - float(np.prod([np.array(d.years)[~considered].sum() for d in datelines if d and d.years]))


def _anchors(publication: Publication, count: int) -> list[tuple[int, str]]:
    ends = {place: str(date) for place, date in ((count - 1, publication.last), (0, publication.first)) if date}
    return list((ends | publication.dates).items())


def _within(calendar: Array, date: np.datetime64) -> Array:
    return np.asarray((calendar == date.astype(calendar.dtype)) | (calendar.astype(date.dtype) == date))


def _weekdays(calendar: Array) -> Array:
    return np.asarray((calendar.astype(int) + 3) % 7)  # 1 January 1970 was a Thursday


def _likelihoods(dateline: Dateline, calendar: Array) -> Array:
    """The probability of each date by this masthead. What it does not print is spread evenly."""
    months = calendar.astype(_UNITS["month"])
    years = (calendar.astype(_UNITS["year"]).astype(int) + 1970 - YEARS.start).clip(0, len(YEARS) - 1)
    parts = [(dateline.years, years, 10)]
    if calendar.dtype != _UNITS["year"]:
        parts.append((dateline.months, months.astype(int) % 12, 12))
    if calendar.dtype == _UNITS["day"]:
        parts += [(dateline.days, (calendar - months).astype(int), 31), (dateline.weekdays, _weekdays(calendar), 1)]
    chances = np.ones(len(calendar))
    for part, values, choices in parts:
        chances *= np.array(part)[values] if part else 1 / choices
    return chances


def _weights(dateline: Dateline | None, calendar: Array) -> Array:
    if dateline is None:
        return np.ones(len(calendar))
    chances = _likelihoods(dateline, calendar)
    but_for_the_year = _likelihoods(replace(dateline, years=()), calendar) if dateline.days else 0
    return np.asarray(chances + _MISLEADING * (but_for_the_year + max(chances.sum(), 0.01) / len(calendar)))


def _allowed(
    calendar: Array, publication: Publication, datelines: Sequence[Dateline | None], known: Sequence[str | None]
) -> Array:
    weights = np.ones(len(calendar))
    if publication.first:
        weights[calendar < np.datetime64(publication.first).astype(calendar.dtype)] = _AGAINST_FACTS
    if publication.last:
        weights[calendar > np.datetime64(publication.last).astype(calendar.dtype)] = _AGAINST_FACTS
    if calendar.dtype != _UNITS["day"]:
        return weights
    if publication.weekdays:
        return np.asarray(weights * np.where(np.isin(_weekdays(calendar), publication.weekdays), 1, _AGAINST_FACTS))
    seen = np.full(7, 0.3)  # the title's own habit, as far as the bundle shows it
    for dateline, date in zip(datelines, known, strict=True):
        if date and len(date) == len("1946-09-02"):
            seen[dt.date.fromisoformat(date).weekday()] += 1
        elif dateline and dateline.weekdays:
            seen += dateline.weekdays
    return np.asarray(weights * seen[_weekdays(calendar)])


def _gap_chances(known: Sequence[str | None], calendar: Array) -> Array:
    """Of each step from one issue to the next: those seen between sure dates, and any other the less the longer."""
    gaps = np.arange(len(calendar))
    usual = np.where(gaps > 0, 1 / (gaps + 1.0) ** 1.5, _SAME_DATE[np.datetime_data(calendar.dtype)[0]])
    chances = usual / usual.sum()
    for earlier, later in pairwise(known):
        if earlier and later:
            gap = np.diff(np.array([earlier, later], calendar.dtype)).astype(int)[0]
            chances += gaps == gap
    return np.asarray(chances / chances.sum())


def _smoothed(weights: Array, gaps: Array) -> Array:
    """Forward and backward over the issues, each later than the last unless it is misfiled."""
    spectrum = np.fft.rfft(gaps, 2 * len(gaps))

    def sweep(rows: Array) -> Array:
        arriving = [np.ones(rows.shape[1])]
        for row in rows[:-1]:
            here = arriving[-1] * row
            here /= here.sum()
            stepped = np.fft.irfft(np.fft.rfft(here, 2 * len(here)) * spectrum)[: len(here)].clip(0)
            arriving.append((1 - _MISFILED) * stepped + _MISFILED / len(here))
        return np.array(arriving)

    chances = weights * sweep(weights) * sweep(weights[::-1, ::-1])[::-1, ::-1]
    return np.asarray(chances / chances.sum(1, keepdims=True))
