"""The labelled words and pages, and how they are marked. Tests use these too."""

import csv
import os
import re
import time
import unicodedata
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from bench.common import DATA
from folioline.core.images import decode
from folioline.core.settings import Settings

KINDS = ("roman", "fraktur", "long-s")


def settings(**text):
    """Defaults, with no trained files of anybody's."""
    return Settings(home=Path(__file__).parent, text=text)


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def words(name):
    """Each row of a word set with its pixels."""
    folder = DATA / "words" / name
    cases = [row for row in rows(folder / "labels.csv") if letters(row["text"])]
    return [row | {"pixels": decode(folder / "images" / row["file"]).pixels} for row in cases]


def pages(kind, folder="text"):
    """The path, language tag and transcription of each page of a kind."""
    return [
        (
            DATA / folder / row["file"],
            row["language"] + "-Latf" * (kind == "fraktur"),
            (DATA / folder / row["truth"]).read_text(encoding="utf-8"),
        )
        for row in rows(DATA / folder / "pages.csv")
        if row["type"] == kind
    ]


def letters(text):
    """The word benchmarks ignore case and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def word_accuracy(texts, cases):
    return sum(letters(text) == letters(case["text"]) for text, case in zip(texts, cases, strict=True)) / len(cases)


def plain(text):
    alike = {"'": "’‘", '"': "„“”", "-": "¬⸗"}
    marks = {ord(mark): simple for simple, kinds in alike.items() for mark in kinds}
    return " ".join(unicodedata.normalize("NFKC", text).translate(marks).split())


def character_error_rate(text, truth):
    return Levenshtein.distance(plain(text), plain(truth)) / len(plain(truth))


def timed(work, *arguments):
    """The result, and the CPU seconds of this process and its children."""

    def clock():
        return time.process_time() + sum(os.times()[2:4])

    start = clock()
    return work(*arguments), clock() - start
