"""From readings to books: matching, order and overlapping frames. No pixels."""

from dataclasses import replace

import pytest

from folioline.analysis.shelves.audit import not_seen, with_discrepancies
from folioline.core.geometry import Box
from folioline.core.results.shelves import Guess, Holding, Label
from folioline.models.shelves.matching import Catalogue
from folioline.models.shelves.placing import place
from folioline.models.shelves.stitching import stitch
from folioline.models.shelves.twins import with_twins

ROW = [f"QA76 .{cutter}" for cutter in ("B22", "C35", "F47", "K38", "K4", "M59", "R63", "W71")]


def label(text, probability=0.99, *others, row=1, spine=0.0):
    guesses = (Guess(text, probability), *(Guess(*other) for other in others)) if text else ()
    return Label(Box(0, 0, 9, 9), row, spine=(spine,), guesses=guesses)


def row_with(odd_one, at=4):
    return [*map(label, ROW[:at]), odd_one, *map(label, ROW[at:])]


def accused(labels, **options):
    return [verdict.call_number for verdict in place(labels, "lc", **options) if verdict.misplaced]


def test_only_the_stray_book_is_misplaced_and_it_is_told_where_to_go():
    (stray,) = [verdict for verdict in place(row_with(label("QA76 .T5"), at=1)) if verdict.misplaced]
    assert (stray.call_number, stray.belongs_after, stray.belongs_before) == ("QA76 .T5", "QA76 .R63", "QA76 .W71")


@pytest.mark.parametrize(
    "doubtful",
    [
        label("QA16 .K39", 0.7),
        label("QA16 .K39", 0.93, ("QA76 .K39", 0.06)),
        label("QA76"),
        label("76 .K39"),
        replace(label("A76 .K39"), whole=False),
        replace(label("A76 .K39"), defects=("torn",)),
        label(""),
    ],
    ids=["unsure", "another reading fits", "last line unseen", "malformed", "cut by the frame", "torn", "unread"],
)
def test_a_doubtful_reading_makes_no_book_misplaced(doubtful):
    assert accused(row_with(doubtful)) == []


def test_doubtful_neighbours_can_speak_for_a_book():
    strays = [label("B1 .A1"), label("B1 .A2")]
    assert ROW[3] not in accused([*(label(number, 0.5) for number in ROW[:3]), label(ROW[3]), *strays, label(ROW[4])])


def test_a_shelf_in_some_other_order_is_left_alone():
    assert accused([label(number) for number in reversed(ROW)]) == []


def test_a_typed_number_overrides_the_reading():
    typed = [None] * 4 + ["Z1 .A1"] + [None] * 4
    assert accused(row_with(label("QA76 .K39")), typed=typed) == ["Z1 .A1"]


def test_neighbours_choose_between_holdings_that_a_reading_fits_equally():
    catalogue = Catalogue(map(Holding, [*ROW, "QA76 .K39", "QA16 .K39", "QA96 .K39"]))
    verdict = place(row_with(label("QA?6 .K39", 0.4)), catalogue=catalogue)[4]
    assert (verdict.call_number, verdict.source) == ("QA76 .K39", "catalogue")


def test_a_clear_reading_is_not_bent_to_fit_its_neighbours():
    catalogue = Catalogue(map(Holding, [*ROW, "QA76 .K39", "QA16 .K39"]))
    assert accused(row_with(label("QA16 .K39")), catalogue=catalogue) == ["QA16 .K39"]


def test_a_book_that_the_catalogue_lacks_keeps_its_own_reading():
    verdict = place(row_with(label("QA76 .K39")), catalogue=Catalogue(map(Holding, ROW)))[4]
    assert (verdict.call_number, verdict.source) == ("QA76 .K39", "reading")


def test_a_match_that_no_guess_spells_is_never_sure():
    catalogue = Catalogue(map(Holding, [*ROW, "QA76 .K39 v.3"]))
    verdict = place(row_with(label("QA76 .K39 v.2", 0.5)), catalogue=catalogue)[4]
    assert (verdict.call_number, verdict.source, verdict.sure) == ("QA76 .K39 v.3", "catalogue", False)


def test_junk_is_not_taken_for_an_entry_of_a_small_catalogue():
    [verdict] = place([label("I7", 0.001)], catalogue=Catalogue(map(Holding, ["D095/SYC", "D095/VP"])))
    assert (verdict.call_number, verdict.source) == ("I7", "reading")


def test_stray_lettering_after_a_listed_number_does_not_make_it_another():
    [verdict] = place([label("171 Hume il ill Mi", 0.3)], catalogue=Catalogue(map(Holding, ["171 Hume", "171 Uill"])))
    assert (verdict.call_number, verdict.sure) == ("171 Hume", False)


def test_a_copy_number_on_the_label_does_not_hinder_the_match():
    catalogue = Catalogue([*map(Holding, ROW), Holding("QA76 .K39", "007", "Sorting")])
    verdict = place(row_with(label("QA 76 .K39 c.2")), catalogue=catalogue)[4]
    assert (verdict.call_number, verdict.barcode, verdict.title) == ("QA76 .K39 c.2", "", "Sorting")


@pytest.mark.parametrize("listed", ["QA76 .K39", "QA76 .K39 c.1"])
def test_the_catalogue_neither_overrides_a_clear_copy_number_nor_gives_a_barcode_twice(listed):
    catalogue = Catalogue([*map(Holding, ROW), Holding(listed, "007")])
    shelf = [*map(label, ROW[:4]), label(listed), label("QA76 .K39 c.2", 0.92), *map(label, ROW[4:])]
    first, second = with_discrepancies([place(shelf, catalogue=catalogue)])[0][4:6]
    assert (first.barcode, second.barcode, second.call_number) == ("007", "", "QA76 .K39 c.2")
    twice = with_discrepancies([place([label(listed)] * 2, catalogue=catalogue)])[0]
    assert [verdict.barcode for verdict in twice] == ["", ""]


def test_a_barcode_that_shows_names_the_book():
    catalogue = Catalogue([Holding("QA76 .K39", "7"), Holding("QA76 .K39", "8")])
    (verdict,) = place([replace(label(""), barcode="8")], "lc", catalogue)
    assert (verdict.call_number, verdict.barcode, verdict.sure) == ("QA76 .K39", "8", True)


def twinned(*texts):
    readings = with_twins([(Guess(text, 0.999),) for text in texts], "dewey")
    return [replace(label(""), guesses=tuple(sorted(each, key=lambda g: -g.probability))) for each in readings]


@pytest.mark.parametrize(
    ("read", "true"), [("813 S155a", "813 Sl55a"), ("813 R4440", "813 R444o"), ("297 A11", "297 Ali")]
)
def test_l_and_o_leave_a_reading_unsure_until_the_catalogue_settles_it(read, true):
    assert not place(twinned(read), "dewey")[0].sure
    (verdict,) = place(twinned(read), "dewey", Catalogue([Holding(true)], "dewey"))
    assert (verdict.call_number, verdict.sure) == (true, True)


def test_neighbours_settle_l_and_o_by_their_order_or_their_style():
    verdict = place(twinned("813 Sk52b", "813 S155a", "813 Sm62c"), "dewey")[1]
    assert (verdict.call_number, verdict.sure) == ("813 Sl55a", True)
    assert twinned("813 R32", "813 R441", "813 T55")[1].confidence > 0.9


@pytest.mark.parametrize("hidden", ["QA76 .K39", "REF QA7 .K39", "REF A76 .K39"])
def test_print_that_the_spine_hides_makes_no_book_misplaced(hidden):
    shelf = [label(f"REF {number}") for number in ROW]
    assert accused([*shelf[:4], label(hidden), *shelf[4:]]) == []


def test_fiction_that_is_filed_without_its_genre_is_in_order():
    names = ["MYS Finney, Jo", "Finnis, Pat", "MYS Fish, Rob", "Fishbane, Joel", "WES Fisher, Val", "Fitch, Jan"]
    assert not any(verdict.misplaced for verdict in place(list(map(label, names)), "alpha"))


def test_a_stray_book_is_told_of_doubtful_neighbours_too():
    shelf = [label("QA76 .S5"), *map(label, ROW[:6]), label(ROW[6], 0.6), label(ROW[7])]
    assert (place(shelf)[0].belongs_after, place(shelf)[0].belongs_before) == (ROW[6], ROW[7])


def test_loans_and_locations_tell_four_findings_apart():
    def copy(number, status="available", location="Main"):
        return Holding(number, number, location=location, status=status)

    shelved = [copy(ROW[0], location="Annex"), copy(ROW[1], "on loan"), copy(ROW[2], "lost"), *map(copy, ROW[3:])]
    catalogue = Catalogue([*shelved, copy("QA76 .L1", "on loan"), copy("QA76 .N1"), copy("QA76 .N2", location="Annex")])
    shelves = with_discrepancies([place(list(map(label, ROW)), catalogue=catalogue)])
    assert [v.discrepancy for v in shelves[0][:4]] == [
        "belongs in Annex",
        "recorded as on loan",
        "recorded as lost",
        "",
    ]
    absent = [(copy.call_number, finding) for copy, finding in not_seen(shelves, catalogue.between)]
    assert absent == [("QA76 .L1", "on loan"), ("QA76 .N1", "missing")]
    unread = [place(row_with(label(""), at=6), catalogue=catalogue)]
    assert not_seen(unread, catalogue.between)[1][1] == "not seen"


def test_noughts_that_a_spreadsheet_dropped_are_put_back():
    (verdict,) = place([label("005.133")], catalogue=Catalogue([Holding("5.133", "007")], "dewey"))
    assert (verdict.call_number, verdict.barcode) == ("005.133", "007")


def test_only_holdings_within_the_stretch_and_location_are_not_seen():
    out, second_copy = Holding("QA76 .G1", "1", location="Main"), Holding(ROW[2], "2", location="Main")
    beyond, branch = Holding("QA77 .A1", location="Main"), Holding("QA76 .G2", location="Annex")
    catalogue = Catalogue([*(Holding(number, location="Main") for number in ROW), out, second_copy, beyond, branch])
    verdicts = place(row_with(label("Z1 .A1")), catalogue=catalogue)
    assert [copy for copy, _ in not_seen([verdicts], catalogue.between)] == [replace(second_copy, barcode=""), out]


def books(frames):
    return [[frames[book[0][0]][book[0][1]].text for book in run] for run in stitch(frames)]


@pytest.mark.parametrize("direction", [1, -1], ids=["rightwards", "leftwards"])
def test_overlapping_frames_give_each_book_once(direction):
    frames = [[label(number) for number in ROW[start : start + 4]] for start in (0, 2, 2, 4)]
    assert books(frames[::direction]) == [ROW]


def test_a_label_that_one_frame_missed_keeps_its_place():
    assert books([[label(n) for n in ROW[:3] + ROW[4:6]], [label(n) for n in ROW[1:]]]) == [ROW]


def test_two_copies_side_by_side_stay_two():
    row = [ROW[0], ROW[1], ROW[1], ROW[2], ROW[3]]
    assert books([[label(n) for n in row[:4]], [label(n) for n in row[1:]]]) == [row]


def test_unread_books_are_joined_by_their_spines():
    frames = [[label("", spine=colour) for colour in colours] for colours in (range(6), range(3, 9))]
    assert [len(run) for run in stitch(frames)] == [9]


def test_each_shelf_of_a_bay_is_followed_by_itself():
    lower = [number.replace("QA", "QB") for number in ROW]
    frames = [
        [label(n) for n in ROW[part]] + [label(n, row=2) for n in lower[part]] for part in (slice(5), slice(3, 8))
    ]
    assert books(frames) == [ROW, lower]
