"""Commands for the library's holdings."""

from pathlib import Path
from typing import Annotated

import typer

from .groups import Json
from .home import open_store
from .output import print_json, say, table
from .shelves import shelves

MOST_IN_TABLE = 200  # copies; more would only scroll past


@shelves.command("import")
def import_holdings(
    file: Annotated[Path, typer.Argument(help="CSV, XLSX or MARC, with call number, barcode, title and location.")],
    name: Annotated[str, typer.Option(help="Holdings imported under this name before are replaced.")] = "catalogue",
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="DETAIL=HEADING", help="Where a detail stands, as in call_number=Cote or barcode=949i."),
    ] = None,
) -> None:
    """Import a catalogue export, and match the newest pass of each location to it."""
    from ..analysis.shelves import catalogue
    from ..core.call_numbers.catalogue import read_export, report
    from ..store.shelves.holdings import holdings_by_source

    export, store = read_export(file, column or ()), open_store()
    changes = catalogue.import_holdings(store, name, export.holdings)
    say("\n".join(report(export)))
    with store.read() as session:
        title = f"Imported {len(export.holdings):,} holdings. New or changed: {len(changes.new):,}."
        table(title, ("name", "holdings"), holdings_by_source(session).items())


@shelves.command()
def holdings(
    name: Annotated[str | None, typer.Option(help="Only those imported under this name.")] = None,
    location: Annotated[str | None, typer.Option(help="Only this location of the catalogue.")] = None,
    as_json: Json = False,
) -> None:
    """List the imported holdings, one line for each copy."""
    from itertools import islice

    from ..store.shelves.holdings import all_holdings

    with open_store().read() as session:
        copies = all_holdings(session, name, location)
        if as_json:
            for copy in copies:
                print_json(vars(copy))
            return
        header = ("barcode", "call_number", "location", "status", "title")
        table(None, header, ([getattr(copy, column) for column in header] for copy in islice(copies, MOST_IN_TABLE)))
        if next(copies, None):
            say(f"These are the first {MOST_IN_TABLE}. --json lists them all.")
