"""Real files go into the inboxes of a running daemon, and what it stores is checked against their labels."""

import csv
import re
import shutil
from collections import defaultdict

import pytest

from folioline.analysis.stamps.importing import import_catalogue
from folioline.core.geometry import Box
from folioline.store import ledger
from folioline.store.batches import list_batches
from tests.support import drop, eventually

SETTINGS = """
[lines.newspapers]
kind = "newspapers"
skip = ["read", "stamps"]
formats = ["mets"]
[lines.books]
kind = "books"
skip = ["read"]
[lines.shelves]
kind = "shelves"
[lines.scenes]
kind = "scenes"
"""


@pytest.fixture
def home(home):
    (home / "folioline.toml").write_text(SETTINGS)
    return home


def by(column, table):
    groups = defaultdict(list)
    with table.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            groups[row[column]].append(row)
    return groups


def pairs(truths, results, key, least):
    """Each true box with the found item that covers it, or None."""
    for rows, result in zip(truths, results, strict=True):
        for row in rows:
            box = Box(*(int(row[edge]) for edge in "xywh"))
            yield row, next((item for item in result[key] if box.overlap(Box(*item["box"])) >= least), None)


def share(flags):
    flags = list(flags)
    return sum(flags) / len(flags)


def enrol(store, data, pages, table):
    """One reference for each of twenty stamps and for those on the pages, never cut from one of these pages."""
    shown = [row for rows in pages.values() for row in rows]
    crops = by("identity", data / "stamps/crops.csv")
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(["file", "label"])
        for identity in {*list(crops)[:20], *(row["identity"] for row in shown)}:
            crop = next(crop for crop in crops[identity] if crop["page"] not in {row["page"] for row in shown})
            csv.writer(file).writerow([data / "stamps/crops" / crop["file"], identity])
    assert not import_catalogue(store, table).problems


def stamped_pages(data):
    """Six pages, each with another stamp that is known from several pages."""
    crops, chosen = by("identity", data / "stamps/crops.csv"), {}
    for file, rows in by("file", data / "stamps/pages.csv").items():
        if len(rows) == 1 and len({crop["page"] for crop in crops.get(rows[0]["identity"], ())}) > 3:
            chosen.setdefault(rows[0]["identity"], (file, rows))
    return dict(list(chosen.values())[:6])


@pytest.mark.parametrize("setup", ["embedded", "rabbitmq", "redis"], indirect=True)
def test_real_files_come_out_split_read_graded_and_matched(setup, start, folioline, data, tmp_path):
    issues = [sorted(issue.iterdir()) for issue in sorted((data / "newspapers/trinity-news").iterdir())[:5]]
    pages = stamped_pages(data)
    photos = dict(list(by("file", data / "shelves/labels.csv").items())[::7])
    words = dict(list(by("file", data / "words/svt_test/labels.csv").items())[:20])
    enrol(setup, data, pages, tmp_path / "stamps.csv")
    daemon = start()
    eventually(daemon.workers)

    bundle = drop(setup, "newspapers", "bundle", [page for issue in issues for page in issue])
    (bundle / "batch.toml").write_text("issues = 5")
    book = drop(setup, "books", "book", [data / "stamps/pages" / file for file in pages])
    drop(setup, "shelves", "pass", [data / "shelves/photos" / file for file in photos])
    drop(setup, "scenes", "words", [data / "words/svt_test/images" / file for file in words])
    shutil.copy(data / "formats/SOURCES.csv", setup.settings.inbox("scenes") / "damaged.jpg")
    (bundle / "COMPLETE").touch(), (book / "COMPLETE").touch()

    def ended():
        with setup.read() as session:
            batches = list_batches(session)
            return len(batches) == 5 and {b.state for b in batches} <= {"done", "held"} and ledger.is_idle(session)

    eventually(ended, 400)
    split, stamped, shelf, read = folioline.json("show", "bundle", "books/book", "pass", "words")

    assert (split["pages"], split["fronts"]) == (20, [1, 5, 9, 13, 17])
    assert len(split["deliveries"]) == (0 if split["needs_review"] else 5)

    stamps = list(pairs(pages.values(), stamped["results"], "stamps", 0.3))
    assert share(bool(found) and found["candidates"][0]["label"] == row["identity"] for row, found in stamps) >= 0.5
    assert (setup.settings.home / "outbox/books" / stamped["deliveries"][0]["name"] / "mets.xml").is_file()

    labels = [pair for pair in pairs(photos.values(), shelf["results"], "labels", 0.4) if pair[0]["age"]]
    assert share(bool(found) for _, found in labels) >= 0.8
    assert share(bool(found) and found["age"] == row["age"] for row, found in labels) >= 0.6

    spelled = zip(words.values(), read["results"], strict=True)
    assert share(re.sub(r"\W", "", found["text"]).lower() == row["text"].lower() for (row,), found in spelled) >= 0.8

    (status,) = folioline.json("status")
    assert status["files"] == 20 + len(pages) + len(photos) + len(words) + 1
    assert [problem["file"] for problem in status["problems"]] == ["scenes/damaged.jpg"]
    assert daemon.metrics()["folioline_step_duration_seconds_count", "classify"] == 20
    assert len(list(csv.DictReader(folioline("export", "issues").stdout.splitlines()))) == 5
    assert daemon.stop() == 0
