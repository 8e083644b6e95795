"""The imported catalogue: taking in an export, and the small part of it that a shelf needs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_uppercase, digits

from ...core.call_numbers import Scheme, compact, guess_scheme, shape_of, with_noughts
from ...core.results.shelves import Guess, Holding, Label
from ...models.shelves.matching import CANDIDATES_BY_PLACE, CLEAR_READING, Catalogue, spellings_of
from ...store.counters import revision
from ...store.progress import redo
from ...store.shelves import holdings
from ...store.shelves.report import newest_passes
from ...store.store import Store

SEARCHED_GUESSES = 2  # of a doubtful reading, round which the catalogue is searched
LONGEST_EDITED = 40  # characters of a reading that is searched for with each possible mistake
SHAPE_ALPHABET = sorted(set(shape_of(ascii_uppercase + digits + ".")))
MOST_BETWEEN = 600  # copies between two neighbours; more means that another part of the collection begins


@dataclass(frozen=True)
class StoredCatalogue:
    store: Store
    scheme: Scheme

    def near(self, labels: Sequence[Label], typed: Iterable[str | None] = ()) -> Catalogue:
        """The holdings that these labels could be: spelt alike or nearly so, or filed beside one of them."""
        readings = [*(label.guesses for label in labels), *((Guess(text, 1.0),) for text in typed if text)]
        with self.store.read() as session:
            coded = holdings.numbers_with_barcodes(session, {label.barcode for label in labels} - {""})
            shapes = {shape_of(compact(with_noughts(number, self.scheme))) for number in coded}
            shapes |= {shape_of(text) for guesses in readings for text in spellings_of(guesses, self.scheme)}
            searched = {guess.text for guesses in readings for guess in guesses[: _searched(guesses)]}
            for text in searched:
                shapes |= holdings.shapes_around(session, self.scheme, text, CANDIDATES_BY_PLACE)
            doubtful = (guesses for guesses in readings if _searched(guesses) > 1)
            shapes.update(*(_misread(guess.text) for guesses in doubtful for guess in guesses[:SEARCHED_GUESSES]))
            return Catalogue(holdings.holdings_shaped(session, self.scheme, shapes), self.scheme)

    def between(self, first: str, last: str) -> list[tuple[Holding, ...]]:
        """The copies of each call number from the first to the last, both included."""
        with self.store.read() as session:
            shapes = holdings.shapes_between(session, self.scheme, first, last, MOST_BETWEEN)
            found = holdings.holdings_shaped(session, self.scheme, set(shapes)) if len(shapes) < MOST_BETWEEN else []
        return Catalogue(found, self.scheme).between(first, last)


def catalogue_of(store: Store, scheme: Scheme | None) -> StoredCatalogue | None:
    """None until holdings are imported. The first call for a scheme files them, if the import has not."""
    with store.read() as session:
        if not (guessed := _guessed_scheme(store, revision(session, holdings.HOLDINGS))):
            return None
        unfiled = not holdings.is_filed(session, scheme or guessed)
    while unfiled:
        with store.write() as session:
            unfiled = holdings.file_more(session, scheme or guessed)
    return StoredCatalogue(store, scheme or guessed)


def import_holdings(store: Store, name: str, listed: Sequence[Holding]) -> holdings.HoldingChanges:
    """Replace the holdings of this name, file them, and have the newest pass of each location matched again."""
    with store.read() as session:
        changes = holdings.changes_to(session, name, listed)
    with store.write() as session:
        holdings.apply_changes(session, changes)
        for batch_id in sorted(newest_passes(session).values()) if changes.new or changes.gone else ():
            redo(session, batch_id, "order")
    lines = (line for line in store.settings.lines.values() if line.kind == "shelves")
    for scheme in {line.scheme or store.settings.shelves.scheme for line in lines}:
        catalogue_of(store, scheme)
    return changes


@lru_cache(1)
def _guessed_scheme(store: Store, _revision: int) -> Scheme | None:
    with store.read() as session:
        return guess_scheme(numbers) if (numbers := holdings.sample_of_numbers(session)) else None


def _searched(guesses: Sequence[Guess]) -> int:
    return SEARCHED_GUESSES if guesses and guesses[0].probability < CLEAR_READING else 1


def _misread(text: str) -> Iterator[str]:
    """Every shape from which one wrong, lost or stray character makes this text."""
    shape = shape_of(compact(text))[:LONGEST_EDITED]
    for at in range(len(shape) + 1):
        yield from (shape[:at] + put + shape[at + cut :] for put in ("", *SHAPE_ALPHABET) for cut in (0, 1))
