"""From scattered lines to the order in which a person reads them: down each column, under what spans it."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .ink.blots import Places, grouped
from .regions import Region

type Numbers = NDArray[np.float32]
type Relation = NDArray[np.bool_]  # [a, b] says something of block a and block b

LINES_AT_ONCE = 256  # compared with all others; a page of tables has ten thousand
BODY_LINES = 5  # in a block of running text, at least
JUTTING_SHARE = 0.22  # of a column's width: a line that reaches no further into it is no headline over it

# All in line heights.
END_INSET = 0.4  # taken off each end, since the detector's boxes reach into the gutter
WIDEST_SPACE = 2.0  # between two pieces of one line
GUTTER_REACH = 4.0  # how far up and down a gap is followed to see whether it is a gutter
NEXT_LINE = 1.7  # from the middle of a line to the next in its block, at most
SAME_SIZE = 1.6  # ratio of heights within a block, at most
ASKEW_DEGREES = 12  # degrees by which lines may differ and still belong together


@dataclass(frozen=True)
class Frame:
    """Lines as they lie once the page is level."""

    left: Numbers
    right: Numbers
    middle: Numbers
    height: Numbers
    level: NDArray[np.bool_]

    @classmethod
    def of(cls, regions: Sequence[Region], angle: float) -> Frame:
        x, y, length, height, turn = np.array([(r.x, r.y, r.length, r.height, r.angle - angle) for r in regions]).T
        along, down = Region(0, 0, 0, 0, angle).axes @ (x, y)
        cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
        width, tall = abs(length * cos) + abs(height * sin), abs(length * sin) + abs(height * cos)
        level = cos > math.cos(math.radians(ASKEW_DEGREES))
        half = np.maximum(width / 2 - END_INSET * height, width / 4)
        left, right, middle, height = np.array([along - half, along + half, down, np.where(level, height, tall)], "f4")
        return cls(left, right, middle, height, level)

    def __getitem__(self, places: Sequence[int]) -> Frame:
        chosen = np.asarray(places, np.intp)
        return Frame(
            self.left[chosen], self.right[chosen], self.middle[chosen], self.height[chosen], self.level[chosen]
        )

    def overlaps(self, rows: slice = slice(None)) -> Numbers:
        """How far each of these shares columns of pixels with every line; negative for a gap."""
        return np.asarray(np.minimum.outer(self.right[rows], self.right) - np.maximum.outer(self.left[rows], self.left))

    def pairs(self, related: Callable[[Numbers, Numbers, Numbers, Numbers], Relation]) -> tuple[Places, Places]:
        """The lines that are related, given their overlap, the second's drop, and the smaller and larger height."""
        found = []
        for start in range(0, len(self.left), LINES_AT_ONCE):
            rows = slice(start, start + LINES_AT_ONCE)
            heights = (pick.outer(self.height[rows], self.height) for pick in (np.minimum, np.maximum))
            drop = self.middle - self.middle[rows, None]
            found.append(np.argwhere(related(self.overlaps(rows), drop, *heights)) + np.array([start, 0]))
        firsts, seconds = np.concatenate(found).T
        return firsts, seconds

    def alike(self, firsts: Places, seconds: Places) -> NDArray[np.bool_]:
        """Whether each pair is level and of about one size."""
        smaller, larger = np.sort([self.height[firsts], self.height[seconds]], 0)
        return np.asarray(self.level[firsts] & self.level[seconds] & (larger < SAME_SIZE * smaller))


def joined(regions: Sequence[Region], angle: float) -> list[Region]:
    """Mend the lines that the detector broke at a wide space, but never across a gutter."""
    if len(regions) < 2:
        return list(regions)
    frame = Frame.of(regions, angle)
    firsts, seconds = frame.pairs(
        lambda overlap, drop, smaller, _: (abs(drop) < 0.35 * smaller) & (overlap > -WIDEST_SPACE * smaller)
    )
    kept = frame.alike(firsts, seconds) & (frame.left[firsts] < frame.left[seconds])
    links = (pair for pair in zip(firsts[kept], seconds[kept], strict=True) if not _is_gutter(frame, *pair))
    return [_as_one([regions[place] for place in group]) for group in _groups(len(regions), links)]


def _groups(count: int, links: Iterable[tuple[int, int]]) -> list[list[int]]:
    groups: dict[int, list[int]] = {}
    for place, group in enumerate(grouped(count, *np.array(list(links), np.intp).reshape(-1, 2).T).tolist()):
        groups.setdefault(group, []).append(place)
    return list(groups.values())


def _is_gutter(frame: Frame, first: int, second: int) -> bool:
    """Whether the gap between two lines goes on, with text on both sides, above them or below."""
    gap, height = (frame.right[first] + frame.left[second]) / 2, frame.height[first]
    distance = (frame.middle - frame.middle[first]) / height
    crosses = (frame.left < gap - 0.3 * height) & (frame.right > gap + 0.3 * height)
    before = (frame.right > frame.left[first]) & (frame.left < gap) & ~crosses
    after = (frame.left < frame.right[second]) & (frame.right > gap) & ~crosses
    for side in (distance, -distance):
        near = (side > 0.5) & (side < side[crosses & (side > 0.5)].min(initial=GUTTER_REACH))
        if (near & before).any() and (near & after).any():
            return True
    return False


def _as_one(pieces: Sequence[Region]) -> Region:
    longest = max(pieces, key=lambda piece: piece.length)
    if len(pieces) == 1:
        return longest
    ends = np.array([(end.x, end.y) for piece in pieces for end in (piece.part(0, 0), piece.part(1, 1))])
    along, down = ((ends - (longest.x, longest.y)) @ longest.axes.T).T
    order = along.argsort()
    height = float(np.average([piece.height for piece in pieces], weights=[piece.length for piece in pieces]))
    middle = np.interp(np.linspace(along.min(), along.max(), 9), along[order], down[order])
    x, y = (longest.x, longest.y) + np.array([(along.min() + along.max()) / 2, middle.mean()]) @ longest.axes
    bends = tuple(((middle - middle.mean()) / height).tolist())
    return replace(longest, x=x, y=y, length=float(np.ptp(along)), height=height, bends=bends)


def reading_order(
    lines: Frame, rows: Sequence[Sequence[int]], dividers: Sequence[int] = (), *, right_to_left: bool = False
) -> list[list[int]]:
    """The places of the lines, block by block. Each of `rows` is read across, and `dividers` are printed rules.

    The order of blocks follows Breuel's two rules: the upper of two that share columns comes first, and otherwise
    the left one, unless something between them spans both.
    """
    units = [*rows, *([place] for place in dividers)]
    frame = lines[[unit[0] for unit in units]]
    frame = _untangled(replace(frame, right=lines.right[[unit[-1] for unit in units]]))
    if right_to_left:
        frame, rows = replace(frame, left=-frame.right, right=-frame.left), [row[::-1] for row in rows]
    blocks = _blocks(frame)
    # Quartiles, since one line that juts into the gutter must not make its block span two columns.
    outlines = Frame(
        np.array([np.sort(frame.left[block])[(len(block) - 1) // 4] for block in blocks]),
        np.array([np.sort(frame.right[block])[-1 - (len(block) - 1) // 4] for block in blocks]),
        np.array([frame.middle[block].mean() for block in blocks]),
        np.full(len(blocks), np.median(frame.height)),
        np.ones(len(blocks), bool),
    )
    order = [place for place in _sorted(_precedence(outlines), outlines) if blocks[place][0] < len(rows)]
    lengths, tops = np.array([(len(blocks[place]), frame.middle[blocks[place][0]]) for place in order]).T
    ranks = _ranks(outlines[order], lengths, tops)
    ordered = [blocks[order[place]] for place in ranks.argsort(kind="stable")]
    return [[place for row in block for place in rows[row]] for block in ordered]


def _ranks(blocks: Frame, lengths: Numbers, tops: Numbers) -> Numbers:
    """Below 0 for the running head, from left to right; 1 for notes in the left margin; 0 for the rest."""
    ranks, is_body = np.zeros(len(lengths), np.float32), lengths >= BODY_LINES
    if not is_body.any():
        return ranks
    height, widths = blocks.height[0], blocks.right - blocks.left
    is_body &= widths > widths[is_body].max() / 3
    ranks[(blocks.right < blocks.left[is_body].min()) & (tops > tops[is_body].min() - height)] = 1
    in_head = tops < tops.min() + height
    # Headlines at the top of two columns stand in one row too, but have no page number beside them.
    if (lengths[in_head] == 1).all() and (in_head.sum() == 1 or (widths[in_head] < 2 * height).any()):
        ranks[in_head] = blocks.left[in_head] - blocks.left.max() - 1
    return ranks


def _untangled(frame: Frame) -> Frame:
    """Two lines of one row that reach into each other both give up what they share."""
    firsts, seconds = frame.pairs(lambda overlap, drop, smaller, _: (overlap > 0) & (abs(drop) < 0.6 * smaller))
    crossed = (frame.left[firsts] < frame.left[seconds]) & (frame.right[firsts] < frame.right[seconds])
    firsts, seconds = firsts[crossed], seconds[crossed]
    left, right = frame.left.copy(), frame.right.copy()
    right[firsts], left[seconds] = frame.left[seconds], frame.right[firsts]
    return replace(frame, left=left, right=np.maximum(left, right))


def _blocks(frame: Frame) -> list[list[int]]:
    """Runs of lines in which each has just one line right under it, and that one just one above."""
    upper, lower = frame.pairs(
        lambda overlap, drop, smaller, larger: (
            (overlap > 0) & (drop > 0.2 * smaller) & (drop < NEXT_LINE * (smaller + larger) / 2)
        )
    )
    widths = frame.right - frame.left
    shared = np.minimum(frame.right[upper], frame.right[lower]) - np.maximum(frame.left[upper], frame.left[lower])
    is_under = shared > JUTTING_SHARE * np.minimum(widths[upper], widths[lower])
    upper, lower = upper[is_under], lower[is_under]
    drop, slack = frame.middle[lower] - frame.middle[upper], np.minimum(frame.height[upper], frame.height[lower]) / 2

    def is_only_next(of: Places) -> NDArray[np.bool_]:
        least = np.full(len(frame.left), np.inf, np.float32)
        np.minimum.at(least, of, drop)
        is_next = drop < least[of] + slack
        return np.asarray(is_next & (np.bincount(of, is_next)[of] == 1))

    kept = is_only_next(upper) & is_only_next(lower) & frame.alike(upper, lower)
    groups = _groups(len(frame.left), zip(upper[kept], lower[kept], strict=True))
    return [sorted(group, key=frame.middle.item) for group in groups]


def _precedence(blocks: Frame) -> Relation:
    widths = blocks.right - blocks.left
    narrower = np.minimum.outer(widths, widths)
    shared = blocks.overlaps() > np.clip(1.5 * blocks.height, JUTTING_SHARE * narrower, narrower / 2)
    above = shared & (blocks.middle[:, None] < blocks.middle)
    left_of = ~shared & (blocks.left[:, None] + blocks.right[:, None] < blocks.left + blocks.right)
    return np.asarray(above | (left_of & ~_leads_to(above, blocks).T))


def _leads_to(above: Relation, blocks: Frame) -> Relation:
    """Whether one block is above another by way of any number of others. The lowest are settled first."""
    reached = np.packbits(above, 1)
    for block in blocks.middle.argsort()[::-1]:
        reached[block] |= np.bitwise_or.reduce(reached[above[block]])
    return np.unpackbits(reached, 1, len(above)).view(np.bool_)


def _sorted(precedes: Relation, blocks: Frame) -> list[int]:
    """Topologically. Where the rules contradict each other, the block with the fewest unread before it goes next."""
    waiting = precedes.sum(0) + blocks.middle.argsort().argsort() / len(precedes)
    order = []
    for _ in precedes:
        order.append(int(waiting.argmin()))
        waiting -= precedes[order[-1]]
        waiting[order[-1]] = np.inf
    return order
