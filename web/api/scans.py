"""A batch's scans: what the check found, and a person's word on each."""

from dataclasses import dataclass
from typing import Literal

from fastapi import APIRouter
from pydantic import Field

from ...core.corrections import Correction
from ...core.results.scans import CheckedScan, Finding, Said, ScanKind
from ...store.scans import review
from ...store.scans.decisions import moves_in
from ...store.tables import Batch, Page
from ..access import Reviewer, TheStore
from .batches import BatchView, batch_view
from .common import PAGE_SIZE, After, Body, Deciding, Id, Limit, Line, Listing, Signature, fetch, listing, signature
from .images import PageView, page_view

router = APIRouter(prefix="/scans", tags=["Scans"])


@dataclass(frozen=True)
class ScanView:
    place: int  # in the batch, from 1
    file: str
    page: PageView
    checked: bool  # false until it has been looked at
    kind: ScanKind
    is_page: bool
    numbers: list[str]
    findings: tuple[Finding, ...]
    holding: list[Finding]  # those that need a person
    remarks: list[str]
    correction: Correction
    split: float | None
    said: Said
    version: int
    decided: Signature | None


@dataclass(frozen=True)
class VolumeView:
    batch: BatchView
    scans: list[ScanView]
    faults: str  # changes with the faults that hold the batch
    order_version: int


class ScanChanges(Deciding):
    """What is not given stays as it is. Null leaves a matter to the check again."""

    rotation: Literal[0, 90, 180, 270] | None = Field(None, description="By which the master lies turned, clockwise.")
    as_scanned: bool = Field(False, description="Nothing is put right without being asked for.")
    left_out: bool | None = Field(None, description="False makes a page of what was taken for a target.")
    number: Line | None = Field(None, max_length=40, description="The pages after it follow on. Empty for none.")
    split: float | None = Field(None, ge=0, le=0.99, description="As a share of the width. 0 keeps it whole.")
    accept: bool = Field(False, description="The original has the faults that hold this scan.")
    note: Line | None = Field(None, description="Delivered with the accepted faults.")


class ScanMove(Deciding):
    behind: Id | None = Field(description="The id of the page that it is to follow. Null for the very start.")


class FaultsAccepted(Body):
    faults: Line | None = Field(None, description="As shown. If they have changed since: 409.")
    note: Line | None = None


@router.get("")
def batches_to_watch(store: TheStore, after: After = 0, limit: Limit = PAGE_SIZE) -> Listing[BatchView]:
    """The batches with a scan that needs a person, and those that are being scanned. Oldest first."""
    with store.read() as session:
        found = review.batches_to_watch(session, after=after, most=limit + 1)
    return listing([batch_view(batch) for batch in found], limit, lambda batch: batch.id)


@router.get("/{batch_id}")
def get_scans(store: TheStore, batch_id: Id) -> VolumeView:
    """A batch's scans in order, with their numbers and faults. While it arrives, the verdicts are provisional."""
    with store.read() as session:
        batch, scans = fetch(session, Batch, batch_id), review.scans_of(session, batch_id)
        order_version = moves_in(session, batch_id)[1]
    views = [_view(place, scan) for place, scan in enumerate(scans, 1)]
    return VolumeView(batch_view(batch), views, review.faults_shown(scans), order_version)


@router.post("/{batch_id}/accept", status_code=204)
def accept_faults(store: TheStore, batch_id: Id, given: FaultsAccepted, person: Reviewer) -> None:
    """Say that the original has every fault that holds the batch. The delivery records it."""
    with store.write() as session:
        review.accept_all(session, fetch(session, Batch, batch_id).id, given.faults, given.note, who=person.name)


@router.post("/pages/{page_id}", status_code=204)
def change_scan(store: TheStore, page_id: Id, given: ScanChanges, person: Reviewer) -> None:
    """Turn, leave out, renumber, split or accept one scan. The batch is then checked again."""
    changes = given.model_dump(exclude={"seen", "accept"}, exclude_unset=True)
    changes |= {name: text.strip() for name, text in changes.items() if isinstance(text, str)}
    with store.write() as session:
        page = fetch(session, Page, page_id)
        review.change_scan(session, page, changes, accept=given.accept, who=person.name, seen=given.seen)


@router.post("/pages/{page_id}/move", status_code=204)
def move_scan(store: TheStore, page_id: Id, given: ScanMove, person: Reviewer) -> None:
    """Put a scan elsewhere in its batch. No file is renamed. `seen` is the batch's `order_version`."""
    with store.write() as session:
        review.move_scan(session, fetch(session, Page, page_id), given.behind or 0, who=person.name, seen=given.seen)


def _view(place: int, scan: review.ReviewedScan) -> ScanView:
    verdict = scan.verdict or CheckedScan()
    return ScanView(
        place=place,
        file=scan.file.name,
        page=page_view(scan.page),
        checked=scan.verdict is not None,
        kind=verdict.kind,
        is_page=verdict.is_page,
        numbers=[number for number in verdict.numbers if number],
        findings=verdict.findings,
        holding=verdict.holding,
        remarks=verdict.remarks(),
        correction=verdict.correction,
        split=verdict.split,
        said=scan.said,
        version=scan.decision.version if scan.decision else 0,
        decided=signature(scan.decision),
    )
