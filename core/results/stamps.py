"""What stamp finding and matching give."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from ..geometry import Box

CANDIDATES = 10  # as many as a person takes in at a glance


class StampVerdict(StrEnum):
    ACCEPTED = "accepted"  # the first candidate is taken without asking
    DOUBTFUL = "doubtful"  # a person should choose
    UNKNOWN = "unknown"  # not in the catalogue


class MarkKind(StrEnum):
    """Why a mark was put into books, in the order in which that usually happens to one."""

    CENSOR = "censor"
    LEGAL_DEPOSIT = "legal deposit"
    POSTAL = "postal"
    BOOKSELLER = "bookseller"
    ACCESSION = "accession"
    OWNERSHIP = "ownership"
    WITHDRAWAL = "withdrawal"
    OTHER = "other"


class DatedMark(Protocol):
    @property
    def kind(self) -> MarkKind | None: ...
    @property
    def used_from(self) -> int | None: ...
    @property
    def used_until(self) -> int | None: ...
    @property
    def own_library(self) -> bool: ...


def history_order(mark: DatedMark) -> tuple[float, bool, int]:
    """By the years of use. Undated marks follow by kind, and the holding library's own come last among them."""
    return mark.used_from or mark.used_until or math.inf, mark.own_library, [*MarkKind, None].index(mark.kind)


def years_of_use(used_from: int | None, used_until: int | None) -> str:
    if used_from and used_until:
        return str(used_from) if used_from == used_until else f"{used_from}–{used_until}"
    return f"from {used_from}" if used_from else f"until {used_until}" if used_until else ""


@dataclass(frozen=True)
class Candidate:
    label: str
    score: float  # the probability that the impression is of this mark
    mark_id: int
    reference_id: int  # the mark's image that fits best


@dataclass(frozen=True)
class Identification:
    candidates: tuple[Candidate, ...]  # best first, with distinct labels
    verdict: StampVerdict

    @property
    def accepted(self) -> str | None:
        return self.candidates[0].label if self.verdict == StampVerdict.ACCEPTED else None


@dataclass(frozen=True)
class FoundStamp:
    """Where a stamp is on a page."""

    box: Box
    confidence: float


@dataclass(frozen=True)
class StampInBook:
    """A stored impression and what is known of it. JSON, sheets, the desk and deliveries all show this."""

    id: int
    box: Box
    confidence: float | None  # the finder's; None where a person's word put it there
    state: str  # a verdict, or pending, confirmed or dismissed
    candidates: tuple[Candidate, ...]
    group_id: int | None  # when unknown: shared by those that look alike
    mark_id: int | None  # this and the rest: when accepted or confirmed
    label: str | None
    owner: str | None
    authority: str | None  # the owner's identifier in an authority file
    kind: MarkKind | None
    used_from: int | None  # years
    used_until: int | None

    @property
    def best(self) -> Candidate | None:
        return self.candidates[0] if self.candidates else None

    @property
    def confirmed(self) -> bool:
        return self.state == "confirmed"
