"""The peak memory of `folioline read` on a real newspaper page enlarged to 70 megapixels, in colour.

python -m bench.text.memory
"""

import json
import math
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from bench.common import DATA

PIXELS = 70e6

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Image.open(DATA / "masters" / "ndnp_sn85058233_1935_p1.jp2") as page:
        scale = math.sqrt(PIXELS / page.width / page.height)
        file = Path(folder, "page.tif")
        page.resize((round(page.width * scale), round(page.height * scale))).convert("RGB").save(file)
        command = [sys.executable, "-m", "folioline.cli", "--home", folder, "read", file, "--json"]
        lines = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["lines"]
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{len(lines):,} lines, peak {usage.ru_maxrss / 1e6:.2f} GB, {usage.ru_utime + usage.ru_stime:.1f} CPU seconds"
    )
