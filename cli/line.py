"""Commands that run the line and steer it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import BadInput
from ..core.steps import STEPS
from .groups import Batches, app
from .home import open_store, person
from .output import say, table

if TYPE_CHECKING:
    from ..store.store import Store

Steps = Annotated[list[str] | None, typer.Option("--step", "--steps", help="Repeat it, or separate names by commas.")]
LineName = Annotated[str, typer.Argument(metavar="LINE")]


def step_names(given: list[str] | None) -> list[str]:
    names = [name.strip().lower() for text in given or () for name in text.split(",")]
    if unknown := [name for name in names if name not in STEPS]:
        raise BadInput(f"There is no step named {unknown[0]}. The steps are {', '.join(STEPS)}.")
    return names


@app.command()
def init() -> None:
    """Create the home with its settings, database and inboxes."""
    settings = open_store().settings
    say(f"Settings: {settings.home / 'folioline.toml'}")
    for name, line in settings.lines.items():
        say(f"Line {name} ({line.kind}): {settings.inbox(name)}")
    say(f"Deliveries: {settings.path(settings.outbox)}")


@app.command("settings")
def list_settings() -> None:
    """List every setting with its default and meaning."""
    from ..core.settings import Settings
    from ..core.settings.reference import entries

    table(None, ["setting", "default", "meaning"], entries(Settings))


@app.command()
def run(
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Take what is in the inboxes as complete, work it off, and exit.")
    ] = False,
) -> None:
    """Run the whole line: watcher, dispatcher, workers, metrics and review desk."""
    from ..daemon.line import run_line

    if until_idle:
        from .results import print_status

        work_until_idle(open_store())
        print_status(open_store())
    else:
        run_line(open_store())


def work_until_idle(store: Store) -> None:
    from ..daemon.line import run_until_idle

    with _progress_bar(store) as update:
        if not run_until_idle(store, update):
            raise typer.Exit(130)


@contextmanager
def _progress_bar(store: Store) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import Progress

    from ..store.status import backlog, jobs_done

    def counts() -> tuple[int, int]:
        with store.read() as session:
            left = sum(part.jobs for part in backlog(session) if part.state in ("queued", "running"))
            return jobs_done(session).total(), left

    def update() -> None:
        if console.is_terminal:
            done, left = counts()
            bar.update(task, completed=done - before, total=done - before + left)

    console, before = Console(stderr=True), counts()[0]
    with Progress(console=console, transient=True, redirect_stderr=False, disable=not console.is_terminal) as bar:
        task = bar.add_task("Working", total=None)
        yield update


@app.command()
def worker(
    steps: Steps = None,
    processes: Annotated[int | None, typer.Option(min=1, help="Default: the setting workers.processes.")] = None,
    shelves: Annotated[bool, typer.Option("--shelves", help="Keep them free for shelf photos.")] = False,
) -> None:
    """Add workers, on this host or another, for every step or the named ones."""
    from ..daemon.line import run_workers

    if shelves and steps:
        raise BadInput("--shelves chooses the steps itself. Leave out --steps.")
    chosen, store = step_names(steps) or list(STEPS), open_store()
    run_workers(store, chosen, processes or store.settings.workers.processes or 1, for_shelves=shelves)


@app.command()
def retry(batches: Batches = None) -> None:
    """Queue failed and waiting jobs again."""
    from ..store import outcomes
    from ..store.batches import find_batch, stuck_batches

    store, count = open_store(), 0
    with store.read() as session:
        chosen = [find_batch(session, name).id for name in batches] if batches else stuck_batches(session)
    for batch_id in chosen:
        with store.write() as session:
            count += outcomes.retry(session, batch_id)
    say(f"Jobs queued again: {count}")


@app.command()
def complete(batches: Annotated[list[str], typer.Argument(metavar="BATCH...")]) -> None:
    """Say that no more pages will come, as a COMPLETE file would, and that a batch's files are as they should be."""
    from ..store.batches import find_batch
    from ..store.desk.decisions import declare_complete

    with open_store().write() as session:
        for name in batches:
            declare_complete(session, find_batch(session, name).id, who=person())


@app.command()
def discard(
    batches: Annotated[list[str], typer.Argument(metavar="BATCH...")],
    missing: Annotated[bool, typer.Option("--missing", help="Drop only the pages whose files have left.")] = False,
) -> None:
    """Forget an unfinished batch that came by mistake and has been taken out of the inbox."""
    from ..store import masters
    from ..store.batches import find_batch

    store = open_store()
    with store.write() as session:
        for batch in [find_batch(session, name) for name in batches]:
            gone = store.missing_files(session, batch)
            if missing:
                gone = masters.drop_files(session, batch.id, gone)
            else:
                masters.discard(session, batch.id)
            say(f"Files dropped from {batch.name}: {len(gone)}")


@app.command()
def pause(line: LineName) -> None:
    """Stop taking files and starting jobs on a line. Jobs in hand finish."""
    _set_paused(line, paused=True)


@app.command()
def resume(line: LineName) -> None:
    """Start a paused line again."""
    _set_paused(line, paused=False)


def _set_paused(line: str, *, paused: bool) -> None:
    from ..store.lines import set_paused

    store = open_store()
    store.settings.line(line)
    with store.write() as session:
        set_paused(session, line, paused)
    say(f"{line} is {'paused' if paused else 'running'}.")


@app.command()
def reprocess(
    batches: Batches = None,
    steps: Steps = None,
    outdated: Annotated[bool, typer.Option("--outdated", help="Only results from another model than today's.")] = False,
) -> None:
    """Analyse batches again, under their line's present settings. People's decisions are kept."""
    from ..workers.reprocessing import reprocess_batches

    if not (batches or steps or outdated):
        raise BadInput("Say what to reprocess: name batches, --step or --outdated.")
    count = reprocess_batches(open_store(), batches or [], step_names(steps), only_outdated=outdated)
    say(f"Batches queued again: {count}")
