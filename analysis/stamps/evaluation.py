"""Measures matching on a library's own catalogue."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import BadInput
from ...core.images import PageFile, Pixels
from ...models.stamps.distortion import distorted_copy
from ...models.stamps.gallery import StampPrint
from ...models.stamps.measuring import Figures, Outcome, figures
from ...store.stamps import catalogue
from ...store.stamps.tables import Reference
from ...store.store import Store
from .catalogue_files import CataloguePictures, read_catalogue
from .library import Library, gallery_of, library_of
from .lookup import read_crop

MOST_CASES = 300  # per trial, which measures a share to within about 0.03


@dataclass(frozen=True)
class Case:
    mark_id: int
    crop: Callable[[], Pixels]


type CaseProgress = Callable[[Sequence[Case]], Iterable[Case]]


def evaluate_catalogue(store: Store, queries: Path | None = None, watch: CaseProgress = iter) -> dict[str, Figures]:
    """Figures for a table of further pictures, or else for two trials on the catalogue itself."""
    library = library_of(store)
    if not len(library.gallery.ids):
        raise BadInput("The catalogue is empty. Fill it with `folioline stamps import`.")
    if queries:
        return {queries.name: _trial(library, watch(_listed(store, queries)))}
    with store.read() as session:
        rows = catalogue.embeddings(session, library.embedding.version)
    by_mark = defaultdict(list)
    for row in rows:
        by_mark[row[1]].append(row)
    firsts, further = [own[0] for own in by_mark.values()], [row for own in by_mark.values() for row in own[1:]]
    one_each = replace(library, gallery=gallery_of(store, Reference, firsts))
    return {
        "further pictures": _trial(one_each, watch(_kept(store, further, distorted=False))),
        "distorted copies": _trial(one_each, watch(_kept(store, firsts, distorted=True))),
    }


def _listed(store: Store, table: Path) -> list[Case]:
    pictures = CataloguePictures(table)

    def case(mark_id: int, path: Path) -> Case:
        return Case(mark_id, lambda: read_crop(PageFile(path)))

    with store.read() as session:
        rows = [row.cells for row in read_catalogue(table)]
        return [case(catalogue.find_mark(session, row["label"]).id, pictures.find(row["file"])) for row in rows]


def _kept(store: Store, rows: Sequence[tuple[int, int, bytes]], *, distorted: bool) -> list[Case]:
    def case(reference_id: int, mark_id: int) -> Case:
        def crop() -> Pixels:
            with store.read() as session:
                pixels = store.derived.pixels(session.get_one(Reference, reference_id).crop)
            return distorted_copy(random.Random(reference_id), pixels) if distorted else pixels

        return Case(mark_id, crop)

    return [case(*row[:2]) for row in random.Random(0).sample(rows, min(MOST_CASES, len(rows)))]


def _trial(library: Library, cases: Iterable[Case]) -> Figures:
    outcomes = []
    for case in cases:
        query = StampPrint.of(case.crop(), library.embedding)
        found, without = library.identify(query), library.identify(query, [case.mark_id])
        place = next((n for n, candidate in enumerate(found.candidates, 1) if candidate.mark_id == case.mark_id), None)
        outcomes.append(Outcome(str(case.mark_id), place, bool(found.accepted), bool(without.accepted)))
    return figures(outcomes)
