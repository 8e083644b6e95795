"""Call numbers: which scheme they follow, and where they stand on the shelf."""

from .schemes import (
    KEY_VERSION,
    SCHEMES,
    Scheme,
    guess_scheme,
    is_well_formed,
    shelf_key,
    shelf_sorted,
    with_noughts,
    without_prefix,
)
from .tokens import compact, shape_of

__all__ = [
    "KEY_VERSION",
    "SCHEMES",
    "Scheme",
    "compact",
    "guess_scheme",
    "is_well_formed",
    "shape_of",
    "shelf_key",
    "shelf_sorted",
    "with_noughts",
    "without_prefix",
]
