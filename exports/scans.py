"""Turns a package of scans into one of pages: numbered, corrected, split, and without what is no page."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from sqlmodel import Session

from ..core.geometry import Box
from ..core.results.scans import CheckedScan
from ..core.results.text import Reading, TextLine
from ..store.scans.review import ReviewedScan, scans_of
from .package import Flaw, Happening, Leaf, Package

CHECKER = "Folioline's check of scans"

type Checked = Mapping[tuple[str, int], ReviewedScan]  # by the name of the master, and the page within it


def checked_scans(session: Session, batch_id: int) -> Checked:
    return {(scan.file.name, scan.page.index): scan for scan in scans_of(session, batch_id)}


def as_pages(package: Package, checked: Checked) -> Package:
    leaves: list[Leaf] = []
    numbers: dict[int, range] = {}  # from a scan's number in the package to those of its pages
    for leaf in package.leaves:
        scan, first = checked.get((leaf.master.name, leaf.index)), len(leaves) + 1
        pages = _pages(leaf, scan, scan.verdict) if scan and scan.verdict else [leaf]
        leaves += [replace(page, number=number) for number, page in enumerate(pages, first)]
        numbers[leaf.number] = range(first, len(leaves) + 1)
    if not leaves:  # a batch of targets alone is delivered as it is
        return package

    def renumbered(old: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(new for number in old for new in numbers[number])

    issues = []
    for issue in package.issues:
        parts = {name_at: new for name_at, old in enumerate(issue.supplements) if (new := renumbered(old))}
        names = tuple(name for at, name in enumerate(issue.supplement_names) if at in parts)
        issues.append(
            replace(issue, leaves=renumbered(issue.leaves), supplements=tuple(parts.values()), supplement_names=names)
        )
    not_pages = tuple(leaf for leaf in package.leaves if not numbers[leaf.number])
    return replace(package, leaves=tuple(leaves), issues=tuple(i for i in issues if i.leaves), not_pages=not_pages)


def _pages(leaf: Leaf, scan: ReviewedScan, verdict: CheckedScan) -> Iterator[Leaf]:
    if not verdict.is_page:
        return
    flaws = tuple(
        Flaw(finding.fault, finding.accepted_by, scan.said.note if finding.accepted_by else None)
        for finding in verdict.findings
        if not verdict.mends(finding.fault)
    )
    leaf = replace(leaf, correction=verdict.correction, flaws=flaws)
    parts = [(0.0, verdict.split), (verdict.split, 1.0)][:: -1 if verdict.right_to_left else 1] if verdict.split else []
    pages = [_part(leaf, part) for part in parts] or [leaf]
    printed = [*verdict.numbers, None] if parts else ["–".join(filter(None, verdict.numbers)) or None]
    for page, number in zip(pages, printed, strict=False):
        yield replace(page, printed_number=number, history=(*page.history, *_history(page, scan, verdict)))


def _history(page: Leaf, scan: ReviewedScan, verdict: CheckedScan) -> Iterator[Happening]:
    yield Happening("check", ", ".join(verdict.faults) or "no fault", CHECKER)
    if done := page.correction.described():
        yield Happening("correction", f"{', '.join(done)}; the master is unchanged", CHECKER)
    if scan.decision:
        said = "; ".join(f"{name}: {value}" for name, value in scan.decision.value.items() if name != "accepted")
        accepted = [f"the original is like this ({fault})" for fault in scan.said.accepted]
        yield Happening("decision", "; ".join(filter(None, [*accepted, said])), scan.decision.who, scan.decision.at)


def _part(leaf: Leaf, part: tuple[float, float]) -> Leaf:
    correction = replace(leaf.correction, part=part)
    columns = correction.columns(leaf.width)
    stamps = tuple(replace(s, box=_within(s.box, columns)) for s in leaf.stamps if _lies_in(s.box, columns))
    read = partial(_read_part, leaf.read, columns)
    return replace(leaf, width=len(columns), correction=correction, stamps=stamps, read=read)


def _read_part(read: Callable[[], Reading | None], columns: range) -> Reading | None:
    if (reading := read()) is None:
        return None
    lines = tuple(filter(None, (_line_within(line, columns) for line in reading.lines)))
    unread = tuple(_within(box, columns) for box in reading.unread_boxes if _lies_in(box, columns))
    return replace(reading, lines=lines, width=len(columns), unread_boxes=unread)


def _line_within(line: TextLine, columns: range) -> TextLine | None:
    """A line that runs across the gutter gives each page its own words."""
    words = tuple(replace(word, box=_within(word.box, columns)) for word in line.words if _lies_in(word.box, columns))
    if len(words) == len(line.words):
        return replace(line, box=_within(line.box, columns), words=words) if _lies_in(line.box, columns) else None
    if not words:
        return None
    text, box = " ".join(word.text for word in words), Box.around(word.box for word in words)
    return replace(line, text=text, box=box, words=words, alternatives=())


def _lies_in(box: Box, columns: range) -> bool:
    return int(box.centre[0]) in columns


def _within(box: Box, columns: range) -> Box:
    return box._replace(x=box.x - columns.start).clipped(len(columns), box.bottom)
