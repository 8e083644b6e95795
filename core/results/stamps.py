"""What stamp finding and matching give."""

from dataclasses import dataclass
from enum import StrEnum

from ..geometry import Box

CANDIDATES = 10  # as many as a person takes in at a glance


class StampVerdict(StrEnum):
    ACCEPTED = "accepted"  # the first candidate is taken without asking
    DOUBTFUL = "doubtful"  # a person should choose
    UNKNOWN = "unknown"  # not in the catalogue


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
