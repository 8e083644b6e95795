"""Queues finished work again: by batch, by step, or where a model has changed."""

from collections import defaultdict
from collections.abc import Sequence

from sqlmodel import col, select

from ..core.steps import ALWAYS, STEPS
from ..store import ledger, progress
from ..store.batches import find_batch, pages_with_files
from ..store.delivery.deliveries import ask_again
from ..store.store import Store
from ..store.tables import Batch, Job
from .runner import step_module

type Work = dict[str, list[int] | None]  # by step, the pages to do again, or None for all


def reprocess_batches(store: Store, names: Sequence[str], steps: Sequence[str], *, only_outdated: bool) -> int:
    """Returns how many batches got work."""
    anew = any(STEPS[step].delivers for step in steps)  # otherwise an unchanged delivery is not written again
    steps = steps or [step for step in STEPS if step not in ALWAYS]
    with store.read() as session:
        chosen = [find_batch(session, name).id for name in names] or list(session.exec(select(Batch.id)))
    work = _outdated(store, steps) if only_outdated else {batch_id: dict.fromkeys(steps) for batch_id in chosen}
    return sum(_queue(store, batch_id, work[batch_id], anew) for batch_id in chosen if batch_id in work)


def _outdated(store: Store, steps: Sequence[str]) -> dict[int, Work]:
    work: dict[int, Work] = defaultdict(dict)
    for step in (step for step in steps if STEPS[step].tracks_versions):
        pages: dict[int, list[int]] = defaultdict(list)
        for batch_id, page_id in step_module(step).outdated(store):
            pages[batch_id] += [page_id] if page_id else []
        for batch_id, ids in pages.items():
            work[batch_id][step] = ids or None
    return work


def _queue(store: Store, batch_id: int, work: Work, deliver_anew: bool) -> bool:
    with store.write() as session:
        batch = progress.lock(session, batch_id)
        if (line := store.settings.lines.get(batch.line)) and line.kind == batch.kind:
            work = work | dict.fromkeys(set(line.steps) - set(batch.steps))
            batch.steps = line.steps
            ledger.drop(session, col(Job.batch_id) == batch_id, col(Job.step).not_in(batch.steps))
        # Without their masters, page steps could only wait, and would hold up the results that stand.
        missing = {file.id for file in store.missing_files(session, batch)}
        at_hand = [page.id for page, file in pages_with_files(session, batch_id) if file.id not in missing]
        steps = [s for s in batch.steps if s in work and (at_hand or STEPS[s].scope == "batch")]
        if deliver_anew:
            ask_again(session, batch_id)
        for step in steps:
            progress.redo(session, batch_id, step, pages=sorted(set(at_hand).intersection(work[step] or at_hand)))
        progress.advance(session, batch)
    return bool(steps)
