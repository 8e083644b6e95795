"""What is seen on a shelf photo, and what is concluded about the books on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..geometry import Box

Grade = Literal["none", "slight", "severe"]
Age = Literal["none", "slight", "severe", "unknown"]
Defect = Literal["torn", "faded", "no label"]
# Why an age is unknown.
Obstacle = Literal["glare", "blur", "darkness", "coloured stock", "written on the spine", "grey photo"]
CallNumberSource = Literal["reading", "catalogue", "person"]
# Away is in transit, at the bindery, on the hold shelf and the like. Empty: the export does not say.
LoanStatus = Literal["", "available", "on loan", "lost", "withdrawn", "away"]
Absence = Literal["missing", "not seen", "on loan", "lost", "away"]

GRADES: tuple[Grade, ...] = ("none", "slight", "severe")


@dataclass(frozen=True)
class Guess:
    text: str
    probability: float


@dataclass(frozen=True)
class Label:
    """A label on one photo, or with the defect "no label" the place where one should be."""

    box: Box
    row: int  # the shelf within the photo, from 1 at the top
    score: float = 1.0  # how sure the finder is
    age: Age = "unknown"
    age_confidence: float = 0.0
    obstacle: Obstacle | None = None
    defects: tuple[Defect, ...] = ()
    features: tuple[float, ...] = ()  # what the grade was made from
    spine: tuple[float, ...] = ()  # the spine's colours, by which the book is known in the next frame
    whole: bool = True  # not cut by the photo's edge
    guesses: tuple[Guess, ...] = ()  # readings, likeliest first
    chances: tuple[float, ...] = ()  # of each of GRADES
    faded_chance: float = 0.0
    margins: tuple[int, ...] = ()  # pixels between it and the photo's left and right sides
    barcode: str = ""  # where one shows on its spine

    @property
    def bare(self) -> bool:
        return "no label" in self.defects

    @property
    def text(self) -> str:
        return self.guesses[0].text if self.guesses else ""

    @property
    def confidence(self) -> float:
        return self.guesses[0].probability if self.guesses else 0.0


@dataclass(frozen=True)
class Holding:
    """A copy that the catalogue lists."""

    call_number: str
    barcode: str = ""
    title: str = ""
    location: str = ""
    library: str = ""  # the branch, where the export names one beside the location
    copy_number: str = ""
    status: LoanStatus = ""


@dataclass(frozen=True)
class LabelVerdict:
    """Which book a label belongs to, and whether it stands where it should."""

    call_number: str
    confidence: float
    source: CallNumberSource = "reading"
    sure: bool = False  # enough so to judge its place by
    title: str = ""
    barcode: str = ""  # known where it was read, or where the label tells which of the catalogue's copies this is
    misplaced: bool = False
    belongs_after: str | None = None  # a neighbour's call number; None is beyond the books seen
    belongs_before: str | None = None
    discrepancy: str = ""  # why the catalogue says that it should not be here
    barcode_read: bool = False
    copies: tuple[Holding, ...] = ()  # all that the catalogue lists under its call number


@dataclass(frozen=True)
class Traits:
    """What a book is known by from pass to pass."""

    sure: tuple[str, ...] = ()  # the shapes of its readings, newest first
    doubtful: tuple[str, ...] = ()
    barcode: str = ""
    barcode_read: bool = False  # on the book itself, and not looked up by its call number
    spine: tuple[float, ...] = ()
    misplaced: bool = False
    before: tuple[int, ...] = ()  # the ids of the books to its left, nearest first
    after: tuple[int, ...] = ()

    @property
    def marks(self) -> set[str]:
        return {*self.sure, *self.doubtful, self.barcode} - {""}


def label_fields(label: Label, verdict: LabelVerdict | None) -> dict[str, Any]:
    """As commands and the API give it. `text` is the best that is known, and `read` what this photo says."""
    verdict = verdict or LabelVerdict(label.text, label.confidence)
    return {
        "box": label.box,
        "row": label.row,
        "age": label.age,
        "age_confidence": round(label.age_confidence, 3),
        "obstacle": label.obstacle,
        "defects": label.defects,
        "text": verdict.call_number,
        "read": label.text,
        "source": verdict.source,
        "confidence": round(verdict.confidence, 3),
        "title": verdict.title,
        "barcode": verdict.barcode,
        "misplaced": verdict.misplaced,
        "belongs_after": verdict.belongs_after,
        "belongs_before": verdict.belongs_before,
        "discrepancy": verdict.discrepancy,
    }


def photo_fields(labels: Sequence[dict[str, Any]], engine: str | None) -> dict[str, Any]:
    return {
        "labels": [label for label in labels if "no label" not in label["defects"]],
        "bare_spines": [label for label in labels if "no label" in label["defects"]],
        "engine": engine,
    }
