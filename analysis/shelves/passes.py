"""A whole pass: one sighting for each book, checked for order and against the holdings."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any

from ...core.call_numbers import compact, guess_scheme
from ...core.results.shelves import GRADES, Guess, Holding, Label, LabelVerdict
from ...core.settings.shelves import ShelfSettings
from ...models.shelves.matching import Catalogue
from ...models.shelves.placing import place
from ...models.shelves.spelling import pooled
from ...models.shelves.stitching import stitch
from ...store.batches import pages_of
from ...store.shelves.books import walk_key
from ...store.shelves.labels import Reviewed, labels_of_pass
from ...store.shelves.tables import Sighting
from ...store.store import Store
from ...store.tables import Batch
from .taught import catalogue_of, scheme_of

MOST_SKIPPED = 200  # call numbers between two neighbours; more means that another part of the collection begins


@dataclass(frozen=True)
class Views:
    """The labels in several frames that are one book's."""

    all: Sequence[Reviewed]
    best: Reviewed
    label: Label  # what they show together
    typed: str | None


def analyse_pass(store: Store, batch: Batch) -> tuple[dict[tuple[int, ...], Sighting], list[Holding]]:
    """The sightings in walking order by the ids of their labels, and the holdings that were not seen."""
    frames = _frames(store, batch)
    runs = stitch([[each.label for each in frame] for frame in frames])
    shelves = [[_together([frames[frame][at] for frame, at in book]) for book in run] for run in runs]
    catalogue = catalogue_of(store, scheme := scheme_of(store, batch.line))
    scheme = scheme or guess_scheme(views.typed or views.label.text for shelf in shelves for views in shelf)
    verdicts = [place([v.label for v in shelf], scheme, catalogue, [v.typed for v in shelf]) for shelf in shelves]
    location, sightings = batch.facts.location or batch.name, dict[tuple[int, ...], Sighting]()
    for number, (shelf, judged) in enumerate(zip(shelves, verdicts, strict=True), 1):
        numbers = ["", *(verdict.call_number for verdict in judged), ""]
        copies: Counter[str] = Counter()
        for at, (views, verdict) in enumerate(zip(shelf, judged, strict=True)):
            sightings[tuple(each.row.id for each in views.all)] = Sighting(
                **asdict(verdict),
                **_appearance(views, store.settings.shelves),
                batch_id=batch.id,
                location=location,
                shelf=number,
                place=len(sightings) + 1,
                walk=walk_key(location, batch.id, len(sightings) + 1),
                copy_number=copies[compact(verdict.call_number)],
                left=numbers[at],
                right=numbers[at + 2],
            )
            copies[compact(verdict.call_number)] += 1
    return sightings, not_seen(verdicts, catalogue)


def _frames(store: Store, batch: Batch) -> list[list[Reviewed]]:
    by_page = defaultdict(list)
    with store.read() as session:
        for each in labels_of_pass(session, batch.id):
            by_page[each.row.page_id].append(each)
        return [by_page[page.id] for page in pages_of(session, batch.id)]


def _together(views: Sequence[Reviewed]) -> Views:
    """A person's word stands. Otherwise the clearest view gives the grade, and the whole views vote on the rest."""
    labels = [each.label for each in views]
    whole = [label for label in labels if label.whole] or labels
    newest = sorted(views, key=lambda each: each.decision.id if each.decision else 0, reverse=True)
    best = max(newest, key=lambda v: (bool(v.confirmed), bool(v.confirmed) or (v.label.whole, v.label.age_confidence)))
    defects = Counter(defect for label in whole for defect in label.defects)
    votes = pooled(guess for label in whole for guess in label.guesses)
    # Frames repeat each other's mistakes, so agreement makes a reading no surer than the surest of them.
    surest, total = max(label.confidence for label in whole), sum(guess.probability for guess in votes)
    guesses = (Guess(guess.text, min(surest, guess.probability / max(1.0, total))) for guess in votes)
    agreed = tuple(defect for defect, count in defects.items() if 2 * count > len(whole))
    label = replace(best.label, defects=agreed, guesses=tuple(guesses), whole=whole[0].whole)
    return Views(views, best, label, next((each.typed for each in newest if each.typed), None))


def _appearance(views: Views, settings: ShelfSettings) -> dict[str, Any]:
    label, row = views.label, views.best.row
    aged = label.age in GRADES[GRADES.index(settings.flag_age) :]
    return {
        "page_id": row.page_id,
        "label_id": row.id,
        "crop": row.crop,
        "subjects": [each.row.subject for each in views.all],
        "age": label.age,
        "defects": list(label.defects),
        "reasons": [f"{label.age} ageing"] * aged + [d for d in label.defects if d in settings.flag_defects],
    }


def not_seen(shelves: Sequence[Sequence[LabelVerdict]], catalogue: Catalogue) -> list[Holding]:
    """Holdings that belong between two books which stand in order, in the same location as books that were seen."""
    seen = Counter(compact(verdict.call_number) for shelf in shelves for verdict in shelf)
    expected: dict[str, tuple[Holding, ...]] = {}
    for shelf in shelves:
        for left, right in pairwise(verdict for verdict in shelf if verdict.sure and not verdict.misplaced):
            if len(between := catalogue.between(left.call_number, right.call_number)) <= MOST_SKIPPED:
                expected |= {compact(copies[0].call_number): copies for copies in between}
    # A call number held in several locations does not say which of them this is.
    held = [{compact(copy.location) for copy in copies} for number, copies in expected.items() if seen[number]]
    locations = set().union(*([places for places in held if len(places) == 1] or held))
    unseen = []
    for number, copies in expected.items():
        here = [copy for copy in copies if compact(copy.location) in locations][seen[number] :]
        unseen += [replace(copy, barcode="") if seen[number] else copy for copy in here]
    return unseen
