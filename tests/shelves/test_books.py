"""Which sightings are of one book, and what they say of its label, on passes that are given and not photographed."""

from dataclasses import replace

import pytest
from sqlalchemy import event
from sqlmodel import select

from folioline.analysis.shelves.catalogue import catalogue_of, import_holdings
from folioline.analysis.shelves.regrading import regradings
from folioline.core.results.shelves import Holding
from folioline.models.shelves.grader import Grader, shipped_samples
from folioline.store.shelves import flags, report
from folioline.store.shelves.labels import correct_grade, correct_reading
from folioline.store.shelves.tables import Flag
from tests.shelves.given import label, order, walk
from tests.support import on_both_databases

ROW = [f"QA76 .{cutter}" for cutter in ("B22", "C35", "F47", "K38", "K4", "M59", "R63", "W71")]
SHELF = [label(number, spine=(0.3 * at,)) for at, number in enumerate(ROW)]


def books(sightings):
    return [each.book_id for each in sightings]


def with_third(**changes):
    return [*SHELF[:2], label(**{"text": ROW[2], "spine": SHELF[2].spine} | changes), *SHELF[3:]]


def flag_states(store):
    with store.read() as session:
        return list(session.exec(select(Flag.state).order_by(Flag.id)))


@on_both_databases
def test_a_book_stays_one_row_whatever_is_read_missed_or_moved(store):
    first = books(walk(store, "Monday", SHELF))
    assert books(walk(store, "Tuesday", with_third(text="QA16 .E4", probability=0.3))) == first
    assert books(walk(store, "Wednesday", SHELF[:2] + SHELF[3:])) == first[:2] + first[3:]
    assert books(walk(store, "Thursday", with_third(text=""))) == first
    assert books(walk(store, "Thursday", [SHELF[6], *SHELF[:6], SHELF[7]])) == [first[6], *first[:6], first[7]]
    assert books(walk(store, "Thursday", [replace(each, guesses=()) for each in SHELF[:6]])) == first[:6]


def test_another_book_in_the_same_place_and_another_branchs_copy_are_other_books(store):
    first = books(walk(store, "Aisle 1", SHELF))
    assert walk(store, "Aisle 1", with_third(text="QA76 .F48"))[2].book_id not in first
    assert walk(store, "Branch", [label("P1 .A2"), SHELF[4], label("R2 .C3")])[1].book_id not in first


def test_identical_copies_keep_their_rows(store):
    shelf = [*SHELF[:2], *[SHELF[2]] * 5, *SHELF[3:]]
    shaded = [replace(each, spine=(each.spine[0] + 0.08 * (at % 2),)) for at, each in enumerate(shelf)]
    other_way = [replace(each, spine=(each.spine[0] + 0.08 * (1 - at % 2),)) for at, each in enumerate(shelf)]
    assert books(walk(store, "Aisle 1", shaded)) == books(walk(store, "Aisle 1", other_way))


def test_a_shelf_with_no_sure_reading_is_known_again_under_another_name(store):
    blurry = [label(number, 0.2, spine=each.spine) for number, each in zip(ROW, SHELF, strict=True)]
    assert books(walk(store, "Monday", blurry)) == books(walk(store, "Tuesday", blurry))


@on_both_databases
def test_a_correction_and_an_import_neither_split_a_book_nor_reopen_its_flag(store):
    misread = with_third(text="QA76 .F97", age="severe")
    first, seen = books(walk(store, "Aisle 1", misread)), walk(store, "Aisle 1", misread)
    with store.write() as session:
        flags.dismiss(session, flags.replacement_list(session)[0].flag.id, who="tester")
        correct_reading(session, seen[2].label_id, ROW[2], who="tester")
    import_holdings(store, "all", [Holding(number, str(at)) for at, number in enumerate(ROW)])
    assert books(order(store, seen[0].batch_id)) == first
    later = walk(store, "Aisle 1", misread)
    assert (books(later), later[2].call_number, later[2].barcode) == (first, ROW[2], "2")
    assert flag_states(store) == ["dismissed"]


@pytest.mark.parametrize(
    ("ages", "states"),
    [
        ("none severe none", []),
        ("severe none severe", ["open"]),
        ("severe severe severe none none", ["renewed"]),
        ("slight severe severe severe", ["open"]),
        ("severe unknown unknown unknown", ["open"]),
        ("severe slight slight slight", ["withdrawn"]),
    ],
)
def test_a_flag_follows_the_evidence_of_all_passes(store, ages, states):
    for age in ages.split():
        seen = walk(store, "Aisle 1", with_third(age=age))
    order(store, seen[0].batch_id)
    assert flag_states(store) == states


def test_a_persons_grade_outlasts_passes_that_repeat_the_mistake(store):
    seen = walk(store, "Aisle 1", with_third(age="severe"))
    with store.write() as session:
        correct_grade(session, seen[2].label_id, "slight", who="tester")
    order(store, seen[0].batch_id)
    for _ in range(14):
        walk(store, "Aisle 1", with_third(age="severe"))
    assert flag_states(store) == ["withdrawn"]


def test_a_grade_shows_the_other_flags_that_it_would_change_and_leaves_them(store):
    features = next(tuple(sample.features) for sample in shipped_samples() if sample.grade == "severe")
    seen = walk(store, "Aisle 1", [Grader().graded(replace(each, features=features)) for each in SHELF[:2]])
    assert [(each.call_number, each.flagged) for each in regradings(store, seen[0].label_id, "none")] == [
        (ROW[1], False)
    ]
    with store.write() as session:
        correct_grade(session, seen[0].label_id, "none", who="tester")
    order(store, seen[0].batch_id)
    assert flag_states(store) == ["withdrawn", "open"]


def test_blur_and_a_break_are_to_be_taken_again_and_their_books_are_not_called_absent(store):
    import_holdings(store, "all", [Holding(number, status="available") for number in ROW])
    edged = [replace(each, margins=(5, 5)) for each in SHELF]
    blurred = [replace(each, guesses=(), age="unknown", obstacle="blur") for each in SHELF]
    passes = walk(store, "A", SHELF[:3], blurred, SHELF[5:]), walk(store, "B", edged[:3], edged[5:])
    with store.read() as session:
        ids = [seen[0].batch_id for seen in passes]
        found = [(each["cause"], each["after"], each["before"]) for each in report.retakes_in(session, ids)]
        assert found == [("blurred", ROW[2], ROW[5]), ("no overlap", ROW[2], ROW[5])]
        assert report.not_seen_in(session, ids) == []


@on_both_databases
def test_a_shelf_loads_only_the_holdings_near_it_and_an_import_writes_only_what_changed(store):
    holdings = [*(Holding(f"B{number} .A2") for number in range(1, 3000)), *map(Holding, ROW)]
    import_holdings(store, "all", holdings)
    assert len(catalogue_of(store, None).near(SHELF)) < 30
    changes = import_holdings(store, "all", [*holdings[:-1], Holding("QA76 .X1")])
    assert (len(changes.gone), changes.new) == (1, [Holding("QA76 .X1")])
    assert catalogue_of(store, None).between(ROW[6], "QA77") == [(Holding(ROW[6]),), (Holding("QA76 .X1"),)]


def test_a_pass_asks_no_more_of_the_database_for_all_the_passes_before_it(store):
    asked = []

    def note(*_):
        asked[-1] += 1

    event.listen(store.engine, "before_cursor_execute", note)
    for _ in range(15):
        asked.append(0)
        walk(store, "Aisle 1", with_third(age="severe"))
    assert asked[-1] <= asked[2]
