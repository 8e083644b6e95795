"""Runs the part trees over word images."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from safetensors import SafetensorError, safe_open

from ....core.errors import BadSettings
from ....core.geometry import Box
from ....core.images import Pixels
from ...runtime import Network, Recipe, load
from ...weights import fingerprint
from ..engine import Engine
from ..lattice import Lattice
from ..pixels import grey
from ..regions import Region
from .features import CELL_ROWS, DIRECTION_BINS, features

if TYPE_CHECKING:
    import torch

BUILT_IN_CHARACTERS = Path(__file__).with_name("characters.safetensors")
SHORTEST_ROW = 6  # pixels
ROW_MARGIN = 0.2  # of a row's height


class Parts(Engine):
    """For words and labels. It needs no download, and knows only the characters that it was trained on."""

    name = "parts"

    def __init__(self, file: Path = BUILT_IN_CHARACTERS, language: str | None = None) -> None:
        super().__init__(language)
        try:
            with safe_open(file, "np") as trained:
                self._alphabet = ["", *(trained.metadata() or {})["characters"]]
        except (OSError, SafetensorError, KeyError) as error:
            raise BadSettings(f"{file} is damaged. Delete it, or run `folioline train characters` again.") from error
        self._file, self.version = file, fingerprint.__wrapped__(file)  # uncached, since training replaces the file

    def detect(self, pixels: Pixels, *, text_height: float | None = None) -> list[Region]:
        """The rows of a plain label, told apart by the clear paper between them."""
        marks = cv2.threshold(grey(pixels), 0, 1, cv2.THRESH_OTSU)[1]
        marks = marks != np.median(marks)
        regions = []
        for top, bottom in np.flatnonzero(np.diff(marks.any(1), prepend=False, append=False)).reshape(-1, 2):
            if bottom - top >= SHORTEST_ROW:
                left, right = np.flatnonzero(marks[top:bottom].any(0))[[0, -1]]
                regions.append(
                    Region.of(Box.from_edges(left, top, right + 1, bottom).grown(ROW_MARGIN * (bottom - top)))
                )
        return regions

    def lattices(self, crops: Sequence[Pixels]) -> list[Lattice]:
        scores = (self._network(np.ascontiguousarray(features(crop)[None]))[0][0] for crop in crops)
        return [Lattice.even(self._alphabet, np.exp(logs)) for logs in scores]

    @cached_property
    def _network(self) -> Network:
        example = [np.zeros((1, DIRECTION_BINS, CELL_ROWS, 16), np.float32)]
        return load(
            Recipe(
                f"parts-{self.version}", self._trees, lambda: example, [(1, DIRECTION_BINS, CELL_ROWS, -1)], exact=True
            )
        )

    def _trees(self) -> torch.nn.Module:
        from safetensors.torch import load_file

        from .trees import PartTrees

        trees = PartTrees(len(self._alphabet) - 1)
        trees.load_state_dict(load_file(self._file))
        return trees.eval()
