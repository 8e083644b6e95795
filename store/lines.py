"""What is known about each line and each worker while they run."""

from collections.abc import Sequence

from sqlalchemy import delete
from sqlmodel import Session, col, select

from . import ledger
from .database import Clock, upsert
from .tables import Batch, Job, LineStatus, Worker

LIVE_SECONDS = 30  # a worker not heard of for this long counts as gone
SHELF_WORKER = "shelf-worker"  # begins the name of a worker that is kept for shelf photos
PAUSED = "paused"  # the reason on the jobs of a paused line


def lock_line(session: Session, line: str) -> LineStatus:
    """The line's row, which two daemons take in turn."""
    session.exec(upsert(session, LineStatus).values(line=line, paused=False).on_conflict_do_nothing())
    return session.get_one(LineStatus, line, with_for_update=True)


def line_statuses(session: Session) -> dict[str, LineStatus]:
    return {status.line: status for status in session.exec(select(LineStatus))}


def is_paused(session: Session, line: str) -> bool:
    return bool(session.exec(select(LineStatus.paused).where(LineStatus.line == line)).first())


def problem_of(session: Session, line: str) -> str | None:
    """Why the line's inbox is out of reach, if it is."""
    return session.exec(select(LineStatus.problem).where(LineStatus.line == line)).first()


def set_paused(session: Session, line: str, paused: bool) -> None:
    lock_line(session, line).paused = paused
    if not paused:
        wake_line(session, line)


def wake_line(session: Session, line: str) -> None:
    ledger.wake(session, select(Batch.id).where(Batch.id == Job.batch_id, Batch.line == line).exists())


def report_worker(session: Session, name: str, steps: Sequence[str], processes: int) -> None:
    seen = {"steps": list(steps), "processes": processes, "seen": Clock()}
    insert = upsert(session, Worker).values(name=name, **seen)
    session.exec(insert.on_conflict_do_update(index_elements=["name"], set_=seen))


def forget_worker(session: Session, name: str) -> None:
    session.exec(delete(Worker).where((col(Worker.name) == name) | (col(Worker.seen) < Clock() - LIVE_SECONDS)))


def share_of(session: Session, worker: str) -> ledger.JobShare:
    if worker.startswith(SHELF_WORKER):
        return ledger.JobShare.SHELVES
    beside = any(other.name.startswith(SHELF_WORKER) for other in live_workers(session))
    return ledger.JobShare.BESIDE_SHELVES if beside else ledger.JobShare.ALL


def live_workers(session: Session) -> list[Worker]:
    return list(session.exec(select(Worker).where(Worker.seen > Clock() - LIVE_SECONDS)))
