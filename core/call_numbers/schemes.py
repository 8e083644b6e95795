"""The schemes by name."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from ..typed_files import unquoted
from . import keys
from .book_marks import with_case_spelt_out
from .tokens import END, LETTER, naturally, normalised

Scheme = Literal["lc", "dewey", "kdc", "ndc", "udc", "clc", "sudoc", "alpha"]


@dataclass(frozen=True)
class Rules:
    parts: re.Pattern[str]  # takes apart whatever could be meant as a number of the scheme
    key: Callable[[re.Match[str]], str]
    proper: re.Pattern[str]  # how a number starts if it is properly formed, which a misreading seldom is


_DEWEY = Rules(keys.DEWEY, keys.dewey_key, re.compile(r"\d{3}(?: ?\. ?\d+)?(?![\d:(=-]|\.(?![A-Z])|[A-Z]\.\d)"))
SCHEMES: dict[Scheme, Rules] = {
    "dewey": _DEWEY,
    "lc": Rules(
        keys.LC, keys.lc_key, re.compile(r"[A-HJ-NP-WZ][A-Z]{0,2} ?[1-9]\d{0,3}(?: ?\. ?\d+)?+(?![\d/:-])(?!.*:)")
    ),
    "clc": Rules(keys.CLC, keys.clc_key, re.compile(r"(?:[A-KN-SUVXZ]|T[BD-HJ-NPQSUV]?) ?-?\d[\d. ]*(?![\d. ]*:)")),
    "sudoc": Rules(keys.SUDOC, keys.sudoc_key, re.compile(r"[A-Z]{1,4} ?\d+ ?\.[^:]+:")),
    "udc": Rules(keys.UDC, keys.udc_key, re.compile(r"\d{1,3}[.:(=+/ -]")),
    "kdc": _DEWEY,
    "ndc": _DEWEY,
    "alpha": Rules(keys.ANY, keys.alphabetical_key, re.compile(rf"{LETTER}\D*$|{LETTER}+[ -]{LETTER}{{3}}")),
}
_PREFIX = re.compile(rf"{LETTER}+[ ./:-]*|[+*#\[\]] ?")  # one word, or a sign for an oversize shelf
KEY_VERSION = 1  # stored keys are made anew when this changes: raise it with any change to the filing rules
MOST_PREFIX_WORDS = 3
GUESS_SAMPLE = 500  # call numbers, spread evenly, that are enough to tell their scheme


def shelf_key(call_number: str, scheme: Scheme, *, prefixes: bool = True) -> str:
    """Books stand in the order of their keys.

    A prefix such as REF marks a sequence of its own after the main one, unless `prefixes` is false.
    What is no number of the scheme comes last.
    """
    rules, text = SCHEMES[scheme], normalised(with_case_spelt_out(call_number))
    if (found := _after_prefix(text, rules.parts.fullmatch)) is None:
        return "2" + naturally(text)
    prefix, number = found
    return "1" + (prefix if prefixes else "") + END + rules.key(number)


def shelf_sorted(call_numbers: Iterable[str], scheme: Scheme, *, prefixes: bool = True) -> list[str]:
    """Spellings of one number are put in a fixed order, so the result does not depend on the order given."""
    return sorted(call_numbers, key=lambda number: (shelf_key(unquoted(number), scheme, prefixes=prefixes), number))


def without_prefix(call_number: str, scheme: Scheme) -> str:
    """The number alone, normalised."""
    text = normalised(call_number)
    found = _after_prefix(text, SCHEMES[scheme].parts.fullmatch)
    return found[1][0] if found else text


def with_noughts(call_number: str, scheme: Scheme) -> str:
    """A spreadsheet takes 005.133 for a number, and saves it as 5.133."""
    if SCHEMES[scheme] is _DEWEY and (found := re.fullmatch(r"(\d{1,2})([.,]\d+)?", call_number)):
        return found[1].zfill(3) + (found[2] or "").replace(",", ".")
    return call_number


def is_well_formed(call_number: str, scheme: Scheme) -> bool:
    return _after_prefix(normalised(call_number), SCHEMES[scheme].proper.match) is not None


def guess_scheme(call_numbers: Iterable[str]) -> Scheme:
    """The scheme that most of these numbers fit; of equals, the one named first in SCHEMES."""
    given = list(call_numbers)
    numbers = [normalised(number) for number in given[:: 1 + len(given) // GUESS_SAMPLE]]

    def fit(scheme: Scheme) -> float:
        found = (_after_prefix(number, SCHEMES[scheme].proper.match) for number in numbers)
        return sum(0.6 if prefix else 1 for prefix, _ in filter(None, found))  # a prefix explains less

    return max(SCHEMES, key=fit)


def _after_prefix(text: str, match: Callable[[str], re.Match[str] | None]) -> tuple[str, re.Match[str]] | None:
    prefix = ""
    for _ in range(MOST_PREFIX_WORDS + 1):
        if number := match(text):
            return prefix, number
        if not (word := _PREFIX.match(text)):
            break
        prefix, text = prefix + word[0].rstrip(" ./:-") + "!", text[word.end() :]
    return None
