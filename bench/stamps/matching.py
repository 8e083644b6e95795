"""Matching with one reference per stamp, by folds: each query is scored by a calibration that never saw its stamp.

The networks have seen no real stamp at all. Then the Japanese stamps, which have one picture each, and all queries
turned by any angle.
"""

import json
import random
from dataclasses import asdict, replace

import cv2
import numpy as np

from bench.common import DATA
from folioline.core.images import decode
from folioline.core.results.stamps import CANDIDATES
from folioline.core.settings.stamps import StampSettings
from folioline.models.stamps.distortion import distorted_copy
from folioline.models.stamps.embedding import Embedding, from_bytes
from folioline.models.stamps.ink import lifted
from folioline.models.stamps.matching import Gallery, StampPrint, group
from folioline.models.stamps.measuring import Outcome, figures
from training.stamps.calibration import calibrate, specimens, trials

FOLDS = 5
COPIES = 8


def outcomes(made, calibration_for):
    found = []
    for present, absent in zip(made[::2], made[1::2], strict=True):
        scores, strangers = (calibration_for(present.query).scores(trial.evidence) for trial in (present, absent))
        places = np.flatnonzero(present.right[np.argsort(-scores)[:CANDIDATES]]) + 1
        accepted = (float(best.max()) >= StampSettings().accept for best in (scores, strangers))
        found.append(Outcome(present.query.identity, int(places[0]) if len(places) else None, *accepted))
    return found


def reliability(made, calibration_for):
    """How often the first candidate is right, by its score."""
    scores = [calibration_for(trial.query).scores(trial.evidence) for trial in made]
    best, right = np.array([(s.max(), t.right[s.argmax()]) for s, t in zip(scores, made, strict=True)]).T
    bands = {f"{a}-{b}": (a <= best) & (best < b) for a, b in ((0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1.01))}
    return {name: {"queries": int(band.sum()), "right": round(right[band].mean(), 3)} for name, band in bands.items()}


def altered(specimen, change):
    ink = lifted(change(decode(specimen.file).pixels))
    return replace(specimen, print=StampPrint(ink, Embedding()([ink])[0]))


def turned(rng, crop):
    height, width = crop.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(0, 360), 1)
    size = np.abs(turn[:, :2]) @ (width, height)
    turn[:, 2] += (size - (width, height)) / 2
    paper = np.percentile(crop, 70, axis=(0, 1)).tolist()
    return cv2.warpAffine(crop, turn, size.astype(int).tolist(), flags=cv2.INTER_CUBIC, borderValue=paper)


def grouping(queries):
    """All queries as unknowns, with the shipped calibration: how many groups a person must name, and how pure."""
    nothing = Gallery([], [], from_bytes([]), dict)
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
        return fitted[fold[query.family]]

    show("all", outcomes(made, calibration_for))
    for subset in sorted({query.subset for query in queries}):
        show(subset, outcomes([trial for trial in made if trial.query.subset == subset], calibration_for))
    print(json.dumps({"reliability": reliability(made, calibration_for)}))
    print(json.dumps({"grouping": grouping(queries)}))
    japanese = [one for one in references if one.subset.startswith("japanese")] * COPIES
    copies = [altered(one, lambda crop: distorted_copy(rng, crop)) for one in japanese]
    show("japanese, distorted copies", outcomes(trials(references, copies), calibration_for))
    copies = [altered(one, lambda crop: turned(rng, crop)) for one in queries]
    show("all, turned by any angle", outcomes(trials(references, copies), calibration_for))


if __name__ == "__main__":
    main()
