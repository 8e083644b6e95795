"""Saves what `arrange` made of a batch's files, and a person's answer to what it asked."""

from collections.abc import Collection
from dataclasses import dataclass, field

from sqlmodel import Session, false, select

from . import masters, progress
from .batches import files_of, pages_with_files
from .delivery.events import announce
from .tables import Batch, File, FileRole, Page

QUESTIONS_SHOWN = 3


@dataclass
class Arrangement:
    """Files go by id."""

    masters: set[int] = field(default_factory=set)
    spare: set[int] = field(default_factory=set)
    withdrawn: set[int] = field(default_factory=set)
    archived: set[int] = field(default_factory=set)
    renamed: dict[int, int] = field(default_factory=dict)  # to the new row that has its content
    heirs: dict[tuple[int, int], int] = field(default_factory=dict)  # from a file and frame to the page that it shows
    questions: dict[int, str] = field(default_factory=dict)


def save_arrangement(session: Session, batch_id: int, plan: Arrangement) -> None:
    """The steps that follow are run again only if the pages or their order have changed."""
    batch, files = progress.lock(session, batch_id), {file.id: file for file in files_of(session, batch_id)}
    with_pages = set(session.exec(select(Page.file_id).where(Page.batch_id == batch_id)))
    for file in files.values():
        file.confirmed = False if file.id in plan.questions else file.confirmed or None
    for former, twin in plan.renamed.items():
        masters.take_over(session, batch, files[former], files[twin])
    for file in (files[key] for key in sorted(plan.masters)):
        if file.id in plan.archived:
            file.role = FileRole.ARCHIVED
        elif file.id in plan.questions or not file.left_at:
            file.role = FileRole.MASTER
        if file.id not in with_pages:
            heirs = {i: plan.heirs[file.id, i] for i in range(file.frames or 0) if (file.id, i) in plan.heirs}
            masters.give_pages(session, batch, file, heirs)
    for file in (files[key] for key in plan.spare):
        file.role = FileRole.SPARE
        if file.id in with_pages and masters.drop_pages(session, file):
            progress.forget_arranged(session, batch)
    lesser = {key for key in plan.spare if files[key].left_at}
    masters.withdraw(session, batch, [files[key] for key in plan.withdrawn | lesser])
    _number_pages(session, batch)
    question = " ".join(list(dict.fromkeys(plan.questions.values()))[:QUESTIONS_SHOWN]) or None
    if question and not batch.question:
        announce(session, "needs_review", batch, reason=question)
    batch.question = question
    progress.advance(session, batch)


def _number_pages(session: Session, batch: Batch) -> None:
    numbers = {page.id: number for number, (page, _) in enumerate(pages_with_files(session, batch.id), 1)}
    pages = session.exec(select(Page).where(Page.batch_id == batch.id)).all()
    if any(page.number != numbers.get(page.id) for page in pages):
        progress.forget_arranged(session, batch)
    for page in pages:
        page.number = numbers.get(page.id)
    batch.pages = len(numbers)


def asked_about(session: Session, batch_id: int) -> list[int]:
    return list(session.exec(select(File.id).where(File.batch_id == batch_id, File.confirmed == false())))


def answer(session: Session, batch: Batch, file_ids: Collection[int], *, confirmed: bool) -> None:
    """A person's word that these files are as they should be, or its undoing."""
    for file in (file for file in files_of(session, batch.id) if file.id in file_ids):
        file.confirmed = confirmed
        if file.left_at:
            file.role = FileRole.ARCHIVED if confirmed else FileRole.MASTER
    if file_ids:
        progress.rearrange(session, batch)
