"""Keeps looks and verdicts, and sets off what follows from them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter
from sqlmodel import Session, col, select

from ...core.results.scans import CheckedScan, ScanLook
from ...core.steps import STEPS
from .. import ledger, progress
from ..tables import Batch, File, Page
from .corrections import VERDICT, correction_of
from .tables import StoredScan

LOOK = TypeAdapter(ScanLook)
REASONS_SHOWN = 5


def looks_of(session: Session, batch_id: int, pages: Collection[int] | None = None) -> dict[int, tuple[ScanLook, str]]:
    """By page id, each with the version that took it."""
    query = select(StoredScan.page_id, StoredScan.look, StoredScan.sketch, StoredScan.version).join(Page)
    query = query.where(StoredScan.batch_id == batch_id, StoredScan.content == Page.content)
    rows = session.exec(query if pages is None else query.where(col(StoredScan.page_id).in_(pages)))
    return {
        page_id: (LOOK.validate_python({**look, "sketch": sketch}), version) for page_id, look, sketch, version in rows
    }


def verdicts_of(session: Session, batch_id: int) -> dict[int, CheckedScan]:
    """By page id."""
    query = select(StoredScan.page_id, StoredScan.verdict).join(Page)
    rows = session.exec(query.where(StoredScan.batch_id == batch_id, StoredScan.content == Page.content))
    return {page_id: VERDICT.validate_python(verdict) for page_id, verdict in rows}


def pages_up_to(session: Session, page: Page, most: int) -> list[tuple[Page, File]]:
    """The page and those just before it by their files' names, in order."""
    query = select(Page, File).join(File).where(File.batch_id == page.batch_id, ~col(File.damaged))
    entry = session.get_one(File, page.file_id).entry
    query = query.where(File.entry <= entry, (col(File.entry) < entry) | (col(Page.index) <= page.index))
    query = query.where((col(Page.id) == page.id) | col(File.left_at).is_(None))
    return list(
        reversed(session.exec(query.order_by(col(File.entry).desc(), col(Page.index).desc()).limit(most)).all())
    )


def save_look(
    session: Session, batch: Batch, page: Page, look: ScanLook, version: str, verdicts: Mapping[int, CheckedScan]
) -> None:
    """`verdicts` has the page's first one, and those on its forerunners as they seem now."""
    if verdicts[page.id].correction != correction_of(session, page):
        _redo_on_new_pixels(session, batch, [page.id], but="preview")
    row = StoredScan(
        page_id=page.id,
        batch_id=batch.id,
        content=page.content,
        version=version,
        final=False,
        look=LOOK.dump_python(look, mode="json", exclude={"sketch"}),
        sketch=look.sketch,
        **_columns(verdicts[page.id]),
    )
    session.merge(row)
    for page_id, verdict in verdicts.items():
        if page_id != page.id and (other := session.get(StoredScan, page_id)) and not other.final:
            known = VERDICT.validate_python(other.verdict)
            if verdict.correction == known.correction:  # to change its pixels is left to the check of the whole batch
                other.sqlmodel_update(_columns(verdict))


def save_verdicts(session: Session, batch: Batch, verdicts: Mapping[int, CheckedScan], reasons: Sequence[str]) -> None:
    """Pages whose correction has changed go through their steps again, and the reasons hold the batch."""
    changed = []
    for row in session.exec(select(StoredScan).where(StoredScan.batch_id == batch.id)):
        if verdict := verdicts.get(row.page_id):
            if verdict.correction != VERDICT.validate_python(row.verdict).correction:
                changed.append(row.page_id)
            row.sqlmodel_update(_columns(verdict) | {"final": True})
    _redo_on_new_pixels(session, batch, changed)
    more = len(reasons) - REASONS_SHOWN
    shown = [*reasons[:REASONS_SHOWN], *[f"The desk lists {more} more."] * (more > 0)]
    progress.ask_for_review(session, batch.id, " ".join(shown) or None, "check")


def look_again(session: Session, batch: Batch, pages: Sequence[int]) -> None:
    """The batch is checked anew once these pages have been looked at."""
    ledger.enqueue(session, batch, "preview", pages)
    progress.forget(session, batch, "check")


def _columns(verdict: CheckedScan) -> dict[str, Any]:
    return {"verdict": VERDICT.dump_python(verdict, mode="json"), "holds": bool(verdict.holding)}


def _redo_on_new_pixels(session: Session, batch: Batch, pages: Sequence[int], but: str = "") -> None:
    steps = [step for step in batch.steps if STEPS[step].scope == "page" and step != but]
    if pages:
        for step in steps:
            ledger.enqueue(session, batch, step, pages)
        # The check follows `preview`, but need not be made again for a correction of its own.
        progress.forget(session, batch, "deliver", *(step for step in steps if step != "preview"))
