"""The job ledger: queueing, leases and waiting. What a finished job sets off is in `progress`."""

import uuid
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Update, bindparam, delete, func, literal_column, null, update
from sqlmodel import Session, col, select

from ..core.steps import STEPS
from . import counters
from .database import Clock, inline, upsert
from .tables import Batch, Job, JobState

MAX_ATTEMPTS = 3
RETRY_SECONDS = 2  # times the attempts made
FIRST_WAIT_SECONDS = 5  # for something unavailable; it doubles each time
LONGEST_WAIT_SECONDS = 600
HEAD_START_SECONDS = 1
QUEUED_AT_ONCE = 10_000  # a statement takes only so many parameters, and should not hold a lock for long
ROBOT_RANK = 0  # a robot waits for its results
SCANNER_RANK = 1  # a scanner does not
UNFINISHED = (JobState.QUEUED, JobState.RUNNING, JobState.WAITING, JobState.FAILED)
FRESH: dict[str, Any] = {
    "state": JobState.QUEUED,
    "attempts": 0,
    "waits": 0,
    "lease": None,
    "reason": None,
    "message": None,
    "queued": Clock(),
}
# Every job passes through these, and building a statement costs more than running it.
_DONE = (
    update(Job)
    .where(col(Job.id) == bindparam("job"), col(Job.lease) == bindparam("held"))
    .values(state=JobState.DONE, lease=None, reason=None, message=None)
)
_STATES = select(Job.state).where(
    Job.step == bindparam("step"), col(Job.subject).in_(bindparam("subjects", expanding=True))
)
_LONGEST_WAIT = select(Clock() - func.min(Job.queued)).where(
    Job.state == inline(JobState.QUEUED), Job.line == bindparam("line"), Job.step == bindparam("step")
)
_MORE = select(
    select(Job.id)
    .where(Job.batch_id == bindparam("batch"), Job.state == JobState.QUEUED, Job.step == bindparam("step"))
    .exists()
)


class JobShare(Enum):
    """Which jobs of its steps a worker takes."""

    ALL = auto()
    SHELVES = auto()  # only a robot's, so that it is free when the next photo comes
    BESIDE_SHELVES = auto()  # a photo only after the shelf worker's head start: that one has its models loaded


def enqueue(session: Session, batch: Batch, step: str, subjects: Iterable[int]) -> None:
    """Queue a job for each subject. One that exists starts afresh, and a worker that holds it loses its lease."""
    most = STEPS[step].urgent_up_to
    is_long = most is not None and batch.pages > most
    rank = ROBOT_RANK if batch.kind == "shelves" and not is_long else SCANNER_RANK
    fresh, remaining = FRESH | {"line": batch.line}, iter(dict.fromkeys(subjects))
    insert = upsert(session, Job).values(fresh).on_conflict_do_update(index_elements=["step", "subject"], set_=fresh)
    while some := list(islice(remaining, QUEUED_AT_ONCE)):
        states = session.connection().scalars(_STATES, {"step": step, "subjects": some})
        count_unfinished(session, batch.line, step, len(some) - sum(state != JobState.DONE for state in states))
        session.connection().execute(
            insert, [{"step": step, "subject": s, "batch_id": batch.id, "rank": rank} for s in some]
        )


def drop(session: Session, *which: ColumnElement[bool]) -> None:
    """The one way to delete jobs."""
    dropped = delete(Job).where(*which).returning(col(Job.line), col(Job.step), col(Job.state))
    for line, step, state in session.connection().execute(dropped).all():
        if state != JobState.DONE:
            count_unfinished(session, line, step, -1)


def move(session: Session, batch: Batch) -> None:
    """Queue the unfinished jobs of a batch on the line that it is on now."""
    which = col(Job.batch_id) == batch.id, col(Job.state) != JobState.DONE
    jobs = session.exec(select(Job.step, Job.subject).where(*which)).all()
    drop(session, *which)
    for step in batch.steps:
        enqueue(session, batch, step, [subject for name, subject in jobs if name == step])


def count_unfinished(session: Session, line: str | None, step: str, change: int) -> None:
    """A running count of the jobs that are not done, since counting a backlog of millions takes seconds."""
    counters.add(session, {("jobs_unfinished", f"{step} {line}"): change})


def unfinished(session: Session) -> dict[tuple[str, str], int]:
    """By line and step."""
    totals = counters.totals(session, "jobs_unfinished").items()
    return {(label.partition(" ")[2], label.partition(" ")[0]): int(count) for label, count in totals if count}


def longest_wait(session: Session, line: str, step: str) -> float | None:
    """The seconds since the oldest queued job of this line and step was queued."""
    return session.connection().scalar(_LONGEST_WAIT, {"line": line, "step": step})


def claim(
    session: Session, steps: tuple[str, ...], worker: str, seconds: float, share: JobShare = JobShare.ALL
) -> Job | None:
    """Lease the most urgent queued job of these steps. The attempt counts from now, in case it kills the worker."""
    values = {"new_lease": uuid.uuid4().hex, "holder": worker, "seconds": seconds}
    row = session.connection().execute(_claim(steps, share), values).one_or_none()
    return Job(**row._asdict()) if row else None


@cache
def _claim(steps: tuple[str, ...], share: JobShare) -> Update:
    # One index probe per step, and COALESCE stops at the first that finds a job, however long the backlog.
    heads = [
        select(Job.id)
        .where(Job.state == inline(JobState.QUEUED), Job.step == inline(step), *_within(share, step))
        .order_by(col(Job.rank), col(Job.id))
        .limit(literal_column("1"))
        .with_for_update(skip_locked=True)
        .correlate(None)
        .scalar_subquery()
        for step in STEPS
        if step in steps
    ]
    leased = {
        "state": JobState.RUNNING,
        "attempts": col(Job.attempts) + 1,
        "lease": bindparam("new_lease"),
        "worker": bindparam("holder"),
        "due": Clock() + bindparam("seconds"),
    }
    columns = Job.metadata.tables["job"].columns
    return update(Job).where(col(Job.id) == func.coalesce(*heads, null())).values(leased).returning(*columns)


def _within(share: JobShare, step: str) -> list[ColumnElement[bool]]:
    if share is JobShare.SHELVES:
        return [col(Job.rank) == ROBOT_RANK]
    if share is JobShare.BESIDE_SHELVES and STEPS[step].warms_up:
        return [col(Job.queued) < Clock() - HEAD_START_SECONDS]
    return []


def _change(session: Session, *which: ColumnElement[bool], **values: Any) -> int:
    return session.connection().execute(update(Job).where(*which).values(values)).rowcount


def _while_leased(session: Session, job: Job, **values: Any) -> bool:
    return bool(_change(session, col(Job.id) == job.id, col(Job.lease) == job.lease, **values))


def renew(session: Session, job: Job, seconds: float) -> bool:
    return _while_leased(session, job, due=Clock() + seconds)


def mark_done(session: Session, job: Job) -> bool:
    """False if the lease has been lost, and then nothing of the job's may be saved."""
    done = session.connection().execute(_DONE, {"job": job.id, "held": job.lease}).rowcount
    count_unfinished(session, job.line, job.step, -done)
    return bool(done)


def revoke(session: Session, batch: Batch, step: str, subject: int, reason: str, message: str) -> None:
    """Turn a done job into a failed one."""
    which = col(Job.step) == step, col(Job.subject) == subject, col(Job.state) == JobState.DONE
    failed = _change(session, *which, state=JobState.FAILED, line=batch.line, reason=reason, message=message)
    count_unfinished(session, batch.line, step, failed)


def has_more(session: Session, job: Job) -> bool:
    """Whether the batch has another job of this step queued."""
    return bool(session.connection().scalar(_MORE, {"batch": job.batch_id, "step": job.step}))


def mark_failed(session: Session, job: Job, reason: str, message: str, *, final: bool) -> bool:
    state = JobState.FAILED if final else JobState.WAITING
    due = Clock() + RETRY_SECONDS * job.attempts
    return _while_leased(session, job, state=state, lease=None, due=due, waits=0, reason=reason, message=message)


def postpone(session: Session, job: Job, reason: str, message: str, *, with_others: bool = False) -> bool:
    """Wait for something that is not the job's fault, and give the attempt back.

    `with_others`, queued jobs of its line and step wait too. Claimed one by one, a backlog would stall the other lines.
    """
    waiting = {
        "state": JobState.WAITING,
        "waits": job.waits + 1,
        "due": Clock() + min(LONGEST_WAIT_SECONDS, FIRST_WAIT_SECONDS * 2 ** min(job.waits, 10)),
        "reason": reason,
        "message": message,
    }
    held = _while_leased(session, job, lease=None, attempts=job.attempts - 1, **waiting)
    if held and with_others:
        others = select(Job.id).where(Job.state == inline(JobState.QUEUED), Job.line == job.line, Job.step == job.step)
        some = others.limit(QUEUED_AT_ONCE).with_for_update(skip_locked=True).correlate(None)
        _change(session, col(Job.id).in_(some), **waiting)
    return held


def give_back(session: Session, worker: str) -> None:
    """Queue the jobs of a worker that was stopped on purpose, without counting their attempts."""
    _change(session, *_held_by(worker), state=JobState.QUEUED, lease=None, attempts=col(Job.attempts) - 1)


def end_leases(session: Session, worker: str) -> None:
    """A worker is known to be dead, so nobody need wait for its leases to run out."""
    _change(session, *_held_by(worker), due=0)


def holds_a_job(session: Session, worker: str) -> bool:
    return session.exec(select(select(Job.id).where(*_held_by(worker)).exists())).one()


def _held_by(worker: str) -> tuple[ColumnElement[bool], ...]:
    return col(Job.state) == JobState.RUNNING, col(Job.worker) == worker


def wake(session: Session, *which: ColumnElement[bool]) -> int:
    """Queue waiting jobs now."""
    return _change(session, col(Job.state) == JobState.WAITING, *which, state=JobState.QUEUED)


def overdue(session: Session, state: JobState, most: int = 500) -> list[Job]:
    """Running jobs whose lease has run out, or waiting jobs whose time has come."""
    return list(session.exec(select(Job).where(Job.state == state, Job.due < Clock()).limit(most)))


def ready(session: Session, most: int) -> dict[str, int]:
    """How many jobs each step has queued, counting no further than `most`."""
    counts = session.connection().execute(_ready(most)).one()
    return {step: count for step, count in zip(STEPS, counts, strict=True) if count}


@cache
def _ready(most: int) -> Any:
    some = (select(Job.id).where(Job.state == JobState.QUEUED, Job.step == step).limit(most) for step in STEPS)
    return select(*(select(func.count()).select_from(jobs.subquery()).scalar_subquery() for jobs in some))


def is_idle(session: Session) -> bool:
    """Nothing is left but jobs that are set aside or that wait for something unavailable."""
    active = select(Job.id).where(col(Job.state).in_((JobState.QUEUED, JobState.RUNNING)))
    retrying = select(Job.id).where(Job.state == JobState.WAITING, Job.waits == 0)
    return not session.exec(select(active.exists() | retrying.exists())).one()
