"""Backups, the move to PostgreSQL, reprocessing, eviction and the doctor, on a home that holds real results."""

import pytest

from bench.line.collection import outcome
from folioline.core.settings import load_settings
from folioline.daemon.eviction import evict_previews
from folioline.demo import newspapers
from folioline.demo import text as signs
from folioline.demo.shelves import frames as shelves
from folioline.store import decisions
from folioline.store.batches import pages_of
from folioline.store.newspapers.review import SplitChanges, accept
from folioline.store.status import jobs_done
from folioline.store.store import Store
from folioline.store.text.search import search
from tests.support import batch_named, take_in, work_off

SETTINGS = """
lines.newspapers = {kind = "newspapers", skip = ["read", "stamps", "date"], formats = ["mets"]}
lines.shelves = {kind = "shelves"}
lines.scenes = {kind = "scenes"}
"""


@pytest.fixture
def home(home):
    (home / "folioline.toml").write_text(SETTINGS)
    return home


@pytest.fixture
def bundle(store):
    """A bundle whose split a person has corrected, beside a shelf pass and a sign."""
    name = newspapers.write_bundle(store.settings.inbox("newspapers")).name
    shelves.write_demo(store.settings.inbox("shelves") / "pass")
    signs.write_demo(store.settings.inbox("scenes"))
    take_in(store)
    work_off(store)
    with store.write() as session:
        accept(session, batch_named(store, name).id, SplitChanges(fronts=[1, 7]), who="reviewer", seen=0)
    work_off(store)
    return batch_named(store, name)


def assert_same_and_usable(copy, original):
    assert outcome(copy)["results"] == outcome(original)["results"]
    with copy.write() as session:
        assert len(search(session, "newspapers")) == 1
        assert decisions.decide(session, "stamp embedding", "a new row", {}, who="reviewer").id == 2
    copy.engine.dispose()


def test_a_move_to_postgresql_and_a_restored_backup_of_that_hold_everything(
    store, bundle, folioline, new_postgres, monkeypatch, tmp_path
):
    url = new_postgres()
    folioline("move-database", url)
    assert "is in use" in folioline("move-database", url, check=False).stderr
    with monkeypatch.context() as patch:
        patch.setenv("FOLIOLINE_DATABASE_URL", url)
        folioline("backup", tmp_path / "backup")
        folioline("backup", tmp_path / "backup")
        assert_same_and_usable(Store(load_settings()), store)

    folioline("--home", tmp_path / "new", "restore", tmp_path / "backup")
    restored = Store(load_settings(tmp_path / "new"))
    with restored.read() as session:
        assert all(restored.derived.path(page.preview).is_file() for page in pages_of(session, bundle.id))
    assert_same_and_usable(restored, store)
    assert "is in use" in folioline("restore", tmp_path / "backup", check=False).stderr
    assert (
        "another installation"
        in folioline("--home", tmp_path / "other", "backup", tmp_path / "backup", check=False).stderr
    )


def test_reprocessing_keeps_decisions_and_does_only_what_is_asked(store, bundle, folioline):
    assert "again: 0" in folioline("reprocess", "--outdated").stdout
    folioline("reprocess", bundle.name)
    work_off(store)
    with store.read() as session:
        assert (jobs_done(session)["classify"], jobs_done(session)["read"]) == (20, 1)
    assert folioline.json("show", bundle.name)[0]["fronts"] == [1, 7]


def test_pages_that_a_stand_in_read_are_read_again_as_outdated(store, folioline):
    signs.write_demo(store.settings.inbox("scenes"))
    take_in(store)
    text = store.settings.text.model_copy(update={"engine": "tesseract"})
    work_off(Store(store.settings.model_copy(update={"text": text})))
    assert folioline.json("show", "sign")[0]["results"][0]["engine"] == "tesseract"
    folioline("reprocess", "--outdated")
    work_off(store)
    assert folioline.json("show", "sign")[0]["results"][0]["engine"] == "ppocr"


def test_with_no_engine_text_waits_with_the_remedy_and_other_steps_run(store, folioline, monkeypatch):
    newspapers.write_bundle(store.settings.inbox("newspapers"))
    signs.write_demo(store.settings.inbox("scenes"))
    monkeypatch.setenv("FOLIOLINE_TEXT__ENGINE", "tesseract")
    monkeypatch.setenv("PATH", "")
    folioline("run", "--until-idle")
    (status,) = folioline.json("status")
    assert (status["jobs"]["waiting"], status["jobs"]["failed"]) == (1, 0)
    assert "tesseract-ocr" in status["problems"][0]["reason"]
    assert len(list((store.settings.home / "outbox/newspapers").glob("*/mets.xml"))) == 3


def test_only_previews_of_finished_batches_are_evicted(store):
    signs.write_demo(store.settings.inbox("scenes"))
    take_in(store)
    work_off(store)
    unfinished = newspapers.write_bundle(store.settings.inbox("newspapers")).name
    take_in(store)
    work_off(store, ["intake", "arrange", "preview"])
    crop = store.derived.put(b"a crop", "crops", ".png")
    evict_previews(Store(store.settings.model_copy(update={"previews_limit_gb": 1e-9})))
    with store.read() as session:
        for name, kept in (("sign", False), (unfinished, True)):
            pages = pages_of(session, batch_named(store, name).id)
            assert {store.derived.path(page.preview).exists() for page in pages} == {kept}
    assert store.derived.path(crop).exists()


def test_the_doctor_passes_a_sound_home_and_gives_each_remedy(folioline, home):
    assert all(check["ok"] for check in folioline.json("doctor"))
    (home / "folioline.toml").write_text('lines.a = {kind = "books", inbox = "unmounted", language = "he"}')
    failed = {check["check"]: check["detail"] for check in folioline.json("doctor", check=False) if not check["ok"]}
    assert "mount its share" in failed["inbox of a"]
    assert "tesseract-ocr-heb" in failed["text engine of a"]
