"""Random habits of an operator, played against the line and against a simple model of what the operator means.

After each, the outbox has exactly the pages that are meant or the batch is held with a true reason, no master's last
copy is gone, and each decision is on its own page.
"""

import itertools
import random
import shutil
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from sqlmodel import select

from folioline.store.batches import pages_of
from folioline.store.newspapers.corrections import corrections_of
from folioline.store.tables import Batch
from folioline.workers.reprocessing import reprocess_batches
from tests.line.department import PAGES, empty, hashes_below, is_front, write_scan

HABITS = {
    "add": 2,
    "rescan": 3,
    "rename": 2,
    "renumber": 2,
    "insert": 3,
    "delete": 3,
    "archive": 2,
    "decide": 4,
    "undo": 3,
    "reprocess": 1,
    "back_up": 3,
    "restore": 4,
}


@dataclass
class Sheet:
    page: int
    name: str
    capture: int = 0


@dataclass
class Volume:
    """What the operator means, and what a hold may truly be about."""

    folder: Path
    sheets: list[Sheet] = field(default_factory=list)
    left_out: frozenset = frozenset()
    accepted: list = field(default_factory=list)  # (left out, captures seen) for each decision that is not undone
    archived: bool = False
    deleted: bool = False  # a page was, and the line has not been told or has forgotten
    restored: bool = False  # the outbox may be ahead of the database

    @property
    def is_bundle(self):
        return self.folder.parent.name != "books"

    @property
    def captures(self):
        return [(sheet.page, sheet.capture) for sheet in self.sheets]

    def expected(self):
        starts = itertools.accumulate(self.is_bundle and is_front(page) for page, _ in self.captures)
        issues = itertools.groupby(zip(starts, self.captures, strict=True), key=lambda pair: pair[0])
        return [[one for _, one in issue if one[0] not in self.left_out] for _, issue in issues]


class Operator:
    def __init__(self, department, seed):
        self.department, self.rng, self.done, self.seen = department, random.Random(seed), [], Counter()
        self.archive_folder = department.store.settings.home / "archive"
        self.numbers, self.backup, self.volumes = itertools.count(1), None, []
        empty(department.store)
        for folder in (department.outbox, self.archive_folder, department.books.parent):
            shutil.rmtree(folder, ignore_errors=True)
        self.archive_folder.mkdir()
        department.set_lines(books="books", papers="newspapers", weeklies="newspapers")

    def play(self, steps):
        if self.rng.random() < 0.2:
            self.back_up(None)
        self.step("new_volume", None)
        while len(self.done) <= steps:
            (habit,) = self.rng.choices(list(HABITS), list(HABITS.values()))
            volume = self.rng.choice(self.volumes)
            if habit == "add" and len(self.volumes) < 2 and self.rng.random() < 0.3:
                habit = "new_volume"
            if self.is_possible(habit, volume):
                self.step(habit, volume)

    def is_possible(self, habit, volume):
        known = not (volume.archived and volume.restored)  # a restored database may never have seen it
        return {
            "decide": volume.is_bundle and known,
            "undo": bool(volume.accepted) and known and not volume.restored,
            "reprocess": known,
            "restore": self.backup is not None,
            "delete": not volume.archived and len(volume.sheets) > 3,
        }.get(habit, habit in ("archive", "back_up", "new_volume") or not volume.archived)

    def step(self, habit, volume):
        department = self.department
        self.done.append(habit), self.seen.update([habit])
        delivered = hashes_below(department.outbox)
        getattr(self, habit)(volume)
        department.wait()
        for one in self.volumes:
            self.answer_holds(one)
        assert delivered <= hashes_below(department.outbox) | hashes_below(department.books.parent), (
            "a last copy is gone"
        )
        assert department.captures() == sorted(issue for one in self.volumes for issue in one.expected())

    def batch_of(self, volume):
        place = Batch.line == volume.folder.parent.name, Batch.name == volume.folder.name
        return self.department.ask(lambda s: s.exec(select(Batch).where(*place).order_by(Batch.id.desc())).first())

    def answer_holds(self, volume):
        """As the operator would, once the reason has been found true."""
        if volume.archived and volume.restored:
            return
        for _ in range(5):
            batch = self.batch_of(volume)
            name, reasons = f"#{batch.id}", " ".join(self.department.reasons_of(batch)) if batch.state != "done" else ""
            stands = volume.accepted[-1][0] if volume.accepted else frozenset()
            if "left the folder" in reasons:
                assert volume.deleted, reasons
                self.department.discard_missing(name)
            elif "the outbox has no sound copy" in reasons:
                at_hand = {PAGES[digest] for digest in hashes_below(self.department.outbox)}
                assert volume.archived and not at_hand.issuperset(itertools.chain(*volume.expected()))
                self.archive(volume), self.department.wait()
            elif batch.review:
                assert "Pages have changed" in batch.review and volume.accepted[-1][1] != volume.captures
                self.accept(volume)
            elif batch.state == "done" and (stands ^ volume.left_out) & dict(volume.captures).keys():
                assert volume.restored  # which lost the decision
                self.accept(volume)
            elif "delivered otherwise after the backup" in reasons:
                assert volume.restored
                if (stands ^ volume.left_out) & dict(volume.captures).keys():
                    self.accept(volume)
                else:
                    reprocess_batches(self.department.store, [name], ["deliver"], only_outdated=False)
                    self.department.work()
            else:
                break
            self.seen.update(["held"])
        assert (batch.state, reasons) == ("done", "")
        volume.deleted = False
        if volume.is_bundle:
            left_out = self.department.ask(corrections_of, batch.id)[0].left_out
            pages = [
                PAGES[page.content[:64]][0] for page in self.department.ask(pages_of, batch.id) if page.id in left_out
            ]
            assert set(pages) == volume.left_out & dict(volume.captures).keys(), "a decision is on another page"

    def accept(self, volume, *, anew=False):
        """Where nothing is to change, the operator only presses the button."""
        places = [number for number, sheet in enumerate(volume.sheets, 1) if sheet.page in volume.left_out]
        changes = {"left_out": places} if anew or volume.restored else {}
        self.department.accept(f"#{self.batch_of(volume).id}", **changes)
        volume.accepted.append((volume.left_out, volume.captures))

    def new_sheet(self, volume, place, name, *, front=False):
        sheet = Sheet(3 * next(self.numbers) + (1 if front else 2), name)
        volume.sheets.insert(place, sheet)
        write_scan(volume.folder / name, sheet.page)

    def give_names(self, volume, names):
        for sheet in volume.sheets:
            (volume.folder / sheet.name).rename(volume.folder / f".{sheet.name}")
        for sheet, name in zip(volume.sheets, names, strict=True):
            (volume.folder / f".{sheet.name}").rename(volume.folder / name)
            sheet.name = name

    def new_volume(self, _):
        inbox = self.rng.choice([self.department.books, *[self.department.papers] * 3])
        self.volumes.append(volume := Volume(inbox / f"volume {next(self.numbers)}"))
        for place in range(self.rng.randint(4, 5)):
            self.new_sheet(volume, place, f"{place + 1}.jpg", front=place in (0, 3))
        (volume.folder / "COMPLETE").touch()

    def add(self, volume):
        self.new_sheet(volume, len(volume.sheets), f"{1000 + next(self.numbers)}.jpg", front=self.rng.random() < 0.3)

    def rescan(self, volume):
        sheet = self.rng.choice(volume.sheets)
        (volume.folder / sheet.name).unlink()
        sheet.name = self.rng.choice([sheet.name, sheet.name.replace(".jpg", "_rescan.jpg")])
        sheet.capture += 1
        write_scan(volume.folder / sheet.name, sheet.page, sheet.capture)

    def rename(self, volume):
        lines = ["papers", "weeklies"] if volume.is_bundle else ["books"]
        inbox = self.department.store.settings.inbox(self.rng.choice(lines))
        volume.folder = volume.folder.rename(inbox / f"volume {next(self.numbers)}")

    def renumber(self, volume):
        digits, first = self.rng.choice((1, 4)), self.rng.choice((0, 1, 2))
        self.give_names(volume, [f"{first + place:0{digits}}.jpg" for place in range(len(volume.sheets))])

    def insert(self, volume):
        place = self.rng.randrange(1, len(volume.sheets))
        self.give_names(volume, [f"{at + 1 + (at >= place)}.jpg" for at in range(len(volume.sheets))])
        self.new_sheet(volume, place, f"{place + 1}.jpg", front=self.rng.random() < 0.2)

    def delete(self, volume):
        sheet = volume.sheets.pop(self.rng.randrange(1, len(volume.sheets)))
        (volume.folder / sheet.name).unlink()
        volume.deleted = True
        if self.rng.random() < 0.5:
            self.renumber(volume)

    def archive(self, volume):
        """The folder or only its pages, or back again as a copy."""
        away = self.archive_folder / volume.folder.name
        if volume.archived:
            shutil.copytree(away, volume.folder, dirs_exist_ok=True, copy_function=shutil.copy)
            shutil.rmtree(away)
            volume.deleted = volume.restored
        elif self.rng.random() < 0.5:
            volume.folder.rename(away)
        else:
            away.mkdir()
            for sheet in volume.sheets:
                (volume.folder / sheet.name).rename(away / sheet.name)
        volume.archived = not volume.archived

    def decide(self, volume):
        inner = [sheet.page for sheet in volume.sheets if not is_front(sheet.page)]
        volume.left_out = frozenset(self.rng.sample(inner, min(len(inner), self.rng.randint(0, 2))))
        self.accept(volume, anew=True)

    def undo(self, volume):
        self.department.undo(f"#{self.batch_of(volume).id}")
        volume.accepted.pop()
        volume.left_out = volume.accepted[-1][0] if volume.accepted else frozenset()

    def reprocess(self, volume):
        steps = self.rng.choice([[], ["arrange"], ["preview"], ["deliver"]])
        reprocess_batches(self.department.store, [f"#{self.batch_of(volume).id}"], steps, only_outdated=False)

    def back_up(self, _):
        self.department.back_up()
        self.backup = {id(volume): list(volume.accepted) for volume in self.volumes}

    def restore(self, _):
        self.department.restore()
        for volume in self.volumes:
            volume.accepted, volume.restored, volume.deleted = list(self.backup.get(id(volume), ())), True, True


def play(department, seed, steps):
    """How often each habit and a hold occurred. A failure names the seed and the habits so far."""
    operator = Operator(department, seed)
    try:
        operator.play(steps)
    except Exception as error:
        error.add_note(f"seed {seed}: {', '.join(operator.done)}")
        raise
    return operator.seen
