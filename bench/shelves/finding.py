"""Recall and precision of the label finder: as shipped, and with each library left out of training.

    python -m bench.shelves.finding [--folds FOLDER] [--font FOLDER]

With --folds, the weights that the folder lacks are trained first, which takes about 15 minutes of one core.
"""

import argparse
from collections import Counter
from pathlib import Path

from bench.shelves.common import SHELVES, report, truth
from folioline.analysis.shelves.training.truth import library_of, paired, read_truth
from folioline.core.images import decode
from folioline.models.shelves.finder import LabelFinder
from folioline.models.shelves.rows import shelf_rows
from training.shelves import MORE_LABELS

# Three at a time, which costs a third of the training and leaves less to learn from. The two `us` sets are one library.
FOLDS = {
    "a": ("cn_box", "in_ddc", "lc_old"),
    "b": ("cn_red", "jp", "us_ddc", "us_fic"),
    "c": ("kr_pub", "lc_uni", "lc_close"),
}
SYNTHETIC_STEPS = 2200
REAL_STEPS = 600


def counts(finder, library):
    total = Counter()
    for photo, labels in truth().items():
        if library_of(photo) == library:
            spots = [spot for row in shelf_rows(finder.find(decode(photo).pixels)) for spot in row if not spot.bare]
            found = [label for label, spot in zip(labels, paired([t.box for t in labels], spots), strict=True) if spot]
            total.update(
                labels=sum(bool(label.age) for label in labels),
                found=sum(bool(label.age) for label in found),
                claimed=len(spots) - sum(not label.age for label in found),
            )
    return total


def fold_weights(folder, fold, fonts):
    synthetic, weights = folder / "synthetic.safetensors", folder / f"fold-{fold}.safetensors"
    if not weights.exists():
        from folioline.analysis.shelves.training.finder import train_finder

        faces = [None, *sorted(fonts.iterdir() if fonts else ())]
        if not synthetic.exists():
            train_finder(synthetic, SYNTHETIC_STEPS, {}, faces)
        others = {
            p: labels for p, labels in read_truth(SHELVES, [MORE_LABELS]).items() if library_of(p) not in FOLDS[fold]
        }
        train_finder(weights, REAL_STEPS, others, faces, synthetic)
    return weights


def measure(name, finders):
    total = Counter()
    for fold, finder in finders.items():
        for library in FOLDS[fold]:
            report(f"  {library}", own := counts(finder, library))
            total += own
    report(name, {"recall": total["found"] / total["labels"], "precision": total["found"] / total["claimed"]})


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--folds", type=Path)
    parser.add_argument("--font", type=Path)
    options = parser.parse_args()
    measure("shipped weights, trained on these photos", dict.fromkeys(FOLDS, LabelFinder()))
    if options.folds:
        measure(
            "library left out", {fold: LabelFinder(fold_weights(options.folds, fold, options.font)) for fold in FOLDS}
        )
