"""Dates and numbers of the dated fronts, against the model-labelled dates.csv.

Each title's fronts are dated as one run: with nothing said of it, then with the range that a bundle's name gives.
"""

import csv
import datetime as dt
import json
import sys
import time
from collections import Counter
from itertools import groupby
from pathlib import Path

from bench.common import DATA
from folioline.analysis.newspapers.pictures import BundlePictures
from folioline.analysis.text import page_engine_for
from folioline.core.images import PageFile
from folioline.core.results.newspapers import Issue
from folioline.core.settings import load_settings
from folioline.models import runtime
from folioline.models.newspapers.dating.calendar import Publication
from folioline.models.newspapers.dating.issues import dated


def labelled_runs():
    with Path(__file__).with_name("dates.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [list(run) for _, run in groupby(rows, lambda row: row["file"].split("/")[1])]


def stated_range(run):
    return Publication(*(dt.date.fromisoformat(f"{row['date']}-01-01"[:10]) for row in (run[0], run[-1])))


def figures(runs, mastheads, publication):
    pairs = []
    for run in runs:
        issues = [Issue(page, page, page) for page in range(1, len(run) + 1)]
        pairs += zip(run, dated(issues, [mastheads[row["file"]] for row in run], publication(run)), strict=True)
    for row, issue in pairs:
        if issue.date != row["date"] or (row["number"] and issue.number != row["number"]):
            print(*row.values(), "gave", issue.date, issue.date_source, issue.number, file=sys.stderr)
    wrong = [issue.date_source for row, issue in pairs if issue.date and issue.date != row["date"]]
    numbers = [(issue.number, row["number"]) for row, issue in pairs if row["number"]]
    return {
        "fronts": len(pairs),
        "right": round(sum(issue.date == row["date"] for row, issue in pairs) / len(pairs), 3),
        "read": sum(issue.date_source == "read" for _, issue in pairs),
        "empty": sum(issue.date is None for _, issue in pairs),
        "wrong_read": wrong.count("read"),
        "wrong_inferred": wrong.count("inferred"),
        "not_right": Counter(row["file"].split("/")[1] for row, issue in pairs if issue.date != row["date"]),
        "numbered": len(numbers),
        "numbers_right": sum(found == true for found, true in numbers),
        "numbers_wrong": sum(found not in (None, true) for found, true in numbers),
    }


def main():
    runtime.use_threads(1)
    engine, runs = page_engine_for(load_settings()), labelled_runs()
    files = [row["file"] for run in runs for row in run]
    pictures = BundlePictures.of_files(load_settings(), None, [PageFile(DATA / file) for file in files])
    started = time.process_time()
    mastheads = {file: pictures.masthead(index) for index, file in enumerate(files)}
    result = {
        "engine": engine.name,
        "seconds_per_front": round((time.process_time() - started) / len(files), 2),
        "nothing_stated": figures(runs, mastheads, lambda _: Publication()),
        "range_stated": figures(runs, mastheads, stated_range),
    }
    print(json.dumps(result, indent=1))


if __name__ == "__main__":
    main()
