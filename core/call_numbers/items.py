"""What tables and MARC records have in common: a copy's details as exported, and the holding that they make."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache

from ..results.shelves import Holding, LoanStatus

# The first that a status contains decides. "Not on loan" and "item not in place" must come before their ends.
STATUS_WORDS: tuple[tuple[LoanStatus, str], ...] = (
    ("lost", r"lost|missing|claim|billed|perdu|manquant|verl[ou]|vermisst|丢失|분실|不明"),
    ("withdrawn", r"withdr|discard|weed|deleted|pilon|ausgesondert|剔除|제적|除籍"),
    ("available", r"not (?:for |on )?loan|not checked out|non-?circ"),
    ("away", r"not in place|unavailable|not available|indisponible|nicht verfügbar"),
    ("available", r"available|in place|on shelf|checked in|reshelving|disponible|verfügbar|ausleihbar|在架|在馆|가능"),
    ("on loan", r"loan|checked ?out|charged|overdue|^out$|^due|^ill$|prêt|emprunt|ausgelieh|entlieh|借出|대출|貸出"),
    ("away", r"transit|transfer|bind|repair|hold|pickup|deliver|paged|process|order|catalog|acqui|technical|exhibit"),
    ("available", r"use only|in library|reference|restricted|reserves|damaged|^in$"),
)
# Sierra's status codes as delivered. Its "-" stands for books on loan too, so only a due date tells.
STATUS_CODES: dict[str, LoanStatus] = {
    **dict.fromkeys("m$nz", "lost"),
    **dict.fromkeys("t!#@", "away"),
    "w": "withdrawn",
    "o": "available",
    "-": "",
}
# Digits in groups, as Sierra prints a barcode, or as a spreadsheet formats a number.
FORMATTED_NUMBER = re.compile(r"(\d+(?: \d+)*|\d{1,3}(?:[,.']\d{3})+)(?:[.,]00?)?")
COPY_NUMBER = re.compile(r"(?:c|cop|copy|ex)?\.? ?0*(\d+)", re.IGNORECASE)


@dataclass(frozen=True)
class ExportedItem:
    """A copy's details, each as the export has it."""

    where: str  # "row 12" or "record 3"
    call_number: str = ""
    prefix: str = ""
    suffix: str = ""
    volume: tuple[str, ...] = ()  # enumeration, chronology and the like
    copy_number: str = ""
    barcode: str = ""
    title: str = ""
    location: str = ""
    library: str = ""
    status: str = ""
    due: str | None = None  # None: the export has no due dates


@dataclass
class CatalogueExport:
    """The holdings that a file lists, and what a person should know about how it was read."""

    holdings: list[Holding] = field(default_factory=list)
    read: int = 0  # rows, or the copies in records
    left_out: dict[str, list[str]] = field(default_factory=dict)  # for each reason, where they are
    used: dict[str, list[str]] = field(default_factory=dict)  # for each detail, its headings or subfields
    notes: list[str] = field(default_factory=list)
    unknown_statuses: Counter[str] = field(default_factory=Counter)
    _listed: set[tuple[str, str, str]] = field(default_factory=set)

    def add(self, item: ExportedItem) -> None:
        self.read += 1
        number, barcode, location = _whole_number(item), _barcode(item.barcode), tidy(item.location)
        if not any(map(str.isalnum, item.call_number)):
            self.left_out.setdefault("no call number", []).append(item.where)
        elif (barcode, number, location) in self._listed:
            self.left_out.setdefault("the same copy again", []).append(item.where)
        else:
            if barcode:  # without one, two equal rows are two copies
                self._listed.add((barcode, number, location))
            copy = found[1] if (found := COPY_NUMBER.fullmatch(item.copy_number.strip())) else ""
            details = tidy(item.title), location, tidy(item.library), copy, self._status(item)
            self.holdings.append(Holding(number, barcode, *details))

    def _status(self, item: ExportedItem) -> LoanStatus:
        if (status := _known_status(item.status)) is None:
            self.unknown_statuses[tidy(item.status)] += 1
        if status in ("lost", "withdrawn") or item.due is None:
            return status or ""
        if any(digit in item.due for digit in "123456789"):  # Sierra writes no date as "  -  -  "
            return "on loan"
        return "" if status is None else status or "available"


def tidy(text: str) -> str:
    return text and " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())


def _barcode(written: str) -> str:
    """As a scanner gives it."""
    text = unicodedata.normalize("NFKC", tidy(written))
    return re.sub(r"\D", "", found[1]) if (found := FORMATTED_NUMBER.fullmatch(text)) else text


@lru_cache(1024)
def _known_status(written: str) -> LoanStatus | None:
    text = unicodedata.normalize("NFKC", tidy(written)).casefold()
    if len(text) <= 1:
        return STATUS_CODES.get(text) if text else ""
    return next((status for status, words in STATUS_WORDS if re.search(words, text)), None)


def _whole_number(item: ExportedItem) -> str:
    """As on the label. Some systems export the prefix or the volume twice: by itself, and in the call number."""
    number = tidy(item.call_number)
    if item.prefix and not _words(number).startswith(_words(item.prefix)):
        number = tidy(f"{item.prefix} {number}")
    for part in filter(None, (item.suffix, *item.volume)):
        if _words(part) not in _words(number.partition(" ")[2]) or (part.isdecimal() and not number.endswith(part)):
            number = tidy(f"{number} {part}")
    return number


def _words(text: str) -> str:
    return " {} ".format(" ".join(re.findall(r"\w+", re.sub(r"\. ?(?=\d)", "", text.casefold()))))
