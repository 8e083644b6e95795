"""Calling back the deliveries that a decision released, when it is undone. The `deliver` job takes them away."""

from collections.abc import Mapping

from sqlmodel import Session

from .. import progress
from ..tables import Batch
from .deliveries import deliveries_of, withdraw_others


def delivered_while_held(session: Session, batch: Batch) -> dict[str, str] | None:
    """The fingerprints of its deliveries by name, or None if it needs nobody's word to be delivered."""
    if batch.complete and not (batch.review or batch.problem or batch.question):
        return None
    return {delivery.name: delivery.fingerprint for delivery in deliveries_of(session, batch.id)}


def recall(session: Session, batch_id: int, *, keeping: Mapping[str, str]) -> None:
    """Have the batch's deliveries withdrawn, but for those that still have these fingerprints."""
    batch = progress.lock(session, batch_id)
    since = {one.name for one in deliveries_of(session, batch_id) if keeping.get(one.name) != one.fingerprint}
    batch.recalled = sorted(since.union(batch.recalled or ())) or None
    batch.awaits = None if batch.awaits == progress.MASTERS_GONE else batch.awaits
    progress.forget(session, batch, "deliver")
    progress.advance(session, batch)


def strike_off(session: Session, batch: Batch) -> list[str]:
    """Announce the recalled deliveries as withdrawn, and return their names. The batch must be locked."""
    recalled, batch.recalled = batch.recalled or [], None
    withdraw_others(session, batch, [one.name for one in deliveries_of(session, batch.id) if one.name not in recalled])
    progress.forget(session, batch, "deliver")  # it is queued anew when the batch may be delivered
    return recalled
