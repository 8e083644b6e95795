"""Undo and redo, on batches whose results are given and not found."""

import getpass
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from sqlmodel import select

from folioline.analysis.stamps import review as stamps
from folioline.core.errors import BadInput, Conflict
from folioline.core.geometry import Box
from folioline.store import undoing
from folioline.store.desk.decisions import declare_complete
from folioline.store.newspapers import bundles, review
from folioline.store.stamps import catalogue
from folioline.store.stamps.tables import Impression, Mark, State
from folioline.store.tables import Batch, Job
from tests.delivery.batches import Results, analyse, arrive, checksums, configure, deliver, events, state_of
from tests.support import on_both_databases, take_in, work_off
from tests.web.clients import bearer, client_of

pytestmark = on_both_databases

DATES = {1: "1946-09-02", 3: "1946-09-03"}
SURE = Results(fronts=(1, 3), dates=DATES)
DOUBTED = Results(fronts=(1, 3), dates=DATES, reasons=("The count says 3 issues.",))
UNKNOWN = [(Box(50, 500, 90, 90), None, None, "unknown")]


@pytest.fixture(autouse=True)
def lines(store):
    configure(store, formats=["mets"])


def accept(store, batch, who, **changes):
    with store.write() as session:
        review.accept(session, batch.id, review.SplitChanges(**changes), who=who, seen=None)


def undo(store, who):
    with store.write() as session:
        return undoing.undo(session, who=who)


def redo(store, who):
    with store.write() as session:
        return undoing.redo(session, who=who)


def bundle_of(store, batch):
    with store.read() as session:
        return bundles.bundle_of(session, batch.id)


def settled(store, results):
    analyse(store, results)
    return deliver(store)


def rows(store, table):
    with store.read() as session:
        return [
            row.model_dump(exclude={"created_at"}, warnings=False)
            for row in session.exec(select(table).order_by(table.id))
        ]


def test_undo_takes_back_ones_own_last_decision_and_never_a_colleagues(store):
    first, second, third = (
        arrive(store, f"papers/{name}", size, SURE) for name, size in (("a", 3), ("b", 4), ("c", 5))
    )
    accept(store, first, "ann")
    accept(store, second, "ann")
    accept(store, third, "bo")
    with pytest.raises(Conflict, match="bo decided this"), store.write() as session:
        review.undo(session, third.id, who="ann", seen=None)

    assert [undo(store, "ann")[0].batch_id for _ in range(2)] == [second.id, first.id]
    with pytest.raises(BadInput, match="nothing to undo"):
        undo(store, "ann")
    assert [bundle_of(store, batch).accepted for batch in (first, second, third)] == [False, False, True]
    assert [redo(store, "ann")[0].batch_id for _ in range(2)] == [first.id, second.id]
    with pytest.raises(BadInput, match="nothing to redo"):
        redo(store, "ann")


def test_undo_brings_back_the_colleagues_decision_under_their_name(store):
    batch = arrive(store, "papers/gazette", 4, SURE)
    accept(store, batch, "ann", left_out=[2])
    before = bundle_of(store, batch)
    accept(store, batch, "bo", left_out=[4], dates={1: "1946-09-01"})
    with pytest.raises(Conflict, match="bo changed this"):
        undo(store, "ann")
    undo(store, "bo")
    analyse(store, SURE)
    assert bundle_of(store, batch) == before

    undo(store, "ann")
    with pytest.raises(Conflict, match="ann changed this"):
        redo(store, "bo")


def test_a_new_decision_ends_what_could_be_redone(store):
    batch = arrive(store, "papers/gazette", 4, SURE)
    accept(store, batch, "ann", left_out=[2])
    undo(store, "ann")
    accept(store, batch, "ann", left_out=[4])
    with pytest.raises(BadInput, match="nothing to redo"):
        redo(store, "ann")


def test_undo_withdraws_the_delivery_that_it_released_and_keeps_the_last_copy_of_the_masters(store):
    batch = arrive(store, "papers/gazette", 4, DOUBTED)
    accept(store, batch, "ann")
    folders = settled(store, DOUBTED)
    masters = [checksums(folder / "masters") for folder in folders]
    shutil.rmtree(store.batch_path(batch))
    take_in(store)

    undo(store, "ann")
    assert (settled(store, DOUBTED), state_of(store, batch)) == ([], "held")
    assert [event["path"] for event in events(store, "withdrawn")] == [f"papers/{one.name}" for one in folders]

    redo(store, "ann")
    assert (settled(store, DOUBTED), state_of(store, batch)) == (folders, "done")
    assert [checksums(folder / "masters") for folder in folders] == masters
    assert len(masters) == 2 and all(masters)


def test_undoing_a_correction_to_a_sound_bundle_withdraws_nothing(store):
    batch = arrive(store, "papers/gazette", 4, SURE)
    folders = deliver(store)
    accept(store, batch, "ann", left_out=[4])
    settled(store, SURE)
    undo(store, "ann")
    assert settled(store, SURE) == folders
    assert [len(checksums(folder / "masters")) for folder in folders] == [2, 2]
    assert events(store, "withdrawn") == []


def test_undoing_complete_makes_the_batch_wait_again(store):
    batch = arrive(store, "books/herbal", 2)
    with store.write() as session:
        session.get_one(Batch, batch.id).complete = False
        declare_complete(session, batch.id, who="ann")
    assert len(deliver(store)) == 1
    undo(store, "ann")
    assert (deliver(store), state_of(store, batch)) == ([], "waiting")


def test_undo_gives_impressions_their_verdicts_back_and_redo_their_stamp(store):
    arrive(store, "books/herbal", 2, Results(stamps={1: UNKNOWN, 2: UNKNOWN}))
    with store.write() as session:
        for impression in session.exec(select(Impression)):
            impression.group_id = 1
    before = rows(store, Impression)
    stamps.name(store, {1: 0, 2: 0}, "Abbey", "The abbey", who="ann")
    named = rows(store, Impression), rows(store, Mark)

    assert len(undo(store, "ann")) == 2
    assert (rows(store, Impression), rows(store, Mark)) == (before, [])
    redo(store, "ann")
    assert (rows(store, Impression), rows(store, Mark)) == named


def test_undoing_a_dismissal_brings_back_the_confirmation_and_its_reference(store):
    arrive(store, "books/herbal", 1, Results(stamps={1: UNKNOWN}))
    mark = stamps.name(store, {1: 0}, "Abbey", who="ann")
    stamps.dismiss(store, 1, who="bo")
    stamps.undo(store, 1, who="bo")
    with store.read() as session:
        assert (session.get_one(Impression, 1).state, catalogue.reference_count(session, mark.id)) == (
            State.CONFIRMED,
            1,
        )


def test_the_search_for_lookalikes_is_queued_with_the_decision(store):
    arrive(store, "books/herbal", 1, Results(stamps={1: UNKNOWN}))
    stamps.name(store, {1: 0}, "Abbey", who="ann")
    with store.read() as session:
        assert len(catalogue.seeking_references(session)) == 1
        assert session.exec(select(Job.state).where(Job.step == "match")).all() == ["queued"]


def test_the_api_undoes_redoes_and_lists_it_all(store):
    batch, client, ann = arrive(store, "papers/gazette", 4, DOUBTED), client_of(store), bearer(store, "reviewer")
    client.post(f"/api/bundles/{batch.id}/accept", json={"seen": 0}, headers=ann).raise_for_status()
    assert client.post("/api/decisions/undo", headers=bearer(store, "admin")).status_code in (400, 422)
    assert [one["kind"] for one in client.post("/api/decisions/undo", headers=ann).json()] == ["bundle"]
    client.post("/api/decisions/redo", headers=ann).raise_for_status()
    assert [one["restores"] for one in client.get("/api/decisions", headers=ann).json()["items"]] == [1, 0, None]
    assert client.get(f"/api/bundles/{batch.id}", headers=ann).json()["accepted"]


def test_an_earlier_decision_is_undone_from_the_desks_list_and_redone_by_the_command(store, folioline):
    first, second = arrive(store, "papers/a", 3, SURE), arrive(store, "papers/<b>", 4, SURE)
    for batch in (first, second):
        accept(store, batch, getpass.getuser())
    accept(store, second, "bo")
    client = client_of(store)
    page = client.get("/decisions").text
    overruled, earlier = re.findall(r'data-api="POST (/api/decisions/undo.*?)"', page)
    assert "&lt;b&gt;" in page
    assert [client.post(address).status_code for address in (overruled, earlier)] == [409, 200]
    assert not bundle_of(store, first).accepted
    assert "Redid decision 1: bundle in #1" in folioline("decisions", "redo").stdout
    assert bundle_of(store, first).accepted


def test_a_drawn_box_goes_with_its_undo_and_comes_back_with_its_redo(store):
    arrive(store, "books/herbal", 1)
    drawn = stamps.add_box(store, 1, Box(100, 500, 120, 120), who="ann")
    undo(store, "ann")
    assert rows(store, Impression) == []
    redo(store, "ann")
    work_off(store, ("match",))
    [again] = rows(store, Impression)
    assert (again["subject"], again["embedding"], again["state"]) == (drawn.subject, drawn.embedding, "unknown")


def test_of_two_undos_of_one_decision_at_once_only_one_counts(store):
    batch = arrive(store, "papers/gazette", 4, SURE)
    accept(store, batch, "ann", left_out=[2])
    accept(store, batch, "ann", left_out=[4])

    def press_undo():
        with suppress(Conflict, BadInput), store.write() as session:
            return undoing.undo(session, who="ann", decision_id=2)

    with ThreadPoolExecutor(2) as pool:
        presses = [pool.submit(press_undo) for _ in range(2)]
    assert (sum(bool(press.result()) for press in presses), bundle_of(store, batch).left_out) == (1, (2,))
