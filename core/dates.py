"""Issues' dates, which are ISO 8601 and as exact as the masthead: 1946-09-02, 1983-03 or 2019."""

import datetime as dt
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Self

from .errors import BadInput

YEARS = range(1600, 2100)
# In English, German, French, Spanish, Norwegian, Danish, Swedish, Dutch, Italian and Czech, as `plain` spells them.
MONTHS = (
    "january jan januar janner janvier janv enero januari gennaio leden ledna",
    "february feb febr februar hornung fevrier fevr febrero februari febbraio unor unora",
    "march mar marz maerz merz mars marzo marts maart brezen brezna",
    "april apr avril abril aprile duben dubna",
    "may mai mayo maj mei maggio kveten kvetna",
    "june jun juni juny juin junio giugno cerven cervna",
    "july jul juli juillet juil julio luglio cervenec cervence",
    "august aug aout agosto augusti augustus srpen srpna",
    "september sep sept septbr septembre septiembre setiembre settembre zari",
    "october oct oktober okt oktbr octbr octobre octubre ottobre rijen rijna",
    "november nov novbr novembre noviembre listopad listopadu",
    "december dec dezember dez decbr dezbr decembre diciembre desember des dicembre prosinec prosince",
)
MONTH_NUMBERS = {name: number for number, names in enumerate(MONTHS, 1) for name in names.split()}

_REGULAR_SHARE = 0.6  # of the steps between issues that must be the usual one before a longer step is a gap
_WEEKS_OF_HABIT = 2  # a weekday on which this many issues appeared is one of the title's
_WITHOUT_DECOMPOSITION = str.maketrans({"ø": "o", "ſ": "s", "æ": "a", "ß": "s"})


def plain(text: str) -> str:
    """In lower case, without accents."""
    letters = unicodedata.normalize("NFD", text.lower().translate(_WITHOUT_DECOMPOSITION))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def day_of(date: str) -> dt.date | None:
    """None for a month or a year."""
    return dt.date.fromisoformat(date) if date.count("-") == 2 else None


def precedes(one: str, other: str) -> bool:
    """A month neither precedes nor follows one of its days."""
    return one[: len(other)] < other[: len(one)]


def steps_between(earlier: str, later: str) -> int:
    """In days, months or years, as both are given."""
    return _ordinal(later) - _ordinal(earlier)


def typed_date(text: str) -> str:
    """From 1962-11-22, 22.11.1962, 19621122, 22 Nov 1962, 11/1962, 1962 and the like."""
    shown = f"“{text.strip()[:30]}”"
    choices = {date for order in _orders(plain(unicodedata.normalize("NFKC", text)).strip()) if (date := _iso(*order))}
    if not choices:
        raise BadInput(f"{shown} is not a date. Write it as 1946-09-02 or 2.9.1946, or as 1946-09 or 1946.")
    if len(choices) > 1:
        raise BadInput(f"{shown} may be {' or '.join(sorted(choices))}. Write one of those.")
    if not YEARS.start <= int((date := choices.pop())[:4]) <= dt.date.today().year + 1:
        raise BadInput(f"{shown} is not a newspaper's date. Its year must lie between {YEARS.start} and next year.")
    return date


def _orders(text: str) -> list[tuple[int, ...]]:
    """The year, month and day that the text may mean, as far as it gives them."""
    text = re.sub(r"(?<=\d)(st|nd|rd|th|er)\b|\b(de|of)\b", " ", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text))
    words, figures = re.findall(r"[^\W\d]+", text), re.findall(r"\d+", text)
    if not 1 <= len(words) + len(figures) <= 3 or sum(len(part) == 4 for part in figures) != 1:
        return []
    year, rest = int(max(figures, key=len)), [int(part) for part in figures if len(part) != 4]
    if words:
        return [(year, MONTH_NUMBERS[words[0]], *rest)] if len(words) == 1 and words[0] in MONTH_NUMBERS else []
    if len(figures[0]) == 4:
        return [(year, *rest)]
    # With points the day comes first. With other signs it does in some countries only.
    return [(year, *rest[::-1]), *([] if "." in text else [(year, *rest)])] if len(figures[-1]) == 4 else []


def _iso(*parts: int) -> str | None:
    try:
        return dt.date(*(*parts, 1, 1)[:3]).isoformat()[: 1 + 3 * len(parts)]
    except ValueError, OverflowError:
        return None


@dataclass(frozen=True)
class Rhythm:
    """How often a title appears, as far as that is known."""

    weekdays: tuple[int, ...] = ()  # Monday is 0
    step: int | None = None  # in days, months or years, as its dates are

    @classmethod
    def of(cls, dates: Sequence[str | None], weekdays: Sequence[int] = ()) -> Self:
        """From the dates of issues in their order. Weekdays that are stated prevail."""
        steps = [steps_between(a, b) for a, b in pairwise(dates) if a and b and a != b and len(a) == len(b)]
        step = min(steps, key=lambda step: (-steps.count(step), step), default=0)
        is_regular = step > 0 and steps.count(step) >= max(2, _REGULAR_SHARE * len(steps))
        days = [day.weekday() for date in set(dates) if date and (day := day_of(date))]
        least = max(_WEEKS_OF_HABIT, max(map(days.count, range(7))) / 4)  # holidays move an issue now and then
        usual = [day for day in range(7) if days.count(day) >= least]
        is_frequent = len(usual) > 1 and median(steps or [7]) < 7
        return cls(tuple(weekdays or (usual if is_frequent else ())), step if is_regular else None)

    def between(self, earlier: str, later: str) -> list[str]:
        """The dates on which issues were due."""
        if len(earlier) != len(later):
            return []
        start, end = _ordinal(earlier), _ordinal(later)
        if self.weekdays and day_of(earlier):
            return [
                str(day) for day in map(dt.date.fromordinal, range(start + 1, end)) if day.weekday() in self.weekdays
            ]
        due = range(start + self.step, end - self.step // 2, self.step) if self.step else ()
        return [_dated_like(earlier, ordinal) for ordinal in due]


def _ordinal(date: str) -> int:
    if day := day_of(date):
        return day.toordinal()
    return int(date[:4]) * 12 + int(date[5:]) - 1 if "-" in date else int(date)


def _dated_like(date: str, ordinal: int) -> str:
    if day_of(date):
        return str(dt.date.fromordinal(ordinal))
    return f"{ordinal // 12}-{ordinal % 12 + 1:02}" if "-" in date else str(ordinal)
