"""Page numbers as runs over a volume. A page is written as what was read on it; "-" shows nothing, "_" has no text."""

import pytest

from folioline.core.results.scans import Numeral
from folioline.models.scans.numerals import meanings
from folioline.models.scans.pagination import CountedPage, paginate


def paginated(shown, said=None):
    pages = [
        CountedPage(
            [
                Numeral(style, value, 0.9 if place % 2 else 0.1, 0.05, 0.98 * chance)
                for (style, value), chance in meanings(word).items()
            ],
            0 if word == "_" else 30,
            (said or {}).get(place),
        )
        for place, word in enumerate(shown.split())
    ]
    paginate(pages)
    return pages


def numbers(pages):
    return " ".join(page.number or "-" for page in pages)


def faults(pages):
    return {place: finding.fault for place, page in enumerate(pages) for finding in page.findings}


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("- - - 3 4 - 6 7", "- 1 2 3 4 5 6 7"),
        ("xvj xvij xviij xix - 2 3 4", "xvi xvii xviii xix 1 2 3 4"),
        ("II III IIII V", "II III IV V"),
        ("7 - 8 - 9 - 10 - 11", "7r 7v 8r 8v 9r 9v 10r 10v 11r"),
        ("- 2 3 4 - 2 3 4 - 2 3 4", "1 2 3 4 1 2 3 4 1 2 3 4"),
        ("11 12 13 _ _ - 15 16 17", "11 12 13 - - 14 15 16 17"),
        ("8 9 IO II 12", "8 9 10 11 12"),
        ("26 27 28 29 50 51 52 33 34 35", "26 27 28 29 30 31 32 33 34 35"),
        ("- 5 - - 1 - 2 1900", "- - - - - - - -"),
        ("20 21 22 23 _ _", "20 21 22 23 - -"),
    ],
)
def test_a_sound_volume_gets_its_numbers_and_no_fault(shown, expected):
    pages = paginated(shown)
    assert (numbers(pages), faults(pages)) == (expected, {})


def test_a_missing_leaf_is_named():
    pages = paginated("1 2 3 4 7 8")
    assert faults(pages) == {4: "gap_before"}
    assert pages[4].findings[0].detail == "follows a gap: pages 5 to 6 are missing"


def test_a_gap_beside_unnumbered_pages_is_put_before_the_recto():
    pages = paginated("1 2 3 - - 8 9 10")
    assert (numbers(pages), faults(pages)) == ("1 2 3 4 7 8 9 10", {4: "gap_before"})


@pytest.mark.parametrize(
    ("shown", "misplaced"),
    [
        ("1 2 4 3 5 6 7", [{2}, {3}]),
        ("1 2 3 4 7 8 5 6 9 10", [{4, 5}, {6, 7}]),
        ("1 2 3 5 6 7 8 9 4", [{8}]),
        ("1 2 3 8 9 10 4 5 6 7 11 12 13", [{3, 4, 5}]),
    ],
)
def test_misplaced_pages_keep_their_numbers_and_leave_no_gap(shown, misplaced):
    pages = paginated(shown)
    assert numbers(pages) == shown
    assert set(faults(pages).values()) == {"out_of_order"}
    assert set(faults(pages)) in misplaced


def test_a_misprint_that_the_run_outvotes_is_a_note():
    pages = paginated("75 76 77 87 79 80 81")
    assert (pages[3].number, faults(pages)) == ("78", {})
    assert pages[3].notes == ["It reads 87, which the run of numbers outvotes."]


def test_a_persons_number_is_counted_on_until_the_print_takes_over():
    assert numbers(paginated("- - - - 1 2 3", {0: "", 1: "iv"})) == "- iv v vi 1 2 3"
    assert numbers(paginated("- - - -", {0: "3v", 3: "Plate 1"})) == "3v 4r 4v Plate 1"
