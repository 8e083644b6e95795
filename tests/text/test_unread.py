"""Print that an engine misses is looked at again, and reported if it still cannot be read."""

import json
from dataclasses import replace

import numpy as np
import pytest

from bench.text import material
from bench.text.unread import withholding
from folioline.analysis import text as analysis
from folioline.core.images import decode
from folioline.models.text.print.engine import Print
from tests.text.pages import PROSE, Sheet


@pytest.mark.parametrize("name", ["print", "ppocr", "tesseract"])
def test_lines_that_the_finder_misses_are_read_at_a_second_look(name, monkeypatch):
    engine = analysis.engine_for(material.settings(engine=name), "en")
    scan = engine.scan

    def without_the_middle(*arguments):
        found = scan(*arguments)
        kept = [place for place, region in enumerate(found.regions) if not 170 < region.y < 290]
        assert len(kept) == len(PROSE) - 3
        parts = {part: [getattr(found, part)[place] for place in kept] for part in ("regions", "crops", "lattices")}
        return replace(found, **parts)

    monkeypatch.setattr(engine, "scan", without_the_middle)
    reading = engine.read(Sheet().write(PROSE).pixels)
    assert material.character_error_rate(reading.text, " ".join(PROSE)) < 0.01 and not reading.unread


@pytest.mark.parametrize("name", ["arsace_p8.jpg", "onb_ibn_18640702_p2.png"])
def test_a_tenth_of_the_lines_withheld_is_reported_where_it_is(data, name):
    pixels = decode(data / "pages" / name, mode="L").pixels
    whole = Print().read(pixels)
    withheld = [line.box for line in [line for line in whole.lines if len(line.text) > 20][3::9]]
    reading = withholding(pixels, withheld)
    assert whole.unread == 0 and 0.06 < reading.unread < 0.14
    assert json.loads(json.dumps(reading.as_fields()))["legible"] is reading.legible
    assert reading.confidence < whole.confidence - 0.05
    assert all(any(box.overlap(unread) > 0.5 for unread in reading.unread_boxes) for box in withheld)


def test_half_a_line_that_gives_no_text_is_reported(monkeypatch):
    engine = Print()
    lattices = engine.lattices

    def left_halves(crops):
        return [
            line.only(line.places < (0.5 if crop.shape[1] > 400 else 0))
            for line, crop in zip(lattices(crops), crops, strict=True)
        ]

    monkeypatch.setattr(engine, "lattices", left_halves)
    reading = engine.read(Sheet().write(PROSE).pixels)
    assert reading.unread > 0.3 and not reading.legible


def test_a_picture_is_not_unread_print(data):
    sheet = Sheet(900, 1100).write(PROSE)
    woodcut = decode(data / "stamps/pages/eu_042.jpg", mode="L").pixels[520:980, 160:740]
    page = np.array(sheet.pixels)
    page[520:980, 60:640] = woodcut
    reading = Print().read(page)
    assert reading.unread == 0 and reading.legible
