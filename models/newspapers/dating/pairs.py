"""Two dates that stand side by side: the ends of a span, or one day in the Julian and the Gregorian calendar."""

import datetime as dt
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz import fuzz, process

from ....core.dates import MONTH_NUMBERS, YEARS
from . import words

_TOKEN = re.compile(r"\d+|[a-z]+|[-–—/(&]")
_THROUGH = frozenset(
    [
        "-",
        "–",
        "—",
        "&",
        "to",
        "through",
        "thru",
        "until",
        "bis",
        "au",
        "al",
        "til",
        "till",
        "tot",
        "and",
        "und",
        "et",
        "y",
        "og",
    ]
)
_FILLERS = frozenset(" ".join([words.ORDINALS, words.BEFORE_DAY, "del of zum", *words.WEEKDAYS]).split())
_SEASONS = frozenset(words.SEASONS.split())
_SAME_MONTH_PERCENT = 83  # one wrong letter in six
_LONGEST_SPAN = 62  # days
# Over a line's tokens: D is a day, M a month, S a season, Y a year; - means "through", and / is a slash or bracket.
_PAIR = re.compile(r"(DMY?|MDY?|D)[-/](DM|MD|D)Y|MY?[-/]MY|S(?:[-/]S)?Y[-/][YDN]")
_SINGLE = re.compile(r"DMY|MDY|MY")
_MOST_TOKENS = 10  # in a running head


@dataclass(frozen=True)
class DatePair:
    """The one date that stands for both: a span's first, or the Gregorian."""

    year: int
    month: int | None
    day: int | None
    two_calendars: bool
    length: int  # in characters
    figures: tuple[tuple[int, int], ...]  # where its numbers stand in the text


class _Token(NamedTuple):
    kind: str
    value: int
    span: tuple[int, int]


def date_pair(text: str) -> DatePair | None:
    """As in "March 3-9, 1975", "December/January 1999" or "20. Februar (4. März) 1900". `text` is plain."""
    if not re.search(r"\d{4}", text):
        return None
    tokens = _tokens(text)
    kinds = "".join(token.kind for token in tokens)
    if not (found := _PAIR.search(kinds)):
        return None
    tokens = tokens[found.start() : found.end()]
    figures = tuple(token.span for token in tokens if token.kind in "DY")
    length = tokens[-1].span[1] - tokens[0].span[0]
    if tokens[0].kind == "S":
        return DatePair(next(token.value for token in tokens if token.kind == "Y"), None, None, False, length, figures)
    sign = next(place for place, token in enumerate(tokens) if token.kind in "-/")
    first, second = ({token.kind: token.value for token in half} for half in (tokens[:sign], tokens[sign:]))
    with suppress(ValueError, KeyError):  # no such day, or no month
        start, end = _completed(first, second, may_go_back=tokens[sign].kind == "/")
        if "D" not in first:
            return DatePair(start.year, start.month, None, False, length, figures)
        if tokens[sign].kind == "/" and abs((end - start).days) in {julian_lag(start.year - 1), julian_lag(start.year)}:
            day = max(start, end)
            return DatePair(day.year, day.month, day.day, True, length, figures)
        if 0 < (end - start).days <= _LONGEST_SPAN:
            return DatePair(start.year, start.month, start.day, False, length, figures)
    return None


def plain_date(text: str) -> str | None:
    """The day or month in a line that was read well and is little else. It costs far less than the date grammar."""
    if not re.search(r"\d{4}", text):
        return None
    tokens = _tokens(text)
    if not (found := _SINGLE.search("".join(token.kind for token in tokens))) or len(tokens) > _MOST_TOKENS:
        return None
    parts = {token.kind: token.value for token in tokens[found.start() : found.end()]}
    return f"{parts['Y']}-{parts['M']:02}" + (f"-{parts['D']:02}" if "D" in parts else "")


def julian_lag(year: int) -> int:
    """By how many days the Julian calendar is behind, from March of that year."""
    return year // 100 - year // 400 - 2


def _completed(first: dict[str, int], second: dict[str, int], *, may_go_back: bool) -> tuple[dt.date, dt.date]:
    """Each takes what it lacks from the other. A first date without a year may lie in the year before."""
    end = dt.date(second["Y"], (first | second)["M"], second.get("D", 1))
    month, day = (second | first)["M"], first.get("D", 1)
    is_just_after = may_go_back and "D" in first and month - end.month == 1  # the Gregorian date comes first
    return dt.date(first.get("Y", end.year - (month > end.month and not is_just_after)), month, day), end


def _tokens(text: str) -> list[_Token]:
    counted = {found.end() for pattern in (words.NUMBER, words.VOLUME) for found in pattern.finditer(text)}
    return [_token(found, counted) for found in _TOKEN.finditer(text) if found[0] not in _FILLERS]


def _token(found: re.Match[str], counted: set[int]) -> _Token:
    """`counted` are the places at which an issue's or a volume's number ends."""
    word = found[0]
    if word.isdecimal():
        value = int(word)
        kind = "?" if found.end() in counted else "Y" if value in YEARS else "D" if 1 <= value <= 31 else "N"
        return _Token(kind, value, found.span())
    like = len(word) > 4 and process.extractOne(
        word, list(MONTH_NUMBERS), scorer=fuzz.ratio, score_cutoff=_SAME_MONTH_PERCENT
    )
    if month := MONTH_NUMBERS.get(like[0] if like else word):
        return _Token("M", month, found.span())
    return _Token(
        "-" if word in _THROUGH else "/" if word in "/(" else "S" if word in _SEASONS else "?", 0, found.span()
    )
