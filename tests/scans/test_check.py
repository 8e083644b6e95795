"""`folioline check` on drawn volumes, and on real ones."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from folioline.analysis.scans.checking import check_folder, look, opens_right_to_left
from folioline.core.batches import BatchFacts
from folioline.core.images import Picture
from folioline.demo import scans as drawn
from folioline.demo.scans import SLIPS, draw_volume, opening, turned, write_scans


@pytest.fixture(scope="module")
def pages():
    return draw_volume(len(SLIPS) * 2 + 1, first=11)


@pytest.fixture
def check(store, tmp_path):
    def run(scans, language=None):
        return check_folder(store.settings, write_scans(tmp_path / "volume", scans), None, language)[1]

    return run


def test_each_slip_is_named_and_its_neighbours_are_not(check, pages):
    scans, expected = list(pages), [[] for _ in pages]
    for place, (fault, slip) in zip(range(1, len(pages), 2), SLIPS.values(), strict=True):
        scans[place], expected[place] = slip(pages[place]), [fault]
    checked = check(scans)
    assert [scan.faults for scan in checked] == expected
    assert [scan.numbers[0] for scan in checked] == [str(11 + place) for place in range(len(pages))]


def test_turned_and_skewed_pages_have_no_fault_and_are_put_right(check, pages):
    angles = [0, 90, 0, 180, 0, 270, 0, -3.5, 0.8]
    checked = check([turned(page, angle) for page, angle in zip(pages, angles, strict=False)])
    assert [scan.rotation + scan.skew for scan in checked] == pytest.approx(angles, abs=0.3)
    assert [bool(scan.correction) for scan in checked] == [abs(angle) > 1 for angle in angles]
    assert not any(scan.findings for scan in checked)


def test_what_books_have_is_no_fault(check, pages):
    blank = Image.new("RGB", pages[0].size, drawn.PAPER)
    show_through = Image.blend(blank, ImageOps.mirror(pages[4]), 0.3)
    table = turned(drawn.draw_page(1).resize(pages[0].size[::-1]), 270)
    foldout = drawn.draw_page(2).resize((2 * blank.width, blank.height))
    cover = Image.new("RGB", blank.size, (90, 25, 30))
    ImageDraw.Draw(cover).text((150, 300), drawn.TITLE, (220, 190, 110), ImageFont.load_default(60))
    checked = check([cover, blank, blank, *pages[:5], show_through, table, foldout, *pages[5:8]])
    assert [(scan.faults, bool(scan.correction), scan.split) for scan in checked] == [([], False, None)] * 14
    assert [place for place, scan in enumerate(checked) if scan.kind == "blank"] == [1, 2, 8]


def test_a_blank_page_is_turned_with_its_side_of_the_book(check, pages):
    scans = [*pages[:3], Image.new("RGB", pages[0].size, drawn.PAPER), *pages[4:7]]
    checked = check([turned(scan, 270 if place % 2 else 90) for place, scan in enumerate(scans)])
    assert [scan.rotation for scan in checked] == [90, 270, 90, 270, 90, 270, 90]


def test_a_retake_is_the_repeat_and_makes_no_gap(check, pages):
    checked = check([*pages[:4], drawn.taken_again(pages[2]), *pages[4:6]])
    assert [scan.faults for scan in checked] == [[], [], [], [], ["repeat"], [], []]
    assert checked[4].numbers == ("13",)


def test_forms_that_differ_only_in_their_numbers_are_no_repeats(check):
    checked = check([drawn.draw_page(0, str(number)) for number in (4, 5, 6)])
    assert [(scan.numbers, scan.faults) for scan in checked] == [(("4",), []), (("5",), []), (("6",), [])]


def test_white_print_on_black_with_colours_is_not_inverted_unasked(check, pages):
    design = ImageOps.invert(pages[0])
    ImageDraw.Draw(design).rectangle((0, 1100, 820, 1200), "red")
    [scan] = check([design])
    assert ([finding.fault for finding in scan.holding], bool(scan.correction)) == (["negative"], False)


def test_charts_and_cards_are_no_pages(check, pages):
    card = Image.new("RGB", pages[0].size, "black")
    ImageDraw.Draw(card).text((200, 500), "START", "white", ImageFont.load_default(130))
    checked = check([card, *pages[:2], drawn.colour_chart(), *pages[2:4]])
    assert [scan.numbers[0] or scan.kind for scan in checked] == ["target", "11", "12", "target", "13", "14"]
    assert not any(scan.findings for scan in checked)


@pytest.mark.parametrize(("language", "step"), [("en", 1), ("he", -1)])
def test_openings_are_split_in_the_order_of_the_language(check, pages, language, step):
    checked = check([opening(*pages[start : start + 2][::step]) for start in (1, 3, 5)], language)
    assert [scan.numbers for scan in checked] == [("12", "13"), ("14", "15"), ("16", "17")]
    assert [scan.split for scan in checked] == pytest.approx([0.5] * 3, abs=0.01)
    assert not any(scan.holding for scan in checked)


def test_with_no_language_only_latin_print_is_split_without_asking(settings, pages):
    latin = look(Picture(np.asarray(pages[1].convert("RGB")), *pages[1].size))
    assert opens_right_to_left(settings, BatchFacts(), "books", [latin]) is False
    assert opens_right_to_left(settings, BatchFacts(), "books", [replace(latin, legible=False)]) is None


def test_a_person_says_which_way_a_japanese_book_opens(check, pages):
    [scan] = check([opening(*pages[1:3])], "ja")
    assert (scan.split, [finding.fault for finding in scan.holding]) == (None, ["spread"])


@pytest.mark.parametrize("size", [(1, 1), (3, 4000), (9000, 40)])
def test_a_scan_of_any_shape_is_judged(check, size):
    assert not check([Image.effect_noise(size, 60).convert("RGB")])[0].correction
