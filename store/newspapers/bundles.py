"""A bundle as it stands: the proposed split with people's corrections laid over it."""

import datetime as dt
import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace

from sqlalchemy import delete
from sqlmodel import Session, col, select

from ...core.errors import NotFound
from ...core.results.newspapers import Issue, Split, undated
from .. import counters, progress
from ..batches import pages_of
from ..decisions import standing
from ..tables import Batch, Page, now
from .corrections import KIND, Corrections, corrections_of
from .tables import BundleSplit, StoredIssue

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
    accepted: bool
    version: int  # pass it as `seen` with a decision
    can_undo: bool
    decided_by: str | None
    decided_at: dt.datetime | None


def title_key(title: str | None, line: str) -> str:
    """Bundles that name no title learn from the others of their line."""
    return " ".join(title.replace("_", " ").casefold().split()) if title else f"/{line}"


def proposed(session: Session, batch_id: int) -> BundleSplit | None:
    return session.exec(select(BundleSplit).where(BundleSplit.batch_id == batch_id)).first()


def bundle_of(session: Session, batch_id: int) -> Bundle:
    row = proposed(session, batch_id)
    if row is None:
        raise NotFound("This batch has not been split yet. `folioline status` shows what it is waiting for.")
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
    return replace(Issue(**values), supplements=tuple(row.supplements), notes=tuple(row.notes))


def issues_with_pages(session: Session, batch_id: int) -> list[tuple[Issue, list[Page]]]:
    """What to deliver: each issue with its pages, less those that a person left out."""
    left_out = corrections_of(session, batch_id)[0].left_out
    pages = pages_of(session, batch_id)
    return [
        (issue, [page for page in pages[issue.first_page - 1 : issue.last_page] if page.id not in left_out])
        for issue in issues_of(session, batch_id)
    ]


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


def settle(session: Session, row: BundleSplit, dated: Sequence[Issue] | None = None) -> None:
    """Bring the issues and the hold in line with the corrections. Without `dated`, a front keeps what it had."""
    said = corrections_of(session, row.batch_id)[0]
    numbers = {page_id: number for number, page_id in enumerate(row.page_ids, 1)}
    if dated is None:
        known = {numbers.get(old.front_id): as_issue(old) for old in _issue_rows(session, row.batch_id)}
    else:
        known = {issue.front: issue for issue in dated}
    bare = undated(_standing(row, said, ()).fronts, len(row.page_ids))
    issues = [_corrected(issue, known.get(issue.front, issue), said, row.page_ids) for issue in bare]
    session.exec(delete(StoredIssue).where(col(StoredIssue.batch_id) == row.batch_id))
    session.add_all(
        StoredIssue(batch_id=row.batch_id, position=position, front_id=row.page_ids[issue.front - 1], **asdict(issue))
        for position, issue in enumerate(issues, 1)
    )
    reasons = _standing(row, said, issues).reasons
    row.needs_review = bool(reasons)
    accepted = said.accepted == row.contents
    if accepted != bool(row.confirmed_at):
        row.confirmed_at = now() if accepted else None
        counters.revise(session, CONFIRMED)
    progress.ask_for_review(session, row.batch_id, " ".join(reasons) or None)


def _issue_rows(session: Session, batch_id: int) -> Sequence[StoredIssue]:
    query = select(StoredIssue).where(StoredIssue.batch_id == batch_id)
    return session.exec(query.order_by(col(StoredIssue.position))).all()


def _standing(row: BundleSplit, said: Corrections, issues: Sequence[Issue]) -> Split:
    chosen = set(row.fronts)
    fronts = tuple(
        number
        for number, page_id in enumerate(row.page_ids, 1)
        if (page_id in said.fronts if page_id in said.settled else number in chosen)
    )
    marks = {number: mark for number, mark in enumerate(row.marks, 1) if mark}
    split = Split(fronts or (1,), tuple(row.chances), row.confidence, marks)
    if said.accepted == row.contents:
        return split
    twins = [issue.front for issue in issues if issue.duplicate]
    reasons = [*row.reasons, *(f"The issue at page {front} repeats the one before it." for front in twins)]
    if said.accepted:
        reasons.append("Pages have changed since the split was accepted.")
    return replace(split, doubtful=tuple(sorted({*row.doubtful, *twins})), reasons=tuple(reasons))


def _corrected(bare: Issue, found: Issue, said: Corrections, page_ids: Sequence[int]) -> Issue:
    """The issue over the pages of `bare`, with what was found for its front and what people said."""
    inner = range(bare.front + 1, bare.last_page + 1)
    begin = (
        {page_ids[page - 1] for page in inner if page in found.supplements}
        if said.supplements is None
        else said.supplements
    )
    supplements = tuple(page for page in inner if page_ids[page - 1] in begin)
    issue = replace(found, front=bare.front, first_page=bare.first_page, last_page=bare.last_page)
    front_id = page_ids[bare.front - 1]
    if front_id in said.dates:
        issue = replace(issue, date=said.dates[front_id], date_source="person")
    elif issue.date_source == "person":  # undone
        issue = replace(issue, date=None, date_source=None)
    if front_id in said.numbers:
        issue = replace(issue, number=said.numbers[front_id], number_source="person")
    elif issue.number_source == "person":
        issue = replace(issue, number=None, number_source=None)
    return replace(issue, supplements=supplements)
