"""Undo, redo and stored links on a pass that the models have analysed."""

import pytest

from folioline.demo.shelves.frames import VOLUMES, frames_of, write_frames
from folioline.demo.shelves.stack import draw_stack
from folioline.store import progress, undoing
from folioline.store.shelves import flags, labels
from folioline.store.shelves.tables import Flag
from tests.support import on_both_databases, process, work_off
from tests.web.clients import client_of


@pytest.fixture
def flagged(store, tmp_path):
    process(store, "shelves", "monday", write_frames(tmp_path / "pass", frames_of(draw_stack(VOLUMES[:3])[0])))
    with store.read() as session:
        return flags.replacement_list(session)[0]


def run(store, act, *arguments, **options):
    with store.write() as session:
        act(session, *arguments, **options)
    work_off(store)


@on_both_databases
def test_undo_restores_what_stood_and_an_old_link_opens_no_other_book(store, flagged):
    def state():
        with store.read() as session:
            flag, grades = session.get_one(Flag, flagged.flag.id), labels.labels_of_pass(session, flagged.flag.batch_id)
            return flag.state, flag.closed_by, flag.closed_at, [one.confirmed for one in grades if one.confirmed]

    run(store, flags.dismiss, flagged.flag.id, who="ann")
    dismissed = state()
    run(store, flags.mark_replaced, flagged.flag.id, who="bo")
    run(store, labels.correct_grade, flagged.sighting.label_id, "slight", who="bo")
    corrected = state()
    for _ in range(2):
        run(store, undoing.undo, who="bo")
    assert state() == dismissed != corrected

    link = f"/shelves/photos/{flagged.sighting.page_id}?label={flagged.sighting.label_id}"
    assert client_of(store).get(link).status_code == 200
    run(store, progress.redo, flagged.flag.batch_id, "labels")
    assert client_of(store).get(link).status_code == 404
    for _ in range(2):
        run(store, undoing.redo, who="bo")
    assert state() == corrected
