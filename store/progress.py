"""How a batch moves through its steps. Each change locks the batch's row first, so changes take turns."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from sqlalchemy import bindparam, union_all
from sqlmodel import Session, col, select

from ..core.steps import STEPS, Step, with_followers
from . import ledger
from .database import inline
from .delivery.events import announce
from .delivery.tables import Delivery
from .tables import Batch, BatchState, File, FileRole, Job, JobState, Page, now

MASTERS_GONE = "It has newer results than its delivery. They are delivered if its masters come back."
_TURN = select(Batch.id).where(Batch.id == bindparam("batch")).with_for_update(key_share=True)


def lock(session: Session, batch_id: int) -> Batch:
    """The batch as it is now. Other writers wait until this transaction ends."""
    session.flush()
    # NO KEY UPDATE, so that rows which merely refer to the batch can still be added.
    return session.get_one(Batch, batch_id, with_for_update={"key_share": True}, populate_existing=True)


def take_turn(session: Session, batch_id: int) -> None:
    """Lock a batch without loading it."""
    session.connection().execute(_TURN, {"batch": batch_id})


def redo(session: Session, batch_id: int, *steps: str, pages: Iterable[int] | None = None) -> None:
    """Run these steps again, and the batch steps that build on them. `pages` limits the page steps."""
    batch = lock(session, batch_id)
    forget(session, batch, *steps)
    if page_steps := [step for step in steps if step in batch.steps and STEPS[step].scope == "page"]:
        sound = select(Page.id).join(File).where(Page.batch_id == batch.id, ~col(File.damaged))
        subjects = list(session.exec(sound) if pages is None else pages)
        for step in page_steps:
            ledger.enqueue(session, batch, step, subjects)
    advance(session, batch)


def forget(session: Session, batch: Batch, *steps: str) -> None:
    """Drop the batch jobs that these steps feed, so that `advance` queues them anew when their turn comes."""
    stale = [step for step in with_followers(steps) if STEPS[step].scope == "batch"]
    ledger.drop(session, col(Job.step).in_(stale), col(Job.subject) == batch.id)


def forget_arranged(session: Session, batch: Batch) -> None:
    """The pages have changed, so all that was made of the batch as a whole is made again."""
    forget(session, batch, *(step.name for step in STEPS.values() if "arrange" in step.after))


def rearrange(session: Session, batch: Batch) -> None:
    """Files have changed. What was finished stands, unless `arrange` finds that the pages have changed too."""
    followers = [step for step in with_followers(("arrange",)) if STEPS[step].scope == "batch"]
    stale = (col(Job.step) == "arrange") | (col(Job.state) != JobState.DONE)
    ledger.drop(session, col(Job.step).in_(followers), col(Job.subject) == batch.id, stale)


def ask_for_review(session: Session, batch_id: int, reason: str | None, step: str = "split") -> None:
    """Hold a batch's delivery for a person, or with None take back this step's hold."""
    batch = lock(session, batch_id)
    doubts = batch.doubts or {}
    if reason and step not in doubts:
        announce(session, "needs_review", batch, reason=reason)
        if _has_left_delivered(session, batch):
            batch.awaits = MASTERS_GONE
    batch.doubts = {name: why for name, why in (doubts | {step: reason or ""}).items() if why}
    batch.review = " ".join(batch.doubts.values()) or None
    advance(session, batch)


def _has_left_delivered(session: Session, batch: Batch) -> bool:
    """Then a doubt about newer results keeps them out of the outbox, but calls nobody."""
    masters = select(File.id).where(File.batch_id == batch.id, File.role == FileRole.MASTER)
    delivered = select(Delivery.id).where(Delivery.batch_id == batch.id)
    has_left = not batch.present or not session.exec(masters.limit(1)).first()
    return has_left and batch.complete and bool(session.exec(delivered.limit(1)).first())


def advance(session: Session, batch: Batch) -> None:
    """Queue each batch step whose turn has come, and set the batch's state. The batch must be locked."""
    if not batch.quiet:
        batch.state = BatchState.RECEIVING
        return
    jobs = _job_states(session, batch)
    for step in (STEPS[name] for name in batch.steps):
        if step.scope == "batch" and not jobs[step.name] and _may_start(step, batch, jobs):
            ledger.enqueue(session, batch, step.name, [batch.id])
            jobs[step.name].add(JobState.QUEUED)
    state = _state(batch, set().union(*jobs.values()))
    if state == BatchState.DONE != batch.state:
        batch.finished_at = now()
    batch.state = state


def _job_states(session: Session, batch: Batch) -> dict[str, set[JobState]]:
    jobs: dict[str, set[JobState]] = {step: set() for step in batch.steps}
    for step, state in session.connection().execute(_probes(tuple(batch.steps)), {"batch": batch.id}):
        jobs[step].add(JobState(state))
    return jobs


@cache
def _probes(steps: tuple[str, ...]) -> Any:
    """An index probe per step and state: grouping the jobs instead would make a large batch cost its square."""
    jobs = select(Job.id).where(Job.batch_id == bindparam("batch"))
    return union_all(
        *(
            select(inline(step), inline(state)).where(
                jobs.where(Job.step == inline(step), Job.state == inline(state)).exists()
            )
            for step in steps
            for state in (JobState if STEPS[step].scope == "batch" else ledger.UNFINISHED)
        )
    )


def _may_start(step: Step, batch: Batch, jobs: dict[str, set[JobState]]) -> bool:
    if step.delivers and batch.recalled:  # the job only withdraws, which nothing may hold up
        return True
    on_files = [name for name in jobs if STEPS[name].scope == "file"]
    damaged = any(JobState.FAILED in jobs[name] for name in on_files)
    if step.needs_every_page and (damaged or batch.problem or batch.question or not batch.pages):
        return False
    if step.delivers and (batch.review or not batch.complete):
        return False
    return all(_has_finished(STEPS[name], jobs[name], step) for name in (*on_files, *step.after) if name in jobs)


def _has_finished(step: Step, states: set[JobState], follower: Step) -> bool:
    if step.scope == "batch":
        return states == {JobState.DONE}
    return not states or (states == {JobState.FAILED} and not follower.needs_every_page)


def _state(batch: Batch, jobs: set[JobState]) -> BatchState:
    if JobState.FAILED in jobs or batch.problem or batch.question or (batch.review and batch.awaits != MASTERS_GONE):
        return BatchState.HELD
    if jobs - {JobState.DONE}:
        return BatchState.WORKING
    return BatchState.WAITING if batch.delivers and not batch.complete else BatchState.DONE
