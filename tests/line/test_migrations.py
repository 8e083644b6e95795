import pytest
from alembic import command
from sqlalchemy import text

from folioline.core.errors import BadSettings
from folioline.migrations import configuration, migrate
from folioline.store import ledger
from folioline.store.status import backlog
from folioline.store.store import Store
from folioline.store.tables import Batch
from tests.support import on_both_databases


@on_both_databases
def test_the_migrations_equal_the_tables(store):
    with store.write() as session:
        command.check(configuration(session.connection()))  # raises where they differ


def test_a_database_from_a_newer_version_is_refused(store):
    with store.write() as session:
        session.connection().execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(BadSettings, match="newer Folioline"):
        migrate(store)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_backlog_stored_under_schema_0002_is_counted_and_worked_off(request, settings, database):
    url = request.getfixturevalue("new_postgres")() if database == "postgresql" else None
    store = Store(settings.model_copy(update={"database_url": url}))
    with store.write() as session:
        command.upgrade(configuration(session.connection()), "0002")
        old_batch = text(
            "INSERT INTO batch (line, kind, name, entry, single_file, steps, stated, state, present, quiet, complete,"
            " listing, pages, created_at) VALUES ('old books', 'books', 'b', :entry, false, '[\"intake\", \"read\"]',"
            " '{}', 'working', true, true, false, '', 0, '2027-01-01 00:00:00')"
        )
        session.connection().execute(old_batch, {"entry": b"b"})
        old_job = text(
            "INSERT INTO job (step, subject, batch_id, rank, state, attempts, waits, queued, due)"
            " VALUES ('read', :subject, 1, 1, :state, 0, 0, 5, 0)"
        )
        for subject, state in enumerate(("queued", "queued", "failed", "done")):
            session.connection().execute(old_job, {"subject": subject, "state": state})
    migrate(store)
    with store.write() as session:
        assert {(p.line, p.state, p.jobs) for p in backlog(session)} == {
            ("old books", "queued", 2),
            ("old books", "failed", 1),
        }
        ledger.enqueue(session, session.get(Batch, 1), "read", [1, 3])
        while job := ledger.claim(session, ("read",), "test", 60):
            ledger.mark_done(session, job)
    with store.read() as session:
        assert ledger.unfinished(session) == {("old books", "read"): 1}
    store.engine.dispose()
