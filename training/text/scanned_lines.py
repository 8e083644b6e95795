"""The public ground truth: lines cut from scans, in tar files that `lines/lines.csv` lists."""

import csv
import tarfile
from collections import defaultdict
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from zlib import crc32

import cv2
import numpy as np

from folioline.models.text.print.alphabet import is_readable, spelt
from folioline.models.text.print.learning import TrainingLine
from folioline.models.text.print.strips import levelled
from folioline.models.text.print.wear import SAMPLE_HEIGHT

# The works that the whole pages in docs/figures.md come from.
SCORED_WORKS = {
    *("la_malasia_18981210", "prairie_farmer_18840119", "fondue-aquiles_sioen_buenos_aires_en_el"),
    *("gallica-bpt6k6495917k", "gallica-bpt6k822192", "nubis-1181_1744", "nubis-1wtw_1762", "nubis-1khm_1659"),
    *("nubis-17b9_1886", "nubis-1msc_1840", "nubis-m35r_1921", "nubis-3sgf_1989"),
}
VALIDATION_WORKS = {"gallica-bpt6k72609n", "nubis-343s_1824", "fondue-ricardo_palma_apocaliptica_1883"}
NON_COMMERCIAL = "nzz.tar"
WITHOUT_LONG_S = {"nzz.tar", "nubis.tar"}  # their transcribers wrote s for it


def scanned_lines(data: Path, most: int) -> dict[str, list[TrainingLine]]:
    """By use: "training", and groups of whole works that are kept out of it. `most` counts for each source."""
    with (data / "lines" / "lines.csv").open(encoding="utf-8", newline="") as table:
        rows = list(csv.DictReader(table))
    found = defaultdict(list)
    for archive, members in groupby(rows, itemgetter("archive")):
        with tarfile.open(data / "lines" / archive) as tar:
            files = {member.name: file.read() for member in tar if (file := tar.extractfile(member))}
        for row in islice(members, most):
            if is_readable(text := spelt(row["text"])):
                grey = cv2.imdecode(np.frombuffer(files[row["file"]], np.uint8), cv2.IMREAD_GRAYSCALE)
                ink = levelled(np.asarray(grey), SAMPLE_HEIGHT)
                found[_use(row)].append(TrainingLine(ink, text, archive not in WITHOUT_LONG_S))
    return found


def _use(row: dict[str, str]) -> str:
    if row["archive"] == NON_COMMERCIAL:
        return "non-commercial"
    if row["work"] in SCORED_WORKS:
        return f"scored {row['type']}"
    is_sampled = row["archive"] == "archiscribe.tar" and crc32(row["work"].encode()) % 16 == 0
    return f"validation {row['type']}" if is_sampled or row["work"] in VALIDATION_WORKS else "training"
