"""Describes a stored batch as packages."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial

from langcodes import standardize_tag, tag_is_valid
from sqlmodel import Session

from ..core.errors import BadInput
from ..core.folders import page_key
from ..core.results.text import Reading
from ..store.batches import pages_with_files
from ..store.newspapers.bundles import issues_with_pages
from ..store.stamps.impressions import stamps_of
from ..store.store import Store
from ..store.tables import Batch
from ..store.text.readings import reading_of
from .newspapers import issue_packages
from .package import Leaf, Master, Package, slug
from .scans import as_pages, checked_scans
from .stamps import packed_stamp


def packages_of(store: Store, batch: Batch, *, whole: bool = False) -> list[Package]:
    """One for each issue. A volume, or with `whole` a bundle, is one package."""
    with store.snapshot() as session:
        checked = checked_scans(session, batch.id) if "check" in batch.steps else None
    packages = _packages_of_scans(store, batch, whole)
    return [as_pages(package, checked) for package in packages] if checked else packages


def _packages_of_scans(store: Store, batch: Batch, whole: bool) -> list[Package]:
    with store.snapshot() as session:
        leaves = _leaves(store, session, batch)
        parts = [part for part in issues_with_pages(session, batch.id) if part[1]]
    facts, tag = batch.facts, store.language(batch)
    name = page_key(batch.name) if batch.single_file else batch.name
    package = Package(
        name=f"{slug(name)}_{batch.uid}",
        kind="newspaper" if batch.kind == "newspapers" else "volume",
        batch=batch.name,
        title=facts.title or name,
        leaves=tuple(leaves.values()),
        language=standardize_tag(tag) if tag and tag_is_valid(tag) else None,
        shelfmark=facts.shelfmark,
        barcode=facts.barcode,
        record_id=facts.record_id,
    )
    if "split" not in batch.steps:
        return [package]
    if not parts:
        raise _unfinished(batch)
    return issue_packages(store.settings, batch, package, parts, leaves, whole=whole)


def _leaves(store: Store, session: Session, batch: Batch) -> dict[int, Leaf]:
    """By page id, in order."""
    rows = pages_with_files(session, batch.id)
    counts = Counter(file.id for _, file in rows)
    stamps = defaultdict(list)
    for placed in stamps_of(session, batch.id) if "stamps" in batch.steps else ():
        stamps[placed.page.id].append(packed_stamp(store, placed.result))
    leaves = {}
    for page, file in rows:
        if not (page.number and page.width and page.height and page.preview and page.thumbnail and file.sha256):
            raise _unfinished(batch)
        master = Master(file.name, file.sha256, counts[file.id])
        size, pictures = (page.width, page.height, page.dpi), (page.preview, page.thumbnail)
        leaf = Leaf(page.number, master, page.index, *size, *pictures, tuple(stamps[page.id]))
        leaves[page.id] = replace(leaf, read=partial(_read, store, page.id)) if "read" in batch.steps else leaf
    if not leaves:
        raise _unfinished(batch)
    return leaves


def _read(store: Store, page_id: int) -> Reading | None:
    with store.read() as session:
        return reading_of(session, page_id)


def _unfinished(batch: Batch) -> BadInput:
    return BadInput(f"{batch.line}/{batch.name} has not been analysed to the end. `folioline status` shows why.")
