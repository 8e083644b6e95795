"""A bundle as it stands: the proposed split with people's corrections laid over it."""

import datetime as dt
import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from sqlalchemy import delete
from sqlmodel import Session, col, select

from ...core.errors import NotFound
from ...core.results.newspapers import DateDoubt, Issue, Split, duplicates
from .. import counters, progress
from ..batches import pages_of
from ..decisions import standing
from ..tables import Batch, Page, now
from .corrections import KIND, Corrections, corrections_of
from .tables import BundleSplit, StoredIssue
from .titles import title_key

CONFIRMED = "confirmed splits"  # the subject of the revision that counts them


@dataclass(frozen=True)
class Bundle:
    """Pages go by number; `page_ids[number - 1]` is a page's id."""

    batch_id: int
    page_ids: tuple[int, ...]
    contents: str  # changes with a late page or a rescan
    split: Split
    issues: tuple[Issue, ...]
    left_out: tuple[int, ...]
    dated: bool  # or its line does not date; until then it is not offered for review
    accepted: bool
    version: int  # pass it as `seen` with a decision
    can_undo: bool
    decided_by: str | None
    decided_at: dt.datetime | None

    @property
    def outline(self) -> str:
        """Changes with whatever a delivery says of the issues."""
        told = [(i.front, i.date, i.number, i.edition, i.named_supplements) for i in self.issues]
        return hashlib.sha256(repr(told).encode()).hexdigest()[:16]


def proposed(session: Session, batch_id: int) -> BundleSplit | None:
    return session.exec(select(BundleSplit).where(BundleSplit.batch_id == batch_id)).first()


def split_row(session: Session, batch_id: int) -> BundleSplit:
    if row := proposed(session, batch_id):
        return row
    raise NotFound("This batch has not been split yet. `folioline status` shows what it is waiting for.")


def bundle_of(session: Session, batch_id: int) -> Bundle:
    row = split_row(session, batch_id)
    said, version = corrections_of(session, batch_id)
    issues = tuple(issues_of(session, batch_id))
    left_out = tuple(number for number, page_id in enumerate(row.page_ids, 1) if page_id in said.left_out)
    decision = standing(session, KIND, str(batch_id))
    return Bundle(
        batch_id=batch_id,
        page_ids=tuple(row.page_ids),
        contents=row.contents,
        split=_standing(row, said, issues),
        issues=issues,
        left_out=left_out,
        dated=_is_dated(session, row),
        accepted=said.accepted == row.contents,
        version=version,
        can_undo=said.accepted is not None,
        decided_by=decision.who if decision else None,
        decided_at=decision.at if decision else None,
    )


def issues_of(session: Session, batch_id: int) -> list[Issue]:
    return [as_issue(row) for row in _issue_rows(session, batch_id)]


def as_issue(row: StoredIssue) -> Issue:
    values = {field.name: getattr(row, field.name) for field in fields(Issue)}
    lists: dict[str, Any] = {name: tuple(value) for name, value in values.items() if isinstance(value, list)}
    return Issue(**values | lists)


def issues_with_pages(session: Session, batch_id: int) -> list[tuple[Issue, list[Page]]]:
    """What to deliver: each issue with its pages, less those that a person left out."""
    left_out = corrections_of(session, batch_id)[0].left_out
    pages = pages_of(session, batch_id)
    return [
        (issue, [page for page in pages[issue.first_page - 1 : issue.last_page] if page.id not in left_out])
        for issue in issues_of(session, batch_id)
    ]


def accepted_fronts(session: Session, batch_id: int) -> list[int]:
    """Those whose date, number and edition a person saw and accepted."""
    row = split_row(session, batch_id)
    accepted = corrections_of(session, batch_id)[0].values_for(row)
    return [number for number, page_id in enumerate(row.page_ids, 1) if page_id in accepted]


def awaiting_review(session: Session, *, after: int = 0, most: int = 50) -> list[Batch]:
    """Oldest first. For the next page, pass the last id as `after`."""
    query = select(Batch).join(BundleSplit).where(BundleSplit.needs_review, Batch.id > after)
    return list(session.exec(query.order_by(col(Batch.id)).limit(most)))


def save_split(session: Session, batch: Batch, pages: Sequence[Page], split: Split, model: str, version: str) -> None:
    session.exec(delete(BundleSplit).where(col(BundleSplit.batch_id) == batch.id))
    row = BundleSplit(
        batch_id=batch.id,
        model=model,
        version=version,
        title=title_key(batch.facts.title, batch.line),
        contents=hashlib.sha256(" ".join(page.content for page in pages).encode()).hexdigest(),
        page_ids=[page.id for page in pages],
        fronts=list(split.fronts),
        chances=[round(chance, 6) for chance in split.chances],
        marks=[split.marks.get(number) for number in range(1, len(pages) + 1)],
        doubtful=list(split.doubtful),
        confidence=split.confidence,
        reasons=list(split.reasons),
    )
    session.add(row)
    settle(session, row)


def save_dates(session: Session, row: BundleSplit, issues: Sequence[Issue], doubts: Sequence[DateDoubt] = ()) -> None:
    row.date_doubts = [asdict(doubt) for doubt in doubts]
    settle(session, row, issues)


def settle(session: Session, row: BundleSplit, found: Sequence[Issue] | None = None) -> None:
    """Bring the issues and the hold in line with the corrections. Without `found`, a front keeps what it had."""
    said = corrections_of(session, row.batch_id)[0]
    issues = said.issues_of(row, _renumbered(session, row) if found is None else found)
    session.exec(delete(StoredIssue).where(col(StoredIssue.batch_id) == row.batch_id))
    session.add_all(
        StoredIssue(batch_id=row.batch_id, position=position, front_id=row.page_ids[issue.front - 1], **asdict(issue))
        for position, issue in enumerate(issues, 1)
    )
    reasons = _standing(row, said, issues).reasons if _is_dated(session, row) else ()
    row.needs_review = bool(reasons)
    accepted = said.accepted == row.contents
    if accepted != bool(row.confirmed_at):
        row.confirmed_at = now() if accepted else None
        counters.revise(session, CONFIRMED)
    progress.ask_for_review(session, row.batch_id, " ".join(reasons) or None)


def _issue_rows(session: Session, batch_id: int) -> Sequence[StoredIssue]:
    query = select(StoredIssue).where(StoredIssue.batch_id == batch_id)
    return session.exec(query.order_by(col(StoredIssue.position))).all()


def _renumbered(session: Session, row: BundleSplit) -> list[Issue]:
    """The stored issues, each moved to where its front now is."""
    numbers = {page_id: number for number, page_id in enumerate(row.page_ids, 1)}
    return [
        replace(as_issue(old), front=front, supplements=tuple(page + front - old.front for page in old.supplements))
        for old in _issue_rows(session, row.batch_id)
        if (front := numbers.get(old.front_id))
    ]


def _is_dated(session: Session, row: BundleSplit) -> bool:
    return row.date_doubts is not None or "date" not in session.get_one(Batch, row.batch_id).steps


def _standing(row: BundleSplit, said: Corrections, issues: Sequence[Issue]) -> Split:
    marks = {number: mark for number, mark in enumerate(row.marks, 1) if mark}
    split = Split(said.fronts_of(row), tuple(row.chances), row.confidence, marks)
    if said.accepted == row.contents:
        return split
    lapsed = ["Pages have changed since the split was accepted."] if said.accepted else []
    split = replace(split, doubtful=tuple(row.doubtful), reasons=(*row.reasons, *lapsed))
    return split.doubted([*duplicates(issues), *(DateDoubt(**doubt) for doubt in row.date_doubts or ())])
