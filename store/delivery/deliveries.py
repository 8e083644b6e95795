"""Named queries on what has been delivered."""

from collections.abc import Collection, Mapping

from sqlalchemy import update
from sqlmodel import Session, col, select

from .. import counters, ledger, progress
from ..tables import Batch, BatchState, Job, JobState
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
        return
    delivery.line = batch.line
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
            announce(session, "withdrawn", batch, path=f"{batch.line}/{delivery.name}")


def ask_again(session: Session, batch_id: int) -> None:
    """Have the next `deliver` job write every folder of the batch, even those that nothing has changed."""
    session.exec(update(Delivery).where(col(Delivery.batch_id) == batch_id).values(fingerprint=""))


def keep_as_delivered(session: Session, batch_id: int) -> bool:
    """Give up a failed rebuild, and later ones, until `reprocess` gives the batch its line's steps again."""
    batch = progress.lock(session, batch_id)
    job = col(Job.step) == "deliver", col(Job.subject) == batch_id, col(Job.state) == JobState.FAILED
    if not (session.exec(select(Job.id).where(*job)).first() and deliveries_of(session, batch_id)):
        return False
    ledger.drop(session, *job)
    batch.steps = [step for step in batch.steps if step != "deliver"]
    progress.advance(session, batch)
    return True
