"""Finds fronts that were scanned upside down or sideways. It needs no reading, so it works on covers too."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from .cues import SAME_MASTHEAD
from .evidence import Evidence, evidence_of
from .likeness import masthead_likeness
from .marks import PageViewer
from .views import DECODE_SIZE

_TRIED_IN_ISSUE = 2  # pages; of 28 real fronts that were turned, 25 came first or second
_WEAK_FRONT = -1.0  # log-odds by looks, under which a chosen front may itself be turned
_LEAST_LIKENESS = 0.03  # of a page's layout to a front's upside down
_GAIN_IF_ALIKE = 0.0  # in log-odds of a front, by turning a page that then has the title's masthead
_GAIN_IF_UNLIKE = 5.0  # and one that has not


def turned_fronts(
    pages: Sequence[Evidence], fronts: Sequence[int], suspect: Sequence[range], view: PageViewer
) -> dict[int, Evidence]:
    """The evidence, once upright, of the pages that then look like a front. `suspect` issues may hide one."""
    known = np.array([pages[front].signature for front in fronts], np.float32)

    def likeness(page: Evidence, place: int) -> float:
        to_fronts = masthead_likeness(page.signature[None].astype(np.float32), known)[0]
        return float(to_fronts[np.array(fronts) != place].max(initial=0))

    found = {}
    for place, quarters in _candidates(pages, fronts, suspect):
        if (pixels := view(place, DECODE_SIZE)) is None:
            continue
        page, upright = pages[place], evidence_of(np.ascontiguousarray(np.rot90(pixels, quarters)))
        is_alike = likeness(upright, place) > max(SAME_MASTHEAD, likeness(page, place))
        if (
            upright.kinds[0] - page.kinds[0] > _GAIN_IF_ALIKE
            if is_alike
            else upright.kinds[0] > max(0, page.kinds[0] + _GAIN_IF_UNLIKE)
        ):
            found[place] = replace(upright, head=page.head)
    return found


def _candidates(
    pages: Sequence[Evidence], fronts: Sequence[int], suspect: Sequence[range]
) -> Iterator[tuple[int, int]]:
    """Pages, each with a number of quarter turns."""
    layouts = np.array([page.layout for page in pages], np.float32)
    layouts -= layouts.mean(0)
    model = layouts[list(fronts)].mean(0)[::-1, ::-1].ravel()
    flat = layouts.reshape(len(pages), -1)
    likeness = flat @ model / (np.linalg.norm(flat, axis=1) * np.linalg.norm(model) + 1e-6)
    is_wide = np.mean([page.head.wide for page in pages]) > 0.5
    for front in (front for front in fronts if pages[front].kinds[0] < _WEAK_FRONT):
        yield from ((front, quarters) for quarters in ((2,) if pages[front].head.wide == is_wide else (1, 3)))
    for issue in suspect:
        likeliest = sorted(issue[1:], key=lambda place: -likeness[place])[:_TRIED_IN_ISSUE]
        yield from ((place, 2) for place in likeliest if likeness[place] > _LEAST_LIKENESS)
        sideways = [place for place in issue[1:] if pages[place].head.wide != is_wide][:_TRIED_IN_ISSUE]
        yield from ((place, quarters) for place in sideways for quarters in (1, 3))
