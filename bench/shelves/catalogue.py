"""What a pass costs with a small catalogue and with a large one, and what the import costs.

    python -m bench.shelves.catalogue [HOLDINGS]

Each pass runs in a process of its own, which analyses three real photos, orders them and reports its peak memory.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from bench.common import cpu_timed
from bench.shelves.common import SHELVES, engine, report, store_in, truth
from folioline.analysis.shelves.catalogue import import_holdings
from folioline.analysis.shelves.photos import analyse_photo
from folioline.core.images import decode
from folioline.core.results.shelves import Holding
from folioline.models.shelves.grader import Grader
from tests.shelves.given import walk

SMALL = 10_000
LARGE = 1_500_000
PHOTOS = [SHELVES / "photos" / f"{name}.jpg" for name in ("lc_old_01", "lc_uni_05", "lc_uni_10")]


def holdings(count):
    """The photos' own call numbers among made-up ones, a tenth of which share their classes."""
    random = Random(0)
    numbers = [label.text for photo in PHOTOS for label in truth()[photo] if label.text]
    while len(numbers) < count:
        letters = random.choice("ABDEHKLNPQRST") + random.choice("ABDEHKLNPQRST") if len(numbers) % 10 else "PT"
        numbers.append(f"{letters} {random.randrange(1, 9999)} .{random.choice('BFKPRVW')}{random.randrange(11, 999)}")
    return [
        Holding(number, f"3987{at:010}", f"Title {at}", "Main", status="available") for at, number in enumerate(numbers)
    ]


def one_pass(home):
    store, reader = store_in(home), engine()
    analyse_photo(decode(PHOTOS[0]).pixels, Grader(), reader)
    started = time.process_time()
    frames = [analyse_photo(decode(photo).pixels, Grader(), reader) for photo in PHOTOS]
    ordering, _ = cpu_timed(walk, store, "Aisle", *frames)
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    report(
        "  pass",
        {"seconds": time.process_time() - started, "of them ordering": ordering, "MB": int(peak.split()[1]) // 1024},
    )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--pass"]:
        one_pass(Path(sys.argv[2]))
        sys.exit()
    for size in (SMALL, int(sys.argv[1]) if sys.argv[1:] else LARGE):
        with TemporaryDirectory() as folder:
            seconds, _ = cpu_timed(import_holdings, store_in(folder), "all", holdings(size))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            report(f"{size:,} holdings", {"import seconds": seconds, "MB": peak})
            subprocess.run([sys.executable, "-m", __spec__.name, "--pass", folder], check=True)
