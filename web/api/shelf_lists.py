"""What the newest passes found, to read or to download, and the catalogue that they are checked against."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from ...core.errors import BadInput
from ...core.folders import natural_key
from ...core.geometry import Box
from ...core.results.shelves import Absence, Age
from ...exports.sheets import Sheet, rendered
from ...exports.shelves.lists import PassList, pass_sheet, replacement_sheet
from ...store.shelves import changes, flags, holdings, labels, report
from ...store.shelves.locations import newest_pass
from ...store.shelves.tables import Sighting
from ...store.store import Store
from ..access import REVIEWERS, TheStore
from .common import PAGE_SIZE, After, AfterName, Id, Limit, Line, Listing, listing
from .images import PageView, page_view
from .shelves import label_address
from .uploads import TAKES_PICTURE, TooLarge, receive

router = APIRouter(prefix="/shelves", tags=["Shelves"])

MOST_LISTED = 500  # of each kind of finding; the downloads have them all
SPINE_ABOVE = 3.0  # label heights of a spine that are shown above its label
SPINE_BELOW = 0.4
MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "pdf": "application/pdf",
}


@dataclass(frozen=True)
class PassedLocation:
    name: str
    batch_id: int  # its newest pass
    flagged: int
    misplaced: int


@dataclass(frozen=True)
class BookView:
    book_id: int
    location: str
    shelf: int
    place: int
    call_number: str
    sure: bool
    title: str
    left: str
    right: str
    age: Age
    misplaced: bool
    belongs_after: str | None
    belongs_before: str | None
    discrepancy: str
    page_id: int
    label_id: int
    picture: str


@dataclass(frozen=True)
class SpineView:
    book: BookView
    page: PageView
    box: Box  # of the spine, on that page
    flagged: bool
    change: str  # since the pass before


@dataclass(frozen=True)
class AbsentCopy:
    call_number: str
    barcode: str
    title: str
    location: str
    finding: Absence


@dataclass(frozen=True)
class RetakeView:
    location: str
    page_id: int
    photo: int | None
    cause: str
    after: str
    before: str


@dataclass(frozen=True)
class ShelfFindings:
    misplaced: list[BookView]
    discrepancies: list[BookView]
    not_seen: list[AbsentCopy]
    retakes: list[RetakeView]
    gone: list[BookView]  # since the pass before; only for a single location


@dataclass(frozen=True)
class RegradingView:
    label_id: int
    page_id: int
    call_number: str
    new_age: Age
    flagged: bool


@dataclass(frozen=True)
class ImportedCatalogue:
    report: list[str]
    holdings: dict[str, int]  # by the name of each import


def _book_view(seen: Sighting) -> BookView:
    fields = seen.model_dump(include=set(BookView.__dataclass_fields__))
    return BookView(**fields, picture=label_address(seen.label_id, seen.crop))


@router.get("/passes")
def newest_passes(store: TheStore, after: AfterName = "", limit: Limit = PAGE_SIZE) -> Listing[PassedLocation]:
    """Every location that a pass has been made along, in walking order."""
    with store.read() as session:
        passes, flagged = report.newest_passes(session), flags.open_flags_by_location(session)
        names = [
            name for name in sorted(passes, key=natural_key) if not after or natural_key(name) > natural_key(after)
        ]
        strays = [each.location for each in report.misplaced_in(session, [passes[name] for name in names[:limit]])]
    found = [
        PassedLocation(name, passes[name], flagged.get(name, 0), strays.count(name)) for name in names[: limit + 1]
    ]
    return listing(found, limit, lambda location: location.name)


@router.get("/findings")
def findings(store: TheStore, location: Line | None = None) -> ShelfFindings:
    """Of the newest pass along this location, or along each. A list has 500 items at most."""
    with store.read() as session:
        passes = report.chosen_passes(session, None, location)
        gone = changes.gone_since(session, passes[0]) if location is not None else []
        books = report.misplaced_in(session, passes), report.discrepancies_in(session, passes), gone
        misplaced, discrepancies, left = ([_book_view(seen) for seen in each[:MOST_LISTED]] for each in books)
        absent = [each.model_dump(exclude={"id", "batch_id"}) for each in report.not_seen_in(session, passes)]
        retakes = [RetakeView(**each) for each in report.retakes_in(session, passes)[:MOST_LISTED]]
    return ShelfFindings(misplaced, discrepancies, [AbsentCopy(**each) for each in absent[:MOST_LISTED]], retakes, left)


@router.get("/spines")
def spines(store: TheStore, location: Line, after: After = 0, limit: Limit = 200) -> Listing[SpineView]:
    """The books of a location's newest pass in walking order, with what has changed since the pass before."""
    with store.read() as session:
        books = changes.shelved(session, newest_pass(session, location), after, limit + 1)
    found = [
        SpineView(
            _book_view(each.sighting), page_view(each.page), _spine(each.label.found.box), each.flagged, each.change
        )
        for each in books
    ]
    return listing(found, limit, lambda spine: spine.book.place)


def _spine(label: Box) -> Box:
    above, below = round(SPINE_ABOVE * label.height), round(SPINE_BELOW * label.height)
    return Box(label.x, label.y - above, label.width, above + label.height + below)


@router.get("/labels/{label_id}/regradings")
def regradings(store: TheStore, label_id: Id) -> list[RegradingView]:
    """The other books whose flags a person's grade of this label would change, if later passes see them as before."""
    from ...analysis.shelves import regrading

    with store.read() as session:
        (reviewed,) = labels.with_decisions(session, [labels.get_label(session, label_id)])
    found = regrading.regradings(store, label_id, reviewed.confirmed) if reviewed.confirmed else []
    return [RegradingView(each.label_id, each.page_id, each.call_number, each.new_age, each.flagged) for each in found]


@router.get("/new-labels.pdf", response_class=Response)
def new_labels(
    store: TheStore, location: Line | None = None, skip: Annotated[int, Query(ge=0, le=1000)] = 0
) -> Response:
    """A sheet of new labels for the flagged books. `skip` labels of the first sheet have been used."""
    from ...exports.shelves.label_sheet import labels_for

    return _download("new-labels", "pdf", labels_for(_replacements(store, location), store.settings, skip))


@router.get("/replacements.{form}", response_class=Response)
def replacement_download(
    store: TheStore, form: Literal["csv", "xlsx", "pdf"], location: Line | None = None
) -> Response:
    """The labels to replace, as `folioline export replacements` writes them."""
    from ...exports.shelves.fonts import fonts_of
    from ...exports.shelves.printed import replacement_pdf

    listed = _replacements(store, location)
    if form == "pdf":
        return _download("replacements", form, replacement_pdf(listed, store.derived, fonts_of(store.settings)))
    return _sheet_download("replacements", form, replacement_sheet(listed, store.derived))


@router.get("/lists/{name}.{form}", response_class=Response)
def list_download(
    store: TheStore, name: PassList, form: Literal["csv", "xlsx"], location: Line | None = None
) -> Response:
    """A list of the newest passes, as the export of that name writes it."""
    with store.read() as session:
        sheet = pass_sheet(session, name, report.chosen_passes(session, None, location), store.derived)
    return _sheet_download(name, form, sheet)


def _replacements(store: Store, location: str | None) -> list[flags.Replacement]:
    with store.read() as session:
        return flags.replacement_list(session, location=location)


def _sheet_download(name: str, form: str, sheet: Sheet) -> Response:
    """A crop's path on the server means nothing on a phone, so only a workbook has the pictures."""
    if form == "csv":
        sheet = Sheet(
            sheet.title, sheet.header, [[None if isinstance(c, Path) else c for c in row] for row in sheet.rows]
        )
    return _download(name, form, rendered(sheet, f".{form}"))


def _download(name: str, form: str, data: bytes) -> Response:
    return Response(
        data, media_type=MEDIA_TYPES[form], headers={"Content-Disposition": f'attachment; filename="{name}.{form}"'}
    )


@router.get("/catalogue")
def imported_catalogues(store: TheStore) -> dict[str, int]:
    """How many holdings each import has."""
    with store.read() as session:
        return holdings.holdings_by_source(session)


@router.put("/catalogue", dependencies=[REVIEWERS], **TAKES_PICTURE)
async def import_catalogue(
    store: TheStore,
    request: Request,
    column: Annotated[list[Line], Query(default_factory=list, max_length=20)],
    name: Line = "catalogue",
) -> ImportedCatalogue:
    """Send a catalogue export as the body. It replaces the holdings of this name, as `shelves import` does."""
    with TemporaryDirectory() as folder:
        try:
            await receive(store, request, file := Path(folder, "The file"))
        except TooLarge as error:
            raise TooLarge("The export is over web.max_upload_bytes. Use `folioline shelves import`.") from error
        return await run_in_threadpool(_imported, store, file, name.strip(), column)


def _imported(store: Store, file: Path, name: str, columns: list[str]) -> ImportedCatalogue:
    from ...analysis.shelves.catalogue import import_holdings
    from ...core.call_numbers import catalogue

    if not name:
        raise BadInput("Give the import a name, such as catalogue.")
    export = catalogue.read_export(file, columns)
    import_holdings(store, name, export.holdings)
    return ImportedCatalogue(catalogue.report(export), imported_catalogues(store))
