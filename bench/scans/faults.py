"""Milder faults than the scorer's, each put on two pages of every sound volume. No weight was trained on these volumes.

python -m bench.scans.faults
"""

import csv
import random
from collections import defaultdict

import numpy as np
from PIL import Image

from bench.common import DATA
from bench.scans.common import judged
from folioline.analysis.scans.checking import look
from folioline.core.images import Picture
from folioline.demo.scans import SLIPS, taken_again

PAGES_FOR_EACH = 2


def looked_at(image):
    return look(Picture(np.asarray(image), *image.size))


def main():
    volumes, found, draw = defaultdict(list), defaultdict(list), random.Random(0)
    with (DATA / "volumes/pages.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            volumes[row["file"].partition("/")[0]].append(row)
    for name, rows in volumes.items():
        images = [Image.open(DATA / "volumes" / row["file"]).convert("RGB") for row in rows]
        looks, plain = list(map(looked_at, images)), [place for place, row in enumerate(rows) if row["plain"] == "1"]
        for slip, (fault, spoil) in {**SLIPS, "taken again": ("repeat", taken_again)}.items():
            for place in draw.sample(plain, PAGES_FOR_EACH):
                before = looks[: place + (fault == "repeat")]
                scan = judged([*before, looked_at(spoil(images[place])), *looks[place + 1 :]])[len(before)]
                found[slip].append(None if fault in scan.faults else f"{name}/{place + 1}")
    for slip, misses in found.items():
        print(f"{slip}: {misses.count(None)} of {len(misses)} found", *filter(None, misses))


if __name__ == "__main__":
    main()
