"""Plays random sequences of an operator's habits against the line, on SQLite, and counts those that go wrong.

    python -m bench.line.habits [--sequences 1000] [--steps 5] [--first 0]

`tests/line/habits.py` has the habits and what must hold after each. A seed repeats its sequence.
"""

import argparse
import gc
import logging
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

import bench.common  # noqa: F401
from folioline.core.settings import load_settings
from folioline.migrations import migrate
from folioline.store.store import Store
from tests.line.department import Department
from tests.line.habits import play


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sequences", type=int, default=1000)
    parser.add_argument("--steps", type=int, default=5, help="habits in each, after the first batch has arrived")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    given, seen, failed = parser.parse_args(), Counter(), []
    logging.disable(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        store = Store(load_settings(Path(folder)))
        migrate(store)
        department, started = Department(store), time.process_time()
        gc.freeze()
        for seed in range(given.first, given.first + given.sequences):
            try:
                seen += play(department, seed, given.steps)
            except Exception:
                failed.append(seed)
                print(traceback.format_exc(limit=-1), department.batches, department.reasons, flush=True)
            if (done := seed - given.first + 1) % 50 == 0:
                print(f"{done} played, {len(failed)} wrong, {time.process_time() - started:.0f} CPU s", flush=True)
    seconds = time.process_time() - started
    print(f"{given.sequences - len(failed)} of {given.sequences} sequences right, {seconds:.0f} CPU s")
    print(", ".join(f"{name} {count}" for name, count in sorted(seen.items())))
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
