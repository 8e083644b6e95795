"""The real stamps that the finder learns from, divided so that no stamp is on both sides of a test."""

import random
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from folioline.core.images import Shades, decode
from folioline.core.tables import read_table
from folioline.models.stamps.distortion import cutout

from .material import LabelledPage, labelled_pages

FOLDS = 3
PRINTED_PAGES = 250  # newspaper pages: their logos, seals of quality and photographs are no stamps


@dataclass(frozen=True)
class Collection:
    pages: list[LabelledPage]
    held_out: list[LabelledPage]
    crops: dict[Path, str]  # each with its subset
    printed: list[LabelledPage]

    @cached_property
    def cutouts(self) -> list[Shades]:
        """Ring stamps are the fewer in the data and the harder on a page, so they are in here three times."""
        made = {crop: cutout(decode(crop).pixels) for crop in self.crops}
        return [made[crop] for crop, subset in self.crops.items() for _ in range(1 if "seal" in subset else 3)]


def collection(data: Path, fold: int | None = None) -> Collection:
    """Everything under `data`, or all but one fold's pages and every crop of the stamps on them."""
    pages = labelled_pages(data / "stamps")
    held_out = [] if fold is None else _folds(pages)[fold]
    unseen = {identity for page in held_out for identity in page.identities}
    sources = {page.source for page in held_out}
    table = read_table(data / "stamps/crops.csv", dict.fromkeys(("file", "identity", "page", "subset"), ()))
    rows = [row.cells for row in table if row.cells["identity"] not in unseen and row.cells["page"] not in sources]
    printed = sorted((data / "newspapers").glob("*/*/*.jpg"))
    return Collection(
        [page for page in pages if page not in held_out],
        held_out,
        {data / "stamps/crops" / row["file"]: row["subset"] for row in rows},
        [LabelledPage(file) for file in random.Random(0).sample(printed, min(PRINTED_PAGES, len(printed)))],
    )


def _folds(pages: list[LabelledPage]) -> list[list[LabelledPage]]:
    """Pages that share a stamp stay together, and each fold gets its share of pages with and without stamps."""
    groups: list[list[LabelledPage]] = []
    for page in pages:
        own = set(page.identities) - {""}
        linked = [group for group in groups if any(own.intersection(other.identities) for other in group)]
        groups = [group for group in groups if group not in linked] + [[page, *(p for g in linked for p in g)]]
    folds: list[list[LabelledPage]] = [[] for _ in range(FOLDS)]
    for group in sorted(groups, key=len, reverse=True):
        min(folds, key=lambda fold: sum(bool(p.boxes) == bool(group[0].boxes) for p in fold)).extend(group)
    return folds
