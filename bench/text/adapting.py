"""What `folioline train text` gains on 300 lines of a work that the shipped weights have not seen.

python -m bench.text.adapting [WORK...]
"""

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from bench.common import DATA
from bench.text.material import rows, timed

WORKS = ("la_malasia_18981210", "prairie_farmer_18840119")  # the only ones left out of training that have enough
LINES = 300


def folioline(home, *arguments):
    command = [sys.executable, "-m", "folioline.cli", "--home", home, *arguments, "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def bench(work, home):
    lines = [row for row in rows(DATA / "lines" / "lines.csv") if row["work"] == work]
    with tarfile.open(DATA / "lines" / lines[0]["archive"]) as archive:
        for number, row in enumerate(lines):
            folder = home / ("given" if number < LINES else "rest")
            folder.mkdir(exist_ok=True)
            (folder / row["file"]).write_bytes(archive.extractfile(row["file"]).read())
            (folder / row["file"]).with_suffix(".txt").write_text(row["text"], encoding="utf-8")
    language = "--language", lines[0]["language"]
    before = folioline(home, "evaluate", "text", home / "rest", *language)
    result, seconds = timed(folioline, home, "train", "text", home / "given", *language)
    after = folioline(home, "evaluate", "text", home / "rest", *language)
    print(
        f"{work}: {seconds:.0f} CPU seconds, kept: {result['kept']}; errors on its other {after['lines']} lines "
        f"{before['character_error_rate']:.4f} before, {after['character_error_rate']:.4f} after"
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or WORKS:
        with tempfile.TemporaryDirectory() as scratch:
            bench(name, Path(scratch))
