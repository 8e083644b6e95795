"""Named queries on what has been delivered."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from .. import counters, progress
from ..progress import MASTERS_GONE
from ..tables import Batch, BatchState, new_uid
from .events import announce
from .tables import Delivery


def deliveries_of(session: Session, batch_id: int) -> list[Delivery]:
    return list(session.exec(select(Delivery).where(Delivery.batch_id == batch_id).order_by(col(Delivery.name))))


def finished_batches(session: Session) -> list[Batch]:
    """The bundles and volumes that are done, oldest first. One that was damaged and removed has no pages."""
    query = select(Batch).where(Batch.state == BatchState.DONE, col(Batch.kind).in_(("newspapers", "books")))
    return list(session.exec(query.where(Batch.pages > 0).order_by(col(Batch.id))))


def record(session: Session, batch: Batch, delivery: Delivery, about: Mapping[str, object]) -> None:
    """Note a delivery and announce it, unless it is the one on record."""
    old = session.exec(select(Delivery).where(Delivery.batch_id == batch.id, Delivery.name == delivery.name)).first()
    if old and old.fingerprint == delivery.fingerprint:
        old.contents = delivery.contents
        return
    if old and old.line != batch.line:
        announce(session, "withdrawn", batch, path=f"{old.line}/{old.name}")
    delivery.revision = old.revision + 1 if old else 1
    session.add(old.sqlmodel_update(delivery.model_dump(exclude={"id"})) if old else delivery)
    fields = delivery.model_dump(include={"revision", "pages", "formats"})
    announce(session, "delivered", batch, path=f"{batch.line}/{delivery.name}", **fields, **about)
    counters.add(session, {("deliveries", batch.line): 1, ("pages_delivered", batch.line): delivery.pages})


def withdraw_others(session: Session, batch: Batch, names: Collection[str]) -> None:
    """Strike off the deliveries that a correction has done away with."""
    for delivery in deliveries_of(session, batch.id):
        if delivery.name not in names:
            session.delete(delivery)
            announce(session, "withdrawn", batch, path=f"{delivery.line}/{delivery.name}")


def ask_again(session: Session, batch_id: int) -> None:
    """Have the next `deliver` job write every folder of the batch, even those that nothing has changed."""
    session.exec(update(Delivery).where(col(Delivery.batch_id) == batch_id).values(fingerprint=""))
    progress.lock(session, batch_id).inherited = None


def inherit(session: Session, batch: Batch, uid: str, published: int, rows: Sequence[Mapping[str, Any]]) -> None:
    """Take deliveries on record that were made after the backup from which the database was restored."""
    for former in session.exec(select(Batch).where(Batch.uid == uid, Batch.published < published)).all():
        session.exec(delete(Delivery).where(col(Delivery.batch_id) == former.id))
        former.uid = new_uid()
    session.add_all(Delivery(batch_id=batch.id, **row) for row in rows)
    batch.uid, batch.published, batch.inherited = uid, published, True


def leave_as_delivered(session: Session, batch: Batch, names: Collection[str]) -> None:
    """These have newer results, but no masters to be built with. They are built if the masters come back."""
    batch.awaits = MASTERS_GONE
    announce(
        session,
        "updated",
        batch,
        paths=[f"{one.line}/{one.name}" for one in deliveries_of(session, batch.id) if one.name in names],
    )
