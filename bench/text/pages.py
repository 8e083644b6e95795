"""Whole pages from their files: errors, confidence, and CPU seconds on one thread beside Tesseract's.

python -m bench.text.pages [--no-peer]

Both are given the file, and take turns. Ours is warm; Tesseract is a program, so its time includes starting.
"""

import os

os.environ |= {"OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"}

import re
import subprocess
import sys
from collections import Counter
from statistics import mean

from bench.text.material import KINDS, character_error_rate, pages, plain, settings, timed
from folioline.analysis.text import read_page
from folioline.core.images import PageFile
from folioline.core.languages import Tag
from folioline.models.runtime import use_threads

BOOK_PAGE_LETTERS = 2500  # at most; the others are newspapers


def by_tesseract(path, tag):
    pack = "frk" if tag.endswith("Latf") else Tag.parse(tag).pack[0]  # the quicker of its two for Fraktur
    return subprocess.run(["tesseract", path, "-", "-l", pack], capture_output=True, check=True).stdout.decode()


def words_of(text):
    return Counter(re.findall(r"\w+", plain(text)))


def measured(path, tag, truth):
    reading, seconds = timed(read_page, settings(), PageFile(path), tag)
    sure = words_of(" ".join(word.text for line in reading.lines for word in line.words if word.confidence >= 0.9))
    peer, peer_seconds = ("", 0.0) if "--no-peer" in sys.argv else timed(by_tesseract, path, tag)
    page = {
        "errors": character_error_rate(reading.text, truth),
        "found": (words_of(reading.text) & words_of(truth)).total() / words_of(truth).total(),
        "sure": sure.total() / words_of(reading.text).total(),
        "right when sure": (sure & words_of(truth)).total() / sure.total(),
        "Tesseract's errors": character_error_rate(peer, truth),
        "seconds": seconds,
        "Tesseract's seconds": peer_seconds,
    }
    print(path.name, *(f"{name} {value:.4f}" for name, value in page.items()), sep=", ", flush=True)
    return page | {"is book": len(truth) < BOOK_PAGE_LETTERS}


if __name__ == "__main__":
    use_threads(1)
    read_page(settings(), PageFile(pages("long-s", "pages")[0][0]))
    by_kind = {kind: [measured(*page) for page in pages(kind, "pages")] for kind in KINDS}
    for kind, results in by_kind.items():
        print(kind, *(f"{name} {mean(page[name] for page in results):.4f}" for name in list(results[0])[:5]), sep=", ")
    every = [page for results in by_kind.values() for page in results]
    for title, results in (("all pages", every), ("book pages", [page for page in every if page["is book"]])):
        ours, theirs = (sum(page[name] for page in results) for name in ("seconds", "Tesseract's seconds"))
        print(f"{len(results)} {title}: {ours:.1f} s, Tesseract {theirs:.1f} s ({theirs / ours:.1f} × ours)")
