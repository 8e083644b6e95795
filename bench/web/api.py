"""What the HTTP API adds to the calls that do real work: each beside its function, called directly in the same run.

    python -m bench.web.api [WORD]

With a WORD, only the calls that have it in their name are timed. Catalogues are imported and exports written by
commands alone, so they are not here. FOLIOLINE_DATABASE_URL may name an empty PostgreSQL database.
"""

import gc
import io
import os
import statistics
import sys
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image
from sqlalchemy import LargeBinary, case, cast

from bench.common import DATA
from bench.web.million import BUNDLE, BUNDLE_PAGES, FIRST, copy_rows, furnish_bundle, named
from bench.web.timing import timed
from folioline.analysis.stamps import lookup, review
from folioline.core.geometry import Box
from folioline.core.images import PageFile, decode
from folioline.store.batches import pages_of
from folioline.store.newspapers import review as splits
from folioline.store.reports import batch_report
from folioline.store.shelves.labels import correct_grade
from folioline.store.stamps.tables import Impression, Mark, Reference
from folioline.store.tables import Batch, File, Page
from folioline.store.text.readings import reading_of
from folioline.store.text.search import search
from folioline.web import inbox
from folioline.web.server import keep_to_one_thread
from tests.support import process, take_in, work_off
from tests.web import desk

SECONDS = 0.3  # for each figure, after a run that warms up
FEWEST_RUNS = 2
MARKS = 20_000
IMPRESSIONS = 20_000
GROUP = 100  # unknown impressions that are settled together
PHOTO = DATA / "shelves/photos/us_fic_01.jpg"
MASTER = DATA / "masters/freiburger_1972_p1.jp2"
CROP = DATA / "stamps/crops/eu-arsenal-bdela-oval_01.jpg"
PAGE = DATA / "stamps/pages/eu_015.jpg"
BROADSHEETS = 10  # the large bundle's last pages; its others have no text
BROADSHEET = FIRST + BUNDLE_PAGES - 1


def fill(store):
    """The drawn samples, a large bundle, and a large catalogue with its impressions. Returns a real master's page."""

    def page(n):
        return {"batch_id": BUNDLE, "file_id": n + FIRST, "number": n + 1}

    def impression(n):
        where = {"page_id": 1, "batch_id": n // GROUP + FIRST, "subject": named("", n)}
        return where | {"state": case((n < GROUP, "unknown"), else_="accepted"), "mark_id": case((n >= GROUP, 1))}

    desk.drop_samples(store)
    take_in(store)
    work_off(store)
    scanned = process(store, "books", "master", [MASTER], skip=["read", "stamps", "match", "deliver"])
    with store.write() as session:
        master_page = pages_of(session, scanned.id)[0].id
        steps = ["intake", "arrange", "split", "read", "stamps", "match"]
        copy_rows(session, Batch, 1, lambda _: {"present": False, "steps": steps, "pages": BUNDLE_PAGES}, BUNDLE)
        copy_rows(session, File, BUNDLE_PAGES, lambda n: {"batch_id": BUNDLE, "entry": cast(named("", n), LargeBinary)})
        copy_rows(session, Page, BUNDLE_PAGES, page)
        furnish_bundle(store, session, BROADSHEETS)
        copy_rows(session, Mark, MARKS, lambda n: {"label": named("Mark ", n)})
        copy_rows(session, Reference, MARKS, lambda n: {"mark_id": n + FIRST})
        copy_rows(session, Batch, IMPRESSIONS // GROUP, lambda _: {"present": False})
        copy_rows(session, Impression, IMPRESSIONS, impression)
    return master_page


def uploads(store, client):
    tiff, names = io.BytesIO(), (f"{number}.tif" for number in count())
    Image.fromarray(np.random.default_rng(0).integers(256, size=(7000, 5000), dtype=np.uint8)).save(tiff, "TIFF")
    for name, data in (("a 1 MB photo", PHOTO.read_bytes()), ("a 35 MB TIFF", tiff.getvalue())):

        def sent(data=data):
            client.put(f"/api/lines/scenes/batches/sent/captures/{next(names)}", content=data).raise_for_status()

        def placed(data=data):
            with inbox.draft_in(store, "scenes", next(names)) as draft:
                draft.write_bytes(data)
                inbox.place_capture(store, "scenes", "sent", draft)

        yield f"upload {name}", sent, placed


def lookups(store, client):
    def post(file, **query):
        return lambda: client.post("/api/stamps/lookup", content=file.read_bytes(), params=query).raise_for_status()

    def identify(file):
        return lookup.identify(store, decode(file, at_least=lookup.KEPT_SIDE).pixels)

    large = store.settings.home / "close-up.jpg"
    Image.open(CROP).resize((3000, 3000)).save(large)
    for name, file, overlays in (
        ("a crop", CROP, True),
        ("a crop, without its overlay", CROP, False),
        ("a 9-megapixel close-up", large, True),
    ):
        yield f"look up {name}", post(file, overlays=overlays), partial(identify, file)
    for name, file in (("a small page", PAGE), ("a JPEG 2000 broadsheet", MASTER)):
        yield f"look up {name}", post(file, whole_page=True), partial(lookup.find, store, PageFile(file))


def queries(store, client, book):
    def pair(address, function, *arguments, **options):
        def direct():
            with store.read() as session:
                function(session, *arguments, **options)

        return lambda: client.get(address).raise_for_status(), direct

    def report(session, batch_id):
        return list(batch_report(store, session.get_one(Batch, batch_id))["results"])

    page = client.get(f"/api/batches/{book}/pages").json()["items"][0]["id"]
    yield "search, 4 book pages as hits", *pair("/api/search?q=harbour&line=books", search, "harbour", line="books")
    yield f"search, {BROADSHEETS} broadsheets as hits", *pair("/api/search?q=the", search, "the", most=11)
    yield "text of a book page", *pair(f"/api/pages/{page}/text", reading_of, page)
    yield "text of a broadsheet", *pair(f"/api/pages/{BROADSHEET}/text", reading_of, BROADSHEET)
    yield "results of a 4-page book", *pair(f"/api/batches/{book}/results", report, book)
    yield f"results of {BROADSHEETS} broadsheets", *pair(f"/api/batches/{BUNDLE}/results", report, BUNDLE)


def decisions(store, client, book, master_page):
    def first(address, **query):
        return client.get(address, params=query).json()["items"][0]

    def pair(method, address, body, function):
        """`body` and `function` take the version that stands, which each decision raises by one."""
        versions = count()
        return (
            lambda: client.request(method, address, json=body(next(versions))).raise_for_status(),
            lambda: function(next(versions)),
        )

    def in_session(function, *arguments):
        def decide(seen):
            with store.write() as session:
                function(session, *arguments, who="bench", seen=seen)

        return decide

    for name, bundle in (("10", first("/api/bundles")["id"]), (BUNDLE_PAGES, BUNDLE)):
        accept = pair("POST", f"/api/bundles/{bundle}/accept", lambda v: {"seen": v}, in_session(splits.accept, bundle))
        yield f"accept a bundle of {name} pages", *accept

    label = first("/api/shelves/flags")["label_id"]
    address, grade = f"/api/shelves/labels/{label}/grade", in_session(correct_grade, label, "slight")
    yield "grade a label", *pair("PUT", address, lambda seen: {"seen": seen, "grade": "slight"}, grade)

    for name, ids in (("one impression", [1]), (f"{GROUP} impressions", range(FIRST, FIRST + GROUP))):

        def body(seen, ids=ids):
            return {"seen": seen, "mark": 1, "also": dict.fromkeys(ids[1:], seen)}

        def confirm(seen, ids=ids):
            review.confirm(store, dict.fromkeys(ids, seen), 1, who="bench")

        yield f"confirm {name}", *pair("POST", f"/api/stamps/impressions/{ids[0]}/confirm", body, confirm)

    def naming(seen):
        return {"seen": seen, "label": f"New {seen}"}

    def name_it(seen):
        review.name(store, {2: seen}, f"New {seen}", who="bench")

    yield f"name a stamp among {IMPRESSIONS:,}", *pair("POST", "/api/stamps/impressions/2/name", naming, name_it)

    for name, page in (("a book page", first(f"/api/batches/{book}/pages")["id"]), ("a broadsheet", master_page)):

        def box(place):
            return Box(place, 100, 500, 400)

        def add(place, page=page):
            review.add_box(store, page, box(place), who="bench")

        yield f"box a stamp on {name}", *pair("POST", f"/api/pages/{page}/stamps", lambda n: {"box": box(n)}, add)


def measured(action):
    """The median on the wall clock, and the mean CPU time of the desk and this process together."""
    walls = []

    def runs():
        while len(walls) < FEWEST_RUNS or sum(walls) < SECONDS:
            started = time.perf_counter()
            action()
            walls.append(time.perf_counter() - started)

    action()
    own = time.process_time()
    _, desk_ms = timed(runs)
    return 1000 * statistics.median(walls), (desk_ms + 1000 * (time.process_time() - own)) / len(walls)


def measure(home, word):
    store = desk.new_home(home)
    master_page = fill(store)
    keep_to_one_thread()  # this and the next as the desk does
    gc.freeze()
    print(f"{store.engine.dialect.name}, load average {os.getloadavg()[0]:.1f}. In ms:")
    print("    wall: API  direct    CPU: API  direct")
    with desk.serving(store, "serve") as client:
        book = client.get("/api/batches", params={"kind": "books"}).json()["items"][-1]["id"]
        for name, *ways in (
            *uploads(store, client),
            *lookups(store, client),
            *queries(store, client, book),
            *decisions(store, client, book, master_page),
        ):
            if word in name:
                (api, api_cpu), (direct, direct_cpu) = map(measured, ways)
                print(f"{api:13.0f} {direct:7.0f} {api_cpu:11.0f} {direct_cpu:7.0f}  {name}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), "".join(sys.argv[1:2]))
