"""What a person's grade teaches the grader, shown as the other books that it would grade differently."""

from dataclasses import dataclass

from ...core.results.shelves import Age, Grade
from ...models.shelves import features
from ...models.shelves.grader import Grader, Sample
from ...store.shelves.labels import get_label, graded_samples, labels_to_compare
from ...store.store import Store
from .views import reasons_to_replace


@dataclass(frozen=True)
class Regrading:
    label_id: int
    page_id: int
    location: str
    call_number: str
    age: Age  # without the person's grade among the samples
    new_age: Age
    flagged: bool  # whether the new age calls for a flag; the former one did the opposite


def regradings(store: Store, label_id: int, grade: Grade) -> list[Regrading]:
    """Among the books of the label's own pass, and the flagged ones. Their flags move only as new passes come."""
    with store.read() as session:
        row = get_label(session, label_id)
        samples = graded_samples(session, features.MODEL)
        others = labels_to_compare(session, row)
    if not row.found.features:
        return []
    rest = [Sample(sample.features, sample.grade) for sample in samples if sample.subject != row.subject]
    graders, changed = (Grader(rest), Grader([*rest, Sample(row.found.features, grade)])), []
    for book, other in others:
        old, new = (grader.graded(other.found) for grader in graders)
        before, after = (bool(reasons_to_replace(label, store.settings.shelves)) for label in (old, new))
        if before != after:
            changed.append(Regrading(other.id, other.page_id, book.location, book.call_number, old.age, new.age, after))
    return changed
