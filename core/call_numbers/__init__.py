"""Call numbers: which scheme they follow, and where they stand on the shelf."""

from .schemes import SCHEMES, Scheme, guess_scheme, is_well_formed, shelf_key, shelf_sorted, without_prefix
from .tokens import compact

__all__ = [
    "SCHEMES",
    "Scheme",
    "compact",
    "guess_scheme",
    "is_well_formed",
    "shelf_key",
    "shelf_sorted",
    "without_prefix",
]
