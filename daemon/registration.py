"""Brings the store in line with what a batch's folder holds."""

import os
from collections import Counter

from sqlmodel import Session, col

from ..core.batches import batch_facts
from ..core.errors import BadInput
from ..core.folders import shown
from ..core.settings.lines import Line
from ..store import ledger, progress
from ..store.batches import files_of
from ..store.lines import lock_line
from ..store.masters import note_departures, withdraw
from ..store.moving import move_to_line
from ..store.store import Store
from ..store.tables import UNARRANGED, Batch, FileRole, Job
from . import identity
from .files import has_pages, update_files
from .listing import FolderListing, ListedFile


def record(store: Store, line: str, seen: ListedFile) -> Batch | None:
    """The batch as it now stands, if there is one yet. Safe to repeat, and to run from two daemons."""
    listing = seen.listing
    with store.read() as session:  # comparing may hash files, so it is done before any lock is taken
        here = identity.batch_in_inbox(session, line, listing.place)
        if here and _is_unchanged(here, listing) and not here.problem and (here.complete or not seen.complete):
            return here
        try:
            known = identity.identify(store, session, line, here, seen)
        except identity.TooEarly:
            return None
    with store.write() as session:
        lock_line(session, line)
        current = identity.batch_in_inbox(session, line, listing.place)
        if current and (not here or current.id != here.id):  # another daemon was quicker
            known = current
        if current and (not known or current.id != known.id):
            _give_way(session, current.id)
        settings = store.settings.line(line)
        batch = progress.lock(session, known.id) if known else _new_batch(session, line, settings, listing)
        if known and (batch.line, batch.entry) != (known.line, known.entry):  # another line's watcher has taken it
            return None
        _update(store, session, batch, line, seen)
    return batch


def _is_unchanged(batch: Batch, listing: FolderListing) -> bool:
    return batch.present and batch.quiet and batch.listing == listing.digest


def record_absence(store: Store, line: str, place: str) -> None:
    """A batch has left the inbox. Its results stay, and it is recognised if it comes back."""
    with store.write() as session:
        lock_line(session, line)
        if (here := identity.batch_in_inbox(session, line, place)) and not os.path.lexists(store.batch_path(here)):
            _depart(session, here.id)


def hand_down(store: Store, line: str, place: str) -> None:
    """A folder that was taken for one batch holds several. The one with most of its files keeps what was analysed."""
    with store.write() as session:
        lock_line(session, line)
        if not (here := identity.batch_in_inbox(session, line, place)):
            return
        names = [os.fsdecode(file.entry) for file in files_of(session, here.id) if not file.left_at]
        if names and all("/" in name for name in names):
            ((folder, _),) = Counter(name.partition("/")[0] for name in names).most_common(1)
            if not identity.batch_in_inbox(session, line, f"{place}/{folder}"):
                batch = progress.lock(session, here.id)
                batch.name, batch.entry = shown(f"{place}/{folder}"), os.fsencode(f"{place}/{folder}")
                batch.complete = batch.complete and batch.finished_at is not None


def _give_way(session: Session, batch_id: int) -> None:
    """Another batch has its place. What had arrived of that one was taken for corrections, and is struck off."""
    batch = progress.lock(session, batch_id)
    files = files_of(session, batch.id)
    own = [file for file in files if file.role not in UNARRANGED and not file.damaged]
    if batch.delivers and own and (len(own) < len(files) or any(file.left_at for file in own)):
        withdraw(session, batch, [file for file in files if file.role in UNARRANGED or file.damaged])
        note_departures(session, [file for file in own if not file.left_at], taken_out=False)
        for file in (file for file in own if file.role == FileRole.MASTER):
            file.role = FileRole.ARCHIVED
        progress.rearrange(session, batch)
    _depart(session, batch.id)


def _depart(session: Session, batch_id: int) -> None:
    batch = progress.lock(session, batch_id)
    batch.present, batch.quiet, batch.problem = False, True, None
    files = files_of(session, batch.id)
    here = [file for file in files if not file.left_at]
    if all(file.damaged for file in files):  # removing such a batch is how a person deals with it
        withdraw(session, batch, files)
        batch.complete = True
        progress.rearrange(session, batch)
    elif batch.finished_at and (batch.question or any(file.damaged for file in here)):
        withdraw(session, batch, [file for file in here if file.damaged])
        note_departures(session, [file for file in here if has_pages(file) and not file.damaged], taken_out=False)
        progress.rearrange(session, batch)
    progress.advance(session, batch)


def _new_batch(session: Session, name: str, line: Line, listing: FolderListing) -> Batch:
    session.flush()
    batch = Batch(line=name, kind=line.kind, name=listing.name, entry=listing.entry, steps=line.steps)
    session.add(batch)
    session.flush()
    return batch


def _update(store: Store, session: Session, batch: Batch, line: str, seen: ListedFile) -> None:
    listing = seen.listing
    former_line, renamed = batch.line, (batch.line, batch.entry) != (line, listing.entry)
    quiet = seen.quiet or _is_unchanged(batch, listing)
    if not batch.present or batch.listing != listing.digest:  # a master that jobs wait for may be back
        ledger.wake(session, col(Job.batch_id) == batch.id)
        if batch.awaits == progress.MASTERS_GONE and listing.images:
            batch.awaits = None
            progress.forget(session, batch, "deliver")
    batch.sqlmodel_update({"line": line, "name": listing.name, "entry": listing.entry})
    batch.present, batch.problem = True, listing.problem
    if line != former_line:
        move_to_line(session, batch, store.settings.line(line), store.settings.lines.get(former_line))
    if not listing.problem:
        batch.single_file = listing.single_file
        gained = update_files(session, batch, seen)
        if gained and batch.marker_ns is not None and not batch.finished_at and not seen.complete:
            batch.complete, batch.marker_ns = False, None  # the marker came in the middle of the pages
        # A batch.toml that left with the masters of a complete batch still holds.
        if renamed or (listing.has_settings and listing.images) or not batch.complete:
            _update_facts(session, batch, store.settings.line(line), listing)
    batch.quiet, batch.listing = quiet, listing.digest
    if quiet and not listing.problem:
        _update_completeness(session, batch, seen)
    progress.advance(session, batch)


def _update_completeness(session: Session, batch: Batch, seen: ListedFile) -> None:
    listing, manifest = seen.listing, seen.listing.manifest
    spent = not (seen.vouched or manifest.covers_all) and identity.marker_is_spent(session, batch, listing)
    if seen.complete and not spent:
        batch.awaits = batch.awaits if batch.awaits == progress.MASTERS_GONE else None
        batch.complete = True
        batch.marker_ns = listing.marker.modified_ns if listing.marker else batch.marker_ns
    elif batch.complete:
        return
    elif manifest.lacking:
        name, source = min(manifest.lacking.items())
        more = f" and {len(manifest.lacking) - 1:,} more" if len(manifest.lacking) > 1 else ""
        batch.awaits = shown(f"It waits for {name}{more}, which {source} lists.")
    elif listing.marked_early and not spent:
        batch.awaits = "Pages came after its COMPLETE file, so it waits for a long quiet, a new one, or `complete`."
    else:
        batch.awaits = None


def _update_facts(session: Session, batch: Batch, line: Line, listing: FolderListing) -> None:
    try:
        facts = batch_facts(listing.path, line.name_pattern, listing.path.parents[: listing.place.count("/")])
    except BadInput as error:
        batch.problem = shown(str(error))
        return
    if facts != batch.facts:
        reread = ("read", "labels") if facts.language != batch.facts.language else ()
        batch.stated = facts.model_dump(mode="json", exclude_none=True)
        batch.quiet = False
        progress.redo(session, batch.id, "arrange", *reread)
