"""A batch's files and pages, as they arrive, change and go."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from ..core.errors import BadInput
from ..core.folders import shown
from ..core.steps import STEPS
from . import counters, ledger, progress
from .batches import files_of, pages_with_files
from .desk import activity
from .outcomes import drop_page_jobs
from .shelves import books, labels
from .tables import Batch, Decision, File, Job, Page, now


class Stat(NamedTuple):
    size: int
    modified_ns: int


def register(session: Session, batch: Batch, arrivals: Mapping[str, tuple[Stat, File | None]]) -> None:
    """Queue the intake of files, each given with the row of the file that it takes the place of, if any."""
    files = []
    for name, (stat, known) in arrivals.items():
        values = {"name": shown(name), "entry": os.fsencode(name), "seen_at": now(), **stat._asdict()}
        files.append(known.sqlmodel_update(values) if known else File(batch_id=batch.id, **values))
    session.add_all(files)
    session.flush()
    ledger.enqueue(session, batch, "intake", [file.id for file in files])
    if new := sum(known is None for _, known in arrivals.values()):
        counters.add(session, {("files_seen", batch.line): new})
        activity.note_files(session, batch, new)


def withdraw(session: Session, batch: Batch, files: Sequence[File]) -> None:
    """Forget files that a person took out of an open batch."""
    for file in files:
        _drop_pages(session, session.exec(select(Page.id).where(Page.file_id == file.id)).all())
        ledger.drop(session, col(Job.step) == "intake", col(Job.subject) == file.id)
        session.delete(file)
    if files:
        session.flush()
        progress.forget(session, batch, "arrange")
        counters.add(session, {("files_withdrawn", batch.line): len(files)})


def drop_files(session: Session, batch_id: int, files: Sequence[File]) -> None:
    """A person's word that the batch goes on without these files."""
    batch = progress.lock(session, batch_id)
    if len(files) == len(files_of(session, batch.id)):
        remedy = "run `folioline keep-delivery`" if batch.finished_at else "discard the whole batch"
        raise BadInput(f"All files of {batch.name} have left the inbox. Put them back, or {remedy}.")
    withdraw(session, batch, files)
    progress.advance(session, batch)


def discard(session: Session, batch_id: int) -> None:
    """Forget a batch that came by mistake, with its jobs and results. What people decided on it stays on record."""
    batch = progress.lock(session, batch_id)
    if batch.present:
        raise BadInput(
            f"{batch.name} is still in the inbox as the line last saw it, and would be taken again. "
            "Move it out first, and let `folioline run` see that."
        )
    if batch.finished_at and batch.pages:
        raise BadInput(f"{batch.name} was finished, so other records may rest on it. It cannot be discarded.")
    if "order" in batch.steps:  # flags that only this pass raised are closed, and its books fall back on earlier ones
        books.save_pass(session, batch, {}, [])
    withdraw(session, batch, files_of(session, batch.id))
    session.exec(update(Decision).where(col(Decision.batch_id) == batch.id).values(batch_id=None))
    ledger.drop(session, col(Job.batch_id) == batch.id)
    session.delete(batch)


def save_contents(session: Session, file_id: int, sha256: str, count: int) -> None:
    """Give a file its pages and queue their steps. A file with only a new time stamp changes nothing."""
    file = session.get_one(File, file_id)
    if file.sha256 == sha256 and not file.damaged:
        return
    file.sha256, file.damaged = sha256, False
    known = {page.index: page for page in session.exec(select(Page).where(Page.file_id == file.id))}
    _drop_pages(session, [page.id for index, page in known.items() if index >= count])
    pages = [known.get(i) or Page(batch_id=file.batch_id, file_id=file.id, index=i, content="") for i in range(count)]
    for page in pages:
        page.content = f"{sha256}:{page.index}"
    session.add_all(pages)
    session.flush()
    batch = session.get_one(Batch, file.batch_id)
    progress.forget(session, batch, "intake")
    for step in (step for step in batch.steps if STEPS[step].scope == "page"):
        ledger.enqueue(session, batch, step, [page.id for page in pages])


def _drop_pages(session: Session, pages: Sequence[int]) -> None:
    if pages:
        drop_page_jobs(session, pages)
        labels.uncount_labels(session, pages)
        session.exec(delete(Page).where(col(Page.id).in_(pages)))


def number_pages(session: Session, batch_id: int) -> None:
    numbers = {page.id: number for number, (page, _) in enumerate(pages_with_files(session, batch_id), 1)}
    for page in session.exec(select(Page).where(Page.batch_id == batch_id)):
        page.number = numbers.get(page.id)
    session.get_one(Batch, batch_id).pages = len(numbers)
