"""Deliver a finished batch: build what has changed, then swap it into the outbox as the job is marked done."""

import time
from collections.abc import Mapping
from functools import partial

from sqlalchemy import event
from sqlmodel import Session

from ...exports.assembly import Assembler
from ...exports.gathering import packages_of
from ...exports.masters import Masters
from ...exports.outbox import Outbox
from ...exports.package import Package
from ...exports.pictures import Pictures
from ...store import ledger, progress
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

    settings, outbox = store.settings, Outbox(store, batch)
    outbox.open()
    if batch.recalled:
        return partial(_withdraw, batch.id, outbox)
    masters = Masters(store, batch, outbox.earlier())
    pictures = Pictures(store.derived, masters, outbox.work, settings.delivery.image_pixels, mind_the_time)
    assembler = Assembler(settings.line(batch.line).formats, settings.delivery, masters, pictures, f"{batch.line}/")
    packages = {assembler.fingerprint(package): package for package in packages_of(store, batch)}
    try:
        for fingerprint, package in packages.items():
            if outbox.needs(package.name, fingerprint):
                with outbox.draft(fingerprint) as folder:
                    assembler.write(package, folder)
                mind_the_time()
    except OutOfTime:
        return lambda session: ledger.enqueue(session, batch, "deliver", [batch.id])
    return partial(_publish, batch.id, outbox, packages, list(assembler.formats))


def _withdraw(batch_id: int, outbox: Outbox, session: Session) -> None:
    names = recalls.strike_off(session, progress.lock(session, batch_id))
    session.flush()
    outbox.withdraw(names)
    event.listen(session, "after_commit", lambda _: outbox.tidy(), once=True)


def _publish(
    batch_id: int, outbox: Outbox, packages: Mapping[str, Package], formats: list[str], session: Session
) -> None:
    batch = progress.lock(session, batch_id)
    if batch.review or batch.problem or not batch.quiet:  # since the job was queued; it is queued anew when that ends
        progress.forget(session, batch, "deliver")
        return
    deliveries.withdraw_others(session, batch, [package.name for package in packages.values()])
    for fingerprint, package in packages.items():
        row = Delivery(
            batch_id=batch.id, name=package.name, fingerprint=fingerprint, pages=len(package.leaves), formats=formats
        )
        issue = package.issue
        about = {"title": package.title, "date": issue and issue.date, "number": issue and issue.number}
        deliveries.record(session, batch, row, about)
    session.flush()
    outbox.publish({package.name: fingerprint for fingerprint, package in packages.items()})
    event.listen(session, "after_commit", lambda _: outbox.tidy(), once=True)
