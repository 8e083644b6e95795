"""All that people have said about one bundle, and the issues that follow from it. A decision holds the whole of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import BaseModel, ConfigDict
from sqlmodel import Session

from ...core.results.newspapers import Issue, ValueSource, undated
from ..decisions import standing
from .tables import BundleSplit

KIND = "bundle"


class AcceptedValues(BaseModel):
    """What stood beside a front when its bundle was accepted. Reading it again changes none of that."""

    model_config = ConfigDict(frozen=True, from_attributes=True)

    date: str | None
    date_source: ValueSource | None
    number: str | None
    number_source: ValueSource | None
    edition: str | None


class Corrections(BaseModel):
    """Pages are given by id."""

    model_config = ConfigDict(frozen=True)

    fronts: frozenset[int] = frozenset()
    settled: frozenset[int] = frozenset()  # the pages that were there when `fronts` was decided
    left_out: frozenset[int] = frozenset()
    supplements: frozenset[int] | None = None  # None leaves them to the date step
    supplement_names: dict[int, str | None] = {}
    dates: dict[int, str | None] = {}  # typed in, by front; None says that the issue has none
    numbers: dict[int, str | None] = {}
    editions: dict[int, str | None] = {}
    values: dict[int, AcceptedValues] = {}  # by front
    accepted: str | None = None  # the contents that were accepted; a late page or a rescan changes them

    def values_for(self, row: BundleSplit) -> Mapping[int, AcceptedValues]:
        return self.values if self.accepted == row.contents else {}

    def fronts_of(self, row: BundleSplit) -> tuple[int, ...]:
        """By number."""
        chosen, pages = set(row.fronts), enumerate(row.page_ids, 1)
        return tuple(n for n, page in pages if (page in self.fronts if page in self.settled else n in chosen)) or (1,)

    def issues_of(self, row: BundleSplit, found: Sequence[Issue]) -> list[Issue]:
        """The issues as they were `found`, with all this laid over them."""
        known = {issue.front: issue for issue in found}
        named = {page: name for issue in found for page, name in issue.named_supplements.items()}
        supplements = {
            number: self.supplement_names.get(page, named.get(number))
            for number, page in enumerate(row.page_ids, 1)
            if (number in named if self.supplements is None else page in self.supplements)
        }
        return [
            replace(
                self._corrected(known.get(bare.front, bare), row), first_page=bare.first_page, last_page=bare.last_page
            ).with_supplements(supplements)
            for bare in undated(self.fronts_of(row), len(row.page_ids))
        ]

    def _corrected(self, issue: Issue, row: BundleSplit) -> Issue:
        front = row.page_ids[issue.front - 1]
        if accepted := self.values_for(row).get(front):
            issue = replace(issue, **accepted.model_dump())
        if front in self.dates:
            issue = replace(issue, date=self.dates[front], date_source="person")
        elif issue.date_source == "person":  # undone
            issue = replace(issue, date=None, date_source=None)
        if front in self.numbers:
            issue = replace(issue, number=self.numbers[front], number_source="person")
        elif issue.number_source == "person":
            issue = replace(issue, number=None, number_source=None)
        return replace(issue, edition=self.editions.get(front, issue.edition))


def corrections_of(session: Session, batch_id: int) -> tuple[Corrections, int]:
    """What stands, and its version: 0 where nobody has decided anything."""
    decision = standing(session, KIND, str(batch_id))
    return (Corrections.model_validate(decision.value), decision.version) if decision else (Corrections(), 0)
