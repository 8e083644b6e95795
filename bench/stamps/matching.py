"""Matching with one reference per stamp, by folds: the weights for a query's design are fitted without its stamp.

Of the networks, only the proofreader has seen real stamps: half of them. Then the Japanese stamps, which have one
picture each, and all queries turned by any angle.
"""

import json
import random
from dataclasses import asdict, replace

import cv2
import numpy as np

from bench.common import DATA
from folioline.core.images import decode
from folioline.core.settings.stamps import StampSettings
from folioline.models.stamps.crops import without_filled_corners
from folioline.models.stamps.distortion import distorted_copy
from folioline.models.stamps.embedding import Embedding, from_bytes
from folioline.models.stamps.gallery import Gallery, StampPrint
from folioline.models.stamps.matching import group, rank, shipped_calibration
from folioline.models.stamps.measuring import Outcome, figures
from training.stamps.calibration import calibrate, specimens, trials

FOLDS = 5
COPIES = 8


def outcomes(references, queries, calibration_for):
    """Each query with its stamp in the gallery, and without."""
    gallery, found = Gallery.of([one.print for one in references], range(len(references))), []
    for query in queries:
        own = [place for place, one in enumerate(references) if one.family == query.family]
        present, absent = (rank(query.print, gallery, without, calibration_for(query)) for without in ([], own))
        place = next((n for n, match in enumerate(present, 1) if match.mark in own), None)
        accepted = (matches[0].score >= StampSettings().accept for matches in (present, absent))
        found.append(Outcome(query.identity, place, *accepted))
    return found


def altered(specimen, change):
    crop = without_filled_corners(change(decode(specimen.file).pixels))
    return replace(specimen, print=StampPrint.of(crop, Embedding()))


def turned(rng, crop):
    height, width = crop.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(0, 360), 1)
    size = np.abs(turn[:, :2]) @ (width, height)
    turn[:, 2] += (size - (width, height)) / 2
    paper = np.percentile(crop, 70, axis=(0, 1)).tolist()
    return cv2.warpAffine(crop, turn, size.astype(int).tolist(), flags=cv2.INTER_CUBIC, borderValue=paper)


def grouping(queries):
    """All queries as unknowns, with the shipped calibration: how many groups a person must name, and how pure."""
    nothing = Gallery([], [], from_bytes([]), dict, Embedding())
    groups = group({n: query.print for n, query in enumerate(queries)}, nothing, StampSettings().accept)
    return {
        "impressions": len(queries),
        "stamps": len({query.family for query in queries}),
        "groups": len(set(groups.values())),
        "in_a_wrong_group": sum(queries[n].family != queries[first].family for n, first in groups.items()),
    }


def show(name, found):
    print(json.dumps({"trial": name, **asdict(figures(found))}), flush=True)


def main():
    references, queries = specimens(DATA / "stamps")
    made, rng = trials(references, queries), random.Random(0)
    fold = {family: n % FOLDS for n, family in enumerate(sorted({one.family for one in references}))}
    fitted = [calibrate([trial for trial in made if fold[trial.query.family] != k]) for k in range(FOLDS)]

    def calibration_for(query):
        own = fitted[fold[query.family]]
        return replace(shipped_calibration(), weights=own.weights, bias=own.bias)

    found = outcomes(references, queries, calibration_for)
    show("all", found)
    for subset in sorted({query.subset for query in queries}):
        show(subset, [one for one, query in zip(found, queries, strict=True) if query.subset == subset])
    print(json.dumps({"grouping": grouping(queries)}))
    japanese = [one for one in references if one.subset.startswith("japanese")] * COPIES
    copies = [altered(one, lambda crop: distorted_copy(rng, crop)) for one in japanese]
    show("japanese, distorted copies", outcomes(references, copies, calibration_for))
    copies = [altered(one, lambda crop: turned(rng, crop)) for one in queries]
    show("all, turned by any angle", outcomes(references, copies, calibration_for))


if __name__ == "__main__":
    main()
