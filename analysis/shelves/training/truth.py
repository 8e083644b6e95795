"""A folder of labelled shelf photos: `photos/`, `labels.csv` and, if some have no label, `no_labels.txt`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ....core.errors import BadInput
from ....core.geometry import Box
from ....core.results.shelves import Label
from ....core.tables import read_table
from ....core.typed_files import read_text

LEAST_OVERLAP = 0.4  # intersection over union, for a label to count as found


@dataclass(frozen=True)
class TrueLabel:
    box: Box
    text: str = ""
    age: str = ""
    note: str = ""

    @property
    def written(self) -> bool:
        return "no paper label" in self.note

    @property
    def doubtful(self) -> bool:
        return self.note == "doubtful"


def read_truth(folder: Path, more: Sequence[Path] = ()) -> dict[Path, list[TrueLabel]]:
    """The labels of each photo. `more` are further tables like `labels.csv`."""
    bare = folder / "no_labels.txt"
    photos: dict[Path, list[TrueLabel]] = {}
    for table in (folder / "labels.csv", *more):
        for row in read_table(table, dict.fromkeys(["file", *"xywh"], ()), dict.fromkeys(["text", "age", "note"], ())):
            if not all(re.fullmatch(r"-?\d+", row.cells[side]) for side in "xywh"):
                raise BadInput(f"{table.name}, row {row.number}: x, y, w and h must be whole numbers.")
            label = TrueLabel(
                Box(*(int(row.cells[side]) for side in "xywh")), row.cells["text"], row.cells["age"], row.cells["note"]
            )
            photos.setdefault(folder / "photos" / row.cells["file"], []).append(label)
    return photos | {folder / "photos" / name: [] for name in (read_text(bare).split() if bare.exists() else [])}


def library_of(photo: Path) -> str:
    """Photos are named `<library>_<number>`."""
    return photo.stem.rpartition("_")[0]


def paired(boxes: Sequence[Box], labels: Sequence[Label]) -> list[Label | None]:
    """The label found at each box: one to one, best overlaps first."""
    overlaps = [(box.overlap(label.box), i, j) for i, box in enumerate(boxes) for j, label in enumerate(labels)]
    pairs: dict[int, int] = {}
    for overlap, i, j in sorted(overlaps, reverse=True):
        if overlap >= LEAST_OVERLAP and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return [labels[pairs[i]] if i in pairs else None for i in range(len(boxes))]
