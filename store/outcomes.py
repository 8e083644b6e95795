"""How a job ends: done, failed, or set aside with its file. Each is one transaction, valid only under the lease."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from ..core.errors import DamagedFile
from ..core.steps import STEPS
from . import counters, ledger, progress
from .delivery.events import announce
from .store import Save
from .tables import Batch, File, Job, JobState, Page

DURATION_BUCKETS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, float("inf"))  # seconds
PAGE_STEPS = [step.name for step in STEPS.values() if step.scope == "page"]


def finish(session: Session, job: Job, save: Save, seconds: float) -> bool:
    """Save the result, queue what follows and mark the job done; or do nothing, if the lease was lost."""
    progress.take_turn(session, job.batch_id)
    if not ledger.mark_done(session, job):
        return False
    save(session)
    if not ledger.has_more(session, job):  # nothing can follow before the last job of a step
        progress.advance(session, progress.lock(session, job.batch_id))
    bucket = next(bound for bound in DURATION_BUCKETS if seconds <= bound)
    counters.add(session, {("jobs_done", f"{job.step} {bucket}"): 1, ("job_seconds", job.step): seconds})
    return True


def fail(session: Session, job: Job, reason: str, message: str, *, hopeless: bool = False) -> None:
    """Count a failed attempt. The last one, or a hopeless one, sets the job aside."""
    batch = progress.lock(session, job.batch_id)
    final = hopeless or job.attempts >= ledger.MAX_ATTEMPTS
    if not ledger.mark_failed(session, job, reason, message, final=final):
        return
    if final:
        file = file_of(session, job)
        announce(session, "failed", batch, step=job.step, file=file and file.name, reason=reason, message=message)
        if file and (reason == DamagedFile.reason or job.step == "intake"):
            _set_aside(session, batch, file, reason, message)
            progress.forget(session, batch, "intake")  # what is queued for the batch would go ahead without the file
    progress.advance(session, batch)
    counters.add(session, {("failures", f"{job.step} {reason}"): 1})


def file_of(session: Session, job: Job) -> File | None:
    match STEPS[job.step].scope:
        case "file":
            return session.get(File, job.subject)
        case "page":
            return session.exec(select(File).join(Page).where(Page.id == job.subject)).first()
    return None


def _set_aside(session: Session, batch: Batch, file: File, reason: str, message: str) -> None:
    """Whichever step met the damage, the file's intake job carries it: one problem, and one thing to retry."""
    file.damaged = True
    drop_page_jobs(session, session.exec(select(Page.id).where(Page.file_id == file.id)).all())
    # An intake that is already queued again means that a new copy has arrived.
    ledger.revoke(session, batch, "intake", file.id, reason, message)


def drop_page_jobs(session: Session, pages: Sequence[int]) -> None:
    ledger.drop(session, col(Job.step).in_(PAGE_STEPS), col(Job.subject).in_(pages))


def retry(session: Session, batch_id: int) -> int:
    """Queue a batch's failed and waiting jobs afresh, and return how many there were."""
    batch: Batch = progress.lock(session, batch_id)
    stuck = col(Job.state).in_((JobState.FAILED, JobState.WAITING))
    jobs = session.exec(select(Job).where(Job.batch_id == batch_id, stuck)).all()
    for step in {job.step for job in jobs}:
        ledger.enqueue(session, batch, step, [job.subject for job in jobs if job.step == step])
        progress.forget(session, batch, *(s.name for s in STEPS.values() if step in s.after))
    progress.advance(session, batch)
    return len(jobs)
