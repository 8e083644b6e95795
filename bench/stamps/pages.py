"""Finding stamps on the pages of a fold, with a finder that has seen neither those pages nor their stamps.

    python -m bench.stamps.pages FOLDER [FOLD...]

Each fold's weights are trained into FOLDER if they are not there, which takes 25 minutes of a core without bfloat16.
"""

import json
import sys
from itertools import chain
from pathlib import Path
from statistics import harmonic_mean

from bench.common import DATA
from folioline.core.settings.stamps import StampSettings
from folioline.models.stamps.finding import StampFinder
from training.stamps.collection import FOLDS, collection
from training.stamps.recipes import train_finder

LEAST_OVERLAP = 0.3  # the true boxes are loose
STEPS = 2500  # the shipped proposer had 6,800
THRESHOLDS = [step / 20 for step in range(4, 19)]
MOST_ALARMED = 0.05


def hits(truths, found):
    """How many true boxes get a found one of their own, best overlaps first."""
    pairs = sorted(((truth.overlap(box), truth, box) for truth in truths for box in found), reverse=True)
    taken = {}
    for overlap, truth, box in pairs:
        if overlap >= LEAST_OVERLAP and truth not in taken and box not in taken.values():
            taken[truth] = box
    return len(taken)


def figures(results):
    right, stamps = sum(hits(*result) for result in results), sum(len(truths) for truths, _ in results)
    clean = [bool(found) for truths, found in results if not truths]
    return {
        "stamps": stamps,
        "recall": round(right / stamps, 4),
        "precision": round(right / max(1, sum(len(found) for _, found in results)), 4),
        "clean_pages": len(clean),
        "clean_pages_alarmed": round(sum(clean) / len(clean), 4),
    }


def reaching(least, pages):
    return [(truths, [s.box for s in found if s.confidence >= least]) for truths, found in pages]


def best_threshold(pages):
    """By the harmonic mean of recall and precision, among those that alarm few enough clean pages."""

    def merit(least):
        found = figures(reaching(least, pages))
        return found["clean_pages_alarmed"] <= MOST_ALARMED, harmonic_mean([found["recall"], found["precision"]])

    return max(THRESHOLDS, key=merit)


def sightings(folder, fold):
    material = collection(DATA, fold)
    proposer, judge = (folder / f"{name}-{fold}.safetensors" for name in ("proposer", "judge"))
    if not judge.exists():
        train_finder(material, material, STEPS, proposer, judge)
    finder = StampFinder(proposer, judge)
    return [(page.boxes, finder.find(page.pixels, min(THRESHOLDS))) for page in material.held_out]


def show(name, results):
    print(json.dumps({"pages": name, **figures(results)}), flush=True)


def main():
    folder, default = Path(sys.argv[1]), StampSettings().find
    folder.mkdir(exist_ok=True)
    folds = {fold: sightings(folder, fold) for fold in map(int, sys.argv[2:] or range(FOLDS))}
    for fold, pages in folds.items():
        show(f"fold {fold}", reaching(default, pages))
    if len(folds) == FOLDS:
        show("together", reaching(default, chain(*folds.values())))
        others = {fold: [page for other in folds if other != fold for page in folds[other]] for fold in folds}
        nested = (reaching(best_threshold(others[fold]), pages) for fold, pages in folds.items())
        show("together, each with the threshold of the other two", list(chain(*nested)))


if __name__ == "__main__":
    main()
