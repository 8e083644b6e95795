"""Keeps a batch's file rows in step with its folder. Workers then find out which changes were only renamings."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from sqlmodel import Session

from ..core.folders import format_rank, is_image, page_key, stem_of
from ..core.steps import BOUND_KINDS
from ..store import progress
from ..store.batches import files_of
from ..store.masters import entry_values, note_departures, register, withdraw
from ..store.tables import Batch, File, FileRole
from .listing import ListedFile

UNSEEN = {"sha256": None, "frames": None, "unfinished": None, "confirmed": None}


def update_files(session: Session, batch: Batch, seen: ListedFile) -> bool:
    """Whether the folder has gained files."""
    images, listed = seen.listing.images, seen.listing.manifest.listed
    files = files_of(session, batch.id)
    here = {os.fsdecode(file.entry): file for file in files if not file.left_at}
    stale = {name: file for name, file in here.items() if not (name in images and images[name].is_of(file))}
    left = [file for file in stale.values() if has_pages(file)]
    note_departures(session, left, taken_out=bool(images) and not batch.closed)
    unread = {name: file for name, file in stale.items() if not file.left_at}
    arriving = [name for name in seen.whole if name in stale or name not in here]
    role_of = _roles(batch, files, seen)
    checked = []
    for name in arriving:
        values: dict[str, Any] = (
            entry_values(name, images[name]) | UNSEEN | {"listed": listed.get(name), "role": role_of(name)}
        )
        checked.append(unread[name].sqlmodel_update(values) if name in unread else File(batch_id=batch.id, **values))
    for name, file in ((name, file) for name, file in here.items() if name not in stale):
        file.changed_ns = images[name].changed_ns
        if file.listed != listed.get(name):
            file.listed = listed.get(name)
            checked += [file] if file.listed or file.damaged else []
    register(session, batch, checked)
    dated = {stat[:2] for stat in seen.whole.values()}
    taken_out = seen.quiet and bool(images) and not batch.closed
    dropped = [
        file
        for name, file in unread.items()
        if name not in images
        and (taken_out or file.damaged or file.role == FileRole.SPARE or (file.size, file.modified_ns) in dated)
    ]
    withdraw(session, batch, dropped)
    if left or checked or dropped:
        progress.rearrange(session, batch)
    return bool(arriving) and len(images) > len(files)


def has_pages(file: File) -> bool:
    return file.sha256 is not None and file.role in (FileRole.NEW, FileRole.MASTER)


def _roles(batch: Batch, files: Sequence[File], seen: ListedFile) -> Callable[[str], FileRole]:
    """Most files are analysed as they arrive. One that may be a copy or a rescan waits until the folder is quiet."""
    bound = batch.kind in BOUND_KINDS
    key = stem_of if bound else page_key
    paged = [file for file in files if file.role not in (FileRole.RIVAL, FileRole.SPARE) and file.sha256]
    vacated = {page_key(file.name) for file in paged if file.left_at}
    corrected = bound and any(file.left_at and file.role != FileRole.ARCHIVED for file in paged)
    formats = {format_rank(file.name)[0] for file in paged}
    taken, offered = defaultdict(set), defaultdict(set)  # the ranks of the formats in which each page comes
    for file in paged:
        taken[key(file.name)].add(format_rank(file.name)[0])
    for name in filter(is_image, seen.listing.images):
        offered[key(name)].add(format_rank(name)[0])

    def role_of(name: str) -> FileRole:
        if not is_image(name):
            return FileRole.NEW
        rank = format_rank(name)[0]
        has_twin = rank > min(offered[key(name)]) or bool(taken[key(name)] - {rank})
        another_form = bound and batch.pages > 0 and rank not in formats
        return FileRole.RIVAL if corrected or has_twin or another_form or page_key(name) in vacated else FileRole.NEW

    return role_of
