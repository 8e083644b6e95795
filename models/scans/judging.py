"""Judges a batch's scans together: how each lies, what is wrong with it, and which page it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from statistics import median

from ...core.corrections import WHOLE_SCAN, Correction
from ...core.results.scans import CheckedScan, Finding, Numeral, Said, ScanKind, ScanLook
from ...core.settings.scans import ScanSettings
from .faults import PROSE_LINES, Usual, is_blank, picture_faults
from .likeness import SAME_SHARE, same_page
from .pagination import SURE, CountedPage, paginate

NEIGHBOURS = 8  # on either side: paper, type and scanner change within a long volume
REPEAT_REACH = 4  # scans back, enough for two openings that were taken again
PICTURE_INKED = 0.3  # share of the page
SPOILED_SHARE = 0.6  # of its tiles in which a retake matches a scan that had a fault
SHOW_THROUGH_CONTRAST = 0.45  # of the neighbours'
LEAST_SKEW = 1.5  # degrees. Sound pages lie within it, and resampling them would only cost sharpness
WIDER = 1.55  # than the neighbours, for its height: an opening is about twice as wide
SAME_SHAPE = 1.12  # the most by which width / height differs among the pages of a volume
OPENING_ALONE = 1.1  # width / height
NEGATIVE_IN_DOUBT = "is a negative in colour, or is printed white on black"
OPENING_IN_DOUBT = "shows two pages, and batch.toml does not say in which direction they are read"


@dataclass(frozen=True)
class Judgement:
    """All that a verdict on a batch rests on."""

    looks: Sequence[ScanLook]
    said: Sequence[Said]
    settings: ScanSettings
    right_to_left: bool | None = False  # None where the language does not say: then an opening holds the batch

    def scans(self) -> list[CheckedScan]:
        scans = [self._judged(place) for place in range(len(self.looks))]
        originals = self._originals(scans)
        pages = {
            place: self._pages(place, scan)
            for place, scan in enumerate(scans)
            if scan.is_page and place not in originals
        }
        paginate([page for both in pages.values() for page in both])
        for place, scan in enumerate(scans):
            own, shown = pages.get(place, []), pages.get(originals.get(place, place), [])
            findings = [*scan.findings, *(finding for page in own for finding in page.findings)]
            if place in originals:
                findings.append(Finding("repeat", f"repeats the scan {_back(place - originals[place])}"))
            scans[place] = replace(
                scan,
                numbers=tuple(page.number for page in shown) or (None,),
                findings=tuple(findings),
                notes=tuple(note for page in own for note in page.notes),
            ).given(self.said[place])
        return scans

    def _around(self, place: int) -> list[ScanLook]:
        return [*self.looks[max(0, place - NEIGHBOURS) : place], *self.looks[place + 1 : place + 1 + NEIGHBOURS]]

    def _judged(self, place: int) -> CheckedScan:
        look, said, around = self.looks[place], self.said[place], self._around(place)
        usual = Usual.of(around)
        kind = self._kind(place, usual)
        if kind != "page":
            look = replace(look, legible=False, mirrored=False, negative=False, skew=0.0, rotation=0, gutter=None)
        rotation, mirrored, negative = self._pose(place, look)
        rotation = rotation if said.rotation is None else said.rotation
        wanted = () if said.as_scanned else self.settings.corrections
        may_be_design = negative and look.has_colours and "invert" in wanted  # film has none
        correction = Correction(
            negative=negative and "invert" in wanted and not may_be_design,
            crop=look.sheet if "crop" in wanted and kind != "target" else WHOLE_SCAN,
            rotation=rotation if "turn" in wanted or said.rotation is not None else 0,
            skew=look.skew if "deskew" in wanted and _is_skewed(look) else 0.0,
            mirrored=mirrored and "unmirror" in wanted,
        )
        gutter = self._gutter(look, around) if rotation == look.rotation else None
        split = said.split
        if split is None and gutter and "split" in wanted and correction.rotation == rotation:
            split = _in_corrected(gutter, look, correction)
        must_ask = bool(split) and self.right_to_left is None
        opening = Finding("spread", OPENING_IN_DOUBT if must_ask else "shows two pages", corrected=not must_ask)
        findings = (
            *[Finding("mirrored", "is mirrored", corrected=True)] * mirrored,
            *[Finding("negative", NEGATIVE_IN_DOUBT if may_be_design else "is a negative", not may_be_design)]
            * negative,
            *[opening] * bool(gutter or split),
            *(picture_faults(look, usual, self.settings.least_dpi) if kind == "page" else ()),
        )
        return CheckedScan(
            kind="page" if said.left_out is False and kind == "target" else kind,
            rotation=rotation,
            skew=look.skew,
            findings=findings,
            correction=correction,
            split=None if must_ask else split or None,
            right_to_left=bool(self.right_to_left),
            left_out=bool(said.left_out),
        )

    def _kind(self, place: int, usual: Usual | None) -> ScanKind:
        look = self.looks[place]
        if look.is_target:
            return "target"
        if is_blank(look):
            return "blank"
        if look.mirrored or not look.legible:  # print that shows through from the other side is faint and mirrored
            is_faint = usual is not None and look.paper - look.ink < SHOW_THROUGH_CONTRAST * (usual.paper - usual.ink)
            backs = [other for other in self.looks[max(0, place - 1) : place + 2] if other is not look]
            if is_faint and look.mirrored:
                return "blank"
            if any(_shows_through(look, other) for other in backs):
                return "blank"
        return "page"

    def _pose(self, place: int, look: ScanLook) -> tuple[int, bool, bool]:
        """The rotation, and whether it is mirrored and a negative."""
        if look.legible:
            others = [other for other in self._around(place) if other.legible] or self._around(place)
            upright = [other for other in others if other.rotation % 180 == 0]
            is_table = look.rotation % 180 and len(upright) > len(others) / 2 and _is_shaped_like(look, upright)
            return (0, False, look.negative) if is_table else (look.rotation, look.mirrored, look.negative)
        # A plate or a blank page lies like the others on its side of the book.
        side = self.looks[max(place % 2, place - 4) : place + 5 : 2]
        poses = [(o.rotation, o.mirrored, o.negative) for o in side if o.legible and _is_shaped_like(look, [o])]
        return poses[0] if len(poses) >= 2 and len(set(poses)) == 1 else (0, False, look.negative)

    def _gutter(self, look: ScanLook, around: Sequence[ScanLook]) -> float | None:
        """A foldout has print across its middle. An oblong book is wide throughout, and has no fold there."""
        if look.gutter is None or not look.lines:
            return None
        if len(around) >= 2 and _shape(look) > WIDER * median(map(_shape, around)):
            return look.gutter if look.has_fold or look.legible else None
        left, right = _halves(look, look.gutter)
        step = -1 if self.right_to_left else 1
        follow = any(
            b.value - a.value == step and abs(a.y - b.y) < 0.03 and a.x < b.x + 0.1 for a in left for b in right
        )
        return look.gutter if _shape(look) > OPENING_ALONE and (look.has_fold or follow) else None

    def _originals(self, scans: Sequence[CheckedScan]) -> dict[int, int]:
        """For each scan that repeats an earlier one, that one."""
        originals: dict[int, int] = {}
        places = [place for place, scan in enumerate(scans) if scan.kind == "page" and scan.is_page]
        places = [place for place in places if _is_distinctive(self.looks[place])]
        for position, place in enumerate(places):
            for other in reversed(places[max(0, position - REPEAT_REACH) : position]):
                one, two = self.looks[place], self.looks[other]
                share = SPOILED_SHARE if scans[other].holding else SAME_SHARE
                if not _are_numbered_apart(one, two) and same_page(one.sketch, two.sketch, share=share):
                    originals[place] = originals.get(other, other)
                    break
        return originals

    def _pages(self, place: int, scan: CheckedScan) -> list[CountedPage]:
        look, number = self.looks[place], self.said[place].number
        lines = look.lines if scan.kind == "page" else 0
        is_opening = scan.split or "spread" in scan.faults
        parts = (
            _halves(look, look.gutter or 0.5)[:: -1 if self.right_to_left else 1] if is_opening else (look.numerals,)
        )
        return [CountedPage(part if lines else (), lines, None if side else number) for side, part in enumerate(parts)]


def _back(steps: int) -> str:
    return "before it" if steps == 1 else f"{steps} before it"


def _shape(look: ScanLook) -> float:
    """Width over height, once upright."""
    return look.height / look.width if look.rotation % 180 else look.width / look.height


def _is_shaped_like(look: ScanLook, others: Sequence[ScanLook]) -> bool:
    """As they lie."""
    return 1 / SAME_SHAPE < look.width / look.height / median(o.width / o.height for o in others) < SAME_SHAPE


def _is_skewed(look: ScanLook) -> bool:
    """Handwriting and display type may slope on a page that lies straight."""
    return look.legible and look.lines >= 1.5 * PROSE_LINES and abs(look.skew) >= LEAST_SKEW


def _shows_through(look: ScanLook, back: ScanLook) -> bool:
    if look.paper - look.ink > 0.7 * (back.paper - back.ink):
        return False
    return same_page(look.sketch, back.sketch, mirrored=not look.mirrored, share=SPOILED_SHARE)


def _halves(look: ScanLook, gutter: float) -> tuple[list[Numeral], list[Numeral]]:
    return (
        [replace(n, x=n.x / gutter) for n in look.numerals if n.x < gutter],
        [replace(n, x=(n.x - gutter) / (1 - gutter)) for n in look.numerals if n.x >= gutter],
    )


def _is_distinctive(look: ScanLook) -> bool:
    """Two half-titles may differ in a single letter."""
    return look.lines >= 3 or look.inked > PICTURE_INKED


def _are_numbered_apart(one: ScanLook, other: ScanLook) -> bool:
    """The pages of a ledger are alike but for their numbers."""

    def only_in(look: ScanLook, rest: ScanLook) -> list[Numeral]:
        theirs = {(n.style, n.value) for n in rest.numerals if n.certainty > SURE}
        return [n for n in look.numerals if n.certainty > SURE and (n.style, n.value) not in theirs]

    pairs = product(only_in(one, other), only_in(other, one))
    return any(0 < a.value - b.value <= REPEAT_REACH and a.style == b.style and abs(a.y - b.y) < 0.04 for a, b in pairs)


def _in_corrected(share: float, look: ScanLook, correction: Correction) -> float:
    """A share of the upright scan's width, as one of the cropped scan's."""
    left, top, right, bottom = correction.crop
    start, end = {0: (left, right), 90: (top, bottom), 180: (1 - right, 1 - left), 270: (1 - bottom, 1 - top)}[
        correction.rotation
    ]
    share = (1 - share if look.mirrored else share) - start
    share /= end - start
    return round(1 - share if correction.mirrored else share, 3)
