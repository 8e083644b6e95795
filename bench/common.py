"""What every benchmark needs: the labelled data, the tests' text models and a timer."""

import os
import sys
import time
from pathlib import Path

from folioline.core.privacy import silence_telemetry

silence_telemetry()

DATA = Path(os.environ.get("BENCH_DATA", Path(__file__).parents[2] / "shared" / "data"))
os.environ.setdefault("FOLIOLINE_TEXT__MODEL_DIR", str(Path(sys.prefix, "test-models", "ppocr")))


def cpu_timed(work, *arguments):
    """The CPU seconds that a call takes, and its result."""
    started = time.process_time()
    result = work(*arguments)
    return time.process_time() - started, result
