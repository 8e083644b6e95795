"""What a person says about an impression. The decision holds the box, so it can be put back after reprocessing."""

from collections.abc import Collection, Iterable

from sqlmodel import Session, select

from ...core.errors import Conflict
from ...core.geometry import Box
from .. import progress
from ..decisions import DecisionChange, DecisionKind, decide, standing, standing_in_batch
from ..tables import Decision, Page
from . import catalogue
from .catalogue_changes import CATALOGUE_KINDS, MARK_KIND
from .impressions import batches_matched_to, get_impressions, list_impressions, new_impression, subject_prefix
from .tables import Impression, Mark, StampPicture, State

KIND = "stamp"
ADAPTATION = ("stamp embedding", "current")  # the kind and subject of the decision that names adapted weights
VERDICT = {"state", "mark_id", "group_id", "candidates", "matcher"}  # what the matcher says of an impression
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
    naming: bool = False,
    who: str,
    seen: int | None,
) -> None:
    """Decide on a locked impression. The value is enough to make it and its mark again, should an undo remove them."""
    mark = mark_id and catalogue.description_of(session, session.get_one(Mark, mark_id))
    said = {"box": impression.box, "state": state, "mark_id": mark_id, "rejected": sorted(set(rejected))}
    value = {**said, "crop": impression.crop, "mark": mark, "naming": naming}
    subject, verdict = impression.subject, {name: getattr(impression, name) for name in VERDICT}
    decide(session, KIND, subject, value, who=who, seen=seen, batch_id=impression.batch_id, before=verdict)


def _follow(session: Session, change: DecisionChange) -> None:
    """Bring the impression and the catalogue in line with what stands."""
    said = change.standing
    mark_id = _mark_of(session, said) if said else None
    # The same scan may be in a batch twice.
    twins = list(session.exec(select(Impression).where(Impression.subject == change.subject)))
    twins = twins or (_drawn_again(session, said) if said else [])
    for twin in twins:
        if said:
            apply(said, twin)
        elif twin.confidence is None:  # only the person's word had put it there
            session.delete(twin)
            continue
        else:
            twin.state, twin.mark_id, twin.rejected, twin.decision = State.PENDING, None, [], 0
        if change.before and _is_there(session, change.before["mark_id"]):
            twin.sqlmodel_update(change.before)
    withdrawn = catalogue.withdraw_reference(session, change.subject)
    if mark_id and catalogue.reference_count(session, mark_id) < MOST_REFERENCES:
        catalogue.add_reference(session, mark_id, change.subject, twins[0], seeks=True)
    former = change.replaced.value["mark_id"] if change.replaced else None
    for other in set(withdrawn) - {mark_id}:  # what was matched on the strength of a confirmation must stand without it
        for batch_id in batches_matched_to(session, other):
            progress.redo(session, batch_id, "match")
    if former and former != mark_id and _takes_a_name_back(change):
        _drop_if_bare(session, former)


def _is_there(session: Session, mark_id: int | None) -> bool:
    return mark_id is None or session.get(Mark, mark_id) is not None


def _mark_of(session: Session, said: Decision) -> int | None:
    mark_id: int | None = said.value["mark_id"]
    if mark_id and not _is_there(session, mark_id):
        if not (mark := said.value.get("mark")) or catalogue.mark_labelled(session, mark["label"]):
            raise Conflict("The stamp that was confirmed here has left the catalogue since. Decide again.")
        catalogue.restore_mark(session, mark_id, mark)
    return mark_id


def _drawn_again(session: Session, said: Decision) -> list[Impression]:
    pages = session.exec(select(Page).where(Page.batch_id == said.batch_id))
    page = next((page for page in pages if said.subject.startswith(subject_prefix(page))), None)
    if not (page and said.value.get("crop")):
        raise Conflict("That impression is gone: its page was scanned again or removed.")
    picture = StampPicture.of_crop(said.value["crop"])
    session.add(drawn := new_impression(page, Box(*said.value["box"]), picture, None))
    return [drawn]


def _takes_a_name_back(change: DecisionChange) -> bool:
    """By an undo or by reopening. To say that the impression is something else leaves the stamp in the catalogue."""
    said = change.standing.value if change.standing else None
    reopened = not said or (said["state"] == State.PENDING and not said["rejected"])
    return bool(change.replaced and change.replaced.value.get("naming", True) and (reopened or change.before))


def _drop_if_bare(session: Session, mark_id: int) -> None:
    """A mark goes if nothing is left of it, and no curator has worked on it."""
    still_confirmed = list_impressions(session, state=State.CONFIRMED, mark_id=mark_id, most=1)
    if not (
        still_confirmed or catalogue.reference_count(session, mark_id) or standing(session, MARK_KIND, str(mark_id))
    ):
        catalogue.drop_mark(session, mark_id)


def apply(decision: Decision, impression: Impression) -> Impression:
    impression.state, impression.mark_id = State(decision.value["state"]), decision.value["mark_id"]
    impression.rejected, impression.decision, impression.group_id = decision.value["rejected"], decision.version, None
    return impression


def decided_on(session: Session, page: Page) -> list[Decision]:
    """The standing decisions about this scan of the page, except confirmations of marks that have since gone."""
    in_batch = standing_in_batch(session, KIND, page.batch_id)
    here = [decision for subject, decision in in_batch.items() if subject.startswith(subject_prefix(page))]
    marks = catalogue.labels(session, [decision.value["mark_id"] or 0 for decision in here])
    return [decision for decision in here if decision.value["mark_id"] in (None, *marks)]


KINDS = {KIND: DecisionKind(_follow, steps=("match",)), ADAPTATION[0]: DecisionKind(), **CATALOGUE_KINDS}
