"""Commands that export the lists of the shelf lines."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .groups import Batches, Target, export
from .home import open_store, settings
from .output import warn, write_file, write_sheet

if TYPE_CHECKING:
    from ..exports.shelves.lists import PassList
    from ..store.shelves.flags import Replacement

LocationOption = Annotated[str | None, typer.Option(help="Only this location.")]


@export.command()
def replacements(batches: Batches = None, to: Target = None, location: LocationOption = None) -> None:
    """The labels to replace, in walking order, as CSV, XLSX or PDF."""
    from ..exports.shelves.lists import replacement_sheet

    listed = _replacements(batches, location)
    if to and to.suffix.lower() == ".pdf":
        from ..exports.shelves.fonts import fonts_of
        from ..exports.shelves.printed import replacement_pdf

        write_file(replacement_pdf(listed, open_store().derived, fonts_of(settings())), to)
    else:
        write_sheet(replacement_sheet(listed, open_store().derived), to)


@export.command()
def labels(
    to: Annotated[Path, typer.Option("--to", "-o", help="The PDF to write.")],
    batches: Batches = None,
    location: LocationOption = None,
    skip: Annotated[int, typer.Option(min=0, help="Labels already used on the first sheet.")] = 0,
) -> None:
    """New labels to print for the replacement list, where the catalogue or a person gave the call number."""
    from ..exports.shelves.label_sheet import NO_SURE_NUMBER_ADVICE, labels_for

    listed = _replacements(batches, location)
    write_file(labels_for(listed, settings(), skip), to)
    if unsure := sum(not flagged.label_text for flagged in listed):
        warn(f"{unsure} flagged books are left out, having no sure call number. {NO_SURE_NUMBER_ADVICE}")


@export.command()
def books(batches: Batches = None, to: Target = None, location: LocationOption = None) -> None:
    """Every book of the passes, once each. Default: the newest pass of each location."""
    _write_list("books", batches, to, location)


@export.command()
def misplaced(batches: Batches = None, to: Target = None, location: LocationOption = None) -> None:
    """Misplaced books, with where each belongs. Default: the newest pass of each location."""
    _write_list("misplaced", batches, to, location)


@export.command("not-seen")
def not_seen(batches: Batches = None, to: Target = None, location: LocationOption = None) -> None:
    """Holdings that were expected and not recognised. Default: the newest pass of each location."""
    _write_list("not-seen", batches, to, location)


@export.command()
def discrepancies(batches: Batches = None, to: Target = None, location: LocationOption = None) -> None:
    """Books on the shelf that the catalogue has as on loan, lost or of another location."""
    _write_list("discrepancies", batches, to, location)


@export.command()
def retakes(batches: Batches = None, to: Target = None, location: LocationOption = None) -> None:
    """Stretches to photograph again: blurred frames, and breaks in the overlap."""
    _write_list("retakes", batches, to, location)


def _write_list(name: PassList, names: list[str] | None, to: Path | None, location: str | None) -> None:
    from ..exports.shelves.lists import pass_sheet
    from ..store.shelves.report import chosen_passes

    store = open_store()
    with store.read() as session:
        write_sheet(pass_sheet(session, name, chosen_passes(session, _batch_ids(names), location), store.derived), to)


def _batch_ids(names: list[str] | None) -> list[int] | None:
    from ..store.batches import find_batch

    with open_store().read() as session:
        return [find_batch(session, name).id for name in names] if names else None


def _replacements(names: list[str] | None, location: str | None) -> list[Replacement]:
    from ..store.shelves.flags import replacement_list

    with open_store().read() as session:
        return replacement_list(session, location=location, batch_ids=_batch_ids(names))
