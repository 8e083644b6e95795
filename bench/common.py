"""What every benchmark needs: the labelled data and the tests' text models."""

import os
import sys
from pathlib import Path

from folioline.core.privacy import silence_telemetry

silence_telemetry()

DATA = Path(os.environ.get("BENCH_DATA", Path(__file__).parents[2] / "shared" / "data"))
os.environ.setdefault("FOLIOLINE_TEXT__MODEL_DIR", str(Path(sys.prefix, "test-models", "ppocr")))
