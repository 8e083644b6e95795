"""Commands that show what is stored."""

from dataclasses import asdict
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import BadInput
from .groups import Json, app
from .home import open_store
from .output import Fields, each, print_json, print_json_pieces, printable, say, table

if TYPE_CHECKING:
    from ..store.store import Store

OPENING_LETTERS = 70


@app.command()
def status(as_json: Json = False) -> None:
    """Count files and jobs, and list what needs a person."""
    print_status(open_store(), as_json=as_json)


def print_status(store: Store, *, as_json: bool = False) -> None:
    from ..store.status import status

    with store.read() as session:
        now = status(session)
    if as_json:
        print_json(asdict(now))
        return
    table(None, ["files", *now.jobs, "workers"], [[now.files, *now.jobs.values(), now.workers]])
    if now.paused:
        say(f"Paused: {', '.join(now.paused)}")
    if now.problems:
        table("Problems", ["file", "reason"], [(problem.file, problem.reason) for problem in now.problems])
    if now.pending:
        table("Waiting for a person", ["batch", "reason"], [(item.batch, item.reason) for item in now.pending])


@app.command()
def batches(
    line: Annotated[str | None, typer.Option(help="Only this line's.")] = None,
    state: Annotated[str | None, typer.Option(help="receiving, working, held, waiting or done.")] = None,
    most: Annotated[int, typer.Option(min=1, max=2**31 - 1, help="How many to list.")] = 50,
    as_json: Json = False,
) -> None:
    """List batches, newest first."""
    from ..store.batches import list_batches
    from ..store.tables import BatchState

    if state and (state := state.lower()) not in list(BatchState):
        raise BadInput(f"There is no state named {state}. The states are {', '.join(BatchState)}.")
    columns = ["id", "line", "name", "pages", "state"]
    with open_store().read() as session:
        found = list_batches(session, line=line, state=state, most=most)
        if line and not list_batches(session, line=line, most=1):  # a line may have left the settings since
            open_store().settings.line(line)
    rows = [[getattr(batch, column) for column in columns] for batch in found]
    if not as_json:
        table(None, columns, rows)
        return
    for row in rows:
        print_json(dict(zip(columns, row, strict=True)))


@app.command()
def show(
    names: Annotated[list[str], typer.Argument(metavar="BATCH...", help="By name, line/name or #id.")],
    as_json: Json = False,
) -> None:
    """Print what is stored for each batch."""
    from ..store.batches import find_batch
    from ..store.reports import batch_report

    def report(name: str) -> Fields:
        with open_store().read() as session:
            batch = find_batch(session, name)
        return batch_report(open_store(), batch)

    each(names, report, print_batch, as_json=as_json, dump=_print_report)


def _print_report(fields: Fields) -> None:
    from ..store.reports import as_json

    print_json_pieces(as_json(open_store(), {**fields, "file": printable(fields["file"])}))


def print_batch(_: str, batch: Fields) -> None:
    from . import newspapers, scans, shelves, stamps, text

    say(f"== {batch['line']}/{batch['name']} (#{batch['id']}): {batch['state']}, pages: {batch['pages']}")
    for problem in batch["problems"]:
        say(f"{problem.file}: {problem.reason}")
    if batch.get("fronts"):
        newspapers.print_result(batch["name"], batch)
    rows, checked, last_read = [], [], None
    for result in batch["results"]:  # they come one at a time, and only once
        checked.append({"file": result["file"], "numbers": [], "remarks": [], **result.get("scan", {})})
        for key, module in (("labels", shelves), ("stamps", stamps)):
            if result.get(key):
                module.print_result(result["file"], result)
        if "lines" in result:
            opening = shorten(result["text"][: 3 * OPENING_LETTERS], OPENING_LETTERS)
            rows.append((result["page"], result["file"], len(result["lines"]), opening))
            last_read = result
    scans.print_remarks(checked)
    if last_read and len(rows) == 1:
        text.print_result(last_read["file"], last_read)
    elif rows:
        table("Text (--json has all of it)", ["page", "file", "lines", "begins"], rows)
    for delivery in batch["deliveries"]:
        say(f"Delivered: {batch['line']}/{delivery['name']}")
    say()
