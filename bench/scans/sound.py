"""Lists every fault that is found in material that is thought to be sound, so that each can be looked at.

python -m bench.scans.sound

Each newspaper issue is a batch. The other pages come from many volumes, so each is a batch of its own.
"""

from bench.common import DATA
from bench.scans.common import judged
from folioline.analysis.scans.checking import look
from folioline.core.folders import is_image
from folioline.core.images import decode
from folioline.store.derived import PREVIEW_PIXELS


def batches():
    yield from (sorted(issue.iterdir()) for issue in sorted(DATA.glob("newspapers/*/*/")))
    for folder in ("pages", "masters", "stamps/pages"):
        yield from ([path] for path in sorted((DATA / folder).iterdir()) if is_image(path.name))


def main():
    pages = accused = 0
    for batch in batches():
        looks = [look(decode(path, at_least=PREVIEW_PIXELS)) for path in batch]
        for path, scan in zip(batch, judged(looks), strict=True):
            pages, accused = pages + 1, accused + bool(scan.faults)
            if scan.faults or scan.rotation:
                print(path.relative_to(DATA), *scan.remarks())
    print(f"{accused} of {pages} pages have a fault")


if __name__ == "__main__":
    main()
