"""Reads a catalogue's export of its holdings: a table, or MARC records."""

import re
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path

from ..errors import BadInput
from ..tables import folded_heading
from ..typed_files import read_bytes
from .item_records import is_marc, read_item_records
from .item_tables import HEADINGS, read_item_table
from .items import CatalogueExport
from .schemes import guess_scheme

WITHOUT_ZEROS = re.compile(r"\d\d?\.\d+")  # what a spreadsheet makes of 005.133
MOST_NAMED = 5  # rows or statuses in one line of the report


def read_export(path: Path, columns: Iterable[str] = ()) -> CatalogueExport:
    """`columns` are as `--column` takes them: DETAIL=HEADING, or in a MARC file DETAIL=949a."""
    named = dict(map(_named, columns))
    if is_marc(data := read_bytes(path)):
        export = read_item_records(data, path.name, named)
    else:
        del data  # it can be hundreds of megabytes
        export = read_item_table(path, named)
    if not export.holdings:
        problem = f"{path.name} lists no call numbers. Export the items with their call numbers."
        raise BadInput(" ".join([problem, *export.notes]))
    export.notes += _doubts(export)
    return export


def report(export: CatalogueExport) -> list[str]:
    """What was read, taken and left out, in sentences."""
    taken = len(export.holdings)
    sources = "; ".join(f"{detail} from {' or '.join(headings)}" for detail, headings in export.used.items())
    return [
        f"Read {export.read:,}, took {taken:,} and left out {export.read - taken:,}.",
        *(
            f"Left out {len(rows):,} with the reason: {reason} ({_some(rows)})."
            for reason, rows in export.left_out.items()
        ),
        *([f"Took {sources}."] if sources else []),
        *export.notes,
    ]


def _some(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + ", …" * (len(names) > MOST_NAMED)


def _named(column: str) -> tuple[str, str]:
    """A heading alone is the call number's."""
    detail, _, heading = (
        part.strip() for part in (column if "=" in column else f"call_number={column}").partition("=")
    )
    details = {folded_heading(known): known for known in HEADINGS}
    if folded_heading(detail) not in details or not heading:
        raise BadInput(f"--column {column} is not DETAIL=HEADING. The details are {', '.join(HEADINGS)}.")
    return details[folded_heading(detail)], heading


def _doubts(export: CatalogueExport) -> list[str]:
    doubts, numbers = [], [holding.call_number for holding in export.holdings]
    if without := sum(not holding.barcode for holding in export.holdings):
        doubts.append(f"{without:,} of the copies taken have no barcode.")
    if unknown := export.unknown_statuses:
        statuses = _some([status for status, _ in unknown.most_common()])
        doubts.append(f"{unknown.total():,} have a status that is not known, and count as having none: {statuses}.")
    # The zeros are not put back here, since 53.08 is a proper number in UDC.
    short = next(filter(WITHOUT_ZEROS.fullmatch, numbers), None)
    if short and guess_scheme(filterfalse(WITHOUT_ZEROS.fullmatch, numbers)) == "dewey":
        doubts.append(
            f"It seems to have Dewey numbers without their zeros, such as {short}. Format the column as text."
        )
    return doubts
