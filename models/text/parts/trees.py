"""The part model. Importing this imports torch.

A character is six templates joined by springs in a tree. Its score at a place is the best sum of template responses
less spring costs over all placements of the parts, found exactly by passing messages from the leaves to the root.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .features import DIRECTION_BINS

# Child, parent, and where the child rests from its parent in cells (down, right); leaves first. Part 0 is the root.
#   2   4
#   0 - 1
#   3   5
TREE_EDGES = ((4, 1, -2, 0), (5, 1, 2, 0), (1, 0, 0, 2), (2, 0, -2, 0), (3, 0, 2, 0))
PARTS = len(TREE_EDGES) + 1
TEMPLATE_CELLS = 3  # cells square
SPRING_REACH = 3  # cells from a parent to its child at most: the rest position and one more
OFF_IMAGE_SCORE = -30.0  # the score of a part that lies off the image
BACKGROUND_TREES = 6  # trees for what is no character: paper, gaps between letters, halves of letters


class PartTrees(nn.Module):
    """Features in; out, for each column, the log-probability of the blank and of each character."""

    def __init__(self, characters: int) -> None:
        super().__init__()
        trees = BACKGROUND_TREES + characters
        self.templates = nn.Conv2d(DIRECTION_BINS, PARTS * trees, TEMPLATE_CELLS)
        # By edge, axis and displacement (-1, 0, 1). Three free values are any quadratic spring on that range.
        self.springs = nn.Parameter(
            torch.tensor([0.3, 0.0, 0.3]).view(3, 1, 1, 1).repeat(len(TREE_EDGES), 2, 1, trees, 1, 1)
        )

    def forward(self, features: Tensor) -> Tensor:
        # The margins put a character's middle, one cell right of its root, on the column that reports it.
        scores = list(self.templates(functional.pad(features - 0.3, (2, 2))).chunk(PARTS, 1))
        for (child, parent, down, right), (upright, level) in zip(TREE_EDGES, self.springs.unbind(), strict=True):
            message = _best_shift(_best_shift(scores[child], upright, down, 2), level, right, 3)
            scores[parent] = scores[parent] + message
        trees = scores[0][:, :, 2:-2, :-2].amax(2)
        blank = trees[:, :BACKGROUND_TREES].amax(1, keepdim=True)
        return torch.cat([blank, trees[:, BACKGROUND_TREES:]], 1).transpose(1, 2).log_softmax(2)


def _best_shift(scores: Tensor, costs: Tensor, rest: int, axis: int) -> Tensor:
    """The distance transform along one axis: at each place, the child's best score near its rest position."""
    padded = functional.pad(
        scores, (SPRING_REACH, SPRING_REACH) if axis == 3 else (0, 0, SPRING_REACH, SPRING_REACH), value=OFF_IMAGE_SCORE
    )
    shifted = [
        padded.narrow(axis, SPRING_REACH + rest + step - 1, scores.shape[axis]) - costs[step] for step in range(3)
    ]
    return torch.stack(shifted).max(0).values
