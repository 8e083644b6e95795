"""Whole bundles exactly right: with each title left out of training, and with the shipped weights.

    python -m bench.newspapers.titles MATERIALS

MATERIALS is the folder of fonts and pictures that the drawn part of the training set is made with.
"""

import json
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

from bench.common import DATA
from bench.newspapers import faults
from bench.newspapers.faults import SETTINGS, close_heading, heading
from folioline.analysis.newspapers.pictures import BundlePictures
from folioline.models import runtime
from folioline.models.newspapers.memory import Memory
from folioline.models.newspapers.splitting import BundleEvidence, split
from folioline.models.newspapers.teaching.classes import adapted, remembered
from folioline.models.newspapers.teaching.corpus import IssueRun, consecutive_runs, load_titles
from folioline.models.newspapers.teaching.measuring import measure
from folioline.models.newspapers.weighing import shipped
from training.newspapers.combination import Trainer, synthetic_titles
from training.newspapers.synthetic.materials import Materials

LONG = 5  # issues


def splitting(splitter_of, reading=True, memory_of=lambda _: Memory()):
    def run_one(run, count):
        files = [page.file for page in run.corpus_pages]
        read = (lambda index: heading(files[index])) if reading else None
        bundle = BundleEvidence(
            run.pages, BundlePictures.of_files(SETTINGS, None, files).view, read, count, memory=memory_of(run.title)
        )
        bundle = replace(bundle, read_closely=(lambda index: close_heading(files[index])) if reading else None)
        return split(bundle, splitter_of(run.title), SETTINGS.pages.least_confidence)

    return run_one


def faulty(run):
    """The run with its second front doubled, or the page before it doubled or missing."""
    first, second, *rest = run.issues
    yield "front_doubled", IssueRun(run.title, [first, [second[0], *second], *rest])
    yield "back_doubled", IssueRun(run.title, [[*first, first[-1]], second, *rest])
    yield "back_missing", IssueRun(run.title, [first[:-1], second, *rest])


def learning(titles, splitter_of):
    """Every other issue of a title teaches; runs of the rest are split."""
    taught = {title.name: replace(title, issues=title.issues[::2]) for title in titles}
    rests = [replace(title, issues=title.issues[1::2]) for title in titles]
    runs = [run for title in rests for run in consecutive_runs(title)]

    memory_of = cache(lambda name: remembered([taught[name]]))
    trained = cache(lambda name: adapted(splitter_of(name), [taught[name]]))
    return {
        "untaught": measure(runs, splitting(splitter_of)),
        "confirmed": measure(runs, splitting(splitter_of, memory_of=memory_of)),
        "trained": measure(runs, splitting(trained, memory_of=memory_of)),
    }


def results(real, splitter_of):
    long = [title for title in real if len(title.issues) >= LONG]
    runs = [run for title in long for run in consecutive_runs(title)]
    yield "shipped", measure(runs, splitting(lambda _: shipped()))
    yield "left_out", measure(runs, splitting(splitter_of))
    yield "left_out_without_reading", measure(runs, splitting(splitter_of, reading=False))
    singles = [IssueRun(title.name, title.issues) for title in real if len(title.issues) == 1]
    yield "single_issues_left_out", measure(singles, splitting(splitter_of))
    yield (
        "whole_titles_left_out",
        measure([IssueRun(title.name, title.issues) for title in long], splitting(splitter_of)),
    )
    slips = [fault for run in runs[::3] for fault in faulty(run)]
    for kind in dict(slips):
        yield f"{kind}_left_out", measure([run for name, run in slips if name == kind], splitting(splitter_of))
    yield "damaged_left_out", faults.figures(real, splitter_of)
    yield from learning(long, splitter_of).items()


def main():
    runtime.use_threads(1)
    real = load_titles(DATA / "newspapers")
    trainer = Trainer([*real, *synthetic_titles(Materials(Path(sys.argv[1])))], ["la-novela"])
    fitted = cache(trainer.fit)
    for name, figures in results(real, lambda title: fitted(trainer.groups[title])):
        print(json.dumps({name: figures}), flush=True)


if __name__ == "__main__":
    main()
