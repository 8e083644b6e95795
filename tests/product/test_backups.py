"""Backups of batches whose results are given and not found, and the files that belong with the database."""

import shutil
import tracemalloc
from types import SimpleNamespace

import psutil
import pytest
from sqlalchemy import text

from folioline.analysis.text import expected_for
from folioline.core.errors import BadSettings
from folioline.core.geometry import Box
from folioline.core.settings import load_settings
from folioline.daemon.eviction import evict_previews
from folioline.migrations import migrate
from folioline.store import decisions, masters
from folioline.store.stamps.tables import Impression
from folioline.store.store import Store
from folioline.store.tables import Decision
from folioline.store.transfer import copy_database
from folioline.store.upkeep.trained import share_trained
from tests.delivery.batches import Results, arrive, configure
from tests.support import on_both_databases, take_in, work_off

STAMPED = Results(stamps={1: [(Box(50, 500, 90, 90), None, None, "unknown")]})


@pytest.fixture
def book(store):
    configure(store, 'text.lexicon = "lists/names.txt"', skip=["deliver"])
    (store.settings.home / "lists").mkdir()
    (store.settings.home / "lists/names.txt").write_text("Harbour\n")
    book = arrive(store, "books/herbal", 2, STAMPED)
    with store.write() as session:
        session.get_one(Impression, 1).crop = store.derived.put(b"a crop", "crops", ".png")
    return book


@pytest.fixture
def second(store, request, tmp_path):
    """Makes the store of another home: on an empty database of the same kind, or on the very same."""
    stores = []

    def make(*, same=False):
        (home := tmp_path / f"home {len(stores)}").mkdir()
        url = None if store.engine.name == "sqlite" else request.getfixturevalue("new_postgres")()
        url = store.engine.url.render_as_string(hide_password=False) if same else url
        stores.append(Store(load_settings(home).model_copy(update={"database_url": url})))
        migrate(stores[-1])
        return stores[-1]

    yield make
    for one in stores:
        one.engine.dispose()


def previews(folder):
    return list(folder.glob("derived/previews/*/*"))


@on_both_databases
def test_a_backup_without_the_derived_files_says_so_and_so_do_restore_and_doctor(
    store, book, folioline, tmp_path, monkeypatch
):
    shutil.rmtree(store.derived.root)
    store.derived.root.mkdir()  # as a share leaves it
    done = folioline("backup", tmp_path / "backup", check=False)
    assert (done.returncode, done.stdout) == (3, "") and "is not complete" in done.stderr

    monkeypatch.delenv("FOLIOLINE_DATABASE_URL", raising=False)
    monkeypatch.setenv("FOLIOLINE_HOME", str(tmp_path / "new"))
    assert "is not complete" in folioline("restore", tmp_path / "backup", check=False).stderr
    assert (tmp_path / "new/lists/names.txt").read_text() == "Harbour\n"
    (tmp_path / "new/derived/previews").mkdir(parents=True)
    (tmp_path / "new/folioline.toml").write_text('lines.books = {kind = "books", skip = ["read"]}')
    checks = {check["check"]: check for check in folioline.json("doctor", check=False)}
    assert not checks["derived files"]["ok"] and "lacks 1 crops" in checks["derived files"]["detail"]


@on_both_databases
def test_evicted_previews_leave_the_backup_but_those_of_a_share_that_is_away_stay(store, book, folioline, tmp_path):
    folioline("backup", backup := tmp_path / "back up?")
    store.derived.root.rename(tmp_path / "away")
    assert folioline("backup", backup, check=False).returncode == 3
    assert len(previews(backup)) == 4

    (tmp_path / "away").rename(store.derived.root)
    evict_previews(Store(store.settings.model_copy(update={"previews_limit_gb": 1e-9})))
    folioline("backup", backup)
    assert (previews(backup), len(list(backup.glob("derived/crops/*/*")))) == ([], 1)


@on_both_databases
def test_after_a_restore_no_id_of_the_time_since_the_backup_comes_again(store, book, folioline, tmp_path, second):
    folioline("backup", tmp_path / "backup")
    later = arrive(store, "books/atlas", 3)
    restored = second()
    with pytest.MonkeyPatch.context() as patch:
        if url := restored.settings.database_url:
            patch.setenv("FOLIOLINE_DATABASE_URL", url)
        folioline("--home", restored.settings.home, "restore", tmp_path / "backup")
    restored.settings = load_settings(restored.settings.home)
    assert arrive(restored, "books/psalter", 4).id > later.id


@on_both_databases
def test_a_decision_on_a_discarded_batch_never_passes_to_a_new_one_in_a_copy(store, second):
    configure(store)
    book = arrive(store, "books/herbal", 2)
    shutil.rmtree(store.batch_path(book))
    take_in(store)
    with store.write() as session:
        decisions.decide(session, "bundle", str(book.id), {}, who="ann", batch_id=book.id)
        masters.discard(session, book.id)
    copy_database(store, copy := second())
    new = arrive(copy, "books/atlas", 1)
    with copy.read() as session:
        assert decisions.standing(session, "bundle", str(new.id)) is None


@on_both_databases
def test_a_copy_holds_only_a_few_large_rows_in_memory(store, second):
    value = {"words": [["word", number] for number in range(30_000)]}  # half a megabyte, like a broadsheet's reading
    with store.write() as session:
        session.add_all(Decision(kind="large", subject=str(n), value=value, who="ann") for n in range(120))
    copy = second()
    tracemalloc.start()
    copy_database(store, copy)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 40e6
    with copy.read() as session:
        assert session.get_one(Decision, 120).value == value


@on_both_databases
def test_what_one_host_trains_or_deletes_reaches_a_worker_on_another(store, folioline, second, tmp_path):
    worker = second(same=True)
    shipped = len(expected_for(worker.settings, "cs").languages)
    (tmp_path / "words.txt").write_text("knihovna a kniha")
    folioline("train", "language", tmp_path / "words.txt", "--language", "cs")
    arrive(worker, "books/herbal", 1)
    assert len(expected_for(worker.settings, "cs").languages) == shipped + 1

    (store.settings.home / "trained/language-cs.safetensors").unlink()
    share_trained(store)
    share_trained(worker)
    assert len(expected_for(worker.settings, "cs").languages) == shipped


def test_trained_files_are_restored_from_new_backups_and_from_the_first_releases(store, folioline, tmp_path):
    (store.settings.home / "trained").mkdir()
    (store.settings.home / "trained/new.safetensors").write_bytes(b"new")
    folioline("backup", tmp_path / "backup")
    (tmp_path / "backup/trained").mkdir()
    (tmp_path / "backup/trained/old.safetensors").write_bytes(b"old")
    folioline("--home", tmp_path / "new", "restore", tmp_path / "backup")
    assert sorted(file.read_bytes() for file in tmp_path.glob("new/trained/*.safetensors")) == [b"new", b"old"]


def test_a_decision_is_on_the_disk_when_its_transaction_ends(store, book):
    work_off(store)  # which leaves the connection as quick writers want it
    with store.write() as session:
        assert session.scalar(text("PRAGMA synchronous")) == 2  # FULL


def test_sqlite_on_a_share_is_refused_but_a_backup_may_lie_there(settings, home, monkeypatch):
    mounts = [SimpleNamespace(mountpoint="/", fstype="ext4"), SimpleNamespace(mountpoint=str(home), fstype="nfs4")]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    with pytest.raises(BadSettings, match=r"network file system \(nfs4\)"):
        Store(settings)
    assert not (home / "folioline.db").exists()
    migrate(Store(settings, private=True))
