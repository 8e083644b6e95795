"""Tells a batch that is known from a new one. Names recur, folders are renamed, and shares come back with new times.

Taking a new batch for a known one would overwrite results, so where the files leave doubt the batch is new.
"""

import datetime as dt
import os

from sqlmodel import Session, col, select, true

from ..core.folders import format_rank, page_key, sha256
from ..store.batches import files_of
from ..store.tables import Batch, File, now
from .listing import FolderListing, ListedFile, list_batch

SAMPLED_FILES = 5  # hashed to compare a folder with a stored batch
RESCAN_WITHIN = dt.timedelta(minutes=10)  # later, a loose file of the same name is another scan, not a better one
CANDIDATES = 20


class TooEarly(Exception):
    """The files that would tell are still arriving."""


def batch_in_inbox(session: Session, line: str, name: str) -> Batch | None:
    here = select(Batch).where(Batch.line == line, Batch.entry == os.fsencode(name), Batch.present == true())
    return session.exec(here).first()


def identify(session: Session, line: str, here: Batch | None, seen: ListedFile) -> Batch | None:
    """The stored batch that this is, given the one last seen under its name. None for a new batch."""
    if here and _continues(session, here, seen):
        return here
    if not seen.whole and not seen.listing.problem:
        raise TooEarly
    back = next(
        (batch for batch in _departed(session, line, seen) if _is_same(_sound(session, batch, seen), seen)), None
    )
    if back and not seen.quiet:
        raise TooEarly
    return back if back and _bears_out(_sound(session, back, seen), seen) else None


def marker_is_spent(session: Session, batch: Batch, listing: FolderListing) -> bool:
    """Whether the marker was left behind by an earlier batch in a folder that is used again."""
    earlier = select(Batch.id).where(Batch.name == batch.name, Batch.line == batch.line, Batch.id < batch.id)
    return bool(listing.marker and session.exec(earlier.where(Batch.marker_ns == listing.marker.modified_ns)).first())


def _continues(session: Session, batch: Batch, seen: ListedFile) -> bool:
    listing = seen.listing
    if listing.problem or batch.single_file != listing.single_file:
        return bool(listing.problem)
    if not batch.closed or not (files := _sound(session, batch, seen)):
        return True
    if batch.single_file and all(now() - file.seen_at < RESCAN_WITHIN for file in files.values()):
        return True
    return _only_leftovers(files, listing) or _is_same(files, seen)


def _departed(session: Session, line: str, seen: ListedFile) -> list[Batch]:
    """Batches that left the inbox and may be back, under their old name or, since that keeps times, renamed."""
    listing = seen.listing
    alike = select(Batch).where(Batch.line == line, Batch.single_file == listing.single_file)
    alike = alike.order_by(col(Batch.id).desc()).limit(CANDIDATES)
    gone = alike.where(~col(Batch.present))
    found = list(session.exec(gone.where(Batch.name == listing.name)))
    for stat in list(seen.whole.values())[:SAMPLED_FILES]:
        holders = select(File.batch_id).where(File.size == stat.size, File.modified_ns == stat.modified_ns)
        found += session.exec((gone if listing.single_file else alike).where(col(Batch.id).in_(holders)))
    unique = {batch.id: batch for batch in found}.values()
    return [batch for batch in unique if not batch.present or _left_unnoticed(session, batch, listing)]


def _left_unnoticed(session: Session, batch: Batch, listing: FolderListing) -> bool:
    """A folder was renamed, and another took its name before the next look."""
    there = list_batch(listing.path.parent / os.fsdecode(batch.entry))
    stored = {(file.size, file.modified_ns) for file in files_of(session, batch.id)}
    return not there or (not there.problem and stored.isdisjoint(there.images.values()))


def _sound(session: Session, batch: Batch, seen: ListedFile) -> dict[str, File]:
    """A batch's undamaged files, by the names that they would have here."""
    files = (file for file in files_of(session, batch.id) if not file.damaged)
    return {seen.listing.path.name if batch.single_file else os.fsdecode(file.entry): file for file in files}


def _only_leftovers(files: dict[str, File], listing: FolderListing) -> bool:
    """The masters were moved away, and nothing or only their lesser copies stayed behind."""
    ranks = {page_key(name): format_rank(name) for name in files}
    copies = all(page_key(name) in ranks and format_rank(name) > ranks[page_key(name)] for name in listing.images)
    return copies and bool(listing.images or not listing.files)


def _is_same(files: dict[str, File], seen: ListedFile) -> bool:
    """Half of the stored files are here with their content, or most of what is here is stored and untouched."""
    images = seen.listing.images
    untouched = {name for name, file in files.items() if images.get(name) == (file.size, file.modified_ns)}
    touched = [name for name in files if name in images and name not in untouched]
    if seen.listing.single_file and untouched:  # loose scans of one size may share a time on a coarse clock
        return all(file.name == seen.listing.name or _same_content(file, name, seen) for name, file in files.items())
    if untouched and (2 * len(untouched) >= len(files) or (not touched and 2 * len(untouched) >= len(images))):
        return True
    if not (whole := [name for name in touched if name in seen.whole]):
        if touched:
            raise TooEarly
        return False
    sample = whole[:: -(-len(whole) // SAMPLED_FILES)]
    share = sum(_same_content(files[name], name, seen) for name in sample) / len(sample)
    if 2 * (len(untouched) + share * len(whole)) >= len(files):
        return True
    if (share or untouched) and not seen.quiet:  # it may be on its way back, or start with the usual target card
        raise TooEarly
    return False


def _bears_out(files: dict[str, File], seen: ListedFile) -> bool:
    """Uncompressed scans have one size, and some transfers give every file one time, so the last is compared."""
    untouched = [name for name, file in files.items() if seen.whole.get(name) == (file.size, file.modified_ns)]
    return all(_same_content(files[name], name, seen) for name in sorted(untouched)[-1:])


def _same_content(file: File, name: str, seen: ListedFile) -> bool:
    return seen.listing.images[name].size == file.size and file.sha256 in (None, sha256(seen.listing.path_of(name)))
