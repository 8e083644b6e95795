"""Makes the grader's shipped samples: of graded real labels, of real ones aged artificially, and of synthetic ones."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random

from ....core.geometry import Box
from ....core.images import Pixels, decode
from ....core.results.shelves import GRADES
from ....demo.shelves.stack import any_aged_shelf
from ....models.shelves.grader import Sample
from ....models.shelves.survey import FoundLabel, surveyed
from ..photos import find_labels, measure_spots
from .ageing import AGEINGS, age_label
from .truth import TrueLabel, paired

SYNTHETIC_SHELVES = 12  # they fill in what the real photos lack: clean, even ageing and deep browns
KEPT_ONE_IN = 3  # of their labels are kept, or they would outnumber the real aged ones
AGED_SHARE = 0.2  # of a photo's fresh labels
CREDIT = "Features of labels in public photos, with model-labelled grades, and of synthetic ones: NOTICE.md"


def samples_on(pixels: Pixels, found: Sequence[FoundLabel], truths: Sequence[tuple[Box, str]]) -> Iterator[Sample]:
    """Of the labels as the finder boxes them, since that is how they will be met."""
    for (_, age), label in zip(truths, paired([box for box, _ in truths], surveyed(pixels, found)), strict=True):
        if label and label.features:
            yield from (Sample(label.features, grade) for grade in GRADES if grade == age)


def synthetic_samples() -> Iterator[Sample]:
    for seed in range(SYNTHETIC_SHELVES):
        pixels, truths, volumes = any_aged_shelf(Random(seed))
        aged = [(truth.box, volume.age) for truth, volume in zip(truths, volumes, strict=True)]
        yield from samples_on(pixels, find_labels(pixels), aged[::KEPT_ONE_IN])


def photo_samples(photo: Path, labels: Sequence[TrueLabel], *, faded_only: bool = False) -> list[Sample]:
    """Its graded labels, and some of its fresh ones once more, with their print faded."""
    pixels, random = decode(photo).pixels, Random(photo.name)
    found = find_labels(pixels)
    real = list(samples_on(pixels, found, [(label.box, label.age) for label in labels]))
    fresh = [label.box for label in labels if label.age == "none"]
    faded, truths = pixels.copy(), list[tuple[Box, str]]()
    for each in found:
        if any(each.spot.box.overlap(box) > 0.5 for box in fresh) and random.random() < AGED_SHARE:
            age_label(random, faded, each.corners, ageing := random.choice(list(AGEINGS)))
            truths.append((each.spot.box, AGEINGS[ageing][0]))
    aged = {box for box, _ in truths}
    again = [measure_spots(faded, [[each.spot]])[0] if each.spot.box in aged else each for each in found]
    return [*(_faded(real) if faded_only else real), *_faded(samples_on(faded, again, truths))]


def _faded(samples: Iterable[Sample]) -> list[Sample]:
    return [sample for sample in samples if sample.features[-1]]


def write_samples(
    out: Path, photos: Mapping[Path, Sequence[TrueLabel]], for_fading: Mapping[Path, Sequence[TrueLabel]] | None = None
) -> None:
    """Of the photos `for_fading`, only the faded labels are taken."""
    samples = list(synthetic_samples())
    for graded, faded_only in ((photos, False), (for_fading or {}, True)):
        for photo, labels in graded.items():
            if any(label.age for label in labels):
                samples += photo_samples(photo, labels, faded_only=faded_only)
    by_grade = {grade: sorted(list(sample.features) for sample in samples if sample.grade == grade) for grade in GRADES}
    out.write_text(json.dumps({"credit": CREDIT, "samples": by_grade}, separators=(",", ":")) + "\n")
