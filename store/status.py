"""How the line is doing. Nothing here reads finished jobs or files, so the cost does not grow with them."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import func
from sqlmodel import Session, col, select

from . import counters, ledger
from .database import Clock, inline
from .lines import PAUSED, line_statuses, live_workers
from .outcomes import file_of
from .tables import Batch, BatchState, Job, JobState

MOST_LISTED = 200
AWAITS_MARKER = "It waits for a COMPLETE file or `complete`."


@dataclass(frozen=True)
class Backlog:
    line: str
    step: str
    state: JobState
    jobs: int
    oldest_seconds: float


@dataclass(frozen=True)
class Problem:
    file: str  # line/batch/file, or as much of that as applies
    reason: str
    batch_id: int | None = None


@dataclass(frozen=True)
class Pending:
    batch: str  # line/name
    reason: str
    batch_id: int


@dataclass(frozen=True)
class Status:
    files: int
    jobs: dict[str, int]
    problems: list[Problem]
    pending: list[Pending]  # batches that wait for a person
    paused: list[str]
    workers: int


def status(session: Session) -> Status:
    jobs = dict.fromkeys(map(str, JobState), 0) | {"done": sum(jobs_done(session).values())}
    for part in backlog(session):
        jobs[part.state] += part.jobs
    seen, withdrawn = (sum(counters.totals(session, name).values()) for name in ("files_seen", "files_withdrawn"))
    return Status(
        files=int(seen - withdrawn),
        jobs=jobs,
        problems=problems(session),
        pending=pending(session),
        paused=[line for line, state in line_statuses(session).items() if state.paused],
        workers=sum(worker.processes for worker in live_workers(session)),
    )


def jobs_done(session: Session) -> Counter[str]:
    """By step, since the database was made."""
    done: Counter[str] = Counter()
    for label, count in counters.totals(session, "jobs_done").items():
        done[label.partition(" ")[0]] += int(count)
    return done


def backlog(session: Session) -> list[Backlog]:
    """Queued jobs may be millions, so they are not counted: they are the unfinished ones in no other state."""
    groups = (col(Job.line), col(Job.step), col(Job.state))
    query = select(*groups, func.count()).add_columns(Clock() - func.min(Job.queued)).group_by(*groups)
    others = col(Job.state).in_([inline(state) for state in (JobState.RUNNING, JobState.WAITING, JobState.FAILED)])
    parts = [Backlog(*row) for row in session.connection().execute(query.where(others))]
    for (line, step), jobs in ledger.unfinished(session).items():
        queued = jobs - sum(part.jobs for part in parts if (part.line, part.step) == (line, step))
        if queued > 0 and (seconds := ledger.longest_wait(session, line, step)) is not None:
            parts.append(Backlog(line, step, JobState.QUEUED, queued, seconds))
    return parts


def batch_counts(session: Session) -> dict[tuple[str, str], int]:
    """Batches that are not done, by line and state."""
    unfinished = col(Batch.state).in_([state for state in BatchState if state != BatchState.DONE])
    query = select(Batch.line, Batch.state, func.count()).where(unfinished).group_by(col(Batch.line), col(Batch.state))
    return {(line, state): count for line, state, count in session.exec(query)}


def problems(session: Session, batch_id: int | None = None) -> list[Problem]:
    """Everything that a person must put right, or that in one batch."""
    scope = [col(Batch.id) == batch_id] if batch_id else []
    found = [Problem(line, s.problem) for line, s in line_statuses(session).items() if s.problem and not batch_id]
    troubled = select(Batch).where(col(Batch.state).in_((BatchState.HELD, BatchState.RECEIVING)), *scope)
    for batch in session.exec(
        troubled.where(func.coalesce(Batch.problem, Batch.question).is_not(None)).limit(MOST_LISTED)
    ):
        found.append(Problem(f"{batch.line}/{batch.name}", batch.problem or batch.question or "", batch.id))
    jobs = select(Job, Batch).join(Batch).where(*scope).order_by(col(Job.id)).limit(MOST_LISTED)
    # Thousands of jobs may wait for one cause, so the first of each step and batch stands for the rest.
    waiting = select(func.min(Job.id)).where(Job.state == JobState.WAITING, Job.reason != PAUSED, Job.waits > 0)
    for which in (
        col(Job.state) == JobState.FAILED,
        col(Job.id).in_(waiting.group_by(col(Job.step), col(Job.batch_id))),
    ):
        for job, batch in session.exec(jobs.where(which)).all():
            file = None if batch.single_file else file_of(session, job)
            where = f"{batch.line}/{batch.name}" + (f"/{file.name}" if file else "")
            found.append(Problem(where, job.message or "", batch.id))
    return list(dict.fromkeys(found))


def pending(session: Session) -> list[Pending]:
    idle = select(Batch).where(col(Batch.state).in_((BatchState.HELD, BatchState.WAITING)))
    idle = idle.where((col(Batch.state) == BatchState.WAITING) | col(Batch.review).is_not(None))
    return [
        Pending(f"{batch.line}/{batch.name}", batch.review or batch.awaits or AWAITS_MARKER, batch.id)
        for batch in session.exec(idle.order_by(col(Batch.id)).limit(MOST_LISTED))
    ]
