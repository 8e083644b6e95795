"""A batch's scans as a person sees them, and the ways to decide on them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlmodel import Session, col, select

from ...core.errors import BadInput, Conflict, NotFound
from ...core.results.scans import CheckedScan, Said
from ..batches import pages_with_files
from ..decisions import decide
from ..tables import Batch, BatchState, Decision, File, Page
from .decisions import ORDER, SAID, SCAN, decisions_on, moves_in, said_in, subject_of
from .looks import verdicts_of
from .tables import StoredScan


@dataclass(frozen=True)
class ReviewedScan:
    page: Page
    file: File
    verdict: CheckedScan | None  # None until it has been looked at
    decision: Decision | None

    @property
    def said(self) -> Said:
        return said_in(self.decision)


def scans_of(session: Session, batch_id: int) -> list[ReviewedScan]:
    """In order. What a person has just said shows at once, though a worker has yet to check the batch again."""
    rows, verdicts = pages_with_files(session, batch_id), verdicts_of(session, batch_id)
    decisions = decisions_on(session, batch_id, [page for page, _ in rows])
    return [
        ReviewedScan(page, file, verdicts[page.id].given(said_in(decision)) if page.id in verdicts else None, decision)
        for (page, file), decision in zip(rows, decisions, strict=True)
    ]


def batches_to_watch(session: Session, *, after: int, most: int) -> list[Batch]:
    """Those with a scan that needs a person, and those that are being scanned. Oldest first."""
    scans = select(StoredScan.page_id).where(StoredScan.batch_id == Batch.id)
    is_arriving = (col(Batch.state) == BatchState.RECEIVING) & scans.exists()
    query = select(Batch).where(col(Batch.id).in_(select(StoredScan.batch_id).where(StoredScan.holds)) | is_arriving)
    return list(session.exec(query.where(Batch.id > after).order_by(col(Batch.id)).limit(most)))


def faults_shown(scans: Sequence[ReviewedScan]) -> str:
    """Changes with the faults that hold the batch, so that nobody accepts one unseen."""
    faults = [(subject_of(s.page), s.verdict.holding) for s in scans if s.verdict and s.verdict.holding]
    return hashlib.sha256(repr(faults).encode()).hexdigest()[:16]


def change_scan(
    session: Session, page: Page, changes: Mapping[str, Any], *, accept: bool, who: str, seen: int | None
) -> None:
    """`changes` are to the fields of `Said`. With `accept`, the original is said to have the scan's faults."""
    scan = next((scan for scan in scans_of(session, page.batch_id) if scan.page.id == page.id), None)
    if scan is None or scan.verdict is None:
        raise NotFound("This scan has not been checked. Wait until it has, or see `folioline status`.")
    _say(session, scan, replace(scan.said, **changes), accept=accept, who=who, seen=seen)


def accept_all(session: Session, batch_id: int, shown: str | None, note: str | None, *, who: str) -> None:
    scans = scans_of(session, batch_id)
    if shown not in (None, faults_shown(scans)):
        raise Conflict("The batch's faults have changed. Reload to see them, then decide again.")
    if not (held := [scan for scan in scans if scan.verdict and scan.verdict.holding]):
        raise BadInput("No scan of this batch has a fault to accept.")
    for scan in held:
        _say(session, scan, replace(scan.said, note=note or scan.said.note), accept=True, who=who, seen=None)


def move_scan(session: Session, page: Page, behind: int, *, who: str, seen: int | None) -> None:
    """`behind` is a page's id, or 0 for the start."""
    others = {other.id for other, _ in pages_with_files(session, page.batch_id)} - {page.id}
    if behind and behind not in others:
        raise BadInput("A scan can only be moved behind another of its batch.")
    moves = [*moves_in(session, page.batch_id)[0], [page.id, behind]]
    decide(session, ORDER, str(page.batch_id), {"moves": moves}, who=who, seen=seen, batch_id=page.batch_id)


def _say(session: Session, scan: ReviewedScan, said: Said, *, accept: bool, who: str, seen: int | None) -> None:
    if accept:
        if not (scan.verdict and scan.verdict.holding):
            raise BadInput("This scan has no fault to accept.")
        said = replace(said, accepted={**said.accepted, **{finding.fault: who for finding in scan.verdict.holding}})
    value = SAID.dump_python(said, mode="json", exclude_defaults=True)
    decide(session, SCAN, subject_of(scan.page), value, who=who, seen=seen, batch_id=scan.page.batch_id)
