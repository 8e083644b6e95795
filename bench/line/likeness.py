"""How often copies and rescans of real pages are known, and how often two different pages are taken for one.

    python -m bench.line.likeness DATA

The copies and rescans are made here from the pages: no page was really scanned twice.
"""

import itertools
import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from PIL import Image, ImageEnhance, ImageFilter

from folioline.core.images import PageFile
from folioline.core.likeness import PageLook


def rescanned(page, rng):
    paper = page.resize((1, 1)).getpixel((0, 0))
    shift = [rng.uniform(-0.03, 0.03) * side for side in page.size]
    moved = page.rotate(rng.uniform(-2, 2) + rng.choice((0, 0, 180)), Image.BICUBIC, translate=shift, fillcolor=paper)
    return ImageEnhance.Brightness(moved).enhance(rng.uniform(0.7, 1.1)).filter(ImageFilter.BoxBlur(rng.random()))


def bitonal(page, rng):
    paper = page.resize((1, 1)).getpixel((0, 0))
    return page.point(lambda tone: 255 * (tone > 0.8 * paper))


def reduced(side):
    return lambda page, rng: page.resize([round(length * side / max(page.size)) for length in page.size], Image.LANCZOS)


CHANGES = {"access copy": reduced(500), "thumbnail": reduced(150), "bitonal": bitonal, "rescan": rescanned}


def main():
    data, rng, found = Path(sys.argv[1]), random.Random(1), defaultdict(list)
    volumes = [sorted(folder.glob("*.webp")) for folder in sorted((data / "volumes").glob("*/"))]
    titles = sorted((data / "newspapers").glob("*/"))
    fronts = [[min(issue.iterdir()) for issue in sorted(title.glob("*/"))] for title in titles]
    with tempfile.TemporaryDirectory() as folder:
        for kind, runs in (("next page", volumes), ("next issue's front", fronts)):
            for run in runs:
                looks = [PageLook(PageFile(path)) for path in run]
                found[kind] += [(a.is_copy_of(b), a.shows_page_of(b)) for a, b in itertools.pairwise(looks)]
                for path, look in list(zip(run, looks, strict=True))[::3]:
                    page = Image.open(path).convert("L")
                    for name, change in CHANGES.items():
                        change(page, rng).save(copy := Path(folder, "copy.jpg"), quality=70)
                        other = PageLook(PageFile(copy))
                        found[name].append((look.is_copy_of(other), look.shows_page_of(other)))
    for kind, verdicts in found.items():
        copies, same = map(sum, zip(*verdicts, strict=True))
        print(f"{kind}: of {len(verdicts)}, {copies} taken for a copy and {same} for the same page")


if __name__ == "__main__":
    main()
