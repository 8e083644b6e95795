import pytest
from alembic import command
from sqlalchemy import text

from folioline.core.errors import BadSettings
from folioline.migrations import configuration, migrate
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
