"""How the lines are doing."""

from dataclasses import dataclass

from fastapi import APIRouter

from ...core.errors import NotFound
from ...core.settings.lines import Line
from ...store import counters, lines, reports, status
from ...store.desk import activity
from ...store.store import Store
from ...store.tables import JobState
from ..access import ADMINS, TheStore
from .common import Body

router = APIRouter(tags=["Lines"])


@dataclass(frozen=True)
class LineView:
    name: str
    kind: str
    paused: bool
    files: int  # ever taken in
    files_by_minute: list[int]  # that arrived in the last hour
    pages_by_minute: list[float]  # that were analysed
    backlog: dict[str, int]  # jobs by step
    problems: int
    seconds_to_finish: float | None  # None while nothing works on it, or a step has never been timed
    batches: dict[str, int]  # by state, without those that are done


@dataclass(frozen=True)
class Overview:
    lines: list[LineView]
    workers: int  # processes
    problems: list[status.Problem]
    pending: list[status.Pending]


@dataclass(frozen=True)
class Waiting:
    bundles: int
    labels: int
    impressions: int
    scans: int


class Pausing(Body):
    paused: bool


@router.get("/overview")
def overview(store: TheStore) -> Overview:
    """Each line's intake, throughput, backlog and time to finish, with the problems."""
    with store.read() as session:
        backlog, batches = status.backlog(session), status.batch_counts(session)
        seen, states = counters.totals(session, "files_seen"), lines.line_statuses(session)
        means, workers = activity.mean_seconds(session), lines.live_workers(session)
        problems, views = status.problems(session), []
        for name, line in store.settings.lines.items():
            own = [part for part in backlog if part.line == name]
            paused = name in states and states[name].paused
            files, pages = activity.last_hour(session, name)
            views.append(
                LineView(
                    name=name,
                    kind=line.kind,
                    paused=paused,
                    files=int(seen.get(name, 0)),
                    files_by_minute=files,
                    pages_by_minute=pages,
                    backlog=_by_step(own),
                    problems=sum(problem.file.partition("/")[0] == name for problem in problems),
                    seconds_to_finish=activity.seconds_to_finish(own, line.steps, means, [] if paused else workers),
                    batches={state: count for (on, state), count in batches.items() if on == name},
                )
            )
        processes = sum(worker.processes for worker in workers)
        return Overview(views, processes, problems, status.pending(session))


def _by_step(backlog: list[status.Backlog]) -> dict[str, int]:
    jobs: dict[str, int] = {}
    for part in backlog:
        if part.state != JobState.FAILED:
            jobs[part.step] = jobs.get(part.step, 0) + part.jobs
    return jobs


@router.get("/waiting")
def waiting(store: TheStore) -> Waiting:
    """How many bundles, labels, impressions and scans wait for a person."""
    with store.read() as session:
        gauges = reports.gauges(session)
    names = ("bundles_awaiting_review", "labels_flagged", "impressions_awaiting_review", "scans_awaiting_review")
    return Waiting(*(gauges[name] for name in names))


@router.put("/lines/{line}/paused", status_code=204, dependencies=[ADMINS])
def pause(store: TheStore, line: str, given: Pausing) -> None:
    """Pause a line, or start it again. For admins."""
    find_line(store, line)
    with store.write() as session:
        lines.set_paused(session, line, given.paused)


def find_line(store: Store, name: str) -> Line:
    if name not in store.settings.lines:
        raise NotFound(f"There is no line named {name}. The lines are {', '.join(store.settings.lines)}.")
    return store.settings.lines[name]
