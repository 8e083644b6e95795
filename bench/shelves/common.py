"""The labelled photos, and the figures that several benchmarks report."""

from collections import Counter
from functools import cache
from pathlib import Path
from statistics import mean

from bench.common import DATA
from folioline.analysis.shelves.training.truth import paired, read_truth
from folioline.analysis.text import engine_for
from folioline.core.images import decode
from folioline.core.results.shelves import GRADES
from folioline.core.settings import Settings, load_settings
from folioline.migrations import migrate
from folioline.models.runtime import use_threads
from folioline.store.store import Store

use_threads(1)

SHELVES = DATA / "shelves"


def engine():
    return engine_for(load_settings())


def store_in(home):
    migrate(store := Store(Settings(home=Path(home), lines={"shelves": {"kind": "shelves"}})))
    return store


@cache
def truth():
    return read_truth(SHELVES)


def photos():
    """Each photo that has labels, with its pixels and its labels."""
    return ((path, decode(path).pixels, labels) for path, labels in truth().items() if labels)


def pairs(true_labels, found):
    """Each paper label with what was found in its place. Numbers written on the spine count neither way."""
    matches = paired([label.box for label in true_labels], found)
    return [(label, match) for label, match in zip(true_labels, matches, strict=True) if label.age]


def age_figures(grades):
    """From pairs of the true grade and the one given."""
    counts, totals = Counter(grades), Counter(true for true, _ in grades)
    recalls = {grade: counts[grade, grade] / totals[grade] for grade in GRADES if totals[grade]}
    return {
        "age_balanced": mean(recalls.values()),
        "severe_found": recalls.get("severe", 0),
        "fresh_called_severe": counts["none", "severe"] / totals["none"],
        "slight_found": recalls.get("slight", 0),
        "fresh_found": recalls["none"],
    }


def report(name, figures):
    print(f"{name}: " + ", ".join(f"{k} {v:.3f}" if isinstance(v, float) else f"{k} {v}" for k, v in figures.items()))
