"""The engine `print`: lines are found from the page's ink, and read by a small network."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from safetensors import SafetensorError, safe_open

from ....core.errors import BadSettings
from ....core.images import Pixels
from ...weights import fingerprint
from ..engine import Engine
from ..ink.lines import find_lines
from ..ink.survey import Survey, survey
from ..lattice import Lattice
from ..orientation import Scan, scan
from ..regions import Region
from .recogniser import PrintRecogniser

SHIPPED_WEIGHTS = Path(__file__).with_name("recogniser.safetensors")
INNER_S = re.compile(r"[sſ](?=[a-zß-ÿ])")
FEWEST_ROUND_S = 4  # within words, before they tell how a page is set
LONG_S_SHARE = 0.2  # of the s within words: Fraktur and old roman type have over 0.8
STRAY_LONG_S_ODDS = 0.002  # a clear ſ, as in a Fraktur title, still wins

_recogniser = lru_cache(4)(PrintRecogniser)  # the engines of all languages share it


class Print(Engine):
    name = "print"

    def __init__(self, file: Path = SHIPPED_WEIGHTS, language: str | None = None) -> None:
        super().__init__(language)
        try:
            with safe_open(file, "np") as weights:
                weights.get_slice("characters.bias")
        except (OSError, SafetensorError) as error:
            raise BadSettings(f"{file} is damaged. Delete it, or run `folioline train text` again.") from error
        self.version = fingerprint.__wrapped__(file)  # uncached, since training replaces the file
        self._recogniser = _recogniser(file, self.version)

    def detect(self, pixels: Pixels, *, text_height: float | None = None) -> list[Region]:
        return find_lines(survey(pixels))

    def lattices(self, crops: Sequence[Pixels]) -> list[Lattice]:
        return self._recogniser.lattices(crops)

    def scan(self, pixels: Pixels, page: Survey, text_height: float | None) -> Scan:
        found = scan(pixels, find_lines(page), self.lattices, mend=False)
        return replace(found, lattices=_in_the_style_of_the_page(found.lattices))


def _in_the_style_of_the_page(lattices: Sequence[Lattice]) -> Sequence[Lattice]:
    """On a page that sets the round s within words, a doubtful ſ is an f that has lost its bar."""
    inner = Counter(INNER_S.findall(" ".join(lattice.greedy for lattice in lattices)))
    if inner["s"] < FEWEST_ROUND_S or inner["ſ"] > LONG_S_SHARE * inner.total():
        return lattices
    return [_doubting_long_s(lattice) if "ſ" in lattice.alphabet else lattice for lattice in lattices]


def _doubting_long_s(lattice: Lattice) -> Lattice:
    if "f" not in lattice.alphabet:
        return lattice
    frames, columns = lattice.frames.copy(), [lattice.alphabet.index("ſ"), lattice.alphabet.index("f")]
    both = frames[:, columns].sum(1, keepdims=True)
    odds = frames[:, columns] * (STRAY_LONG_S_ODDS, 1) + 1e-12
    frames[:, columns] = both * odds / odds.sum(1, keepdims=True)
    return replace(lattice, frames=frames)
