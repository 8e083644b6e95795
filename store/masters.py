"""A batch's files and pages, as they arrive, change and go."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from ..core.errors import BadInput
from ..core.folders import shown
from ..core.steps import STEPS
from . import counters, ledger, progress
from .batches import files_of
from .desk import activity
from .outcomes import PAGE_STEPS, drop_page_jobs
from .shelves import books, labels
from .tables import Batch, Decision, File, FileRole, Job, Page, now


class Stat(NamedTuple):
    size: int
    modified_ns: int
    changed_ns: int

    @classmethod
    def of(cls, seen: os.stat_result) -> Self:
        return cls(seen.st_size, seen.st_mtime_ns % 2**63, seen.st_ctime_ns % 2**63)  # a wrong clock must not overflow

    def is_of(self, file: File) -> bool:
        """Whether the file has been neither written nor renamed since its row was."""
        return self[:2] == (file.size, file.modified_ns) and file.changed_ns in (None, self.changed_ns)


def entry_values(name: str, stat: Stat) -> dict[str, Any]:
    return {"name": shown(name), "entry": os.fsencode(name), "seen_at": now(), **stat._asdict()}


def register(session: Session, batch: Batch, files: Sequence[File]) -> None:
    """Queue the intake of files that are new, or that must be checked again."""
    new = sum(file.id is None for file in files)
    session.add_all(files)
    session.flush()
    ledger.enqueue(session, batch, "intake", [file.id for file in files])
    if new:
        counters.add(session, {("files_seen", batch.line): new})
        activity.note_files(session, batch, new)


def note_departures(session: Session, files: Sequence[File], *, taken_out: bool) -> None:
    """The files are no longer under their names. Their rows wait for the same content to turn up under another."""
    moment = now()
    for file in files:
        file.entry, file.left_at = b".left-%d" % file.id, moment
        if taken_out:
            file.role = FileRole.WITHDRAWN
        elif file.changed_ns is None:  # from before departures were noted, when each counted as archiving
            file.role = FileRole.ARCHIVED
        if file.damaged:
            ledger.drop(session, col(Job.step) == "intake", col(Job.subject) == file.id)
    session.flush()


def withdraw(session: Session, batch: Batch, files: Sequence[File]) -> None:
    """Forget files, with their pages."""
    had_pages = [drop_pages(session, file) for file in files]
    for file in files:
        ledger.drop(session, col(Job.step) == "intake", col(Job.subject) == file.id)
        session.delete(file)
    if files:
        session.flush()
        counters.add(session, {("files_withdrawn", batch.line): len(files)})
    if any(had_pages):
        progress.forget_arranged(session, batch)


def drop_files(session: Session, batch_id: int, files: list[File]) -> list[File]:
    """A person's word that the batch goes on without these files, or those of them that it asked about."""
    batch = progress.lock(session, batch_id)
    asked_about = [file for file in files if file.confirmed is False]
    files = asked_about or files
    if {file.id for file in files_of(session, batch.id) if file.role != FileRole.SPARE} <= {file.id for file in files}:
        remedy = "leave it as it was delivered" if batch.finished_at else "discard the whole batch"
        raise BadInput(f"All masters of {batch.name} have left the inbox. Put them back, or {remedy}.")
    withdraw(session, batch, files)
    progress.rearrange(session, batch)
    progress.advance(session, batch)
    return files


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
        books.forget_pass(session, batch)
    withdraw(session, batch, files_of(session, batch.id))
    session.exec(update(Decision).where(col(Decision.batch_id) == batch.id).values(batch_id=None))
    ledger.drop(session, col(Job.batch_id) == batch.id)
    session.delete(batch)


def save_contents(session: Session, file_id: int, sha256: str, frames: int, *, unfinished: bool) -> None:
    """Content that the batch has under a former name or time changes nothing. Other content gets its pages."""
    file = session.get_one(File, file_id)
    batch, was_damaged = session.get_one(Batch, file.batch_id), file.damaged
    left = select(File).where(File.sha256 == sha256, File.batch_id == batch.id, col(File.left_at).is_not(None))
    if not file.sha256 and (former := session.exec(left.order_by(col(File.name) != file.name, col(File.id))).first()):
        take_over(session, batch, former, file)
    elif not file.sha256 or was_damaged:
        file.sha256, file.frames, file.unfinished, file.damaged = sha256, frames, unfinished, False
        if file.role in (FileRole.NEW, FileRole.MASTER):
            give_pages(session, batch, file)


def take_over(session: Session, batch: Batch, former: File, twin: File) -> None:
    """The row that has the pages goes on under the name of the new row with its content."""
    found = twin.model_dump(include={"name", "entry", "size", "modified_ns", "changed_ns", "listed", "seen_at"})
    withdraw(session, batch, [twin])
    former.sqlmodel_update(found | {"left_at": None, "role": FileRole.MASTER})
    if former.damaged:
        former.damaged = False
        give_pages(session, batch, former)
    pages = select(Page.id).where(Page.file_id == former.id)
    ledger.wake(session, col(Job.step).in_(PAGE_STEPS), col(Job.subject).in_(pages))


def give_pages(session: Session, batch: Batch, file: File, heirs: Mapping[int, int] = {}) -> None:
    """Queue the steps of a master's pages. `heirs` names, by frame, pages of other files that go on in this one."""
    known = {page.index: page for page in session.exec(select(Page).where(Page.file_id == file.id))}
    known |= {index: session.get_one(Page, page_id) for index, page_id in heirs.items()}
    pages = [known.get(index) or Page(batch_id=batch.id, file_id=0, content="") for index in range(file.frames or 0)]
    for index, page in enumerate(pages):
        page.file_id, page.index, page.content = file.id, index, f"{file.sha256}:{index}"
    session.add_all(pages)
    session.flush()
    progress.forget_arranged(session, batch)
    for step in (step for step in batch.steps if STEPS[step].scope == "page"):
        ledger.enqueue(session, batch, step, [page.id for page in pages])


def drop_pages(session: Session, file: File) -> bool:
    """Whether it had any."""
    if pages := session.exec(select(Page.id).where(Page.file_id == file.id)).all():
        drop_page_jobs(session, pages)
        labels.uncount_labels(session, pages)
        session.exec(delete(Page).where(col(Page.id).in_(pages)))
    return bool(pages)
