"""Commands for shelf photos and call numbers."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.call_numbers import Scheme, guess_scheme, shelf_sorted
from ..core.errors import BadInput
from .groups import Batches, Json, Language, Target, app, export, group
from .home import open_store, person, settings
from .output import Fields, each, progress, say, table, warn, write_file, write_sheet

if TYPE_CHECKING:
    from sqlmodel import Session

    from ..exports.shelves.fonts import Fonts
    from ..store.shelves.flags import Replacement


shelves = group("shelves", "Holdings, cameras, corrections and flags of the shelf lines.")

SchemeOption = Annotated[Scheme | None, typer.Option(case_sensitive=False, help="Default: the setting, or a guess.")]
Photos = Annotated[list[Path], typer.Argument(metavar="PHOTO...")]
LocationOption = Annotated[str | None, typer.Option(help="Only this location.")]


@app.command()
def shelf(
    photos: Photos,
    scheme: SchemeOption = None,
    language: Language = None,
    catalogue: Annotated[Path | None, typer.Option(help="CSV, XLSX or MARC. Default: the imported holdings.")] = None,
    camera: Annotated[str | None, typer.Option(help="The calibrated camera that took the photos.")] = None,
    as_json: Json = False,
) -> None:
    """Find, grade and read the labels on shelf photos, and check the books' order."""
    from ..analysis.shelves.photos import analyse_photo, engine_if_any, place_photo
    from ..analysis.shelves.taught import catalogue_of, grader_of, light_of
    from ..core.call_numbers.catalogue import read_holdings
    from ..core.images import decode
    from ..core.results.shelves import label_fields, photo_fields
    from ..models.shelves.matching import Catalogue

    store, scheme = open_store(), scheme or settings().shelves.scheme
    holdings = Catalogue(read_holdings(catalogue), scheme) if catalogue else catalogue_of(store, scheme)
    light, engine = light_of(store, camera), engine_if_any(settings(), language)

    def analyse(photo: Path) -> Fields:
        labels = analyse_photo(decode(photo).pixels, grader_of(store), engine, scheme, light)
        fields = list(map(label_fields, labels, place_photo(labels, scheme, holdings), strict=False))
        return photo_fields(fields, engine.name if engine else None)

    each(photos, analyse, print_result, as_json=as_json)


def print_result(name: str, fields: Fields) -> None:
    labels = sorted([*fields["labels"], *fields["bare_spines"]], key=lambda label: (label["row"], label["box"][0]))
    rows = [(label["row"], label["text"], label["confidence"], label["age"], _remarks(label)) for label in labels]
    table(f"{name}: {len(fields['labels'])} labels", ("shelf", "call number", "confidence", "age", "remarks"), rows)


def _remarks(label: Fields) -> str:
    where = " and ".join(
        f"{side} {label[f'belongs_{side}']}" for side in ("after", "before") if label[f"belongs_{side}"]
    )
    remarks = (
        *label["defects"],
        label["obstacle"],
        label["misplaced"] and f"misplaced: belongs {where}",
        label["title"],
    )
    return "; ".join(filter(None, remarks))


@app.command()
def sort(
    scheme: SchemeOption = None,
    prefixes: Annotated[bool, typer.Option(help="Give each prefix, such as REF, a sequence of its own.")] = True,
) -> None:
    """Print the call numbers on standard input, one to a line, in shelf order."""
    from ..core.typed_files import as_text, read_stream

    text = as_text(read_stream(sys.stdin.buffer, "The input"), "The input")
    numbers = [line for line in text.splitlines() if line.strip()]
    scheme = scheme or settings().shelves.scheme or guess_scheme(numbers)
    if numbers:
        say("\n".join(shelf_sorted(numbers, scheme, prefixes=prefixes)))


@shelves.command("import")
def import_holdings(
    file: Annotated[Path, typer.Argument(help="CSV, XLSX or MARC, with call number, barcode, title and location.")],
    name: Annotated[str, typer.Option(help="Holdings imported under this name before are replaced.")] = "catalogue",
) -> None:
    """Import a catalogue export, and match the newest pass of each location to it."""
    from ..core.call_numbers.catalogue import read_holdings
    from ..store.progress import redo
    from ..store.shelves.holdings import holdings_by_source, replace_holdings
    from ..store.shelves.report import newest_passes

    holdings = read_holdings(file)
    with open_store().write() as session:
        replace_holdings(session, name, holdings)
        for batch_id in sorted(newest_passes(session)):
            redo(session, batch_id, "order")
        table(f"Imported {len(holdings):,} holdings.", ("name", "holdings"), holdings_by_source(session).items())


@shelves.command()
def calibrate(camera: str, photos: Photos) -> None:
    """Measure how new labels look to a camera whose lamp and white balance are fixed."""
    from ..analysis.shelves.photos import calibrated
    from ..core.images import decode

    measured = calibrated(camera, (decode(photo).pixels for photo in progress(photos, "Measuring")))
    with open_store().write() as session:
        session.merge(measured)
    say(f'Calibrated on {measured.labels} labels. Give its line the setting camera = "{camera}".')


@shelves.command()
def correct(
    label: Annotated[int, typer.Argument(help="The label's id, from `show --json`.", min=1, max=2**31 - 1)],
    age: Annotated[str | None, typer.Option(help="none, slight or severe.")] = None,
    text: Annotated[str | None, typer.Option(help="The call number.")] = None,
) -> None:
    """Confirm or correct a label's grade or reading."""
    from ..store.shelves.labels import correct_grade, correct_reading

    if age is None and text is None:
        raise BadInput("Give --age, --text or both.")
    with open_store().write() as session:
        if age is not None:
            correct_grade(session, label, age or None, who=person())
        if text is not None:
            correct_reading(session, label, text, who=person())


@shelves.command()
def close(
    flags: Annotated[
        list[int], typer.Argument(metavar="FLAG...", help="From the replacement list.", min=1, max=2**31 - 1)
    ],
    dismiss: Annotated[bool, typer.Option("--dismiss", help="The label was not replaced, and will do.")] = False,
) -> None:
    """Record that flagged labels have been replaced."""
    from ..store.shelves import flags as flagged

    with open_store().write() as session:
        for flag in flags:
            (flagged.dismiss if dismiss else flagged.mark_replaced)(session, flag, who=person())


@shelves.command()
def history(call_number: str) -> None:
    """Show how a book's label looked in each pass."""
    from ..store.shelves import books
    from ..store.tables import Batch

    with open_store().read() as session:
        rows = [
            (
                book.id,
                session.get_one(Batch, seen.batch_id).created_at.date(),
                seen.location,
                seen.age,
                ", ".join(seen.defects),
            )
            for book in books.books_numbered(session, call_number)
            for seen in books.history(session, book.id)
        ]
    table(call_number, ("book", "date", "location", "age", "defects"), rows)


@export.command()
def replacements(batches: Batches = None, to: Target = None, location: LocationOption = None) -> None:
    """The labels to replace, in walking order, as CSV, XLSX or PDF."""
    from ..exports.shelves.lists import replacement_sheet

    listed = _replacements(batches, location)
    if to and to.suffix.lower() == ".pdf":
        from ..exports.shelves.printed import replacement_pdf

        write_file(replacement_pdf(listed, open_store().derived, _fonts()), to)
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
    from ..exports.shelves.label_sheet import label_sheet

    listed = _replacements(batches, location)
    numbers = [flagged.label_text for flagged in listed if flagged.label_text]
    advice = "Import the catalogue, or type their call numbers at the desk."
    if not numbers:
        raise BadInput(f"No flagged book has a known call number. {advice}" if listed else "No label needs replacing.")
    if len(numbers) < len(listed):
        warn(f"{len(listed) - len(numbers)} flagged books are left out, having no sure call number. {advice}")
    write_file(label_sheet(numbers, settings().shelves.stock, _fonts(), skip), to)


@export.command()
def books(batches: Batches = None, to: Target = None) -> None:
    """Every book of the passes, once each. Default: the newest pass of each location."""
    from ..exports.shelves.lists import books_sheet
    from ..store.shelves.report import sightings_of

    write_sheet(books_sheet(_of_passes(sightings_of, batches), open_store().derived), to)


@export.command()
def misplaced(batches: Batches = None, to: Target = None) -> None:
    """Misplaced books, with where each belongs. Default: the newest pass of each location."""
    from ..exports.shelves.lists import misplaced_sheet
    from ..store.shelves.report import sightings_of

    write_sheet(misplaced_sheet(_of_passes(sightings_of, batches), open_store().derived), to)


@export.command("not-seen")
def not_seen(batches: Batches = None, to: Target = None) -> None:
    """Holdings that were expected and not recognised. Default: the newest pass of each location."""
    from ..exports.shelves.lists import not_seen_sheet
    from ..store.shelves.report import not_seen_in

    write_sheet(not_seen_sheet(_of_passes(not_seen_in, batches)), to)


def _of_passes[T](query: Callable[[Session, list[int]], T], names: list[str] | None) -> T:
    from ..store.batches import find_batch
    from ..store.shelves.report import newest_passes

    with open_store().read() as session:
        return query(session, [find_batch(session, name).id for name in names] if names else newest_passes(session))


def _replacements(names: list[str] | None, location: str | None) -> list[Replacement]:
    from ..store.batches import find_batch
    from ..store.shelves.flags import replacement_list

    with open_store().read() as session:
        batch_ids = [find_batch(session, name).id for name in names] if names else None
        return replacement_list(session, location=location, batch_ids=batch_ids)


def _fonts() -> Fonts:
    from ..exports.shelves.fonts import Fonts

    font = settings().shelves.font
    return Fonts(settings().path(font) if font else None)
