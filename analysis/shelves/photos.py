"""One shelf photo: its labels found, graded and read."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby

import numpy as np

from ...core.call_numbers import Scheme
from ...core.errors import BadInput, Unavailable
from ...core.images import Pixels
from ...core.results.shelves import Label, LabelVerdict
from ...core.settings import Settings
from ...models.runtime import Array
from ...models.shelves import finder, grader, lines
from ...models.shelves.barcodes import with_barcodes
from ...models.shelves.features import obstacle
from ...models.shelves.matching import Catalogue
from ...models.shelves.placing import place
from ...models.shelves.reader import read_labels
from ...models.shelves.rows import shelf_rows
from ...models.shelves.survey import FoundLabel, measured, surveyed
from ...models.text.engine import Engine
from ...models.weights import fingerprint
from ...store.shelves.tables import Camera
from ..text import engine_for
from .audit import with_discrepancies

LEAST_FOR_CALIBRATION = 3  # labels

log = logging.getLogger(__name__)
_finder = cache(finder.LabelFinder)
_line_finder = cache(lines.LineFinder)


def version() -> str:
    return fingerprint(finder.WEIGHTS, lines.WEIGHTS, grader.SAMPLES)


def engine_if_any(settings: Settings, language: str | None) -> Engine | None:
    """Labels are graded and flagged even where nothing can read them."""
    try:
        return engine_for(settings, language)
    except Unavailable as error:
        log.warning("Labels are graded but not read. %s", error)
        return None


def find_labels(pixels: Pixels) -> list[FoundLabel]:
    return measure_spots(pixels, shelf_rows(_finder().find(pixels)))


def measure_spots(pixels: Pixels, rows: Sequence[Sequence[finder.Spot]]) -> list[FoundLabel]:
    return measured(pixels, rows, _line_finder())


def analyse_photo(
    pixels: Pixels,
    grader: grader.Grader,
    engine: Engine | None,
    scheme: Scheme | None = None,
    light: Array | None = None,
) -> list[Label]:
    """Find a photo's labels, grade them and read them. They come in shelf order."""
    found = find_labels(pixels)
    graded = [grader.graded(label) for label in surveyed(pixels, found, light)]
    coded = with_barcodes(pixels, graded, [each.corners for each in found])
    return with_readings(found, coded, engine, scheme) if engine else coded


def with_readings(
    found: Sequence[FoundLabel], labels: Sequence[Label], engine: Engine, scheme: Scheme | None
) -> list[Label]:
    printed = [each.cut for each in found if each.cut]
    readings = iter(read_labels(printed, engine, scheme) if printed else ())
    return [label if label.bare else replace(label, guesses=next(readings)) for label in labels]


def place_photo(labels: Sequence[Label], scheme: Scheme | None, catalogue: Catalogue | None) -> list[LabelVerdict]:
    """Each shelf of the photo is checked by itself."""
    rows = groupby(labels, key=lambda label: label.row)
    shelves = with_discrepancies([place(list(row), scheme, catalogue) for _, row in rows])
    return [verdict for shelf in shelves for verdict in shelf]


def calibrated(name: str, photos: Iterable[Pixels]) -> Camera:
    """From photos of shelves on which most labels are new."""
    found = [each for pixels in photos for each in find_labels(pixels)]
    hues = [each.hue for each in found if each.paper and not obstacle(each.paper, each.hue)]
    if len(hues) < LEAST_FOR_CALIBRATION:
        raise BadInput(f"The photos show {len(hues)} clear labels. Calibration needs {LEAST_FOR_CALIBRATION} new ones.")
    yellowness, redness = np.median(hues, 0).tolist()
    return Camera(name=name, yellowness=yellowness, redness=redness, labels=len(hues))
