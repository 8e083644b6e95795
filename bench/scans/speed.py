"""CPU seconds on one thread, ours and Tesseract's in turn on each file; and how judging grows with a batch.

python -m bench.scans.speed

Every time includes decoding the file. Tesseract is a program, so its times include starting it.
"""

import os

os.environ |= {"OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"}

import csv
import re
import resource
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

from PIL import Image

from bench.common import DATA, cpu_timed
from bench.scans.common import judged
from folioline.analysis.scans.checking import line_reader, look
from folioline.core.images import decode
from folioline.models.runtime import use_threads
from folioline.models.scans.upright import find_pose
from folioline.store.derived import PREVIEW_PIXELS

EVERY = 9  # of the plain pages of the volumes
PACKS = {"en": "eng", "fr": "fra"}


def tesseract(path, *options):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    printed = subprocess.run(["tesseract", path, "-", *options], capture_output=True, text=True).stdout
    return used() - before, printed


def rotation(path):
    return find_pose(decode(path, at_least=PREVIEW_PIXELS, mode="L").pixels, line_reader()).rotation


def whole(path):
    return look(decode(path, at_least=PREVIEW_PIXELS))


def main():
    use_threads(1)
    with (DATA / "volumes/pages.csv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table) if row["plain"] == "1"][::EVERY]
    seconds, wrong = defaultdict(list), defaultdict(int)
    whole(DATA / "volumes" / rows[0]["file"])
    with tempfile.TemporaryDirectory() as folder:
        upright, turned = Path(folder, "upright.jpg"), Path(folder, "turned.jpg")
        for place, row in enumerate(rows):
            image, angle = Image.open(DATA / "volumes" / row["file"]).convert("RGB"), 90 * (place % 4)
            image.save(upright, quality=88)
            image.rotate(-angle, expand=True).save(turned, quality=88)
            took, found = cpu_timed(rotation, turned)
            seconds["our orientation"].append(took)
            wrong["ours"] += found != angle
            took, printed = tesseract(turned, "--psm", "0")
            seconds["Tesseract's orientation"].append(took)
            wrong["Tesseract's"] += re.findall(r"Orientation in degrees: (\d+)", printed) != [str(angle)]
            seconds["our look at a scan"].append(cpu_timed(whole, upright)[0])
            seconds["Tesseract's reading"].append(tesseract(upright, "-l", PACKS.get(row["language"], "eng"))[0])
    for name, times in seconds.items():
        print(f"{name}: {1000 * mean(times):.0f} ms a page")
    print(f"wrong turns among {len(rows)}: {dict(wrong)}")
    pages = [whole(path) for path in sorted((DATA / "volumes/clavileno").iterdir())]  # no numbers tell them apart
    for count in (250, 2000):
        # Bytes after a JPEG's end make each sketch a new one, so that no comparison is remembered.
        volume = [replace(seen, sketch=seen.sketch + b"%d" % n) for n, seen in enumerate(islice(cycle(pages), count))]
        print(f"judging {count} scans: {1000 * cpu_timed(judged, volume)[0] / count:.1f} ms a page")


if __name__ == "__main__":
    main()
