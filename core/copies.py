"""Which files of a batch are its masters, where it holds pages in several forms or a cover beside them."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, cmp_to_key
from typing import TYPE_CHECKING, NamedTuple

from .folders import format_rank, natural_key, page_key, stem_of

if TYPE_CHECKING:
    from .likeness import PageLook

type LookAt = Callable[[str, int], PageLook | None]  # by file name and frame; None where no picture is left
type FileFrame = tuple[str, int]

SAMPLED_PAGES = 5
FEW_PAGES = 2  # so few are compared strictly, and only with the ends of a longer run
LARGER = 1.3  # times the side; less is a matter of margins
THUMBNAIL_BELOW = 1000  # pixels on the longer side
DERIVED = re.compile(r"(?<![a-z])(thumb|thumbnail|small|preview|access|web|cover|folder)(?![a-z])")
COVER = re.compile(r"(front[ _-]?)?(cover|thumb|thumbnail|preview|folder)")
SAME_FORMAT = {"tiff": "tif", "jpeg": "jpg", "heif": "heic"}


class Capture(NamedTuple):
    name: str
    size: int
    frames: int
    sha256: str | None = None


@dataclass
class MasterChoice:
    spare: set[str] = field(default_factory=set)
    doubts: dict[str, str] = field(default_factory=dict)  # by the file that raises each


@dataclass
class FileRun:
    """Pages that were saved alike: one document, or a folder's pictures of one format."""

    files: list[Capture]
    look: LookAt

    @cached_property
    def frames(self) -> list[FileFrame]:
        return [(file.name, index) for file in self.files for index in range(file.frames)]

    @cached_property
    def side(self) -> int:
        middle = self.look(*self.frames[len(self.frames) // 2])
        return middle.side if middle else 10**6  # a master that has been archived stays the master

    @cached_property
    def stems(self) -> set[str]:
        return {stem_of(file.name) for file in self.files}

    @property
    def name(self) -> str:
        return self.files[0].name

    @property
    def label(self) -> str:
        return self.name if len(self.files) == 1 else f"{self.name} to {self.files[-1].name}"

    def is_saved_like(self, other: FileRun) -> bool:
        return _format(self.name) == _format(other.name) and 1 / LARGER < self.side / other.side < LARGER


def choose_masters(captures: Sequence[Capture], look: LookAt | None) -> MasterChoice:
    """Without `look`, only names tell. With it, pages are decoded only where the batch holds several runs."""
    choice = MasterChoice(_lesser_formats(captures, look))
    runs = _runs([file for file in captures if file.name not in choice.spare], look) if look else []
    kept: list[FileRun] = []
    for run in sorted(runs, key=cmp_to_key(_better_first)) if len(runs) > 1 else ():
        twins = [(other, found) for other in kept if (found := _copied_frames(run, other))]
        if twins or not _is_cover(run, runs, choice):
            kept = _weigh(run, twins, kept, choice)
    return choice


def _weigh(
    run: FileRun, twins: list[tuple[FileRun, set[FileFrame]]], kept: list[FileRun], choice: MasterChoice
) -> list[FileRun]:
    """The runs that stay. Of two that overlap without being equal, the longer does, so that no answer loses much."""
    others, copied = [other for other, _ in twins], {frame for _, found in twins for frame in found}
    theirs = sum(len(other.frames) for other in others)
    if not twins or 2 * len(copied) < min(len(run.frames), theirs):
        return [*kept, run]
    own = [frame for frame in run.frames if frame not in copied and not ((seen := run.look(*frame)) and seen.is_blank)]
    stays, goes = ([run], others) if own and len(run.frames) > theirs else (others, [run])
    choice.spare.update(file.name for one in goes for file in one.files)
    if own:
        name, index = own[0]
        choice.doubts[name] = (
            f"{run.label} and {others[0].label} seem to be copies of the same pages, but "
            f"{f'page {index + 1} of {name}' if len(run.files) < len(run.frames) else name} is only in the first. "
            f"Make them agree or remove one, or `folioline complete` takes {stays[0].label}."
        )
    return [one for one in (*kept, run) if not any(one is gone for gone in goes)]


def _lesser_formats(captures: Sequence[Capture], look: LookAt | None) -> set[str]:
    """Files that differ only in extension, and are equally long, are the same pages."""
    forms: dict[tuple[str, int], list[Capture]] = defaultdict(list)
    for file in captures:
        forms[page_key(file.name), file.frames].append(file)
    spare = set()
    for files in (files for files in forms.values() if len(files) > 1):
        best, *others = sorted(files, key=lambda file: format_rank(file.name))
        best = next((other for other in others if look and _is_thumbnail_of(best, other, look)), best)
        spare |= {file.name for file in files if file is not best}
    return spare


def _is_thumbnail_of(small: Capture, large: Capture, look: LookAt) -> bool:
    if small.size > large.size or not (seen := look(small.name, 0)) or seen.side >= THUMBNAIL_BELOW:
        return False
    return bool((other := look(large.name, 0)) and other.side > LARGER * seen.side)


def _runs(captures: Sequence[Capture], look: LookAt) -> list[FileRun]:
    runs: dict[object, list[Capture]] = defaultdict(list)
    for file in sorted(captures, key=lambda file: natural_key(file.name)):
        alike = file.name.rpartition("/")[0], _format(file.name), *DERIVED.findall(stem_of(file.name))
        runs[file.name if file.frames > 1 else alike].append(file)
    return [FileRun(files, look) for files in runs.values()]


def _format(name: str) -> str:
    suffix = name.rpartition(".")[2].lower()
    return SAME_FORMAT.get(suffix, suffix)


def _better_first(one: FileRun, other: FileRun) -> int:
    if max(one.side, other.side) > LARGER * min(one.side, other.side):
        return other.side - one.side
    mine, theirs = (
        (format_rank(run.name)[0], -len(run.frames), run.name.count("/"), len(run.name)) for run in (one, other)
    )
    return (mine > theirs) - (mine < theirs)


def _is_cover(run: FileRun, runs: Sequence[FileRun], choice: MasterChoice) -> bool:
    """A lone picture that shows none of the pages. A scan of the binding at full size is a page like any other."""
    if len(run.frames) > 1:
        return False
    others, stem = [other for other in runs if other is not run], stem_of(run.name)
    beside_documents = all(other.files[0].frames > 1 for other in others)
    named = COVER.fullmatch(stem) or any(other.stems == {stem} for other in others)
    small = run.side < min(THUMBNAIL_BELOW, max(other.side for other in others) / LARGER)
    if small and (named or beside_documents):
        choice.spare.add(run.name)
    elif named and beside_documents:
        choice.doubts[run.name] = (
            f"{run.name} may be a cover picture for {others[0].name}, and no page. "
            "Remove it, or `folioline complete` takes it as a page."
        )
    return run.name in choice.spare


def _copied_frames(run: FileRun, other: FileRun) -> set[FileFrame]:
    """Those of the run that show pages of the other."""
    alike = run.is_saved_like(other)
    strictly = alike or min(len(run.frames), len(other.frames)) <= FEW_PAGES
    in_step = len(run.frames) == len(other.frames) and (run.stems == other.stems or run.stems.isdisjoint(other.stems))
    if in_step and _samples_agree(run, other, strictly):
        return set(run.frames)
    if alike:  # the parts of one book, unless a folder was copied
        hashes = {file.sha256 for file in other.files} - {None}
        found = {(file.name, index) for file in run.files if file.sha256 in hashes for index in range(file.frames)}
        return found if len(found) > FEW_PAGES else set()
    found = _searched(run, other, strictly)
    if 2 * len(found) > len(run.frames) == len(run.files):  # a master was rescanned, and its old copy stayed
        found |= {frame for frame in run.frames if stem_of(frame[0]) in other.stems}
    return found


def _samples_agree(run: FileRun, other: FileRun, strictly: bool) -> bool:
    last, agreed = len(run.frames) - 1, False
    for place in sorted({round(last * step / (SAMPLED_PAGES - 1)) for step in range(SAMPLED_PAGES)}):
        mine, theirs = run.look(*run.frames[place]), other.look(*other.frames[place])
        if not (mine and theirs) or mine.is_blank or theirs.is_blank:
            continue
        if not (agreed := _agree(mine, theirs, strictly)):
            break
    return agreed


def _searched(run: FileRun, other: FileRun, strictly: bool) -> set[FileFrame]:
    import numpy as np

    mine, theirs = _looks(run, other), _looks(other, run)
    if not (mine and theirs):
        return set()
    sketches, found, taken = np.stack([look.sketch for _, look in theirs]), set(), set()
    for frame, look in mine:
        nearest = int(np.argmax(sketches @ look.sketch))
        if nearest not in taken and _agree(look, theirs[nearest][1], strictly):
            found.add(frame)
            taken.add(nearest)
    return found


def _looks(run: FileRun, other: FileRun) -> list[tuple[FileFrame, PageLook]]:
    """One stray picture must not have a whole volume decoded."""
    frames = run.frames
    if len(other.frames) <= FEW_PAGES:
        named = [(file.name, 0) for file in run.files if stem_of(file.name) in other.stems]
        frames = list(dict.fromkeys([*frames[:FEW_PAGES], *named, frames[-1]]))
    return [(frame, look) for frame in frames if (look := run.look(*frame))]


def _agree(one: PageLook, other: PageLook, strictly: bool) -> bool:
    return one.shows_page_of(other) if strictly else one.is_copy_of(other)
