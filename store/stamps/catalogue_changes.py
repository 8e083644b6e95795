"""What follows from a curator's decisions, alike when they are made, undone and redone."""

from typing import Any

from sqlmodel import Session

from ...core.errors import Conflict
from .. import progress
from ..decisions import DecisionChange, DecisionKind
from . import catalogue, impressions
from .tables import Mark, StampPicture

MARK_KIND = "stamp mark"  # about a mark's id: the parts of its description that change, or that it is `gone`
PICTURE_KIND = "stamp picture"  # about a mark's id and a reference's source: its `crop`, or None for no such picture


def _wanted(change: DecisionChange) -> dict[str, Any]:
    return change.before or (change.standing.value if change.standing else {})


def _follow_mark(session: Session, change: DecisionChange) -> None:
    mark_id, wanted = int(change.subject), _wanted(change)
    mark = session.get(Mark, mark_id)
    _match_its_books_again(session, mark_id)
    if wanted.get("gone"):
        if mark:
            catalogue.refuse_if_confirmed(session, mark)
            if catalogue.reference_count(session, mark_id):
                raise Conflict(f"{mark.label!r} has been given pictures since, so it stays.")
            catalogue.drop_mark(session, mark_id)
    elif mark:
        catalogue.describe(session, mark, wanted)
    elif wanted.keys() >= catalogue.DESCRIPTION:
        catalogue.restore_mark(session, mark_id, wanted)
    else:
        raise Conflict("That stamp has left the catalogue since.")


def _follow_picture(session: Session, change: DecisionChange) -> None:
    mark, _, source = change.subject.partition("/")
    mark_id = int(mark)
    if not session.get(Mark, mark_id):
        raise Conflict("That stamp has left the catalogue since.")
    _match_its_books_again(session, mark_id)
    if crop := _wanted(change)["crop"]:
        catalogue.add_reference(session, mark_id, source, StampPicture.of_crop(crop), seeks=True)
        for batch_id in impressions.unsettled_batches(session)[:1]:  # any `match` job looks for its look-alikes
            progress.redo(session, batch_id, "match")
    else:
        catalogue.withdraw_reference(session, source, mark_id)


def _match_its_books_again(session: Session, mark_id: int) -> None:
    """And so deliver them again. Once in a transaction is enough."""
    if mark_id not in (done := session.info.setdefault("marks matched again", set())):
        done.add(mark_id)
        carrying = (batch.id for batch, *_ in impressions.books_with(session, [mark_id], most=None))
        for batch_id in sorted({*carrying, *impressions.batches_offered(session, mark_id)}):
            progress.redo(session, batch_id, "match")


CATALOGUE_KINDS = {MARK_KIND: DecisionKind(_follow_mark), PICTURE_KIND: DecisionKind(_follow_picture)}
