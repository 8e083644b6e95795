"""Each line's intake and throughput over the last hour, and the time that its backlog will take."""

import time
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from sqlalchemy import case
from sqlmodel import Session, col, select

from ...core.steps import STEPS
from .. import counters
from ..database import Upsert, upsert
from ..status import Backlog, jobs_done
from ..tables import Batch, JobState, Worker
from .tables import Activity

MINUTES = 60


def note_files(session: Session, batch: Batch, count: int) -> None:
    _note(session, batch.line, files=count, pages=0)


def note_job(session: Session, batch: Batch, step: str) -> None:
    if STEPS[step].scope == "page":
        _note(session, batch.line, files=0, pages=1 / len(_page_steps(batch.steps)))


def _note(session: Session, line: str, *, files: int, pages: float) -> None:
    minute = int(time.time() // 60)
    row = {"line": line, "slot": minute % MINUTES, "minute": minute, "files": files, "pages": pages}
    session.connection().execute(_adding(upsert(session, Activity)), row)


@cache
def _adding(insert: Upsert) -> Upsert:
    """Adds to this minute's row, and starts afresh in one that is left from an earlier hour."""
    new, same_minute = insert.excluded, col(Activity.minute) == insert.excluded.minute
    sums = {name: case((same_minute, getattr(Activity, name)), else_=0) + new[name] for name in ("files", "pages")}
    return insert.on_conflict_do_update(index_elements=["line", "slot"], set_={"minute": new.minute, **sums})


def last_hour(session: Session, line: str) -> tuple[list[int], list[float]]:
    """Files that arrived and pages analysed, by minute, ending with this one."""
    first = int(time.time() // 60) - MINUTES + 1
    files, pages = [0] * MINUTES, [0.0] * MINUTES
    recent = select(Activity).where(Activity.line == line, col(Activity.minute).between(first, first + MINUTES - 1))
    for row in session.exec(recent):
        files[row.minute - first], pages[row.minute - first] = row.files, row.pages
    return files, pages


def mean_seconds(session: Session) -> dict[str, float]:
    """What a job of each step has taken so far."""
    seconds = counters.totals(session, "job_seconds")
    return {step: seconds.get(step, 0) / count for step, count in jobs_done(session).items() if count}


def seconds_to_finish(
    backlog: Iterable[Backlog], steps: Sequence[str], means: Mapping[str, float], workers: Sequence[Worker]
) -> float | None:
    """What a line's backlog would take with the workers to itself. None if a step has no worker or was never timed."""
    total = 0.0
    for part in (part for part in backlog if part.state in (JobState.QUEUED, JobState.RUNNING)):
        # A file that is still to be taken in stands for a page with all its steps ahead of it.
        for step in [part.step, *_page_steps(steps)] if part.step == "intake" else [part.step]:
            processes = sum(worker.processes for worker in workers if step in worker.steps)
            if not processes or step not in means:
                return None
            total += part.jobs * means[step] / min(processes, part.jobs)
    return total


def _page_steps(steps: Sequence[str]) -> list[str]:
    return [step for step in steps if STEPS[step].scope == "page"]
