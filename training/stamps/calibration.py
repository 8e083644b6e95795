"""Fits the few weights that turn a finalist's evidence into a probability, on real impressions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from folioline.core.images import decode
from folioline.core.tables import read_table
from folioline.models.runtime import Array
from folioline.models.stamps.embedding import Embedding
from folioline.models.stamps.gallery import Gallery, StampPrint
from folioline.models.stamps.matching import Calibration, finalists

WEIGHT_DECAY = 0.1  # on the weights of standardised evidence
LETTERING_FOLLOWS = 0.5  # logits; the nearest strangers are siblings, and the test of the lettering stops most of those
# The data's identities are model-labelled, and give each of these seals two names. Model-labelled too.
SECOND_NAMES = {"cn-single-0205": "cn-0273", "cn-single-0880": "cn-0991", "cn-single-0882": "cn-0100"}


@dataclass(frozen=True)
class Specimen:
    file: Path
    identity: str
    family: str  # a match within one is right
    subset: str
    print: StampPrint


@dataclass(frozen=True)
class MatchTrial:
    """One query's finalists."""

    query: Specimen
    evidence: Array
    right: Array
    absent: bool  # its own family was left out of the gallery


def specimens(folder: Path, every: int = 1) -> tuple[list[Specimen], list[Specimen]]:
    """The first crop of each stamp in crops.csv, and all the others."""
    rows = [
        r.cells for r in read_table(folder / "crops.csv", dict.fromkeys(("file", "identity", "family", "subset"), ()))
    ]
    references: dict[str, Specimen] = {}
    queries = []
    for row in rows[::every]:
        family, file = (
            row["family"] or SECOND_NAMES.get(row["identity"], row["identity"]),
            folder / "crops" / row["file"],
        )
        one = Specimen(file, row["identity"], family, row["subset"], StampPrint.of(decode(file).pixels, Embedding()))
        if references.setdefault(one.identity, one) is not one:
            queries.append(one)
    return list(references.values()), queries


def trials(references: Sequence[Specimen], queries: Sequence[Specimen]) -> list[MatchTrial]:
    """Each query twice: with its stamp in the gallery, and without."""
    gallery = Gallery.of([reference.print for reference in references], range(len(references)))
    families, made = np.array([reference.family for reference in references]), []
    for query in queries:
        for left_out in ([], np.flatnonzero(families == query.family).tolist()):
            if found := finalists(query.print, gallery, left_out):
                right = families[found.marks] == query.family
                made.append(MatchTrial(query, found.evidence, right, bool(left_out)))
    return made


def calibrate(made: Sequence[MatchTrial]) -> Calibration:
    """The likeliest weights, when a query is one of its finalists or none. Half the queries are strangers."""
    evidence, right = (
        np.stack([t.evidence for t in made]),
        np.stack([[*t.right, not t.right.any()] for t in made]),
    )
    mean, deviation = evidence.mean((0, 1)), evidence.std((0, 1))
    counts = Counter(trial.query.family for trial in made)
    shares = np.array([counts[trial.query.family] ** -0.5 for trial in made])  # or one common stamp would decide

    def loss(numbers: Array) -> float:
        logits = np.pad((evidence - mean) / deviation @ numbers[1:] + numbers[0], ((0, 0), (0, 1)))
        surprise = logsumexp(logits, 1) - logsumexp(logits, 1, b=right)
        return float(shares @ surprise + WEIGHT_DECAY * numbers[1:] @ numbers[1:])

    fitted = minimize(loss, np.zeros(1 + len(mean))).x
    weights = fitted[1:] / deviation
    return Calibration(
        tuple(weights.round(3).tolist()), round(float(fitted[0] - weights @ mean + LETTERING_FOLLOWS), 3)
    )


def kept_from_the_proofreader(queries: Sequence[Specimen]) -> set[str]:
    """Every second family that has several impressions. Lettering is measured on those."""
    return set(sorted({query.family for query in queries})[1::2])
