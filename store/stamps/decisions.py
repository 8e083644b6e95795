"""What a person says about an impression. The decision holds the box, so it can be put back after reprocessing."""

from collections.abc import Collection, Iterable

from sqlmodel import Session, select

from .. import progress
from ..decisions import decide, standing_in_batch
from ..tables import Decision, Page
from . import catalogue
from .impressions import get_impressions, subject_prefix
from .tables import Impression, State

KIND = "stamp"
MOST_REFERENCES = 20  # per mark; further confirmations of a common stamp would only slow the search


def locked(session: Session, impression_ids: Collection[int]) -> list[Impression]:
    """The impressions as they are once their batches are locked, which keeps the matcher and other people off them."""
    # Always in one order, so that two people with overlapping groups cannot deadlock.
    for batch_id in sorted({impression.batch_id for impression in get_impressions(session, impression_ids)}):
        progress.take_turn(session, batch_id)
    return get_impressions(session, impression_ids)


def settle(
    session: Session,
    impression: Impression,
    state: State,
    *,
    mark_id: int | None = None,
    rejected: Iterable[int] = (),
    who: str,
    seen: int | None,
) -> list[int]:
    """Record and apply a decision on a locked impression. Returns the marks that lost it as a reference."""
    value = {"box": impression.box, "state": state, "mark_id": mark_id, "rejected": sorted(set(rejected))}
    decision = decide(session, KIND, impression.subject, value, who=who, seen=seen, batch_id=impression.batch_id)
    for twin in session.exec(select(Impression).where(Impression.subject == impression.subject)):
        apply(decision, twin)  # the same scan may be in a batch twice
    withdrawn = catalogue.withdraw_reference(session, impression.subject)
    if mark_id and catalogue.reference_count(session, mark_id) < MOST_REFERENCES:
        catalogue.add_reference(session, mark_id, impression.subject, impression)
    return [other for other in withdrawn if other != mark_id]


def apply(decision: Decision, impression: Impression) -> Impression:
    impression.state, impression.mark_id = State(decision.value["state"]), decision.value["mark_id"]
    impression.rejected, impression.decision, impression.group_id = decision.value["rejected"], decision.version, None
    return impression


def decided_on(session: Session, page: Page) -> list[Decision]:
    """The standing decisions about this scan of the page, except confirmations of marks that have since gone."""
    standing = standing_in_batch(session, KIND, page.batch_id)
    here = [decision for subject, decision in standing.items() if subject.startswith(subject_prefix(page))]
    marks = catalogue.labels(session, [decision.value["mark_id"] or 0 for decision in here])
    return [decision for decision in here if decision.value["mark_id"] in (None, *marks)]
