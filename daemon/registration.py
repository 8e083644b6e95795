"""Brings the store in line with what a batch's folder holds."""

import os

from sqlmodel import Session, col, select

from ..core.batches import batch_facts
from ..core.errors import BadInput
from ..core.folders import format_rank, masters, page_key, shown
from ..core.settings.lines import Line
from ..store import ledger, progress
from ..store.batches import files_of
from ..store.lines import lock_line
from ..store.masters import Stat, register, withdraw
from ..store.store import Store
from ..store.tables import Batch, BatchState, File, Job, now
from . import identity
from .listing import FolderListing, ListedFile


def record(store: Store, line: str, seen: ListedFile) -> Batch | None:
    """The batch as it now stands, if there is one yet. Safe to repeat, and to run from two daemons."""
    listing = seen.listing
    with store.read() as session:  # comparing may hash files, so it is done before any lock is taken
        here = identity.batch_in_inbox(session, line, listing.path.name)
        if here and _is_unchanged(here, listing) and here.complete >= seen.complete and not here.problem:
            if here.state == BatchState.HELD:
                _retry_rewritten(store, session, here, listing)
            return here
        try:
            known = identity.identify(session, line, here, seen)
        except identity.TooEarly:
            return None
    with store.write() as session:
        lock_line(session, line)
        current = identity.batch_in_inbox(session, line, listing.path.name)
        if current and (not here or current.id != here.id):  # another daemon was quicker
            known = current
        if current and (not known or current.id != known.id):
            _depart(session, current.id)
        settings = store.settings.line(line)
        batch = progress.lock(session, known.id) if known else _new_batch(session, line, settings, listing)
        _update(session, batch, settings, seen)
    return batch


def _is_unchanged(batch: Batch, listing: FolderListing) -> bool:
    return batch.present and batch.quiet and batch.listing == listing.digest


def _retry_rewritten(store: Store, reader: Session, batch: Batch, listing: FolderListing) -> None:
    """A new copy that keeps its time may look just like the damaged one, but for the time of its inode."""
    still_since = now().timestamp() - store.settings.watch.quiet_seconds
    rewritten = {
        name: file.id
        for file in reader.exec(select(File).where(File.batch_id == batch.id, File.damaged))
        if (name := os.fsdecode(file.entry)) in listing.images
        and file.seen_at.timestamp() < listing.path_of(name).stat().st_ctime < still_since
    }
    if rewritten:
        with store.write() as session:
            batch = progress.lock(session, batch.id)
            arrivals = {name: (listing.images[name], session.get_one(File, key)) for name, key in rewritten.items()}
            register(session, batch, arrivals)
            progress.advance(session, batch)


def record_absence(store: Store, line: str, name: str) -> None:
    """A batch has left the inbox. Its results stay, and it is recognised if it comes back."""
    with store.write() as session:
        lock_line(session, line)
        if (here := identity.batch_in_inbox(session, line, name)) and not os.path.lexists(store.batch_path(here)):
            _depart(session, here.id)


def _depart(session: Session, batch_id: int) -> None:
    batch = progress.lock(session, batch_id)
    batch.present, batch.quiet, batch.problem = False, True, None
    files = files_of(session, batch.id)
    if all(file.damaged for file in files):  # removing such a batch is how a person deals with it
        withdraw(session, batch, files)
        batch.complete = True
    progress.advance(session, batch)


def _new_batch(session: Session, name: str, line: Line, listing: FolderListing) -> Batch:
    session.flush()
    batch = Batch(line=name, kind=line.kind, name=listing.name, entry=listing.entry, steps=line.steps)
    batch.single_file = listing.single_file
    session.add(batch)
    session.flush()
    return batch


def _update(session: Session, batch: Batch, line: Line, seen: ListedFile) -> None:
    listing = seen.listing
    renamed = batch.entry != listing.entry
    quiet = seen.quiet or _is_unchanged(batch, listing)
    if not batch.present or batch.listing != listing.digest:  # a master that jobs wait for may be back
        ledger.wake(session, col(Job.batch_id) == batch.id)
    batch.present, batch.name, batch.entry = True, listing.name, listing.entry
    batch.problem = listing.problem
    if not listing.problem:
        _update_files(session, batch, seen)
        # A batch.toml that left with the masters of a complete batch still holds.
        if renamed or listing.has_settings or not batch.complete:
            _update_facts(session, batch, line, listing)
    batch.quiet, batch.listing = quiet, listing.digest
    if quiet and seen.complete and (seen.vouched or not identity.marker_is_spent(session, batch, listing)):
        batch.complete = True
        batch.marker_ns = listing.marker.modified_ns if listing.marker else batch.marker_ns
    progress.advance(session, batch)


def _update_files(session: Session, batch: Batch, seen: ListedFile) -> None:
    listing = seen.listing

    def key(name: str) -> str:
        return "" if batch.single_file else page_key(name)

    known = {key(os.fsdecode(file.entry)): file for file in files_of(session, batch.id)}
    arrivals = {}
    for name in masters(listing.images):
        file = known.pop(key(name), None)
        if name in seen.whole and _replaces(name, seen.whole[name], file, batch):
            arrivals[name] = (seen.whole[name], file)
    register(session, batch, arrivals)
    if seen.quiet:
        present = set(listing.images.values())
        withdraw(session, batch, [file for file in known.values() if _was_withdrawn(file, batch, listing, present)])


def _replaces(name: str, stat: Stat, file: File | None, batch: Batch) -> bool:
    if file is None:
        return True
    old = os.fsdecode(file.entry)
    if name == old:
        return stat != (file.size, file.modified_ns)
    # An access copy left behind does not stand in for a master that was moved away.
    return batch.single_file or file.damaged or not batch.closed or format_rank(name) < format_rank(old)


def _was_withdrawn(file: File, batch: Batch, listing: FolderListing, present: set[Stat]) -> bool:
    """A file missing from an open batch was taken out. From a closed one it was moved to safety, and still counts."""
    if os.path.lexists(listing.path_of(os.fsdecode(file.entry))):
        return False
    renamed = (file.size, file.modified_ns) in present
    return file.damaged or renamed or (bool(present) and not batch.closed)


def _update_facts(session: Session, batch: Batch, line: Line, listing: FolderListing) -> None:
    try:
        facts = batch_facts(listing.path, line.name_pattern)
    except BadInput as error:
        batch.problem = shown(str(error))
        return
    if facts != batch.facts:
        reread = ("read", "labels") if facts.language != batch.facts.language else ()
        batch.stated = facts.model_dump(mode="json", exclude_none=True)
        batch.quiet = False
        progress.redo(session, batch.id, "arrange", *reread)
