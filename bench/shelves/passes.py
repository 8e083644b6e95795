"""Ten passes of each labelled photo, with light, scale, tilt and framing varied, and corrections and an import between.

    python -m bench.shelves.passes [--cache FILE]

The cache keeps the analysed photos, which take nearly all of the time.
"""

import argparse
import pickle
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from sqlmodel import select

from bench.shelves.common import engine, photos, report, store_in, truth
from folioline.analysis.shelves.catalogue import import_holdings
from folioline.analysis.shelves.photos import analyse_photo
from folioline.core.results.shelves import Holding
from folioline.demo.shelves.camera import lamp
from folioline.models.shelves.grader import Grader
from folioline.store.shelves.labels import correct_reading, get_label
from folioline.store.shelves.tables import Book, Flag, FlagState
from tests.shelves.given import order, walk

PASSES = 10
CORRECTED_AFTER = 2  # passes
IMPORTED_AFTER = 4


def varied(random, pixels):
    """The photo as another night might give it, and the transformation."""
    height, width = pixels.shape[:2]
    scale, kept = random.uniform(0.85, 1.05), random.uniform(0.93, 0.98)
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-2, 2), scale)
    size = np.array([width, height]) * scale * kept
    matrix[:, 2] += size / 2 - (width / 2, height / 2) + (random.uniform(-1, 1) * (1 - kept) / 2 * size[0], 0)
    moved = cv2.warpAffine(pixels, matrix, size.astype(int), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    lit = cv2.transform(moved, np.diag(lamp(random.uniform(-0.04, 0.04), brightness=random.uniform(0.85, 1.05))))
    return cv2.imdecode(cv2.imencode(".jpg", lit, [cv2.IMWRITE_JPEG_QUALITY, 92])[1], cv2.IMREAD_COLOR), matrix


def analysed():
    """By photo, the labels of each pass with its transformation. The first is the photo as it is."""
    passes = {}
    for path, pixels, _ in photos():
        random = Random(path.name)
        views = [(pixels, np.eye(2, 3)), *(varied(random, pixels) for _ in range(PASSES - 1))]
        passes[path] = [(analyse_photo(view, Grader(), engine()), matrix) for view, matrix in views]
    return passes


def true_label(path, box, matrix):
    x, y = cv2.invertAffineTransform(matrix) @ (*box.centre, 1)
    around = [t for t in truth()[path] if t.box.x < x < t.box.right and t.box.y < y < t.box.y + t.box.height]
    return min(around, key=lambda t: abs(t.box.centre[0] - x), default=None)


def walk_ten_times(store, path, passes):
    """For each pass, the true label of each book seen, and the books that are flagged after it."""
    history = []
    for number, (labels, matrix) in enumerate(passes, 1):
        sightings = walk(store, path.stem, labels)
        with store.read() as session:
            truths = [true_label(path, get_label(session, seen.label_id).found.box, matrix) for seen in sightings]
        if number == CORRECTED_AFTER:
            with store.write() as session:
                for seen, true in list(zip(sightings, truths, strict=True))[::4]:
                    correct_reading(session, seen.label_id, true.text if true else None, who="bench")
        if number == IMPORTED_AFTER:
            import_holdings(store, "all", [Holding(t.text, str(at)) for at, t in enumerate(truth()[path]) if t.text])
        if number in (CORRECTED_AFTER, IMPORTED_AFTER):
            sightings = order(store, sightings[0].batch_id)
        with store.read() as session:
            flagged = set(session.exec(select(Flag.book_id).where(Flag.state == FlagState.OPEN)))
        history.append(({seen.book_id: true for seen, true in zip(sightings, truths, strict=True)}, flagged))
    return history


def count(history, books):
    rows, labels = defaultdict(set), defaultdict(set)
    for seen, _ in history:
        for book, true in seen.items():
            if true:
                rows[true].add(book)
                labels[book].add(true)
    first, flags = history[0][0], [flagged for _, flagged in history]
    return Counter(
        first_pass=len(first),
        books=books,
        split=sum(len(own) - 1 for own in rows.values()),
        confused=sum(len(own) > 1 for own in labels.values()),
        doubled_flags=sum(any(len(own & flagged) > 1 for flagged in flags) for own in rows.values()),
        changed=sum(len({book in flagged for flagged in flags}) > 1 for book in first),
        flags_first=len(flags[0]),
        flags_last=len(flags[-1]),
    )


def measure(passes):
    total = Counter()
    with TemporaryDirectory() as home:
        store = store_in(home)
        for path, own in passes.items():
            import_holdings(store, "all", [])
            history = walk_ten_times(store, path, own)
            with store.write() as session:
                books = session.exec(select(Book)).all()
                total.update(count(history, len(books)))
                for book in books:  # two photos of one library may show the same books
                    session.delete(book)
    shares = {"more_books": total["books"] / total["first_pass"] - 1, "change": total["changed"] / total["first_pass"]}
    report(f"{PASSES} passes of {len(passes)} photos", dict(total) | shares)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--cache", type=Path)
    cache = parser.parse_args().cache
    found = pickle.loads(cache.read_bytes()) if cache and cache.exists() else analysed()
    if cache:
        cache.write_bytes(pickle.dumps(found))
    measure(found)
