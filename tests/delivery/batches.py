"""Batches whose results are known because they were drawn, taken through the real ledger without any model."""

import hashlib
import math
import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from sqlmodel import String, cast, select, update

from folioline.core.geometry import Box
from folioline.core.results.newspapers import Split
from folioline.core.results.text import Reading, TextLine, Word
from folioline.core.settings import load_settings
from folioline.store import ledger, outcomes
from folioline.store.batches import pages_of
from folioline.store.delivery.tables import Message
from folioline.store.newspapers import bundles, review
from folioline.store.stamps import catalogue, impressions
from folioline.store.stamps.tables import StampPicture, State
from folioline.store.tables import Batch, Page
from folioline.store.text import readings
from tests.support import batch_named, take_in, work_off

ALL_FORMATS = ["mets", "alto", "text", "pdf", "iiif", "bagit", "marc"]
ANALYSES = ("classify", "split", "date", "read", "stamps", "match")
SIZE = (600, 800)
FONT = ImageFont.load_default(24)


def configure(store, more="", **line):
    """Give the store a line `papers` and a line `books` with these settings."""
    shared = "".join(f"{name} = {value!r}\n" for name, value in line.items())
    lines = f'[lines.papers]\nkind = "newspapers"\n{shared}[lines.books]\nkind = "books"\n{shared}'
    (store.settings.home / "folioline.toml").write_text(f"{more}\n{lines}", encoding="utf-8")
    store.settings = load_settings(store.settings.home)


def reading_of(texts, confidence=0.95, size=SIZE):
    """A line for each text, with its words where `drawn` puts them."""
    lines = []
    for row, text in enumerate(texts):
        x, words = 40, []
        for word in text.split(" "):
            words.append(Word(word, Box(x, 60 + 50 * row, 14 * len(word), 26), confidence))
            x = words[-1].box.right + 14
        lines.append(TextLine(text, Box.around(word.box for word in words), confidence, tuple(words)))
    return Reading(tuple(lines), *size, "drawn", "1")


def turned(box, degrees, side):
    """The box round this one once a square page is turned clockwise about its middle."""
    cos, sin, middle = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), side / 2
    corners = [(x - middle, y - middle) for x in (box.x, box.right) for y in (box.y, box.bottom)]
    xs, ys = zip(*((middle + x * cos - y * sin, middle + x * sin + y * cos) for x, y in corners), strict=True)
    return Box.from_edges(min(xs), min(ys), max(xs), max(ys))


def drawn(reading):
    image = Image.new("RGB", (reading.width, reading.height), "ivory")
    for word in (word for line in reading.lines for word in line.words):
        ImageDraw.Draw(image).text(word.box[:2], word.text.encode("ascii", "replace").decode(), "black", FONT)
    return image


def page_text(number):
    return reading_of(
        [f"Page {number} of the Gazette", "The harbour was frozen and the ship-", "wrights stayed at home."]
    )


@dataclass
class Results:
    """What the analyses are to have found, by page number."""

    fronts: tuple = (1,)
    dates: dict = field(default_factory=dict)
    readings: dict = field(default_factory=dict)
    stamps: dict = field(default_factory=dict)  # (box, label, owner, state)
    reasons: tuple = ()

    def reading(self, number):
        return self.readings.get(number) or page_text(number)

    def save(self, session, job):
        batch = session.get_one(Batch, job.batch_id)
        if job.step == "split":
            pages = pages_of(session, batch.id)
            split = Split(self.fronts, (0.5,) * len(pages), 1.0, {}, reasons=self.reasons)
            bundles.save_split(session, batch, pages, split, "drawn", "1")
        elif job.step == "date":
            issues = bundles.issues_of(session, batch.id)
            dated = [replace(i, date=self.dates.get(i.front), date_source="read", number=str(i.front)) for i in issues]
            bundles.save_dates(session, bundles.proposed(session, batch.id), dated)
        elif job.step == "read":
            page = session.get_one(Page, job.subject)
            readings.save(session, readings.row_for(page, self.reading(page.number)))
        elif job.step == "stamps":
            self._save_stamps(session, session.get_one(Page, job.subject))

    def _save_stamps(self, session, page):
        for box, label, owner, state in self.stamps.get(page.number, ()):
            imprint = StampPicture(crop=page.thumbnail, ink=b"", embedding=b"", version="1")
            impression = impressions.new_impression(page, box, imprint, 0.9)
            impression.state = State(state)
            if label:
                mark = catalogue.put_mark(session, label, owner, {"authority": "(DE-588)0000"})
                impression.mark_id, mark.kind = mark.id, "ownership"
            session.add(impression)


def analyse(store, results):
    """Do all that comes before the delivery."""
    take_in(store)
    with store.write() as session:  # so that tests can spell out the names of folders
        session.exec(update(Batch).values(uid=cast(Batch.id, String)))
        for batch in session.exec(select(Batch)):  # the drawn pages are so alike that they would be repeats
            batch.steps = [step for step in batch.steps if step != "check"]
    work_off(store, ("intake", "arrange", "preview"))
    while True:
        with store.write() as session:
            if not (job := ledger.claim(session, ANALYSES, "test", 60)):
                return
            outcomes.finish(session, job, lambda session, job=job: results.save(session, job), 0)


def arrive(store, name, pages, results=None, toml=""):
    """A batch of drawn pages, analysed and ready for `deliver`. `name` is line/name."""
    results = results or Results()
    line, _, name = name.partition("/")
    folder = store.settings.inbox(line) / name
    folder.mkdir(parents=True)
    for number in range(1, pages + 1):
        drawn(results.reading(number)).save(folder / f"scan {number}.tif", dpi=(100, 100))
    (folder / "batch.toml").write_text(toml, encoding="utf-8")
    analyse(store, results)
    return newest_batch(store)


def newest_batch(store):
    with store.read() as session:
        return session.exec(select(Batch).order_by(Batch.id.desc())).first()


def deliver(store):
    """Run the deliveries, and return the folders in the outbox."""
    work_off(store, ("deliver",))
    return delivered(store)


def delivered(store):
    return sorted(store.settings.path(store.settings.outbox).glob("[!.]*/*"))


def correct(store, batch, results, **changes):
    with store.write() as session:
        review.accept(session, batch.id, review.SplitChanges(**changes), who="test", seen=None)
    analyse(store, results)


def state_of(store, batch):
    return batch_named(store, f"#{batch.id}").state


def events(store, kind):
    with store.read() as session:
        return [row.data for row in session.exec(select(Message).where(Message.type == kind).order_by(Message.id))]


def checksums(folder):
    """Of every file below, hidden ones too."""
    files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
