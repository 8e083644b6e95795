"""One line's inbox: which batches to look at, and when their files count as whole."""

import logging
import os
import time
from collections.abc import Callable, Set
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from sqlmodel import select

from ..core.folders import is_hidden, natural_key, shown
from ..store.database import OUTAGES
from ..store.lines import is_paused, lock_line, wake_line
from ..store.masters import Stat
from ..store.store import Store
from ..store.tables import Batch, BatchState, now
from .listing import FolderListing, HoldsBatches, ListedFile, list_batch, subfolders
from .registration import hand_down, record, record_absence

log = logging.getLogger(__name__)

JPEG_END = b"\xff\xd9"
LONG_QUIET = 20  # times `watch.quiet_seconds`: five minutes, which outlasts a copy's stalls and retries


class Writing(Enum):
    """What file events have told of a file."""

    UNSEEN = auto()  # nothing lately, or it is written from another host
    OPEN = auto()
    CLOSED = auto()  # or moved in, a moment ago. Its writer may have been killed


@dataclass
class Arrival:
    """A batch that has changed and is not quiet yet."""

    changed: float
    since: dict[str, tuple[Stat, float]] = field(default_factory=dict)  # when each file was first seen as it is now
    recorded: tuple[str, int] | None = None  # the listing and the count of whole files that the store has


class Inbox:
    def __init__(
        self,
        store: Store,
        line: str,
        *,
        take_as_complete: bool = False,
        writing: Callable[[Path], Writing] = lambda path: Writing.UNSEEN,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.store, self.line, self.path = store, line, store.settings.inbox(line)
        self.take_as_complete, self.writing, self.clock = take_as_complete, writing, clock
        self._robot_waits = store.settings.line(line).kind == "shelves"
        self.arrivals: dict[str, Arrival] = {}
        self._entries: dict[str, tuple[int, int]] | None = None  # the inbox at the last sweep
        self._open: set[str] = set()  # batches that may still gain pages
        self._holders: set[str] = set()  # folders that hold batches
        self._marked_early: dict[str, tuple[str, float]] = {}  # such a batch's listing, and since when it has been so

    def place_of(self, path: str) -> str:
        """The batch that something in the inbox belongs to."""
        place, *rest = path.split("/")
        while place in self._holders and rest:
            place = f"{place}/{rest.pop(0)}"
        return place

    def sweep(self, *, everything: bool = False) -> bool:
        """Look at what is new, gone, changed or still open. False if the inbox is out of reach."""
        before = self._entries if self._entries is not None else dict.fromkeys(self._stored_names(), (0, 0))
        if self._entries is None:
            self._holders |= {str(folder) for name in before for folder in Path(name).parents[:-1]}
        entries = self._reach()
        if entries is None:
            return False
        changed = {name for name in before.keys() | entries.keys() if before.get(name) != entries.get(name)}
        self.look_at(changed | (entries.keys() if everything else self._open))
        self._entries = entries
        return True

    def look_at(self, names: Set[str]) -> None:
        self._open.update(names)  # so that the next sweep looks again, should this look not happen
        with self.store.read() as session:
            if is_paused(session, self.line):
                return
        # Departures first, so that a renamed batch is known to be missing when its new name is met.
        for name in sorted(names, key=lambda name: (os.path.lexists(self.path / name), natural_key(name))):
            try:
                self._look_at(name)
            except OUTAGES:
                raise
            except Exception as error:  # one batch must not stop the others
                where = {"batch": f"{self.line}/{shown(name)}"}
                log.warning("It cannot be taken now: %s", error, extra=where, exc_info=not isinstance(error, OSError))
                self.arrivals.pop(name, None)

    def _look_at(self, name: str) -> None:
        try:
            listing = list_batch(self.path, name, shallow=name in self._holders)
        except HoldsBatches:
            self._divide(name)
            return
        if listing:
            self._follow(name, listing)
            return
        self.arrivals.pop(name, None)
        self._marked_early.pop(name, None)
        record_absence(self.store, self.line, name)
        self._open.discard(name)

    def _divide(self, name: str) -> None:
        """Each folder within is a batch from now on, marked or not."""
        self._holders.add(name)
        hand_down(self.store, self.line, name)
        self.look_at({*subfolders(self.path, name)})
        self._look_at(name)

    def _follow(self, name: str, listing: FolderListing) -> None:
        arrival = self.arrivals.setdefault(name, Arrival(self.clock()))
        seen = self._judge(arrival, listing)
        if seen.quiet or arrival.recorded != (listing.digest, len(seen.whole)):
            batch = record(self.store, self.line, seen)
            arrival.recorded = (listing.digest, len(seen.whole))
            if batch and batch.complete and batch.quiet:
                self._marked_early.pop(name, None)
            if seen.quiet or (batch.quiet if batch else not listing.images):  # an unchanged batch need not settle again
                del self.arrivals[name]
            # A folder that awaits its pages stays open: those put in a subfolder do not change its time.
            if batch.state == BatchState.DONE if batch else listing.marker and not listing.images:
                self._open.discard(name)

    def _judge(self, arrival: Arrival, listing: FolderListing) -> ListedFile:
        """Times are those of our own sightings: a scanner's clock, and the times that a copy keeps, say nothing."""
        if self.take_as_complete:
            return ListedFile(listing, listing.images, quiet=True, vouched=True)
        watch, moment = self.store.settings.watch, self.clock()
        if listing.marked_early:
            if self._marked_early.get(listing.place, ("",))[0] != listing.digest:
                self._marked_early[listing.place] = listing.digest, moment
            if moment - self._marked_early[listing.place][1] >= LONG_QUIET * watch.quiet_seconds + watch.settle_seconds:
                return ListedFile(listing, listing.images, quiet=True, vouched=False, long_quiet=True)
        before = arrival.since
        arrival.since = {
            name: before[name] if name in before and before[name][0] == stat else (stat, moment)
            for name, stat in listing.files.items()
        }
        if arrival.since != before:
            arrival.changed = moment

        def is_whole(name: str) -> bool:
            stat, since = arrival.since[name]
            path = listing.path_of(name)
            if stat.size == 0 or (writing := self.writing(path)) is Writing.OPEN:
                return moment - since >= max(watch.quiet_seconds, watch.settle_seconds)
            settled = moment - since >= watch.settle_seconds
            return settled or (self._robot_waits and writing is Writing.CLOSED and _ends_as_jpeg(path, stat.size))

        whole = {name: stat for name, stat in listing.images.items() if is_whole(name)}
        ended = listing.single_file or listing.marked_last
        still = moment - arrival.changed >= (watch.settle_seconds if ended else watch.quiet_seconds)
        quiet = still and len(whole) == len(listing.images)
        said = listing.single_file or self.store.settings.line(self.line).deliver_when_quiet
        return ListedFile(listing, whole, quiet, vouched=said)

    def _stored_names(self) -> list[str]:
        with self.store.read() as session:
            present = select(Batch.entry).where(Batch.line == self.line, Batch.present)
            return [os.fsdecode(entry) for entry in session.exec(present)]

    def _reach(self) -> dict[str, tuple[int, int]] | None:
        """List the inbox, and record whether that worked."""
        try:
            entries, problem = self._list(), None
        except OSError as error:
            entries, problem = None, f"{self.path} cannot be listed: {error.strerror}. Check the folder or its share."
        real = Path(os.path.realpath(self.path))  # the inbox may be a link to the share
        mount = next(str(folder) for folder in (real, *real.parents) if os.path.ismount(folder))
        with self.store.write() as session:
            status = lock_line(session, self.line)
            # A share that is not mounted leaves an empty folder behind, on another file system.
            if entries == {} and status.mount not in (None, mount) and real.is_relative_to(status.mount):
                entries, problem = None, f"{status.mount} is no longer mounted. Mount it again."
            if problem and not status.problem:
                log.error(problem, extra={"line": self.line})
            if status.problem and not problem:
                wake_line(session, self.line)
            status.problem = problem
            if not problem:
                status.swept_at, status.mount = now(), mount
        return entries

    def _list(self) -> dict[str, tuple[int, int]]:
        """What lies in the inbox, and the folders in each folder that holds batches."""
        with os.scandir(self.path) as found:
            names = [entry.name for entry in found if not is_hidden(entry.name)]
        for holder in sorted(self._holders):
            try:
                names += (within := subfolders(self.path, holder))
            except FileNotFoundError, NotADirectoryError:
                within = []
            except PermissionError:  # looking at it will say so
                continue
            if not within:
                self._holders.discard(holder)
        entries = {}
        for name in names:
            with suppress(FileNotFoundError):
                seen = os.lstat(f"{self.path}/{name}")
                entries[name] = (seen.st_size, seen.st_mtime_ns)
        return entries


def _ends_as_jpeg(path: Path, size: int) -> bool:
    """A JPEG that its writer left unfinished lacks this mark, even if its space was allocated in advance."""
    if path.suffix.lower() in (".jpg", ".jpeg"):
        with suppress(OSError), path.open("rb") as file:
            file.seek(size - len(JPEG_END))
            return file.read() == JPEG_END
    return False
