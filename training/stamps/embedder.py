"""What the shipped embedder learns from."""

import random

from folioline.core.images import Pixels
from folioline.models.stamps.ink import lifted

from .material import FACES, LabelledPage, face
from .separator import impression


def invented_stamps(pages: list[LabelledPage], families: int) -> list[list[Pixels]]:
    """For each invented face and its siblings, the ink that the separator recovers from three impressions."""
    rng, stamps = random.Random(families), []
    for seed in range(FACES, FACES + families):  # none that the separator was trained on
        siblings = {design.tobytes(): design for design in (face(seed, sibling) for sibling in range(3))}
        stamps += [[lifted(impression(rng, pages, design)[0]) for _ in range(3)] for design in siblings.values()]
    return stamps
