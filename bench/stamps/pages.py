"""Finding stamps on the pages of a fold, with a finder that has seen neither those pages nor their stamps.

    python -m bench.stamps.pages FOLDER [FOLD...]

Each fold's weights are trained into FOLDER if they are not there, which takes about 15 minutes of one core.
"""

import json
import sys
from pathlib import Path

from bench.common import DATA
from folioline.core.settings.stamps import StampSettings
from folioline.models.stamps.finding import Finder
from folioline.models.stamps.training.collection import FOLDS, collection
from folioline.models.stamps.training.recipes import train_finder

LEAST_OVERLAP = 0.3  # the true boxes are loose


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


def main():
    folder, results = Path(sys.argv[1]), []
    folder.mkdir(exist_ok=True)
    for fold in map(int, sys.argv[2:] or range(FOLDS)):
        material = collection(DATA, fold)
        proposer, judge = (folder / f"{name}-{fold}.safetensors" for name in ("proposer", "judge"))
        if not judge.exists():
            train_finder(material, material, proposer, judge)
        finder = Finder(proposer, judge)
        own = [(p.boxes, [s.box for s in finder.find(p.pixels, StampSettings().find)]) for p in material.held_out]
        print(json.dumps({"fold": fold, **figures(own)}), flush=True)
        results += own
    print(json.dumps({"fold": "together", **figures(results)}))


if __name__ == "__main__":
    main()
