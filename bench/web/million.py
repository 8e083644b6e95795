"""Fills a store to a million pages, by multiplying the rows that the real line made from the drawn samples."""

from dataclasses import replace

import numpy as np
from sqlalchemy import Integer, LargeBinary, String, case, cast, insert, literal, select, update

from folioline.core.geometry import Box
from folioline.core.images import Picture
from folioline.core.results.newspapers import Split
from folioline.core.results.text import Reading, TextLine, Word
from folioline.demo.newspapers import draw_issue
from folioline.store import ledger
from folioline.store.batches import pages_of
from folioline.store.newspapers.bundles import save_dates, save_split, split_row
from folioline.store.newspapers.tables import BundleSplit
from folioline.store.shelves.tables import Book, Flag, ShelfLabel, Sighting
from folioline.store.stamps.tables import Impression, Mark, Owner, Reference
from folioline.store.tables import Batch, Decision, File, Job, Page
from folioline.store.text import readings
from folioline.store.text.tables import PageText
from tests.support import take_in, work_off
from tests.web import desk

PAGES = 1_000_000
BUNDLE_PAGES = 400
BATCHES = PAGES // BUNDLE_PAGES
QUEUED = 20_000  # jobs in the backlog
HELD = 200  # bundles that wait for review
BOOKS = 200_000
FLAGS = 20_000
LOCATIONS = 500
MARKS = 20_000
OWNERS = 2_000
IMPRESSIONS = 100_000  # a tenth of them wait for review
BROADSHEETS = 24  # the newest pages, which a search shows
BROADSHEET_LINES = 1_200
FIRST = 1000  # the first id of the copies, clear of the samples'
BUNDLE = FIRST + BATCHES - 1


def fill(store):
    desk.drop_samples(store)
    take_in(store)
    work_off(store)
    with store.write() as session:
        for add in (_pages, _shelves, _stamps, _bundles):
            add(session)
        furnish_bundle(store, session, BROADSHEETS)
    if store.engine.dialect.name == "postgresql":  # as autovacuum would have done by now
        with store.read() as session:
            session.connection().exec_driver_sql("VACUUM ANALYZE")


def copy_rows(session, model, count, changes, first=FIRST):
    """Adds copies of the table's first row. `changes(n)` gives the columns in which copy number n differs."""
    table, database = model.__table__, session.connection()
    numbers = select(literal(0).label("n")).cte(recursive=True)
    numbers = numbers.union_all(select(numbers.c.n + 1).where(numbers.c.n < count - 1))
    row = database.execute(select(table).order_by(*table.primary_key).limit(1)).mappings().first()
    values = {**(row or {}), table.primary_key.columns[0].name: numbers.c.n + first, **changes(numbers.c.n)}
    columns = [v if hasattr(v, "label") else literal(v, table.c[name].type) for name, v in values.items()]
    database.execute(insert(table).from_select(list(values), select(*columns)))


def named(prefix, number):
    return literal(prefix) + cast(number, String)


def _batch_of(page):
    return page // BUNDLE_PAGES + FIRST


def _pages(session):
    def batch(n):
        return {"name": named("Bundle ", n), "present": False, "state": "done", "review": None, "pages": BUNDLE_PAGES}

    def file(n):
        return {"batch_id": _batch_of(n), "entry": cast(named("", n), LargeBinary)}

    def page(n):
        return {"batch_id": _batch_of(n), "file_id": n + FIRST, "number": n % BUNDLE_PAGES + 1}

    def job(n):
        step = case((n % 2 == 0, "preview"), else_="read")
        state = case(((n % 2 == 1) & (n >= 2 * (PAGES - QUEUED)), "queued"), else_="done")
        return {"step": step, "subject": n // 2 + FIRST, "batch_id": _batch_of(n // 2), "state": state, "line": line}

    def text(n):
        """Three words to a page, or the copies would take gigabytes."""
        words = tuple(Word(word, Box(9, 9, 90, 30), 1) for word in ("the", "harbour", "word"))
        reading = Reading((TextLine("the harbour word", words[0].box, 1, words),), 900, 1280, "ppocr", "")
        short = readings.row_for(session.get_one(Page, FIRST), reading).model_dump(exclude={"page_id"})
        return short | {"batch_id": _batch_of(n), "terms": named(" the harbour word", n % 50_000) + " "}

    line = session.get_one(Batch, 1).line
    copy_rows(session, Batch, BATCHES, batch)
    copy_rows(session, File, PAGES, file)
    copy_rows(session, Page, PAGES, page)
    copy_rows(session, Job, 2 * PAGES, job)
    ledger.count_unfinished(session, line, "read", QUEUED)
    copy_rows(session, PageText, PAGES - BROADSHEETS, text)


def _shelves(session):
    def where(n):
        place = {"location": named("Aisle ", n % LOCATIONS), "walk": cast(named("~", n), LargeBinary)}
        return {"book_id": n + FIRST, "batch_id": _batch_of(n), **place}

    copy_rows(
        session, Book, BOOKS, lambda n: {"sighting_id": n + FIRST, "number": named("n", n), "slot": named("s", n)}
    )
    copy_rows(session, Sighting, BOOKS, where)
    copy_rows(
        session, ShelfLabel, BOOKS, lambda n: {"page_id": n + FIRST, "batch_id": _batch_of(n), "sighting_id": n + FIRST}
    )
    copy_rows(session, Flag, FLAGS, where)


def _stamps(session):
    light = {"ink": b"", "embedding": b"", "version": "copy"}

    def impression(n):
        waits, page = n % 10 == 0, n * (PAGES // IMPRESSIONS)
        verdict = {"state": case((waits, "doubtful"), else_="accepted"), "mark_id": case((~waits, n % MARKS + FIRST))}
        return {"page_id": page + FIRST, "batch_id": _batch_of(page), "group_id": None, **verdict, **light}

    def decision(n):
        said = {"kind": "stamp", "subject": named("", n), "version": 1, "value": {}, "who": "bench"}
        return {**said, "batch_id": cast(n % BATCHES + FIRST, Integer), "at": session.get_one(Batch, 1).created_at}

    copy_rows(session, Owner, OWNERS, lambda n: {"name": named("Owner ", n)})
    copy_rows(session, Mark, MARKS, lambda n: {"label": named("Mark ", n), "owner_id": n % OWNERS + FIRST})
    copy_rows(session, Reference, MARKS, lambda n: {"mark_id": n + FIRST, **light})
    copy_rows(session, Impression, IMPRESSIONS, impression)
    copy_rows(session, Decision, IMPRESSIONS, decision)


def _bundles(session):
    copy_rows(session, BundleSplit, HELD, lambda n: {"batch_id": n + FIRST, "needs_review": True})
    held = update(Batch).where(Batch.id.between(FIRST, FIRST + HELD - 1))
    session.exec(held.values(state="held", review="The split is 74% sure."))


def furnish_bundle(store, session, broadsheets):
    """Splits the last bundle, and gives it access copies of full size and its last pages a whole broadsheet's text."""
    pages = pages_of(session, BUNDLE)
    fronts = tuple(range(1, BUNDLE_PAGES, 16))
    chances = tuple(float(page in fronts) for page in range(1, BUNDLE_PAGES + 1))
    split = Split(fronts, chances, 0.74, {}, (209, 305), ("The split is 74% sure.",))
    save_split(session, session.get_one(Batch, BUNDLE), pages, split, "bench", "0")
    save_dates(session, split_row(session, BUNDLE), [])
    pixels = np.tile(np.asarray(next(draw_issue(*desk.ISSUES[0]))), (3, 3, 1))
    preview, thumbnail = store.derived.put_previews(Picture(pixels, *pixels.shape[1::-1]))
    session.exec(update(Page).where(Page.batch_id == BUNDLE).values(preview=preview, thumbnail=thumbnail))
    samples = session.scalars(select(PageText.page_id).where(PageText.page_id < FIRST)).all()
    sample = max((readings.reading_of(session, page_id) for page_id in samples), key=lambda reading: len(reading.text))
    broadsheet = replace(sample, lines=(sample.lines * BROADSHEET_LINES)[:BROADSHEET_LINES])
    for page in pages[-broadsheets:]:
        readings.save(session, readings.row_for(page, broadsheet))
