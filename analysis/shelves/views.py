"""One book in the frames of a pass: what its labels show together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.call_numbers import compact, shape_of
from ...core.results.shelves import GRADES, Guess, Label, LabelVerdict, Traits
from ...core.settings.shelves import ShelfSettings
from ...models.shelves.placing import SURE_PROBABILITY
from ...models.shelves.spelling import pooled
from ...store.shelves.labels import Reviewed

DEFECT_CHANCE = 0.9  # that a label which shows a tear, or a spine which shows no label, needs a new one
CUT_VIEW_WEIGHT = 0.5  # of a label that the frame cuts
SEVERAL_VIEWS_WEIGHT = 1.5  # of a pass with two whole views or more; they share their light, so they are not two
DOUBTFUL_READINGS = 3  # of a label, by which it may be known again


@dataclass(frozen=True)
class Views:
    """The labels in several frames that are one book's."""

    all: Sequence[Reviewed]
    best: Reviewed
    label: Label  # what they show together
    typed: str | None

    @property
    def is_sliver(self) -> bool:
        """Cut by the frame and illegible. On a known shelf that is too little to call it a new book."""
        return not (self.label.whole or self.typed or self.best.confirmed) and self.label.confidence < SURE_PROBABILITY

    def appearance(self, settings: ShelfSettings) -> dict[str, Any]:
        """The columns of a sighting that say how its label looks."""
        row = self.best.row
        return {
            "page_id": row.page_id,
            "label_id": row.id,
            "crop": row.crop,
            "subjects": [each.row.subject for each in self.all],
            "age": self.label.age,
            "defects": list(self.label.defects),
            "reasons": reasons_to_replace(self.label, settings),
            "evidence": _evidence([each.row.found for each in self.all], settings),
            "confirmed": bool(self.best.confirmed),
            "typed": bool(self.typed),
        }

    def traits(self, verdict: LabelVerdict) -> Traits:
        label = self.label
        sure = (
            [verdict.call_number, *([label.text] if label.confidence >= SURE_PROBABILITY else [])]
            if verdict.sure
            else []
        )
        doubtful = [verdict.call_number, *(guess.text for guess in label.guesses[:DOUBTFUL_READINGS])]
        shapes = [dict.fromkeys(filter(None, (shape_of(compact(t)) for t in texts))) for texts in (sure, doubtful)]
        return Traits(
            sure=tuple(shapes[0]),
            doubtful=tuple(shape for shape in shapes[1] if shape not in shapes[0]),
            barcode=verdict.barcode,
            barcode_read=verdict.barcode_read,
            spine=label.spine if label.whole and not label.bare else (),  # measured from the label
            misplaced=verdict.misplaced,
        )


def together(views: Sequence[Reviewed]) -> Views:
    """A person's word stands. Otherwise the views vote."""
    newest = sorted(views, key=lambda each: each.decision.id if each.decision else 0, reverse=True)
    best = max(newest, key=lambda v: (bool(v.confirmed), bool(v.confirmed) or (v.label.whole, v.label.age_confidence)))
    label = _voted(best.row.found, [each.row.found for each in views])
    if best.confirmed:
        label = replace(label, age=best.confirmed, age_confidence=1.0, obstacle=None)
    return Views(views, best, label, next((each.typed for each in newest if each.typed), None))


def reasons_to_replace(label: Label, settings: ShelfSettings) -> list[str]:
    aged = label.age in GRADES[GRADES.index(settings.flag_age) :]
    return [f"{label.age} ageing"] * aged + [defect for defect in label.defects if defect in settings.flag_defects]


def _clearest(labels: Sequence[Label]) -> Sequence[Label]:
    whole = [label for label in labels if label.whole] or labels
    return [label for label in whole if label.obstacle != "blur"] or whole


def _voted(best: Label, labels: Sequence[Label]) -> Label:
    clear = _clearest(labels)
    defects = Counter(defect for label in clear for defect in label.defects)
    votes = pooled(guess for label in clear for guess in label.guesses)
    # Frames repeat each other's mistakes, so agreement makes a reading no surer than the surest of them.
    surest, total = max(label.confidence for label in clear), sum(guess.probability for guess in votes)
    chances = [label.chances for label in clear if label.chances]
    return replace(
        best,
        age=GRADES[int(np.mean(chances, 0).argmax())] if chances else best.age,
        defects=tuple(defect for defect, count in defects.items() if 2 * count > len(clear)),
        guesses=tuple(Guess(guess.text, min(surest, guess.probability / max(1.0, total))) for guess in votes),
        whole=clear[0].whole,
        barcode=barcodes.pop() if len(barcodes := {label.barcode for label in labels} - {""}) == 1 else "",
    )


def _evidence(labels: Sequence[Label], settings: ShelfSettings) -> float:
    """For a new label, from -1 to 1 for one whole view, without what people said."""
    telling = [label for label in _clearest(labels) if label.bare or label.age != "unknown"]
    if not telling:
        return 0.0
    strength = 2 * float(np.mean([_chance_of_replacing(label, settings) for label in telling])) - 1
    weight = CUT_VIEW_WEIGHT if not telling[0].whole else SEVERAL_VIEWS_WEIGHT if len(telling) > 1 else 1.0
    sign = 1 if reasons_to_replace(_voted(telling[0], labels), settings) else -1
    return round(sign * weight * max(0.02, sign * strength), 3)


def _chance_of_replacing(label: Label, settings: ShelfSettings) -> float:
    chances = label.chances or [grade == label.age for grade in GRADES]
    faded = label.faded_chance * ("faded" in settings.flag_defects)
    broken = any(defect != "faded" and defect in settings.flag_defects for defect in label.defects)
    return max(sum(chances[GRADES.index(settings.flag_age) :]), faded, DEFECT_CHANCE * broken)
