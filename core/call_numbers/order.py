"""Which books of a row are out of place."""

from bisect import bisect_right
from collections.abc import Sequence


def in_order(keys: Sequence[str]) -> list[int]:
    """The places of the most keys that stand in order. All the others are the fewest that must move."""
    ends: list[int] = []  # for each length, the place at which the run with the least last key ends
    before: list[int | None] = []
    for place, key in enumerate(keys):
        length = bisect_right(ends, key, key=keys.__getitem__)
        before.append(ends[length - 1] if length else None)
        ends[length : length + 1] = [place]
    kept, last = [], ends[-1] if ends else None
    while last is not None:
        kept.append(last)
        last = before[last]
    return kept[::-1]


def belongs_between(key: str, keys: Sequence[str], kept: Sequence[int]) -> tuple[int | None, int | None]:
    """The places of the kept books on either side of where a key belongs. None is beyond the row's end."""
    gap = bisect_right(kept, key, key=keys.__getitem__)
    return kept[gap - 1] if gap else None, kept[gap] if gap < len(kept) else None
