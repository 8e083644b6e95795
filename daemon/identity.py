"""Tells a batch that is known from a new one, by its pages. Names recur, and say nothing.

Taking a new batch for a known one would replace a delivery, so where the pages leave doubt the batch is new.
"""

import datetime as dt
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from sqlmodel import Session, col, select, true

from ..core.errors import DamagedFile
from ..core.folders import page_key, sha256
from ..core.steps import BOUND_KINDS
from ..store.batches import files_of
from ..store.masters import Stat
from ..store.store import Store
from ..store.tables import UNARRANGED, Batch, File, FileRole, now
from .listing import FolderListing, HoldsBatches, ListedFile, list_batch

SAMPLED_FILES = 12  # hashed to compare a folder with a stored batch
CANDIDATES = 20
STILL_WRITING_WITHIN = dt.timedelta(minutes=10)  # for a loose file that changes before anything was made of it


class TooEarly(Exception):
    """The files that would tell are still arriving."""


@dataclass(frozen=True)
class Overlap:
    """How many of a folder's files a stored batch has, by content."""

    known: float
    untouched: int  # of those, the ones that have not been written or renamed since
    here: int
    stored: int


def batch_in_inbox(session: Session, line: str, place: str) -> Batch | None:
    here = select(Batch).where(Batch.line == line, Batch.entry == os.fsencode(place), Batch.present == true())
    return session.exec(here).first()


def identify(store: Store, session: Session, line: str, here: Batch | None, seen: ListedFile) -> Batch | None:
    """The stored batch that this is, given the one last seen under its name. None for a new batch."""
    if here and _continues(store, session, here, seen):
        return here
    if not seen.whole and not seen.listing.problem:
        raise TooEarly
    kind = store.settings.line(line).kind
    for batch in _candidates(session, line, seen):
        if batch is here or not (batch.kind == kind or {batch.kind, kind} <= set(BOUND_KINDS)):
            continue
        files = _sound(session, batch)
        overlap = _overlap(files, seen)
        if 2 * overlap.known < min(overlap.stored, len(seen.whole)) or not overlap.known:
            continue
        has_left = _has_left(store, batch, files)
        # It may be on its way back, or start with the usual target card. A move between disks deletes last.
        if not seen.quiet and (has_left or (batch.line, batch.kind) != (line, "shelves")):
            raise TooEarly
        if has_left and _is_back(overlap, same_name=batch.name == seen.listing.name):
            return batch
    return None


def marker_is_spent(session: Session, batch: Batch, listing: FolderListing) -> bool:
    """Whether the marker was left behind by an earlier batch in a folder that is used again."""
    earlier = select(Batch.id).where(Batch.name == batch.name, Batch.line == batch.line, Batch.id < batch.id)
    return bool(listing.marker and session.exec(earlier.where(Batch.marker_ns == listing.marker.modified_ns)).first())


def _continues(store: Store, session: Session, batch: Batch, seen: ListedFile) -> bool:
    listing = seen.listing
    if listing.problem or batch.single_file != listing.single_file:
        return bool(listing.problem)
    # Files that came a moment ago do not count, or a book that is copied over another would pass page by page.
    files = [file for file in _sound(session, batch) if not (batch.delivers and file.role in UNARRANGED)]
    if not batch.closed or not files:
        return True
    overlap = _overlap(files, seen)
    only_a_part = overlap.untouched == overlap.here or overlap.known == overlap.here > 1
    rolling = not batch.delivers and 2 * overlap.untouched >= overlap.here  # captures leave as others come
    if only_a_part or rolling or 2 * overlap.known > overlap.stored or 2 * overlap.untouched >= overlap.stored:
        return True
    if _only_leftovers(files, listing):
        return True
    if not seen.quiet and (overlap.known or not seen.whole or batch.kind != "shelves"):
        raise TooEarly
    return batch.kind != "shelves" and _is_rescan(store, session, batch, files, seen)  # each pass looks like the last


def _is_back(overlap: Overlap, *, same_name: bool) -> bool:
    most_of_it = 2 * overlap.known > overlap.stored and (same_name or 2 * overlap.known > overlap.here)
    part_of_it = overlap.known == overlap.here > 1 and (same_name or 3 * overlap.known >= overlap.stored)
    return most_of_it or part_of_it


def _is_rescan(store: Store, session: Session, batch: Batch, files: Sequence[File], seen: ListedFile) -> bool:
    from ..analysis.rescans import shows_same_pages  # the watcher decodes nothing otherwise

    try:
        same = shows_same_pages(store, session, batch, seen.listing.path)
    except DamagedFile:  # intake will name it, and this is asked again once it is whole
        return batch.single_file
    if same is None:
        return batch.single_file and not batch.finished_at and now() - files[0].seen_at < STILL_WRITING_WITHIN
    return same


def _candidates(session: Session, line: str, seen: ListedFile) -> Iterator[Batch]:
    """Batches with this name, or with one of its files, on any line. The newest come first."""
    named = select(Batch.id).where(Batch.name == seen.listing.name, Batch.line == line)
    found = set(session.exec(named.order_by(col(Batch.id).desc()).limit(CANDIDATES)))
    for name in _sample(sorted(seen.whole)):
        stat = seen.whole[name]
        sized = select(File.batch_id).where(File.size == stat.size).limit(CANDIDATES)
        if session.exec(sized.limit(1)).first():
            found.update(session.exec(sized.where(File.modified_ns == stat.modified_ns)))
            found.update(session.exec(sized.where(File.sha256 == _hash(seen.listing.path_of(name), stat))))
    return (session.get_one(Batch, key) for key in sorted(found, reverse=True))


def _has_left(store: Store, batch: Batch, files: Sequence[File]) -> bool:
    """Also where no sweep has seen that yet: its line is gone or paused, or another folder took its name at once."""
    if not batch.present or batch.line not in store.settings.lines:
        return True
    inbox = store.settings.inbox(batch.line)
    try:
        there = list_batch(inbox, os.fsdecode(batch.entry))
    except HoldsBatches:
        return True
    if there is None:
        return inbox.is_dir()
    return not there.problem and not _overlap(files, ListedFile(there, there.images, True, False)).known


def _sound(session: Session, batch: Batch) -> list[File]:
    return [
        file for file in files_of(session, batch.id) if not file.damaged and (file.confirmed or not file.unfinished)
    ]


def _overlap(files: Sequence[File], seen: ListedFile) -> Overlap:
    """Sizes and times only say which files are worth hashing: uncompressed scans share one, and copies the other."""
    listing = seen.listing
    by_name = {os.fsdecode(file.entry): file for file in files}
    hashes, sizes = {file.sha256 for file in files}, {file.size for file in files}
    dated = {(file.size, file.modified_ns): file.sha256 for file in files}
    known, untouched, spare, doubtful = 0.0, 0, 0, defaultdict(list)
    for name, stat in listing.images.items():
        if (file := by_name.get(name)) and stat.is_of(file):
            spare += file.role == FileRole.SPARE
            untouched += file.role != FileRole.SPARE
        elif dated.get(stat[:2], "") is None or (file and not file.sha256 and file.size == stat.size):  # not hashed yet
            known += 1
        elif stat.size in sizes and name in seen.whole:
            doubtful[stat[:2] in dated].append(name)
    for names in doubtful.values():
        sample = _sample(sorted(names))
        known += len(names) * sum(_hash(listing.path_of(n), listing.images[n]) in hashes for n in sample) / len(sample)
    stored = sum(file.role != FileRole.SPARE for file in files)
    return Overlap(known + untouched, untouched, len(listing.images) - spare, stored)


def _only_leftovers(files: Sequence[File], listing: FolderListing) -> bool:
    """Before lesser copies had rows, masters were moved away and their copies stayed behind."""
    return {page_key(name) for name in listing.images} <= {
        page_key(os.fsdecode(file.entry))
        for file in files
        if file.changed_ns is None and os.fsdecode(file.entry) not in listing.images
    }


def _sample(names: Sequence[str]) -> Sequence[str]:
    return names[:: -(-len(names) // SAMPLED_FILES) or 1]


@lru_cache(4096)
def _hash(path: Path, _: Stat) -> str:
    return sha256(path)
