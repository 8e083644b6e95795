"""What a batch's files amount to, once it is quiet: which are masters, which were corrected away, and what to ask."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from ..core.copies import Capture, choose_masters
from ..core.errors import DamagedFile
from ..core.folders import natural_key, page_key
from ..core.images import PageFile
from ..core.likeness import PageLook
from ..core.steps import BOUND_KINDS
from ..store.arrangement import Arrangement
from ..store.batches import files_of, pages_with_files
from ..store.store import Store
from ..store.tables import UNARRANGED, Batch, File, FileRole, Page
from .rescans import stored_look, successors

FEW_MISSING = 3  # for so few, neighbours are decoded in search of rescans
ARCHIVING_PAUSE = dt.timedelta(minutes=15)  # the longest between two masters that leave in one go


def arrange(store: Store, batch: Batch) -> Arrangement:
    files, plan = BatchFiles(store, batch), Arrangement()
    if not files.in_doubt:  # what has left may be all that there is of a page whose new file is damaged
        _find_corrections(files, plan)
    _choose_masters(files, plan)
    if not files.in_doubt:
        _follow_rescans(files, plan)
    _ask(files, plan)
    return plan


class BatchFiles:
    def __init__(self, store: Store, batch: Batch) -> None:
        self.store, self.batch = store, batch
        self.pages: dict[int, list[Page]] = defaultdict(list)
        with store.read() as session:
            self.all = sorted(files_of(session, batch.id), key=lambda file: (natural_key(file.name), file.id))
            for page, file in pages_with_files(session, batch.id):
                self.pages[file.id].append(page)
        self.gone = [file for file in self.all if file.left_at]
        self.here = [file for file in self.all if not file.left_at and not file.damaged]
        self.unfinished = [file for file in self.here if file.unfinished and not file.confirmed and batch.delivers]
        self.in_doubt = bool(self.unfinished) or any(file.damaged and not file.left_at for file in self.all)
        self._looks: dict[tuple[int, int], PageLook | None] = {}

    def look(self, file: File, index: int) -> PageLook | None:
        if (file.id, index) not in self._looks:
            self._looks[file.id, index] = self._look(file, index)
        return self._looks[file.id, index]

    def _look(self, file: File, index: int) -> PageLook | None:
        if self.store.has_master(self.batch, file):
            with suppress(DamagedFile):  # the steps on its pages will say so
                return PageLook(PageFile(self.store.file_path(self.batch, file), index))
        return stored_look(self.store, self.pages[file.id][index]) if self.pages[file.id] else None


def _find_corrections(files: BatchFiles, plan: Arrangement) -> None:
    """A file that has left a finished batch was archived, unless another stands in its place."""
    twins = {file.sha256: file for file in files.here if file.role in UNARRANGED}
    holders = {file.name: file.id for file in files.here}
    namesakes = {key: file.id for file in files.here if files.gone for key in _named_after(file.name)}
    for file in files.gone:
        took_its_name = file.name in holders and (holders[file.name] > file.id or file.role != FileRole.ARCHIVED)
        corrected = took_its_name or namesakes.get(page_key(file.name), 0) > file.id
        if files.pages[file.id] and (twin := twins.pop(file.sha256, None)):
            plan.renamed[file.id] = twin.id
        elif corrected or file.damaged or file.role == FileRole.WITHDRAWN or _was_scanned_again(files, file):
            plan.withdrawn.add(file.id)


def _was_scanned_again(files: BatchFiles, file: File) -> bool:
    """Whether a neighbour that came later shows its page."""
    if file.role != FileRole.MASTER or len(files.gone) > FEW_MISSING or not files.batch.delivers:
        return False
    place = files.all.index(file)
    near = (
        other
        for other in files.all[max(0, place - 1) : place + 2]
        if other.id > file.id and other.modified_ns > file.modified_ns
    )
    later = [other for other in near if other.role == FileRole.MASTER and not other.left_at]
    old = files.look(file, 0) if later and file.frames == 1 else None
    return bool(old and any((new := files.look(other, 0)) and old.shows_page_of(new) for other in later))


def _named_after(name: str) -> list[str]:
    """0004_rescan.jpg, 0004a.jpg and 0004 (2).jpg are all named after 0004."""
    key = page_key(name)
    return [key[: match.end()] for match in re.finditer(r"\d(?=[^\d/][^/]*$)", key)]


def _choose_masters(files: BatchFiles, plan: Arrangement) -> None:
    passed_over = plan.withdrawn | set(plan.renamed.values())
    standing = [file for file in files.all if file.frames and not file.damaged and file.id not in passed_over]
    by_name = {file.name: file for file in sorted(standing, key=lambda file: not file.left_at)}
    choice = choose_masters(
        [Capture(file.name, file.size, file.frames or 0, file.sha256) for file in by_name.values()],
        (lambda name, index: files.look(by_name[name], index)) if files.batch.kind in BOUND_KINDS else None,
    )
    archived = any(file.left_at for file in standing)  # their copies stay copies, even with no thumbnail to show it
    for file in standing:
        if file.name in choice.spare or (archived and file.role == FileRole.SPARE):
            plan.spare.add(file.id)
        elif not (files.in_doubt and file.role == FileRole.RIVAL):
            plan.masters.add(file.id)
    for name, doubt in choice.doubts.items():
        if files.batch.delivers and not by_name[name].confirmed:
            plan.questions[by_name[name].id] = doubt


def _follow_rescans(files: BatchFiles, plan: Arrangement) -> None:
    """A page keeps its id, and so what was decided about it, where a new master shows that very page."""
    fresh = [file for file in files.here if file.id in plan.masters and not files.pages[file.id]]
    unexplained = [file for file in files.gone if file.role != FileRole.ARCHIVED and file.id not in plan.renamed]
    may_go = plan.withdrawn | plan.spare | {file.id for file in unexplained}
    leaving = [file for file in files.all if fresh and file.id in may_go]
    old = [
        (page, look) for file in leaving for page in files.pages[file.id] if (look := stored_look(files.store, page))
    ]
    frames = [(file, index) for file in fresh for index in range(file.frames or 0)] if old else []
    new = [(file.id, index, look) for file, index in frames if (look := files.look(file, index))]
    for at, place in successors([look for _, look in old], [look for *_, look in new]).items():
        plan.heirs[new[at][:2]] = old[place][0].id
    followed = set(plan.heirs.values())
    for file in unexplained:
        if 2 * sum(page.id in followed for page in files.pages[file.id]) > len(files.pages[file.id]):
            plan.withdrawn.add(file.id)
    plan.masters -= plan.withdrawn
    kept = {page.id for file in unexplained if file.id in plan.masters for page in files.pages[file.id]}
    plan.heirs = {frame: page for frame, page in plan.heirs.items() if page not in kept}


def _ask(files: BatchFiles, plan: Arrangement) -> None:
    for file in (file for file in files.unfinished if file.id not in plan.spare):
        plan.questions[file.id] = (
            f"{file.name} ends in zeros, as if its copying had stopped. "
            "Copy it again, or `folioline complete` takes it as it is."
        )
    masters = [file for file in files.all if file.id in plan.masters and file.id not in plan.renamed]
    gone = [file for file in masters if file.left_at]
    came_back = 2 * len(gone) < len(masters)  # without these, which were taken for archived with the rest
    missing = [
        file
        for file in gone
        if file.role != FileRole.ARCHIVED or (came_back and file.changed_ns and not file.confirmed)
    ]
    if files.in_doubt or not missing:
        return
    if not files.batch.delivers or (all(file.left_at for file in masters) and _left_in_one_go(missing)):
        plan.archived = {file.id for file in missing}
    elif all(file.left_at for file in masters):  # the last to go were archived, whatever became of those before them
        last = max(file.left_at for file in missing if file.left_at)
        plan.archived = {file.id for file in missing if file.left_at == last}
    if missing := [file for file in missing if file.id not in plan.archived]:
        question = (
            f"{_named(missing)} left the folder after it was complete. If that was a correction, run "
            f"`folioline discard --missing '#{files.batch.id}'`. If it was archiving, `folioline complete` says so."
        )
        plan.questions |= dict.fromkeys((file.id for file in missing), question)


def _left_in_one_go(files: Sequence[File]) -> bool:
    """Moving a folder's files takes them in order, and without a long pause."""
    times = [file.left_at for file in files if file.left_at]
    return all(dt.timedelta(0) <= later - earlier < ARCHIVING_PAUSE for earlier, later in pairwise(times))


def _named(files: Sequence[File]) -> str:
    return files[0].name if len(files) == 1 else f"{len(files):,} masters, from {files[0].name} on,"
