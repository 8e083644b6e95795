"""A whole pass: one sighting for each book, known again from earlier passes, in order and against the holdings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session

from ...core.call_numbers import Scheme, compact, guess_scheme
from ...core.results.shelves import Label, LabelVerdict, Traits
from ...models.shelves.placing import place, with_memory
from ...models.shelves.recognising import ShelfPlace, recognise
from ...models.shelves.stitching import stitch
from ...store.batches import pages_of
from ...store.counters import revision
from ...store.shelves import books, known
from ...store.shelves.labels import Reviewed, labels_of_pass
from ...store.shelves.locations import location_of
from ...store.shelves.tables import VERDICT_COLUMNS, NotSeen, Sighting
from ...store.store import Save, Store
from ...store.tables import Batch, Page
from .audit import not_seen, with_discrepancies
from .catalogue import StoredCatalogue, catalogue_of
from .retakes import blurred_books, retakes
from .taught import scheme_of
from .views import Views, together

type Verdicts = Sequence[Sequence[LabelVerdict]]


def analyse_pass(store: Store, batch: Batch) -> Save:
    """Join the frames into shelves, name and recognise each book, and check its place and the catalogue."""
    pages, frames = _frames(store, batch)
    labels = [[each.label for each in frame] for frame in frames]
    runs = stitch(labels)
    walked = _Pass(store, batch, [[together([frames[f][at] for f, at in book]) for book in run] for run in runs])
    verdicts, recognition = walked.identified()
    verdicts = with_discrepancies(verdicts)
    absent = not_seen(verdicts, walked.catalogue.between, blurred_books(labels, runs)) if walked.catalogue else []
    checked = books.CheckedPass(
        walked.seen_books(verdicts),
        not_seen=[NotSeen.of(batch.id, *each) for each in absent],
        retakes=list(retakes(pages, labels, runs, verdicts)),
    )
    return lambda session: walked.save(session, checked, recognition)


def _frames(store: Store, batch: Batch) -> tuple[list[Page], list[list[Reviewed]]]:
    by_page = defaultdict(list)
    with store.read() as session:
        for each in labels_of_pass(session, batch.id):
            by_page[each.row.page_id].append(each)
        pages = list(pages_of(session, batch.id))
    return pages, [by_page[page.id] for page in pages]


@dataclass(frozen=True)
class _Recognition:
    revision: int  # of the books that it rests on
    traits: Sequence[Sequence[Traits]]
    books: Mapping[ShelfPlace, int]
    numbers: Mapping[int, str]  # by book, the call number that other passes are sure of


class _Pass:
    def __init__(self, store: Store, batch: Batch, shelves: Sequence[Sequence[Views]]) -> None:
        self.store, self.batch, self.shelves = store, batch, shelves
        named = scheme_of(store, batch.line)
        self.catalogue: StoredCatalogue | None = catalogue_of(store, named)
        self.scheme: Scheme = named or guess_scheme(v.typed or v.label.text for shelf in shelves for v in shelf)

    def identified(self) -> tuple[Verdicts, _Recognition]:
        """A shelf is judged by what was read, and once more if earlier passes know better."""
        given = [([views.label for views in shelf], [views.typed for views in shelf]) for shelf in self.shelves]
        verdicts = [self._placed(*each) for each in given]
        traits = [list(map(Views.traits, *pair, strict=True)) for pair in zip(self.shelves, verdicts, strict=True)]
        with self.store.read() as session:
            found = self._recognised(session, traits, revision(session, books.BOOKS))
            typed_before = known.typed_numbers(session, self.batch, list(found.books.values()))
        for number, (labels, typed) in enumerate(given):
            ids = [found.books.get((number, at), 0) for at in range(len(labels))]
            numbers = [found.numbers.get(id_, "") for id_ in ids]
            remembered = (
                list(map(with_memory, labels, verdicts[number], numbers, strict=True)),
                [text or typed_before.get(id_) for text, id_ in zip(typed, ids, strict=True)],
            )
            if remembered != (labels, typed):
                verdicts[number] = self._placed(*remembered)
        return verdicts, found

    def _placed(self, labels: Sequence[Label], typed: Sequence[str | None]) -> list[LabelVerdict]:
        return place(labels, self.scheme, self.catalogue.near(labels, typed) if self.catalogue else None, typed)

    def _recognised(self, session: Session, traits: Sequence[Sequence[Traits]], revision: int) -> _Recognition:
        """A label that has been saved with a book stays that book's, whatever is read on it now.

        Only a book that nothing else knows yet may still turn out to be an older one.
        """
        everything = [views for shelf in self.shelves for views in shelf]
        marks = {compact(views.typed or views.label.text) for views in everything}
        marks |= {seen.barcode for shelf in traits for seen in shelf}
        marks |= {compact(guess.text) for views in everything for guess in views.label.guesses[:2]}
        earlier = known.known_books(session, self.batch, location_of(self.batch), marks - {""})
        saved = {
            earlier.by_label[each.row.subject]: (number, at)
            for number, shelf in enumerate(self.shelves)
            for at, views in enumerate(shelf)
            for each in views.all
            if each.row.subject in earlier.by_label
        }
        own = {place: book for book, place in sorted(saved.items(), reverse=True)}  # of two now joined, the older
        lasting = {place: book for place, book in own.items() if book in earlier.traits}
        return _Recognition(
            revision, traits, own | recognise(traits, earlier.traits, earlier.here, lasting), earlier.numbers
        )

    def seen_books(self, verdicts: Verdicts) -> list[books.SeenBook]:
        location, seen = location_of(self.batch), list[books.SeenBook]()
        for number, (shelf, judged) in enumerate(zip(self.shelves, verdicts, strict=True), 1):
            numbers = ["", *(verdict.call_number for verdict in judged), ""]
            for at, (views, verdict) in enumerate(zip(shelf, judged, strict=True)):
                sighting = Sighting(
                    **{name: getattr(verdict, name) for name in VERDICT_COLUMNS},
                    **views.appearance(self.store.settings.shelves),
                    batch_id=self.batch.id,
                    location=location,
                    shelf=number,
                    place=len(seen) + 1,
                    walk=books.walk_key(location, self.batch.id, len(seen) + 1),
                    left=numbers[at],
                    right=numbers[at + 2],
                )
                seen.append(books.SeenBook(sighting, tuple(each.row.id for each in views.all), views.traits(verdict)))
        return seen

    def save(self, session: Session, checked: books.CheckedPass, found: _Recognition) -> None:
        if (latest := books.take_turn(session)) != found.revision:  # another pass may have made these books meanwhile
            found = self._recognised(session, found.traits, latest)
        places = [(number, at) for number, shelf in enumerate(self.shelves) for at in range(len(shelf))]
        seen_before = any(book in found.numbers for book in found.books.values())
        kept = [
            (seen, found.books.get(place))
            for seen, place in zip(checked.books, places, strict=True)
            if place in found.books or not (seen_before and self.shelves[place[0]][place[1]].is_sliver)
        ]
        recognised = {at: book for at, (_, book) in enumerate(kept) if book}
        books.save_pass(session, self.batch, replace(checked, books=[seen for seen, _ in kept], recognised=recognised))
