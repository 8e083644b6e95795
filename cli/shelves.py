"""Commands for shelf photos and call numbers."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..core.call_numbers import Scheme, guess_scheme, shelf_sorted
from ..core.errors import BadInput
from .groups import Json, Language, app, group
from .home import open_store, person, settings
from .output import Fields, each, progress, say, table

shelves = group("shelves", "Holdings, cameras, corrections and flags of the shelf lines.")

SchemeOption = Annotated[Scheme | None, typer.Option(case_sensitive=False, help="Default: the setting, or a guess.")]
Photos = Annotated[list[Path], typer.Argument(metavar="PHOTO...")]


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
    from ..analysis.shelves.catalogue import catalogue_of
    from ..analysis.shelves.photos import analyse_photo, engine_if_any, place_photo
    from ..analysis.shelves.taught import grader_of, light_of
    from ..core.call_numbers.catalogue import read_export
    from ..core.images import decode
    from ..core.results.shelves import label_fields, photo_fields
    from ..models.shelves.matching import Catalogue

    store, scheme = open_store(), scheme or settings().shelves.scheme
    given = Catalogue(read_export(catalogue).holdings, scheme) if catalogue else None
    imported = None if given else catalogue_of(store, scheme)
    light, engine = light_of(store, camera), engine_if_any(settings(), language)

    def analyse(photo: Path) -> Fields:
        labels = analyse_photo(decode(photo).pixels, grader_of(store), engine, scheme, light)
        holdings = imported.near(labels) if imported else given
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
        label["discrepancy"],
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
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what the grade would change.")] = False,
) -> None:
    """Confirm or correct a label's grade or reading."""
    from ..analysis.shelves.regrading import regradings
    from ..store.shelves.labels import as_grade, correct_grade, correct_reading

    if age is None and text is None:
        raise BadInput("Give --age, --text or both.")
    if (grade := as_grade(age or None)) and (others := regradings(open_store(), label, grade)):
        rows = [
            (o.label_id, o.location, o.call_number, o.age, o.new_age, "raised" if o.flagged else "closed")
            for o in others
        ]
        title = "This grade teaches the grader. If later passes see these books as before, their flags will change:"
        table(title, ("label", "location", "call number", "age", "new age", "flag"), rows)
    if dry_run:
        return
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
