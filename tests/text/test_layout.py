import tracemalloc

import numpy as np
import pytest

from folioline.core.geometry import Box
from folioline.models.text.layout import Frame, joined, reading_order
from folioline.models.text.regions import Region


def column(left, top, lines=5, width=400):
    return [Region.of(Box(left, top + 40 * row, width, 40)) for row in range(lines)]


def in_order(regions, rules=(), angle=0, **options):
    """Given from the last to the first, so that keeping the order is not enough."""
    given = regions[::-1]
    rows, dividers = [[place] for place in range(len(given))], range(len(given), len(given) + len(rules))
    blocks = reading_order(Frame.of([*given, *rules], angle), rows, dividers, **options)
    return [given[place] for block in blocks for place in block]


def test_columns_are_read_down_and_under_the_headline_that_spans_them():
    page = column(0, 0, 1, 820) + column(0, 60) + column(420, 60) + column(0, 300, 1, 820)
    page += column(0, 360) + column(420, 360)
    assert in_order(page) == page


def test_a_rule_across_the_page_ends_the_columns_above_it():
    upper, lower = column(0, 0) + column(420, 0), column(0, 230) + column(420, 230)
    assert in_order(upper + lower, [Region(410, 215, 820, 1)]) == upper + lower
    assert in_order(upper + lower) == upper[:5] + lower[:5] + upper[5:] + lower[5:]


@pytest.mark.parametrize("beside", [True, False])
def test_a_line_that_reaches_into_the_next_column_is_no_headline(beside):
    left = column(0, 0) + column(0, 200, 1, 500) + column(0, 240)
    right = column(420, 0) + column(420, 200, int(beside)) + column(420, 240)
    assert in_order(left + right) == left + right


def test_the_running_head_comes_first_and_a_note_in_the_margin_last():
    page = column(0, 0, 1, 40) + column(600, 0, 1, 200) + column(0, 100, 9) + column(420, 100, 9)
    page += column(-150, 200, 2, 120)
    assert in_order(page) == page


def test_a_staircase_of_blocks_is_read_downwards_although_it_leads_to_the_left():
    """Steps that share no columns are ordered only by way of the steps between them."""
    page = [Region.of(Box(-200 * step, 100 * step, 400, 40)) for step in range(30)]
    assert in_order(page) == page


def test_the_order_holds_on_a_turned_page():
    sheet = Region(0, 0, 2000, 2000, 97)
    page = [sheet.placed(line) for line in column(0, 0, 30) + column(420, 0, 30)]
    assert in_order(page, angle=97) == page


def test_arabic_and_hebrew_start_at_the_right():
    page = column(420, 0) + column(0, 0)
    assert in_order(page, right_to_left=True) == page


def test_a_line_broken_at_a_wide_space_is_mended_but_a_gutter_is_kept():
    broken = column(0, 200, 1, 150) + column(190, 200, 1, 210)
    lines = joined(column(0, 0) + broken + column(0, 240) + column(420, 0, 11), 0)
    assert len(lines) == 22 and {round(line.length) for line in lines} == {400}


@pytest.mark.parametrize("width", [400, 33_000])
def test_a_curved_line_is_straightened_by_its_crop(width):
    page = np.full((100, width), 255, np.uint8)
    bends = np.array([0.5, 0, -0.25, 0, 0.5])
    page[np.interp(range(400), np.linspace(0, 399, 5), 50 + 30 * bends).astype(int), range(400)] = 0
    crop = Region(200, 50, 400, 30, bends=tuple(bends)).crop(page)
    assert np.ptp(crop.argmin(0)) <= 2


def test_a_table_of_ten_thousand_cells_is_ordered_in_little_memory():
    page = [cell for place in range(50) for cell in column(220 * place, 0, 200, width=100)]
    tracemalloc.start()
    ordered = in_order(joined(page, 0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ordered == page
    assert peak < 200 * 2**20
