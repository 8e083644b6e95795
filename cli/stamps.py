"""The stamp catalogue, and looking stamps up in it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ..core.results.stamps import MarkKind
from .groups import Batches, Json, Target, evaluate, export, group, train
from .home import open_store, person
from .output import Fields, each, print_json, progress, say, table, warn, write_sheet

stamps = group("stamps", "Keep a catalogue of ownership stamps, and find and identify them.")

Label = Annotated[str, typer.Argument(help="The stamp's label in the catalogue.")]
VERDICTS = {"doubtful": "ask a person", "unknown": "not in the catalogue", "pending": "not matched yet"}
KindOption = Annotated[
    Literal[
        "ownership", "legal-deposit", "accession", "withdrawal", "bookseller", "censor", "postal", "other", "unknown"
    ]
    | None,
    typer.Option(help="Only ownership is given as former ownership."),
]


def mark_kind(word: str | None) -> MarkKind | None:
    return MarkKind(word.replace("-", " ")) if word and word != "unknown" else None


@stamps.command("import")
def import_table(
    catalogue: Annotated[
        Path, typer.Argument(metavar="TABLE", help="CSV or XLSX with file and label, or a ZIP from `stamps export`.")
    ],
    as_json: Json = False,
) -> None:
    """Add a table's stamps to the catalogue. One picture of each is enough; importing twice changes nothing."""
    from ..analysis.stamps.importing import import_catalogue

    done = import_catalogue(open_store(), catalogue, lambda rows: progress(rows, "Importing"))
    if as_json:
        print_json({"file": str(catalogue), **vars(done)})
    else:
        for problem in done.problems:
            warn(problem)
        say(f"Pictures added: {done.added}. Already there: {done.unchanged}. Rows left out: {len(done.problems)}.")
    if done.problems:
        raise typer.Exit(1)


@stamps.command()
def match(
    crops: Annotated[list[Path], typer.Argument(metavar="CROP...", help="Pictures of one stamp each.")],
    as_json: Json = False,
) -> None:
    """Give the ten likeliest stamps of the catalogue for each picture."""
    from ..analysis.stamps import lookup
    from ..core.images import PageFile

    def analyse(crop: Path) -> Fields:
        return lookup.fields(lookup.identify(open_store(), lookup.read_crop(PageFile(crop))))

    each(crops, analyse, _print_candidates, as_json=as_json)


@stamps.command()
def find(
    pages: Annotated[list[Path], typer.Argument(metavar="PAGE...", help="Images or PDFs; every page is searched.")],
    as_json: Json = False,
) -> None:
    """Find the stamps on pages, and identify those that the catalogue has."""
    from ..analysis.stamps import lookup
    from ..core.images import pages_of

    def analyse(file: Path) -> Fields:
        store = open_store()
        return {"stamps": [{"page": p.index + 1, **stamp} for p in pages_of(file) for stamp in lookup.find(store, p)]}

    each(pages, analyse, print_result, as_json=as_json)


def print_result(name: str, fields: Fields) -> None:
    if not (found := fields.get("stamps")):
        say(f"{name}: no stamps")
        return
    rows = []
    for stamp in found:
        best = stamp["candidates"][0] if stamp["candidates"] else {}
        box = "{2} × {3} at {0}, {1}".format(*stamp["box"])
        rows.append((stamp.get("page", fields.get("page")), box, _outcome(stamp), best.get("label"), best.get("score")))
    table(name, ("Page", "Box", "Stamp", "Best candidate", "Score"), rows)


def _outcome(stamp: Fields) -> str:
    return str(stamp["accepted"] or f"({VERDICTS[stamp['verdict']]})")


def _print_candidates(name: str, fields: Fields) -> None:
    if fields["candidates"]:
        table(
            f"{name}: {_outcome(fields)}", ("Label", "Score"), [(c["label"], c["score"]) for c in fields["candidates"]]
        )
    else:
        say(f"{name}: the catalogue is empty. Fill it with `folioline stamps import`.")


def _print_rows(rows: Sequence[dict[str, Any]], none: str, *, as_json: bool) -> None:
    if as_json:
        for row in rows:
            print_json(row)
    elif rows:
        table(None, [name.capitalize() for name in rows[0]], [list(row.values()) for row in rows])
    else:
        say(none)


@stamps.command("list")
def list_marks(
    text: Annotated[
        str, typer.Argument(help="Only stamps with this in their label or owner. ? is any character.")
    ] = "",
    as_json: Json = False,
) -> None:
    """List the catalogue."""
    from ..store.stamps import catalogue

    with open_store().read() as session:
        entries = catalogue.list_marks(session, text=text, most=None)
    rows = [
        {"label": e.label, "owner": e.owner, "kind": e.kind, "references": e.references, "books": e.books}
        for e in entries
    ]
    _print_rows(rows, "The catalogue has no such stamps.", as_json=as_json)


@stamps.command()
def books(label: Label, as_json: Json = False) -> None:
    """List the books that carry a stamp."""
    from ..store.stamps import catalogue, impressions

    with open_store().read() as session:
        found = impressions.books_with(session, [catalogue.find_mark(session, label).id], most=None)
    rows = [
        {"line": b.line, "name": b.name, "shelfmark": b.facts.shelfmark, "impressions": count, "confirmed": confirmed}
        for b, count, confirmed in found
    ]
    _print_rows(rows, "No book is known to carry it.", as_json=as_json)


@stamps.command("in")
def in_book(batch: Annotated[str, typer.Argument(help="By name or line/name.")], as_json: Json = False) -> None:
    """List the stamps that a book carries."""
    from ..store.batches import find_batch
    from ..store.stamps import impressions, report

    with open_store().read() as session:
        found = impressions.stamps_of(session, find_batch(session, batch).id)
    fields = {"stamps": [{"page": stamp.page.number, **report.fields(stamp.result)} for stamp in found]}
    if as_json:
        print_json({"name": batch, **fields})
    else:
        print_result(batch, fields)


@stamps.command()
def history(batch: Annotated[str, typer.Argument(help="By name or line/name.")], as_json: Json = False) -> None:
    """List a book's marks in the order of their years of use. Undated ones follow."""
    from ..store.batches import find_batch
    from ..store.stamps.history import book_history

    store = open_store()
    with store.read() as session:
        marks = book_history(session, store.settings, find_batch(session, batch).id)
    shown = [
        {"in use": m.in_use, "owner": m.owner, "kind": m.kind, "stamp": m.label, "pages": ", ".join(map(str, m.pages))}
        for m in marks
    ]
    _print_rows([vars(mark) for mark in marks] if as_json else shown, "It carries no known stamp.", as_json=as_json)


@stamps.command()
def unknown(as_json: Json = False) -> None:
    """List the groups of look-alike impressions that the catalogue lacks, largest first."""
    from ..store.stamps import impressions

    store = open_store()
    with store.read() as session:
        groups = [
            (g, impressions.get_impression(session, g.first)) for g in impressions.list_groups(session, most=None)
        ]
    rows = [
        {"group": g.id, "impressions": g.impressions, "books": g.books, "picture": store.derived.path(first.crop)}
        for g, first in groups
    ]
    _print_rows(rows, "There are no unknown stamps.", as_json=as_json)


@stamps.command("name")
def name_group(
    number: Annotated[int, typer.Argument(metavar="GROUP", min=1, max=2**31 - 1, help="From `stamps unknown`.")],
    label: Annotated[str, typer.Argument(help="A label for the new stamp.")],
    owner: Annotated[str | None, typer.Option(help="Whose stamp it is.")] = None,
    kind: KindOption = None,
) -> None:
    """Add an unknown stamp to the catalogue, for all the books of its group at once."""
    from ..analysis.stamps import review
    from ..core.errors import NotFound
    from ..store.stamps import impressions

    with open_store().read() as session:
        members = [one.impression for one in impressions.list_impressions(session, group_id=number, most=None)]
    if not members:
        raise NotFound(f"There is no group {number}. `folioline stamps unknown` lists them.")
    mark = review.name(
        open_store(), {one.id: one.decision for one in members}, label, owner, who=person(), kind=mark_kind(kind)
    )
    say(f"Added {mark.label}. Impressions confirmed: {len(members)}.")


@export.command("stamps")
def export_stamps(batches: Batches = None, target: Target = None) -> None:
    """The stamps found in books, with their marks and owners. XLSX shows each one's picture."""
    from ..exports.stamps import stamp_sheet
    from ..store.batches import find_batch

    with open_store().read() as session:
        ids = [find_batch(session, name).id for name in batches] if batches else None
    write_sheet(stamp_sheet(open_store(), ids), target)


@train.command("stamps")
def train_stamps(
    steps: Annotated[int, typer.Option(min=1, help="Each takes about a tenth of a second.")] = 300,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the shipped embedding.")] = False,
    as_json: Json = False,
) -> None:
    """Adapt the embedding to this catalogue. It is kept only if it does better on impressions held back."""
    from ..analysis.stamps import adaptation

    if reset:
        adaptation.reset(open_store(), who=person())
        if as_json:
            print_json({"reset": True})
        else:
            say("The shipped embedding is in use.")
        return
    done = adaptation.adapt(open_store(), steps, who=person(), watch=lambda marks: progress(marks, "Preparing"))
    _print_rows([vars(done)], "", as_json=as_json)


@evaluate.command("stamps")
def evaluate_stamps(
    queries: Annotated[
        Path | None, typer.Argument(metavar="[TABLE]", help="Other pictures with their labels, as for import.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure matching: on a table of pictures, or else on the catalogue's further pictures and distorted copies."""
    from ..analysis.stamps.evaluation import evaluate_catalogue

    trials = evaluate_catalogue(open_store(), queries, lambda cases: progress(cases, "Matching"))
    _print_rows([{"trial": name, **vars(figures)} for name, figures in trials.items()], "", as_json=as_json)
