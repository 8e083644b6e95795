"""The labels of photos, with what people said about them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pydantic_core import to_jsonable_python
from sqlalchemy import delete
from sqlmodel import Session, col, select

from ...core.errors import BadInput, Conflict, NotFound
from ...core.geometry import Box
from ...core.results.shelves import GRADES, Grade, Label
from .. import counters, decisions
from ..tables import Batch, Decision, Page
from .tables import Book, Flag, FlagState, GradedSample, ShelfLabel, ShelfPhoto, Sighting

KIND = "label"  # of the decisions, whose values hold `box` and any of `age` and `text`
SAMPLES = "graded samples"  # the subject whose revision tells workers to load them again
GRADED_COUNTER = "labels_graded"  # the counter of stored labels, by the age that the grader gave them
SAME_LABEL_OVERLAP = 0.5  # the overlap from which a label found anew is the one that a person decided on
LONGEST_CALL_NUMBER = 200
MOST_COMPARED = 1000  # books of a pass, and as many flagged ones, that are graded again to show what a grade teaches


@dataclass(frozen=True)
class Reviewed:
    """A stored label and the standing decision about it."""

    row: ShelfLabel
    decision: Decision | None

    @property
    def confirmed(self) -> Grade | None:
        return self.decision.value.get("age") if self.decision else None

    @property
    def typed(self) -> str | None:
        return self.decision.value.get("text") if self.decision else None

    @property
    def label(self) -> Label:
        """With the confirmed grade in place of the model's."""
        found = self.row.found
        return replace(found, age=self.confirmed, age_confidence=1.0, obstacle=None) if self.confirmed else found


def save_labels(session: Session, page: Page, photo: ShelfPhoto, labels: Sequence[tuple[Label, str]]) -> None:
    """Replace a photo's labels, each given with the key of its crop."""
    start = f"{page.id}:{page.content}:"
    decided = decisions.standing_in_batch(session, KIND, page.batch_id).items()
    former = {row.subject: row.found for row in session.exec(select(ShelfLabel).where(ShelfLabel.page_id == page.id))}
    _count(session, gone=former.values(), new=[label for label, _ in labels])
    known = {subject: label.box for subject, label in former.items()}
    known |= {subject: Box(*decision.value["box"]) for subject, decision in decided}
    known = {subject: box for subject, box in known.items() if subject.startswith(start)}
    session.exec(delete(ShelfLabel).where(col(ShelfLabel.page_id) == page.id))
    session.merge(photo)
    rows = []
    for label, crop in labels:
        overlap, subject = max(((box.overlap(label.box), subject) for subject, box in known.items()), default=(0, ""))
        subject = subject if overlap >= SAME_LABEL_OVERLAP else start + ",".join(map(str, label.box))
        known.pop(subject, None)
        seen = to_jsonable_python(label)
        rows.append(ShelfLabel(page_id=page.id, batch_id=page.batch_id, subject=subject, seen=seen, crop=crop))
    session.add_all(rows)
    for reviewed in with_decisions(session, rows):
        if reviewed.confirmed:  # the features may be of a newer version
            _teach(session, reviewed.row, reviewed.confirmed)


def uncount_labels(session: Session, pages: Sequence[int]) -> None:
    """For pages that are about to be deleted."""
    rows = session.exec(select(ShelfLabel).where(col(ShelfLabel.page_id).in_(pages)))
    _count(session, gone=[row.found for row in rows], new=[])


def _count(session: Session, gone: Iterable[Label], new: Iterable[Label]) -> None:
    changes = Counter(label.age for label in new)
    changes.subtract(label.age for label in gone)
    if changes:
        counters.add(session, {(GRADED_COUNTER, age): change for age, change in changes.items()})


def with_decisions(session: Session, rows: Sequence[ShelfLabel]) -> list[Reviewed]:
    """Of labels of one batch."""
    standing = decisions.standing_in_batch(session, KIND, rows[0].batch_id) if rows else {}
    return [Reviewed(row, standing.get(row.subject)) for row in rows]


def labels_of_pass(session: Session, batch_id: int) -> list[Reviewed]:
    """Those of one photo are in shelf order."""
    rows = session.exec(select(ShelfLabel).where(ShelfLabel.batch_id == batch_id).order_by(col(ShelfLabel.id)))
    return with_decisions(session, rows.all())


def get_label(session: Session, label_id: int) -> ShelfLabel:
    if (row := session.get(ShelfLabel, label_id)) is None:
        raise NotFound(f"There is no label {label_id}. Its photo may have been analysed again: reload and try again.")
    return row


def correct_grade(session: Session, label_id: int, grade: str | None, *, who: str, seen: int | None = None) -> Decision:
    """Confirm or correct a grade, or with None take that back. The grader learns from it at once."""
    confirmed = as_grade(grade)
    return _amend(session, get_label(session, label_id), "age", confirmed, who, seen)


def as_grade(given: str | None) -> Grade | None:
    if (grade := next((known for known in GRADES if known == given), None)) != given:
        raise BadInput(f"{given} is not a grade. Use {', '.join(GRADES)}.")
    return grade


def correct_reading(
    session: Session, label_id: int, text: str | None, *, who: str, seen: int | None = None
) -> Decision:
    """Give a book's call number, or with nothing take that back."""
    text = " ".join((text or "").split())
    if len(text) > LONGEST_CALL_NUMBER or not text.isprintable():
        raise BadInput(f"A call number has at most {LONGEST_CALL_NUMBER} characters, all of them printable.")
    return _amend(session, get_label(session, label_id), "text", text or None, who, seen)


def _amend(session: Session, row: ShelfLabel, field: str, value: str | None, who: str, seen: int | None) -> Decision:
    last = decisions.standing(session, KIND, row.subject)
    amended = {**(last.value if last else {}), "box": row.found.box, field: value}
    return decisions.decide(session, KIND, row.subject, amended, who=who, seen=seen, batch_id=row.batch_id)


def apply_decision(session: Session, change: decisions.DecisionChange) -> None:
    grade, former = (said.value.get("age") if said else None for said in (change.standing, change.replaced))
    if grade == former:
        return
    same = select(ShelfLabel).where(ShelfLabel.batch_id == change.batch_id, ShelfLabel.subject == change.subject)
    if not (row := session.exec(same).first()):
        raise Conflict("That label is gone: its photo was replaced or removed.")
    _teach(session, row, grade)


def _teach(session: Session, row: ShelfLabel, grade: Grade | None) -> None:
    session.exec(delete(GradedSample).where(col(GradedSample.subject) == row.subject))
    if grade and (features := list(row.found.features)):  # under glare or in the dark there are none to learn from
        version = session.get_one(ShelfPhoto, row.page_id).model
        session.add(GradedSample(subject=row.subject, grade=grade, features=features, version=version, crop=row.crop))
    counters.revise(session, SAMPLES)


def labels_to_compare(session: Session, label: ShelfLabel) -> list[tuple[Sighting, ShelfLabel]]:
    """The other books of its pass and the flagged books, as last seen, but for those that a person has graded."""
    others = select(Sighting, ShelfLabel).join(ShelfLabel, col(ShelfLabel.id) == Sighting.label_id)
    others = others.where(~col(Sighting.confirmed), Sighting.id != (label.sighting_id or 0)).limit(MOST_COMPARED)
    flagged = select(Book.sighting_id).join(Flag).where(Flag.state == FlagState.OPEN)
    queries = others.where(Sighting.batch_id == label.batch_id), others.where(col(Sighting.id).in_(flagged))
    return list({book.book_id: (book, row) for query in queries for book, row in session.exec(query)}.values())


def graded_samples(session: Session, version: str) -> list[GradedSample]:
    return list(session.exec(select(GradedSample).where(GradedSample.version == version)))


def analysed_photos(session: Session) -> list[tuple[ShelfPhoto, Batch]]:
    return list(session.exec(select(ShelfPhoto, Batch).join(Batch)))
