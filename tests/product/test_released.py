"""What a released version stored opens whole, by every way that leads to today's schema."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
from alembic import command
from sqlalchemy import MetaData, create_engine, func, select, text

from folioline.analysis.shelves.taught import grader_of
from folioline.core.settings import load_settings
from folioline.migrations import configuration, migrate
from folioline.store import progress, undoing
from folioline.store.batches import pages_of
from folioline.store.shelves.labels import labels_of_pass
from folioline.store.store import Store
from folioline.store.text.search import search
from tests.delivery.batches import delivered
from tests.support import take_in, work_off
from tests.web.clients import bearer, client_of

RELEASES = sorted((Path(__file__).parent.parent / "released").glob("*.tar.xz"))
BUNDLE, BOOK, PASS = 1, 2, 3  # the batches' ids


@pytest.fixture(params=RELEASES, ids=lambda archive: archive.name.partition(".")[0])
def shown(request, home):
    """Unpacks the release's home in the test's, and gives what that release showed of each batch."""
    with tarfile.open(request.param) as archive:
        archive.extractall(home.parent, filter="data")
    return [json.loads(line) for line in (home.parent / "shown.jsonl").read_text("utf-8").splitlines()]


@pytest.fixture
def opened(shown, home):
    store = Store(load_settings(home))
    migrate(store)
    yield store
    store.engine.dispose()


def differences(then, now, place=""):
    """Where a value that was shown is lacking or different. Further fields are welcome."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from differences(value, now[key], f"{place}.{key}") if key in now else [f"{place}.{key} is gone"]
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{place}[{index}]")
    elif then != now:
        yield f"{place} was {then!r:.80} and is {now!r:.80}"


def assert_whole(folioline, shown):
    now = folioline.json("show", *(batch["file"] for batch in shown))
    assert list(differences(shown, now))[:10] == []
    store = Store(load_settings())
    with store.write() as session:
        assert [hit.batch for hit in search(session, "church tower")] == ["Travels-in-the-north"] * 4
        assert [decision.kind for decision in undoing.undo(session, who="root", batch_id=BUNDLE)] == ["bundle"]
    store.engine.dispose()


def as_that_release_stored_it(home, url):
    """Put the rows in PostgreSQL under the old schema, so that the migrations meet them there."""
    source, target = create_engine(f"sqlite:///{home / 'folioline.db'}"), Store(load_settings(home))
    with source.connect() as old, target.write() as session:
        new, schemas = session.connection(), (MetaData(), MetaData())
        command.upgrade(configuration(new), old.scalar(text("SELECT version_num FROM alembic_version")))
        new.execute(text("SET LOCAL timezone = 'UTC'"))
        for schema, connection in zip(schemas, (old, new), strict=True):
            schema.reflect(connection, only=lambda name, _: name != "alembic_version")
        for table in schemas[1].sorted_tables:
            if rows := [dict(row) for row in old.execute(select(schemas[0].tables[table.name])).mappings()]:
                new.execute(table.insert(), rows)
            if rows and "id" in table.columns:
                new.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), func.max(table.c.id))))
    source.dispose()
    target.engine.dispose()


def test_it_opens_whole_on_sqlite(shown, folioline):
    assert_whole(folioline, shown)


def test_it_opens_whole_on_postgresql(shown, home, folioline, new_postgres, monkeypatch):
    monkeypatch.setenv("FOLIOLINE_DATABASE_URL", url := new_postgres())
    as_that_release_stored_it(home, url)
    assert_whole(folioline, shown)


def test_its_backup_is_restored_whole_to_postgresql(shown, home, folioline, new_postgres, monkeypatch):
    backup = shutil.move(home, home.parent / "backup")  # the release's backups have the same files as its homes
    (backup / "folioline.db").rename(backup / "backup.db")
    monkeypatch.setenv("FOLIOLINE_DATABASE_URL", new_postgres())
    folioline("restore", backup)
    assert_whole(folioline, shown)
    assert len(list(home.glob("derived/crops/*/*"))) == len(list(backup.glob("derived/crops/*/*"))) > 0


def test_starting_the_line_on_it_holds_and_delivers_nothing_and_the_desk_opens_it(opened, shown, folioline):
    folioline("init")
    take_in(opened)
    work_off(opened)
    assert [batch["state"] for batch in folioline.json("batches")] == ["done"] * len(shown)
    assert delivered(opened) == []
    with opened.read() as session:
        page, photo = (pages_of(session, batch)[0].id for batch in (BOOK, PASS))
    addresses = [f"/batches/{batch['id']}" for batch in shown] + [f"/bundles/{BUNDLE}", f"/pages/{page}"]
    addresses += [f"/shelves/photos/{photo}", "/shelves", "/stamps/impressions/1", "/api/decisions"]
    client = client_of(opened)
    client.headers.update(bearer(opened, "reviewer"))
    assert [address for address in addresses if client.get(address).status_code != 200] == []


def test_its_stamps_and_confirmed_grades_still_serve_todays_models(opened, shown, folioline):
    with opened.write() as session:
        for batch_id, step in ((BOOK, "match"), (PASS, "order")):
            progress.redo(session, batch_id, step)
    assert work_off(opened, ("match", "order")) == 2
    book, shelf = folioline.json("show", f"#{BOOK}", f"#{PASS}")

    def stamps(report):
        """A newer matcher may ask about a stamp that it once accepted, but must still offer the same one first."""
        known = [stamp for stamp in report["stamps"] if stamp["verdict"] in ("confirmed", "accepted", "doubtful")]
        return [(s["box"], s["accepted"] or s["candidates"][0]["label"], s["verdict"] == "confirmed") for s in known]

    def books(report):
        return [(one["book_id"], one["call_number"], one["age"]) for one in report["books"]]

    assert (stamps(book), books(shelf)) == (stamps(shown[BOOK - 1]), books(shown[PASS - 1]))
    with opened.read() as session:
        [taught] = [one for one in labels_of_pass(session, PASS) if one.confirmed]
    assert taught.row.found.age != taught.confirmed == grader_of(opened).graded(taught.row.found).age
