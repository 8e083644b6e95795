"""Makes the grader's shipped samples: the features of graded real labels, and of synthetic ones of known age."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from random import Random

from ....core.geometry import Box
from ....core.images import Pixels, decode
from ....core.results.shelves import GRADES
from ....demo.shelves.stack import any_aged_shelf
from ....models.shelves.finder import LabelFinder
from ....models.shelves.grader import Sample
from ....models.shelves.rows import shelf_rows
from ....models.shelves.survey import measured, surveyed
from .truth import TrueLabel, paired

SYNTHETIC_SHELVES = 12  # they fill in what the real photos lack: clean, even ageing and deep browns
KEPT_ONE_IN = 3  # of their labels are kept, or they would outnumber the real aged ones
CREDIT = (
    "Features of labels in public photos, with model-labelled grades, and of synthetic ones: docs/methods/shelves.md"
)


def samples_on(pixels: Pixels, truths: Sequence[tuple[Box, str]], finder: LabelFinder) -> Iterator[Sample]:
    """Of the labels as the finder boxes them, since that is how they will be met."""
    labels = surveyed(pixels, measured(pixels, shelf_rows(finder.find(pixels))))
    for (_, age), label in zip(truths, paired([box for box, _ in truths], labels), strict=True):
        if label and label.features:
            yield from (Sample(label.features, grade) for grade in GRADES if grade == age)


def synthetic_samples(finder: LabelFinder) -> Iterator[Sample]:
    for seed in range(SYNTHETIC_SHELVES):
        pixels, truths, volumes = any_aged_shelf(Random(seed))
        aged = [(truth.box, volume.age) for truth, volume in zip(truths, volumes, strict=True)]
        yield from samples_on(pixels, aged[::KEPT_ONE_IN], finder)


def write_samples(out: Path, photos: Mapping[Path, Sequence[TrueLabel]], finder: LabelFinder) -> None:
    samples = list(synthetic_samples(finder))
    for photo, labels in photos.items():
        if any(label.age for label in labels):
            samples += samples_on(decode(photo).pixels, [(label.box, label.age) for label in labels], finder)
    by_grade = {grade: sorted(list(sample.features) for sample in samples if sample.grade == grade) for grade in GRADES}
    out.write_text(json.dumps({"credit": CREDIT, "samples": by_grade}, separators=(",", ":")) + "\n")
