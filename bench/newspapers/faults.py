"""Damaged bundles: each must come out right or be held.

    python -m bench.newspapers.faults

For each title with three issues or more, runs of three issues get each fault, and are split with and without the count.
"""

import json
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from PIL import Image

from bench.common import DATA
from folioline.analysis.newspapers.pictures import BundlePictures
from folioline.core.images import PageFile
from folioline.core.settings import load_settings
from folioline.models import runtime
from folioline.models.newspapers.evidence import examine
from folioline.models.newspapers.splitting import BundleEvidence, split
from folioline.models.newspapers.teaching.corpus import CorpusPage, IssueRun, load_titles
from folioline.models.newspapers.weighing import shipped

SETTINGS = load_settings()
RUNS_OF_A_TITLE = 3


@cache
def heading(file):
    return BundlePictures.of_files(SETTINGS, None, [file]).heading(0)


@cache
def close_heading(file):
    return BundlePictures.of_files(SETTINGS, None, [file]).close_heading(0)


def split_run(run, count, splitter):
    files = [page.file for page in run.corpus_pages]
    view = BundlePictures.of_files(SETTINGS, None, files).view
    bundle = BundleEvidence(run.pages, view, lambda index: heading(files[index]), count)
    bundle = replace(bundle, read_closely=lambda index: close_heading(files[index]))
    return split(bundle, splitter, SETTINGS.pages.least_confidence)


def scanned_again(page, folder, degrees):
    file = PageFile(folder / f"{degrees}-{'-'.join(page.file.path.parts[-3:])}")
    with Image.open(page.file.path) as image:
        image.convert("RGB").rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white").save(file.path, quality=90)
    return CorpusPage(examine(file), file)


def damaged(issues, stranger, folder):
    """Each fault with its issues as the operator would count them, and whether the bundle may pass if split so."""
    first, second, third = issues
    yield "front_turned", [first, [scanned_again(second[0], folder, 180), *second[1:]], third], True
    yield "front_missing", [first, second[1:], third], False
    if len(second) > 2:
        yield "first_leaf_missing", [first, second[2:], third], False
    again = [scanned_again(page, folder, 0.5) for page in second]
    yield "issue_doubled", [first, second, again, third], False
    yield "supplement", [first, [*second, *stranger[:4]], third], True
    yield "second_title", [first, second, stranger], False


def trials(titles, folder):
    long = [title for title in titles if len(title.issues) >= 3]
    for place, title in enumerate(long):
        strangers = [other for other in titles if other.name[:9] != title.name[:9]]
        for run in range(RUNS_OF_A_TITLE):
            start = run * (len(title.issues) - 3) // (RUNS_OF_A_TITLE - 1)
            stranger = strangers[(RUNS_OF_A_TITLE * place + run) % len(strangers)].issues[0]
            for fault, issues, may_pass in damaged(title.issues[start : start + 3], stranger, folder):
                yield fault, IssueRun(title.name, issues), may_pass


def figures(titles, splitter_of):
    counts = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for fault, run, may_pass in trials(titles, Path(folder)):
            for mode, count in (("count_given", len(run.issues)), ("count_withheld", None)):
                found = split_run(run, count, splitter_of(run.title))
                is_right = may_pass and found.fronts == tuple(front + 1 for front in run.fronts)
                outcome = "held" if found.needs_review else "right" if is_right else f"passed wrongly: {run.title}"
                counts[f"{fault}, {mode}"][outcome] += 1
    return counts


def main():
    runtime.use_threads(1)
    print(json.dumps(figures(load_titles(DATA / "newspapers"), lambda _: shipped()), indent=1))


if __name__ == "__main__":
    main()
