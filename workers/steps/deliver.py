"""Deliver a finished batch: build what has changed, then swap it into the outbox as the job is marked done."""

import time
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from pydantic_core import to_jsonable_python
from sqlalchemy import event
from sqlmodel import Session

from ...core.errors import BadInput
from ...exports.assembly import Assembler
from ...exports.calendars import calendar_changes
from ...exports.continuity import check_inherited, contents_of, delivery_of, was_delivered, with_kept_names
from ...exports.describing import described
from ...exports.gathering import packages_of
from ...exports.last_copies import MasterKey, masters_in_inbox
from ...exports.masters import MasterGone, Masters
from ...exports.outbox import Outbox
from ...exports.package import Package
from ...exports.pictures import Pictures
from ...exports.receipts import Receipt, unknown_receipt
from ...store import ledger, progress
from ...store.batches import files_of
from ...store.delivery import deliveries, recalls
from ...store.delivery.tables import Delivery
from ...store.store import Save, Store
from ...store.tables import Batch

SHARE_OF_TIME_LIMIT = 0.4  # after this much the job goes on as a new one, so that a large batch never counts as hung


class OutOfTime(Exception):
    """What has been built so far is kept for the next job."""


def run(store: Store, batch: Batch) -> Save:
    deadline = time.monotonic() + SHARE_OF_TIME_LIMIT * store.settings.workers.time_limit_seconds

    def mind_the_time() -> None:
        if time.monotonic() > deadline:
            raise OutOfTime

    settings, outbox = store.settings, _outbox(store, batch)
    outbox.open()
    with store.read() as session:
        receipt = None if outbox.notes.exists() else unknown_receipt(session, outbox.root, batch)
    if receipt:
        return partial(_inherit, batch.id, outbox, receipt)
    if batch.recalled:
        outbox.fetch(batch.recalled)
        return partial(_withdraw, batch.id, outbox)
    if outbox.recorded and batch.line not in settings.lines:
        return partial(_leave, batch.id, outbox)
    masters = Masters(store, batch, outbox.earlier())
    pictures = Pictures(store.derived, masters, outbox.work, settings.delivery.image_pixels, mind_the_time)
    assembler = Assembler(settings.line(batch.line).formats, settings.delivery, masters, pictures, f"{batch.line}/")
    named = with_kept_names(packages_of(store, batch), outbox.recorded)
    if batch.inherited:
        check_inherited(named, outbox.recorded)
    try:
        named = described(store, batch, named, settings.line(batch.line).receiver)
    except BadInput:
        if batch.present or not outbox.recorded:
            raise
        return partial(_leave, batch.id, outbox)  # nobody can add to the batch.toml of a batch that has left
    packages = {assembler.fingerprint(package): package for package in named}
    unchanged = {one.name for fingerprint, one in packages.items() if outbox.standing.get(one.name) == fingerprint}
    outbox.fetch(outbox.standing.keys() - unchanged)
    unbuilt: list[Delivery] = []
    try:
        for fingerprint, package in list(packages.items()):
            if outbox.needs(package.name, fingerprint):
                try:
                    with outbox.draft(fingerprint) as folder:
                        assembler.write(package, folder)
                except MasterGone:
                    if not was_delivered(package, outbox.recorded, masters):
                        raise
                    if not (same := delivery_of(package, outbox.recorded)) or outbox.is_in_doubt(same.name):
                        return partial(_leave, batch.id, outbox)
                    unbuilt.append(same)
                    del packages[fingerprint]
                mind_the_time()
        for fingerprint, package in packages.items():
            if package.name not in unchanged:
                outbox.send(package.name, fingerprint, mind_the_time)
    except OutOfTime:
        return lambda session: ledger.enqueue(session, batch, "deliver", [batch.id])
    with store.read() as session:
        in_inbox = masters_in_inbox(
            store, batch, files_of(session, batch.id) if outbox.standing or batch.published else ()
        )
    return partial(_publish, batch.id, outbox, packages, list(assembler.formats), unbuilt, in_inbox)


def _outbox(store: Store, batch: Batch) -> Outbox:
    if not (bucket := store.settings.delivery.bucket):
        return Outbox(store, batch)
    from ...exports.bucket_outbox import BucketOutbox  # its client takes long to import

    return BucketOutbox(store, batch, bucket)


def _inherit(batch_id: int, outbox: Outbox, receipt: Receipt, session: Session) -> None:
    batch = progress.lock(session, batch_id)
    deliveries.inherit(session, batch, receipt.uid, receipt.published, receipt.deliveries)
    ledger.enqueue(session, batch, "deliver", [batch.id])
    outbox.close()


def _leave(batch_id: int, outbox: Outbox, session: Session) -> None:
    deliveries.leave_as_delivered(session, progress.lock(session, batch_id), outbox.standing)
    outbox.close()


def _withdraw(batch_id: int, outbox: Outbox, session: Session) -> None:
    batch = progress.lock(session, batch_id)
    names = recalls.strike_off(session, batch)
    session.flush()
    outbox.withdraw(names)
    _acknowledge(session, batch, outbox)


def _publish(
    batch_id: int,
    outbox: Outbox,
    packages: Mapping[str, Package],
    formats: list[str],
    unbuilt: Sequence[Delivery],
    in_inbox: set[MasterKey],
    session: Session,
) -> None:
    batch = progress.lock(session, batch_id)
    if batch.review or batch.problem or not batch.quiet:  # since the job was queued; it is queued anew when that ends
        progress.forget(session, batch, "deliver")
        return
    wanted = {package.name: fingerprint for fingerprint, package in packages.items()}
    wanted |= {one.name: one.fingerprint for one in unbuilt}
    deliveries.withdraw_others(session, batch, wanted)
    for fingerprint, package in packages.items():
        row = Delivery(
            batch_id=batch.id,
            line=batch.line,
            name=package.name,
            fingerprint=fingerprint,
            formats=formats,
            pages=len(package.leaves),
            contents=contents_of(package),
            identity=to_jsonable_python(package.own_identity),
        )
        issue = package.issue
        about = {"title": package.title, "date": issue and issue.date, "number": issue and issue.number}
        deliveries.record(session, batch, row, about)
    batch.awaits = batch.inherited = None
    if unbuilt:
        deliveries.leave_as_delivered(session, batch, [one.name for one in unbuilt])
    session.flush()
    outbox.publish(wanted, in_inbox)
    _acknowledge(session, batch, outbox, packages.values())


def _acknowledge(session: Session, batch: Batch, outbox: Outbox, packages: Collection[Package] = ()) -> None:
    outbox.put(calendar_changes(session, outbox.settings, batch.id, packages))
    batch.published += 1
    outbox.acknowledge(Receipt.of(batch, deliveries.deliveries_of(session, batch.id)))
    event.listen(session, "after_commit", lambda _: outbox.tidy(), once=True)
