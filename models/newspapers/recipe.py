"""How the page network is compiled. It stands apart because any change to this module compiles it anew."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..conversion import Recipe
from .views import blank_views

if TYPE_CHECKING:
    from torch import nn


def recipe(weights: Path, version: str) -> Recipe:
    def source() -> nn.Module:
        from .network import PageNetwork

        return PageNetwork(weights)

    return Recipe(f"pages-{version}", source, blank_views, [view.shape for view in blank_views()])
