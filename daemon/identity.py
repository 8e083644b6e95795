"""Tells a batch that is known from a new one. Names recur, folders are renamed, and shares come back with new times."""

import datetime as dt
import os
from collections.abc import Mapping

from sqlmodel import Session, col, select

from ..core.folders import format_rank, page_key, sha256
from ..store.batches import files_of
from ..store.masters import Stat
from ..store.tables import Batch, File, now
from .listing import Listing

SAMPLED_FILES = 5  # hashed to compare a folder with a stored batch
RESCAN_WITHIN = dt.timedelta(minutes=10)  # later, a loose file of the same name is another scan, not a better one
CANDIDATES = 20


def batch_in_inbox(session: Session, line: str, name: str) -> Batch | None:
    here = select(Batch).where(Batch.line == line, Batch.entry == os.fsencode(name), Batch.present == True)  # noqa: E712
    return session.exec(here).first()


def continues(session: Session, batch: Batch, listing: Listing, whole: Mapping[str, Stat]) -> bool:
    """Whether what lies under a batch's name is known to be that batch still. Taking another for it would lose it."""
    if listing.problem or batch.single_file != listing.single_file:
        return bool(listing.problem)
    if not (batch.complete or batch.finished_at):
        return True
    files = [file for file in files_of(session, batch.id) if not file.damaged]
    if not files or any(_untouched(file, listing.images) for file in files):
        return True
    if batch.single_file and now() - files[0].seen_at < RESCAN_WITHIN:
        return True
    if shared := [file for file in files if os.fsdecode(file.entry) in whole]:
        return _mostly_same(shared, listing)
    return _only_leftovers(files, listing)


def _only_leftovers(files: list[File], listing: Listing) -> bool:
    """The masters were moved away, and nothing or only their lesser copies stayed behind."""
    ranks = {page_key(name): format_rank(name) for name in (os.fsdecode(file.entry) for file in files)}
    copies = all(page_key(name) in ranks and format_rank(name) > ranks[page_key(name)] for name in listing.images)
    return copies and bool(listing.images or not listing.files)


def returned(session: Session, line: str, listing: Listing, whole: Mapping[str, Stat]) -> Batch | None:
    """A batch that had left the inbox and is back, under its old name or another."""
    name, first = next(iter(whole.items()))
    alike = select(Batch).join(File).where(Batch.line == line, ~col(Batch.present), File.size == first.size)
    alike = alike.where(Batch.single_file == listing.single_file).order_by(col(Batch.id).desc()).limit(CANDIDATES)
    same_name = alike.where(Batch.entry == os.fsencode(listing.path.name))
    # Renaming keeps a file's time. A copy under another name is a batch of its own.
    renamed = alike.where(File.modified_ns == first.modified_ns)
    for batch in session.exec(same_name).all():
        shared = [file for file in files_of(session, batch.id) if os.fsdecode(file.entry) in whole]
        if shared and _mostly_same(shared, listing):
            return batch
    for batch in session.exec(renamed).all():
        files = files_of(session, batch.id)
        if batch.single_file and files[0].sha256 in (None, sha256(listing.path_of(name))):
            return batch
        if all(_untouched(file, listing.images) for file in files):
            return batch
    return None


def _untouched(file: File, stats: Mapping[str, Stat]) -> bool:
    return stats.get(os.fsdecode(file.entry)) == (file.size, file.modified_ns)


def _mostly_same(files: list[File], listing: Listing) -> bool:
    sample = files[:: -(-len(files) // SAMPLED_FILES)]
    return 2 * sum(_same_content(file, listing) for file in sample) >= len(sample)


def _same_content(file: File, listing: Listing) -> bool:
    name = os.fsdecode(file.entry)
    if listing.images[name].size != file.size:
        return False
    return file.sha256 is None or _untouched(file, listing.images) or sha256(listing.path_of(name)) == file.sha256
