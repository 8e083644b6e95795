"""Losses against `maps.Targets`, stacked into batches. Importing this imports torch."""

import torch
from torch import Tensor
from torch.nn import functional

FOCUS = 2  # the focal exponent: cells that are already right hardly count


def heat_loss(logits: Tensor, heat: Tensor, counted: Tensor | float = 1.0) -> Tensor:
    """Quality focal loss, per unit of heat. `counted` is 0 where the truth is not known."""
    errors = functional.binary_cross_entropy_with_logits(logits, heat, reduction="none")
    return (errors * (logits.sigmoid() - heat).abs() ** FOCUS * counted).sum() / heat.sum().clamp(min=10)


def box_loss(distances: Tensor, true_distances: Tensor, weight: Tensor) -> Tensor:
    """One less the intersection over union, per box. Distances are batch × 4 × rows × columns, and positive."""

    def area(sides: Tensor) -> Tensor:
        return (sides[:, 0] + sides[:, 2]) * (sides[:, 1] + sides[:, 3])

    common = area(torch.minimum(distances, true_distances))
    overlap = common / (area(distances) + area(true_distances) - common)
    return ((1 - overlap) * weight).sum() / weight.sum().clamp(min=1)
