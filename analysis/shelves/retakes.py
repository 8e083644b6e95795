"""The stretches of a pass that must be photographed again: blurred frames, and breaks between frames."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from ...core.results.shelves import Label, LabelVerdict
from ...models.shelves.recognising import ShelfPlace
from ...models.shelves.stitching import Shots
from ...store.shelves.tables import Retake
from ...store.tables import Page

BLURRED_SHARE = 0.5  # of a frame's labels
AT_THE_SIDE = 1.0  # label heights from a frame's side; a row that comes this near goes on beyond it


def blurred_books(frames: Sequence[Sequence[Label]], runs: Sequence[Sequence[Shots]]) -> set[ShelfPlace]:
    """Those that only blurred frames show."""
    blurred = {at for at, labels in enumerate(frames) if _is_blurred(labels)}
    return {
        (shelf, at)
        for shelf, books in enumerate(runs)
        for at, shots in enumerate(books)
        if all(frame in blurred for frame, _ in shots)
    }


def retakes(
    pages: Sequence[Page],
    frames: Sequence[Sequence[Label]],
    runs: Sequence[Sequence[Shots]],
    verdicts: Sequence[Sequence[LabelVerdict]],
) -> Iterator[Retake]:
    shown: dict[int, list[ShelfPlace]] = {at: [] for at, labels in enumerate(frames) if labels}
    for shelf, books in enumerate(runs):
        for at, shots in enumerate(books):
            for frame, _ in shots:
                shown[frame].append((shelf, at))

    def retake(frame: int, cause: str, after: ShelfPlace, before: ShelfPlace) -> Retake:
        left = [each.call_number for each in verdicts[after[0]][: after[1] + 1] if each.sure]
        right = [each.call_number for each in verdicts[before[0]][before[1] :] if each.sure]
        page, first, last = pages[frame], "".join(left[-1:]), "".join(right[:1])
        return Retake(batch_id=page.batch_id, page_id=page.id, cause=cause, after=first, before=last)

    blurred = blurred_books(frames, runs)
    for frame, places in shown.items():
        if unclear := [place for place in places if place in blurred]:
            yield retake(frame, "blurred", (unclear[0][0], unclear[0][1] - 1), (unclear[-1][0], unclear[-1][1] + 1))
    for one, other in pairwise(shown):
        if {shelf for shelf, _ in shown[one]} & {shelf for shelf, _ in shown[other]}:
            continue
        for left, right in ((one, other), (other, one)):
            if _reaches_side(frames[left], 1) and _reaches_side(frames[right], 0):
                yield retake(one + 1, "no overlap", shown[left][-1], shown[right][0])
                break


def _is_blurred(labels: Sequence[Label]) -> bool:
    return sum(label.obstacle == "blur" for label in labels) >= BLURRED_SHARE * len(labels) > 0


def _reaches_side(labels: Sequence[Label], side: int) -> bool:
    """Left is 0 and right is 1."""
    margins = [label.margins[side] for label in labels if label.margins]
    return bool(margins) and min(margins) < AT_THE_SIDE * median(label.box.height for label in labels)
