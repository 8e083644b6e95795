"""What was seen in a scan, and what follows from it for the scan and for its batch. Scans count from 1."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ..corrections import Correction

Fault = Literal[
    "mirrored",
    "negative",
    "blurred",
    "exposure",
    "cut_off",
    "covered",
    "spread",
    "repeat",
    "gap_before",
    "out_of_order",
]
ScanKind = Literal["page", "blank", "target"]  # a target is a chart or card, which is no page of the book
Style = Literal["arabic", "roman", "ROMAN"]


@dataclass(frozen=True)
class Numeral:
    """Something in a page's head or foot that may be its number."""

    style: Style
    value: int
    x: float  # shares of the upright scan
    y: float
    certainty: float


@dataclass(frozen=True)
class ScanLook:
    """The measures of one scan. Sides and shares are those of the scan once it is upright."""

    width: int  # as scanned
    height: int
    dpi: float | None
    rotation: int  # degrees clockwise, as is the skew
    skew: float
    mirrored: bool
    negative: bool
    legible: bool  # if not, nothing is known about which way is up
    lines: int  # of text
    paper: int  # grey levels
    ink: int
    inked: float  # the share of the middle of the scan that shows any print
    softness: float  # how wide its sharpest edges are, in thousandths of its longer side
    soft_part: float  # how many times wider they are in the softest part of the text than in the sharpest
    margins: tuple[float, float, float, float]  # left, top, right and bottom of the text, as shares
    cut_lines: int  # lines of text that run into the left or right edge
    cover_odds: float  # log-odds that something lies on the page
    streak: bool
    is_target: bool
    gutter: float | None  # where an opening would be split, as a share of the width
    has_fold: bool  # a line or shadow runs down that gutter
    sheet: tuple[float, float, float, float]  # left, top, right and bottom of the paper in the scan as it lies
    numerals: tuple[Numeral, ...]
    sketch: bytes  # a small JPEG, upright, for telling whether two scans show one page
    has_colours: bool = False  # beside the tint of its paper


@dataclass(frozen=True)
class Finding:
    fault: Fault
    detail: str  # completes "Scan 12 …"
    corrected: bool = False  # it is put right, unless the line has chosen to leave such things as they are
    accepted_by: str | None = None  # who said that the original is like this

    @property
    def holds(self) -> bool:
        return not self.corrected and not self.accepted_by


@dataclass(frozen=True)
class CheckedScan:
    kind: ScanKind = "page"
    rotation: int = 0
    skew: float = 0.0
    numbers: tuple[str | None, ...] = (None,)  # an opening has two, in reading order
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    correction: Correction = field(default_factory=Correction)
    split: float | None = None  # where the corrected scan is cut into two pages, as a share of its width
    right_to_left: bool = False  # the right of those comes first
    left_out: bool = False  # a person's word that it is no page of the book

    @property
    def faults(self) -> list[Fault]:
        return list(dict.fromkeys(finding.fault for finding in self.findings))

    @property
    def holding(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.holds and not self.left_out]

    @property
    def is_page(self) -> bool:
        return self.kind != "target" and not self.left_out

    def given(self, said: Said) -> CheckedScan:
        """With those of a person's words that need no new check."""
        findings = (f if f.corrected else replace(f, accepted_by=said.accepted.get(f.fault)) for f in self.findings)
        split = self.split if said.split is None else said.split or None
        return replace(self, findings=tuple(findings), left_out=bool(said.left_out), split=split)

    def corrected_like(self, other: CheckedScan) -> CheckedScan:
        return replace(self, correction=other.correction, split=other.split)

    def remarks(self) -> list[str]:
        """In sentences: what needs a person, what was put right, and what is only worth knowing."""
        done = [*self.correction.described(), *["split into two pages"] * bool(self.split)]
        return [
            *(f"It {finding.detail}." for finding in self.findings if finding.holds),
            *(f"It {f.detail}; {f.accepted_by} accepted that." for f in self.findings if f.accepted_by),
            *[f"It is {', '.join(done)}."] * bool(done),
            *(f"It {f.detail}, and is left so." for f in self.findings if f.corrected and not self.mends(f.fault)),
            *["It is a target or card, and no page." if self.kind == "target" else "It is left out."]
            * (not self.is_page),
            *self.notes,
        ]

    def mends(self, fault: Fault) -> bool:
        mended = {"mirrored": self.correction.mirrored, "negative": self.correction.negative, "spread": self.split}
        return bool(mended.get(fault))

    def fields(self) -> dict[str, Any]:
        """As commands print it."""
        return {
            "rotation": self.rotation,
            "skew": self.skew,
            "number": self.numbers[0],
            "faults": self.faults,
            "kind": self.kind,
            "numbers": list(self.numbers),
            "remarks": self.remarks(),
        }


@dataclass(frozen=True)
class Said:
    """What people have decided about one scan. None leaves the matter to the check."""

    rotation: int | None = None
    as_scanned: bool = False  # nothing is to be put right
    left_out: bool | None = None
    number: str | None = None  # the pages after it follow on; empty for a page that has no number
    split: float | None = None  # 0 keeps it whole
    accepted: dict[Fault, str] = field(default_factory=dict)  # for each fault that the original has, who said so
    note: str | None = None  # on those faults


def reasons_to_hold(scans: Sequence[CheckedScan], names: Sequence[str]) -> list[str]:
    """A sentence for each fault that needs a person."""
    return [
        f"{scan_name(place, scan, name)} {finding.detail}."
        for place, (scan, name) in enumerate(zip(scans, names, strict=True), 1)
        for finding in scan.holding
    ]


def scan_name(place: int, scan: CheckedScan, file: str) -> str:
    printed = "–".join(filter(None, scan.numbers))
    return f"Scan {place} ({file}{f', page {printed}' if printed else ''})"
