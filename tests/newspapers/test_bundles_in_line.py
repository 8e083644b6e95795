import datetime as dt
import shutil

import pytest
from PIL import Image
from pydantic_core import to_jsonable_python

from folioline.core.errors import BadInput, Conflict, Unavailable
from folioline.core.steps import STEPS
from folioline.demo import newspapers as samples
from folioline.exports.issues import issue_sheet
from folioline.models.newspapers.dating.fronts import Masthead
from folioline.store import ledger
from folioline.store.newspapers import review
from folioline.store.newspapers.bundles import awaiting_review, bundle_of, issues_with_pages
from folioline.store.newspapers.evidence import confirmed_evidence
from folioline.store.newspapers.report import gauges, stored
from folioline.store.newspapers.review import SplitChanges
from folioline.store.progress import redo
from tests.support import batch_named, drop, on_both_databases, process, take_in, work_off

SKIP = ["read", "stamps", "match", "deliver"]
NAME = "Harbour Courier_19270304_19270311_2"
MISCOUNTED = "Harbour Courier_19270304_19270311_4"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    issues = [(dt.date(1927, 3, 4), 118, 4), (dt.date(1927, 3, 11), 119, 2)]
    return sorted(samples.write_bundle(tmp_path_factory.mktemp("bundle"), issues).iterdir())


def standing(store, batch):
    with store.read() as session:
        return bundle_of(session, batch.id)


def accept(store, batch, seen=None, **changes):
    with store.write() as session:
        return review.accept(session, batch.id, SplitChanges(**changes), who="tester", seen=seen)


def undo(store, batch):
    with store.write() as session:
        return review.undo(session, batch.id, who="tester", seen=None)


@on_both_databases
def test_a_sure_bundle_is_split_dated_and_passed(store, files):
    batch = process(store, "newspapers", NAME, files, skip=SKIP)
    with store.read() as session:
        shown, rows = stored(session, batch), issue_sheet(session).rows
    assert (batch.state, shown["fronts"], shown["needs_review"]) == ("done", [1, 5], False)
    assert shown["classes"] == ["front", "middle", "middle", "back", "front", "back"]
    assert [row[3:10] for row in rows] == [
        [1, 1, 4, "1927-03-04", "read", "118", "read"],
        [2, 5, 6, "1927-03-11", "read", "119", "read"],
    ]


@on_both_databases
def test_a_miscounted_bundle_is_held_until_accepted_and_again_when_that_is_undone(store, files):
    batch = process(store, "newspapers", MISCOUNTED, files, skip=[*SKIP, "date"])
    assert batch.state == "held"
    assert "The count says 4 issues, but the pages show 2." in batch.review
    with store.read() as session:
        assert [held.id for held in awaiting_review(session)] == [batch.id]
        assert gauges(session) == {"bundles_awaiting_review": 1}

    assert accept(store, batch).decided_by == "tester"
    assert batch_named(store, MISCOUNTED).state == "done"

    assert undo(store, batch).split.needs_review
    assert batch_named(store, MISCOUNTED).state == "held"
    with pytest.raises(BadInput, match="nothing to undo"):
        undo(store, batch)


def test_corrections_outlive_reprocessing_and_the_masters(store, files):
    batch = process(store, "newspapers", NAME, files, skip=SKIP)
    accept(store, batch, fronts=[1, 3, 5], left_out=[2], supplements=[6], dates={3: "1927-03-07"}, numbers={3: "118a"})
    shutil.rmtree(store.batch_path(batch))
    take_in(store)
    with store.write() as session:
        redo(session, batch.id, "split")
    work_off(store)

    with store.read() as session:
        issues = issues_with_pages(session, batch.id)
    assert [(issue.date, issue.date_source, issue.number, [p.number for p in pages]) for issue, pages in issues] == [
        ("1927-03-04", "read", "118", [1]),
        ("1927-03-07", "person", "118a", [3, 4]),
        ("1927-03-11", "read", "119", [5, 6]),
    ]
    assert issues[2][0].supplements == (6,)
    assert batch_named(store, NAME).state == "done"


def test_dates_wait_while_the_inbox_is_away_and_are_then_read(store, files):
    drop(store, "newspapers", "away", files)
    take_in(store)
    work_off(store, ("intake", "arrange", "preview", "check", "classify", "split"))
    inbox = store.settings.inbox("newspapers")
    away = inbox.rename(inbox.with_name("elsewhere"))
    work_off(store, ("date",))
    away.rename(inbox)
    with store.write() as session:
        assert ledger.wake(session) == 1
    work_off(store, ("date",))
    with store.read() as session:
        issues = stored(session, batch_named(store, "away"))["issues"]
    assert {issue["date_source"] for issue in to_jsonable_python(issues)} == {"read"}


def test_a_late_page_makes_an_acceptance_lapse(store, files, tmp_path):
    batch = process(store, "newspapers", NAME, files, skip=[*SKIP, "date"])
    shown = accept(store, batch)
    Image.new("RGB", (600, 800), "white").save(tmp_path / "blank.jpg")
    drop(store, "newspapers", NAME, [*files, tmp_path / "blank.jpg"])
    take_in(store)
    work_off(store)

    assert "Pages have changed since the split was accepted." in standing(store, batch).split.reasons
    with pytest.raises(Conflict, match="pages have changed"):
        accept(store, batch, contents=shown.contents)


def test_bad_or_stale_decisions_are_refused(store, files):
    batch = process(store, "newspapers", NAME, files, skip=[*SKIP, "date"])
    for changes, message in [
        ({"fronts": []}, "at least one front"),
        ({"fronts": [1, 7]}, "no page 7"),
        ({"left_out": range(1, 7)}, "Every page is left out"),
        ({"dates": {2: "1927"}}, "Only a front"),
        ({"dates": {1: "1927-02-30"}}, "not a date"),
        ({"dates": {1: "0927"}}, "issue at page 1.*year must lie"),
        ({"numbers": {1: "1" * 41}}, "at most 40"),
    ]:
        with pytest.raises(BadInput, match=message):
            accept(store, batch, **changes)
    accept(store, batch, seen=0)
    with pytest.raises(Conflict, match="tester changed this"):
        accept(store, batch, seen=0, fronts=[1])


def test_an_accepted_split_teaches_the_next_bundle_of_its_title_only(store, files):
    first = process(store, "newspapers", NAME, files, skip=[*SKIP, "date"])
    accept(store, first, fronts=[1, 3, 5])

    same_title = process(store, "newspapers", "harbour courier_19270401_19270408_3", files, skip=[*SKIP, "date"])
    other_title = process(store, "newspapers", "Other_19270401_19270408_3", files, skip=[*SKIP, "date"])
    assert standing(store, same_title).split.fronts == (1, 3, 5)
    assert standing(store, other_title).split.fronts == (1, 5)
    with store.read() as session:
        assert confirmed_evidence(session, ["harbour courier"], "another network") == ([], [])


def test_without_a_text_engine_a_bundle_is_split_and_its_dates_wait(store, files, monkeypatch):
    def no_engine(*_):
        raise Unavailable("No text engine.")

    monkeypatch.setattr("folioline.analysis.newspapers.pictures.page_engine_for", no_engine)
    monkeypatch.setattr("folioline.workers.steps.date.page_engine_for", no_engine)
    monkeypatch.setattr("folioline.models.newspapers.splitting._READ_BELOW", 2)
    batch = process(store, "newspapers", NAME, files, skip=SKIP)
    assert [(issue.front, issue.date) for issue in standing(store, batch).issues] == [(1, None), (5, None)]
    assert batch.state == "working"


def test_what_was_shown_stays_when_the_bundle_is_dated_again(store, files, monkeypatch):
    batch = process(store, "newspapers", MISCOUNTED, files, skip=SKIP)
    shown = standing(store, batch)
    accept(store, batch, dates={1: "12.3.1927"}, outline=shown.outline)
    monkeypatch.setattr("folioline.workers.steps.date._MASTHEAD.validate_python", lambda _: Masthead(number=7))
    work_off(store)
    assert [(issue.date, issue.date_source, issue.number) for issue in standing(store, batch).issues] == [
        ("1927-03-12", "person", "118"),
        ("1927-03-11", "read", "119"),
    ]
    with pytest.raises(Conflict, match="analysed again"):
        accept(store, batch, outline=shown.outline)


def test_undo_restores_the_issues_at_once(store, files):
    batch = process(store, "newspapers", MISCOUNTED, files, skip=SKIP)
    before = standing(store, batch)
    accept(
        store, batch, fronts=[1], supplements=[5], supplement_names={5: "Sport"}, editions={1: "Late"}, dates={1: ""}
    )
    after = undo(store, batch)
    assert (after.issues, after.split) == (before.issues, before.split)


def test_a_bundle_is_offered_for_review_only_once_it_is_dated(store, files):
    drop(store, "newspapers", "late first", [*files[4:], *files[:4]])
    (store.settings.inbox("newspapers") / "late first" / "batch.toml").write_text("issues = 3")
    take_in(store)
    work_off(store, [step for step in STEPS if step not in (*SKIP, "date")])
    assert batch_named(store, "late first").review is None
    work_off(store, ("date",))
    assert "is dated 1927-03-04, but follows that of 1927-03-11" in batch_named(store, "late first").review
