"""How a bundle divides into issues, and when each appeared. Pages count from 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, Literal

from ..dates import day_of

PageClass = Literal["front", "middle", "back"]
PageMark = Literal["blank", "target", "repeat"]  # a target is a scanning card or chart; a repeat was scanned twice
ValueSource = Literal["read", "inferred", "person"]


@dataclass(frozen=True)
class Split:
    fronts: tuple[int, ...]
    chances: tuple[float, ...]  # of being a front, for each page
    confidence: float  # the probability that every front is right
    marks: Mapping[int, PageMark]
    doubtful: tuple[int, ...] = ()
    reasons: tuple[str, ...] = ()  # why a person must look

    @property
    def needs_review(self) -> bool:
        return bool(self.reasons)

    @property
    def classes(self) -> list[PageClass]:
        classes: list[PageClass] = ["middle"] * len(self.chances)
        for front, (_, last) in zip(self.fronts, spans(self.fronts, len(classes)), strict=True):
            while last > front and self.marks.get(last) == "target":
                last -= 1
            classes[last - 1] = "back"
            classes[front - 1] = "front"
        return classes

    @property
    def ranking(self) -> list[int]:
        """The pages, likeliest front first."""
        chosen = set(self.fronts)
        return sorted(range(1, len(self.chances) + 1), key=lambda page: (page not in chosen, -self.chances[page - 1]))

    def doubted(self, doubts: Sequence[DateDoubt]) -> Split:
        doubtful = sorted({*self.doubtful, *(doubt.page for doubt in doubts)})
        return replace(self, doubtful=tuple(doubtful), reasons=(*self.reasons, *(doubt.reason for doubt in doubts)))

    def fields(self) -> dict[str, Any]:
        """As commands print it."""
        return {
            "pages": len(self.chances),
            "classes": self.classes,
            "ranking": self.ranking,
            "fronts": list(self.fronts),
            "confidence": round(self.confidence, 4),
            "needs_review": self.needs_review,
            "reasons": list(self.reasons),
            "doubtful": list(self.doubtful),
            "marks": [{"page": page, "mark": mark} for page, mark in sorted(self.marks.items())],
        }


@dataclass(frozen=True)
class Issue:
    front: int
    first_page: int  # before the front where cards or blank leaves open the bundle
    last_page: int
    date: str | None = None  # ISO 8601, as exact as the masthead: 1946-09-02, 1983-03 or 2019
    date_source: ValueSource | None = None
    number: str | None = None
    number_source: ValueSource | None = None
    supplements: tuple[int, ...] = ()  # the page on which each begins
    duplicate: bool = False  # of the issue before
    notes: tuple[str, ...] = ()  # gaps, duplicates and whatever else does not fit
    edition: str | None = None  # such as Morgenausgabe
    supplement_names: tuple[str | None, ...] = ()  # in the order of `supplements`

    @property
    def named_supplements(self) -> dict[int, str | None]:
        """By the page on which each begins."""
        return dict(zip_longest(self.supplements, self.supplement_names))

    def with_supplements(self, named: Mapping[int, str | None]) -> Issue:
        """Those of them that begin among its inner pages."""
        pages = sorted(page for page in named if self.front < page <= self.last_page)
        return replace(self, supplements=tuple(pages), supplement_names=tuple(named[page] for page in pages))


@dataclass(frozen=True)
class MastheadValues:
    """What one masthead says beyond doubt."""

    date: str | None
    number: str | None
    edition: str | None
    supplement_name: str | None


@dataclass(frozen=True)
class DateDoubt:
    """Why the dates of a bundle need a person."""

    reason: str
    page: int


def duplicates(issues: Sequence[Issue]) -> list[DateDoubt]:
    fronts = [issue.front for issue in issues if issue.duplicate]
    return [DateDoubt(f"The issue at page {front} repeats the one before it.", front) for front in fronts]


def whole_number(number: str | None) -> int | None:
    """People also write numbers such as 12a or 7/8."""
    return int(number) if number and number.isdecimal() else None


def missing_numbers(before: Issue, issue: Issue) -> int | None:
    """How many lie between the two. None unless both are numbered and the numbers rise."""
    last, number = whole_number(before.number), whole_number(issue.number)
    return number - last - 1 if last and number and number > last else None


def repeats(before: Issue, issue: Issue) -> bool:
    """Editions of a day differ in name or number. A weekly that prints only its month differs in nothing else."""
    if not issue.date or issue.date != before.date or (issue.edition != before.edition):
        return False
    return issue.number == before.number if issue.number and before.number else bool(day_of(issue.date))


def spans(fronts: Sequence[int], pages: int) -> list[tuple[int, int]]:
    """The first and last page of each issue. Together they cover the bundle."""
    starts = [1, *fronts[1:]]
    return list(zip(starts, [*(start - 1 for start in starts[1:]), pages], strict=True)) if fronts else []


def undated(fronts: Sequence[int], pages: int) -> list[Issue]:
    return [Issue(front, *span) for front, span in zip(fronts, spans(fronts, pages), strict=True)]
