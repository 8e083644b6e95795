"""Commands that list decisions and take them back."""

from typing import TYPE_CHECKING, Annotated

import typer

from .groups import Json, group
from .home import open_store, person
from .output import print_json, say, table

if TYPE_CHECKING:
    from ..store.tables import Decision

decisions = group("decisions", "List people's decisions, and undo or redo your own.")

Number = Annotated[
    int | None, typer.Argument(min=1, max=2**31 - 1, metavar="[ID]", help="From `decisions list`. Default: your last.")
]


@decisions.command("list")
def list_decisions(
    batch: Annotated[str | None, typer.Option(help="Only this batch's, by name, line/name or #id.")] = None,
    most: Annotated[int, typer.Option(min=1, max=2**31 - 1, help="How many to list.")] = 50,
    as_json: Json = False,
) -> None:
    """List who decided what and when, newest first."""
    from ..store.batches import find_batch
    from ..store.desk.queries import latest_decisions

    with open_store().read() as session:
        found = latest_decisions(session, find_batch(session, batch).id if batch else None, before=0, most=most)
    if as_json:
        for decision in found:
            print_json(decision.model_dump(exclude={"before", "delivered"}))
        return
    rows = [(one.id, f"{one.at.astimezone():%Y-%m-%d %H:%M}", one.who, _about(one), _note(one)) for one in found]
    table(None, ["id", "when", "who", "about", ""], rows)


@decisions.command()
def undo(number: Number = None) -> None:
    """Take back a decision of your own. A delivery that it released is withdrawn."""
    from ..store import undoing

    with open_store().write() as session:
        first, *_ = undoing.undo(session, who=person(), decision_id=number)
    say(f"Undid decision {first.id}: {_about(first)}.")


@decisions.command()
def redo(number: Number = None) -> None:
    """Make a decision that you have undone stand again."""
    from ..store import undoing

    with open_store().write() as session:
        first, *_ = undoing.redo(session, who=person(), decision_id=number)
    say(f"Redid decision {first.id}: {_about(first)}.")


def _about(decision: Decision) -> str:
    return f"{decision.kind} in #{decision.batch_id}" if decision.batch_id else f"{decision.kind} {decision.subject}"


def _note(decision: Decision) -> str:
    if decision.restores is not None:
        return "an undo or redo"
    return "undone" if decision.undone_by else ""
