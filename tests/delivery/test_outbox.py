import itertools
import os
import shutil
import signal
from pathlib import Path

import pytest
from PIL import Image

from folioline.core.settings import load_settings
from folioline.daemon.dispatcher import fail_lost
from folioline.exports.assembly import Assembler
from folioline.store import ledger, outcomes, progress, status
from folioline.store.delivery import deliveries
from folioline.store.store import Store
from folioline.workers.runner import run_next
from folioline.workers.steps import deliver as step
from tests.delivery.batches import (
    ALL_FORMATS,
    Results,
    analyse,
    arrive,
    checksums,
    configure,
    correct,
    deliver,
    delivered,
    drawn,
    events,
    newest_batch,
    page_text,
    state_of,
)
from tests.support import on_both_databases, take_in

TWINS = Results(fronts=(1, 3, 5), dates={1: "1946-09-02", 3: "1946-09-02", 5: "1946-09-03"})


@pytest.fixture
def bundle(store):
    return arrive(store, "papers/gazette", 6, TWINS)


@pytest.fixture
def outbox(home):
    return home / "outbox"


def names(folders):
    return [folder.name for folder in folders]


def masters_in(folders):
    return [digest for folder in folders for _, digest in sorted(checksums(folder / "masters").items())]


def scans(store, batch):
    return [digest for name, digest in sorted(checksums(store.batch_path(batch)).items()) if name.endswith(".tif")]


def problems(store):
    with store.read() as session:
        return [problem.reason for problem in status.problems(session)]


def redo(store, batch, afresh=False):
    with store.write() as session:
        if afresh:
            deliveries.ask_again(session, batch.id)
        progress.redo(session, batch.id, "deliver")


def move_masters_away(store, batch, target):
    shutil.move(store.batch_path(batch), target)
    take_in(store)


def test_issues_of_one_title_and_date_do_not_overwrite_each_other(store, bundle, outbox):
    other = arrive(store, "papers/gazette again", 2, Results(dates={1: "1946-09-02"}), 'title = "gazette"')
    folders = deliver(store)
    assert [name.removeprefix("gazette_1946-09-") for name in names(folders)] == [
        "02_1-0001",
        "02_1-0003",
        "02_2-0001",
        "03_1-0005",
    ]
    assert sorted(masters_in(folders)) == sorted(scans(store, bundle) + scans(store, other))
    assert names(sorted(outbox.iterdir())) == [".receipts", "papers"]


def test_a_bundle_held_for_review_is_delivered_only_once_accepted(store):
    doubtful = Results(fronts=(1, 3), reasons=("Page 3 is in doubt.",))
    batch = arrive(store, "papers/gazette", 4, doubtful)
    assert deliver(store) == []
    correct(store, batch, doubtful)
    assert len(deliver(store)) == 2


def test_a_hold_that_comes_while_the_job_is_queued_stops_it(store, bundle):
    with store.write() as session:
        progress.ask_for_review(session, bundle.id, "Look again.")
    assert deliver(store) == []
    with store.write() as session:
        progress.ask_for_review(session, bundle.id, None)
    assert len(deliver(store)) == 3


@on_both_databases
def test_a_corrected_split_replaces_what_changed_and_withdraws_what_is_gone(store, bundle):
    first, _, last = deliver(store)
    untouched = last.stat().st_ino
    correct(store, bundle, TWINS, fronts=[1, 5], left_out=[2])
    assert deliver(store) == [first, last] and last.stat().st_ino == untouched
    assert masters_in([first, last]) == [digest for page, digest in enumerate(scans(store, bundle), 1) if page != 2]
    assert [event["path"] for event in events(store, "withdrawn")] == ["papers/gazette_1946-09-02_1-0003"]
    assert [(e["revision"], e["pages"]) for e in events(store, "delivered")] == [(1, 2), (1, 2), (1, 2), (2, 3)]


def test_a_corrected_date_renames_the_delivery(store, bundle):
    deliver(store)
    correct(store, bundle, TWINS, dates={3: "1946-08-01"})
    assert names(deliver(store)) == [
        "gazette_1946-08-01_1-0003",
        "gazette_1946-09-02_1-0001",
        "gazette_1946-09-03_1-0005",
    ]


def test_what_an_ingest_has_taken_comes_again_only_if_it_changed_or_is_asked_for(store, bundle):
    folders = deliver(store)
    for folder in folders:
        shutil.rmtree(folder)
    correct(store, bundle, TWINS, numbers={5: "17a"})
    assert deliver(store) == folders[2:]
    redo(store, bundle, afresh=True)
    assert deliver(store) == folders


@pytest.mark.parametrize("suffix", [".pdf", ".tif"])
def test_the_same_results_give_the_same_bytes_with_masters_and_previews_gone(store, outbox, tmp_path, suffix):
    configure(store, formats=ALL_FORMATS)
    pages = [drawn(page_text(number)) for number in (1, 2, 3)]
    store.settings.inbox("papers").mkdir(parents=True)
    pages[0].save(store.settings.inbox("papers") / f"gazette{suffix}", save_all=True, append_images=pages[1:])
    analyse(store, Results(fronts=(1, 3)))
    batch, before = newest_batch(store), deliver(store) and checksums(outbox / "papers")
    shutil.rmtree(outbox)
    for _ in ("from the inbox", "from the outbox"):
        redo(store, batch, afresh=True)
        deliver(store)
        assert checksums(outbox / "papers") == before and state_of(store, batch) == "done"
        shutil.rmtree(store.derived.root / "previews")
        store.batch_path(batch).unlink(missing_ok=True)
    assert len(events(store, "delivered")) == 6


def test_a_rebuild_takes_absent_masters_from_the_earlier_deliveries(store, bundle, tmp_path):
    deliver(store)
    expected = scans(store, bundle)
    move_masters_away(store, bundle, tmp_path / "archive")
    correct(store, bundle, TWINS, fronts=[1, 4])
    assert masters_in(deliver(store)) == expected and len(delivered(store)) == 2


def test_a_rebuild_with_a_master_nowhere_waits_until_it_is_back(store, bundle, outbox, tmp_path):
    shutil.rmtree(deliver(store)[1])
    before = checksums(outbox / "papers")
    move_masters_away(store, bundle, tmp_path / "archive")
    correct(store, bundle, TWINS, fronts=[1, 4])
    deliver(store)
    assert state_of(store, bundle) == "done" and checksums(outbox / "papers") == before
    assert len(events(store, "updated")) == 1
    shutil.move(tmp_path / "archive", store.batch_path(bundle))
    take_in(store)
    assert masters_in(deliver(store)) == scans(store, bundle)


def test_a_first_delivery_without_its_masters_is_held(store, bundle, tmp_path):
    move_masters_away(store, bundle, tmp_path / "archive")
    assert deliver(store) == [] and state_of(store, bundle) == "held"
    assert problems(store)[0].startswith("scan 1.tif has left the inbox, and the outbox has no sound copy of it. Put")


def test_a_master_that_changed_unnoticed_is_never_delivered(store, bundle):
    with (store.batch_path(bundle) / "scan 4.tif").open("r+b") as file:
        file.seek(5000)
        file.write(b"rot")
    assert deliver(store) == []
    assert problems(store)[0].startswith("scan 4.tif has changed since it was taken in")


def test_a_damaged_copy_in_an_earlier_delivery_is_not_passed_on(store, bundle, tmp_path):
    (deliver(store)[0] / "masters/0002.tif").write_bytes(b"rot")
    move_masters_away(store, bundle, tmp_path / "archive")
    correct(store, bundle, TWINS, fronts=[1, 4])
    before = masters_in(delivered(store))
    assert masters_in(deliver(store)) == before and events(store, "updated")


def test_an_outbox_or_inbox_that_is_not_mounted_makes_the_job_wait(store, bundle, tmp_path):
    share, inbox = tmp_path / "share", store.settings.inbox("papers")
    configure(store, f"outbox = '{share}'")
    for remedy, complaint in ((share.mkdir, "is not there"), (lambda: (tmp_path / "away").rename(inbox), "reached")):
        if complaint == "reached":
            inbox.rename(tmp_path / "away")
        assert deliver(store) == [] and state_of(store, bundle) == "working" and complaint in problems(store)[0]
        remedy()
        with store.write() as session:
            ledger.wake(session)
    assert len(deliver(store)) == 3


def test_a_folder_that_this_database_did_not_deliver_is_left_alone(store, bundle, outbox):
    stranger = outbox / "papers/gazette_1946-09-03_1-0005"
    stranger.mkdir(parents=True)
    assert deliver(store) == [stranger] and "is in the way" in problems(store)[0]


def killed_at(store, moment):
    """Run the job in a process that gets SIGKILL at its nth change to the disk. False if it had fewer."""
    store.engine.dispose()
    if not (child := os.fork()):
        moments = itertools.count()

        def mortal(call):
            def calling(*arguments, **options):
                if next(moments) == moment:
                    os.kill(os.getpid(), signal.SIGKILL)
                result = call(*arguments, **options)
                if next(moments) == moment:
                    os.kill(os.getpid(), signal.SIGKILL)
                return result

            return calling

        try:
            Path.rename, Assembler._add_wholes = mortal(Path.rename), mortal(Assembler._add_wholes)
            run_next(Store(load_settings(store.settings.home)), ("deliver",), "doomed")
        finally:
            os._exit(0)
    return os.waitpid(child, 0)[1] == signal.SIGKILL


def take_over(store):
    with store.write() as session:
        ledger.end_leases(session, "doomed")
    fail_lost(store)
    with store.write() as session:
        ledger.wake(session)


def test_a_job_killed_at_any_moment_leaves_whole_folders_and_the_next_one_finishes_it(store, bundle, outbox, tmp_path):
    whole, expected = {}, scans(store, bundle)
    splits = [[1, 4], [1, 3, 5], [1, 2, 5]]
    for fronts in splits:
        correct(store, bundle, TWINS, fronts=fronts)
        whole[tuple(fronts)] = [checksums(folder) for folder in deliver(store)]
    move_masters_away(store, bundle, tmp_path / "archive")  # so a master that is lost in a swap stays lost
    for moment in itertools.count():
        correct(store, bundle, TWINS, fronts=splits[0])
        killed = killed_at(store, moment)
        assert all(checksums(folder) in whole[1, 4] + whole[1, 2, 5] for folder in delivered(store))
        assert len(set(masters_in(delivered(store)))) == len(masters_in(delivered(store)))
        take_over(store)
        if moment % 2:  # the job is done again as it was, or a person has changed their mind meanwhile
            assert [checksums(folder) for folder in deliver(store)] == whole[1, 4]
        correct(store, bundle, TWINS, fronts=splits[2])
        assert [checksums(folder) for folder in deliver(store)] == whole[1, 2, 5]
        assert sorted(masters_in(delivered(store))) == sorted(expected) and names(sorted(outbox.iterdir())) == [
            ".receipts",
            "papers",
        ]
        if not killed:
            break
    assert moment >= 20  # before and after each draft's end and each rename


def test_a_folder_taken_between_a_crash_and_the_retry_is_announced_but_not_delivered_again(store, bundle):
    assert killed_at(store, 14)  # three drafts have four moments each, and the first rename two
    (taken,) = delivered(store)
    shutil.rmtree(taken)
    take_over(store)
    assert len(deliver(store)) == 2 and not taken.exists() and len(events(store, "delivered")) == 3


@on_both_databases
@pytest.mark.parametrize("first_to_finish", ["stale", "current"])
def test_a_worker_that_lost_its_lease_publishes_nothing(store, bundle, outbox, first_to_finish):
    def started():
        with store.write() as session:
            job = ledger.claim(session, ("deliver",), "test", 60)
        return job, step.run(store, bundle)

    stale = started()
    correct(store, bundle, TWINS, fronts=[1, 4])
    jobs = [stale, started()]
    for job, save in jobs if first_to_finish == "stale" else jobs[::-1]:
        with store.write() as session:
            outcomes.finish(session, job, save, 0)
    assert names(delivered(store)) == ["gazette_1946-09-02_1-0001", "gazette_undated_1-0004"]
    assert masters_in(delivered(store)) == scans(store, bundle) and names(sorted(outbox.iterdir())) == [
        ".receipts",
        "papers",
    ]
    assert len(events(store, "delivered")) == 2


def test_a_batch_too_large_for_one_job_is_built_over_several_and_appears_at_once(store, monkeypatch):
    monkeypatch.setattr(step, "SHARE_OF_TIME_LIMIT", 0)
    configure(store, formats=["pdf"])
    folder = store.settings.inbox("papers") / "large"
    folder.mkdir(parents=True)
    for number in range(3):
        Image.new("L", (900, 1700), 100 + number).save(folder / f"{number}.png")
    analyse(store, Results(fronts=(1, 3)))
    seen = []
    while run_next(store, ("deliver",), "test"):
        seen.append(len(delivered(store)))
    assert seen == [0, 0, 0, 0, 0, 2]  # a picture or a package each time
