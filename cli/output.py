"""What commands print: tables for people, lines of JSON for programs."""

import codecs
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from ..core.errors import BadInput, BadSettings, FoliolineError, Unavailable

if TYPE_CHECKING:
    from ..exports.sheets import Sheet

type Fields = Mapping[str, Any]  # may hold dataclasses, boxes, dates and paths

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")  # would steer a terminal, or cannot be printed


def printable(value: object) -> str:
    return CONTROL.sub("\ufffd", "" if value is None else str(value))


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def explained() -> Iterator[None]:
    """Turns what the system and the database refuse into errors that say what to do."""
    try:
        yield
    except FoliolineError:
        raise
    except OSError as error:
        raise Unavailable(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.") from error
    except Exception as error:
        from sqlalchemy.exc import DatabaseError

        from ..store.database import OUTAGES

        # A plain DatabaseError is SQLite's word for a file that is damaged or is no database.
        if isinstance(error, OUTAGES) or type(error) is DatabaseError:
            cause = str(error.orig).strip().splitlines()[0]
            raise Unavailable(f"The database cannot be used: {cause}. Check database_url and the server.") from error
        raise


def print_json(fields: Fields) -> None:
    from pydantic_core import to_jsonable_python

    print(_escaped(json.dumps(fields, default=to_jsonable_python, ensure_ascii=False)), flush=True)


def print_json_pieces(pieces: Iterable[bytes]) -> None:
    """One line of JSON that is too large to hold. A piece may end within a character."""
    for text in codecs.iterdecode(pieces, "utf-8"):
        sys.stdout.write(_escaped(text))
    print(flush=True)


def _escaped(line: str) -> str:
    """JSON allows these raw, but some readers end a line at them, and a lone surrogate cannot be printed."""
    if line.isascii():
        return line
    return re.sub("[\x85\u2028\u2029\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):04x}", line)


def table(title: str | None, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    if title:
        say(title)
    grid = Table(*(Column(name, overflow="fold") for name in header), box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        grid.add_row(*(Text(f"{cell:.2f}" if isinstance(cell, float) else printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 160).print(grid, "")


def progress[T](items: Sequence[T], doing: str) -> Iterator[T]:
    """The items, with a progress bar on a terminal."""
    if len(items) < 2 or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        yield from bar.track(items, description=doing)


def each[T](
    inputs: Sequence[T],
    analyse: Callable[[T], Fields],
    show: Callable[[str, Fields], None],
    *,
    as_json: bool,
    dump: Callable[[Fields], None] = print_json,
) -> None:
    """Analyse and print each input in turn. One that fails is reported, and the rest go on."""
    failed = False
    for item in progress(inputs, "Working"):
        try:
            with explained():
                fields = analyse(item)
        except BadSettings:
            raise
        except FoliolineError as error:
            failed = True
            if as_json:
                print_json({"file": str(item), "error": str(error)})
            else:
                warn(str(error))
            continue
        if as_json:
            dump({"file": str(item), **fields})
        else:
            show(str(item), fields)
    if failed:
        raise typer.Exit(1)


def write_file(data: bytes, target: Path | None) -> None:
    """To the file, or else to standard output."""
    if target is None:
        sys.stdout.buffer.write(data)
        return
    try:
        target.write_bytes(data)
    except OSError as error:
        raise BadInput(f"{target} cannot be written: {error.strerror}.") from error
    warn(f"Wrote {target}")


def write_sheet(sheet: Sheet, target: Path | None) -> None:
    from ..exports.sheets import as_csv, rendered

    write_file(rendered(sheet, target.suffix) if target else as_csv(sheet).removeprefix("\ufeff".encode()), target)
