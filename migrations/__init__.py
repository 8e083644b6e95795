"""One Alembic history for SQLite and PostgreSQL."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from ..core.errors import BadSettings
from ..store.database import is_sqlite
from ..store.store import Store

if TYPE_CHECKING:
    from alembic.config import Config

FOLDER = Path(__file__).parent
MIGRATION_LOCK = 0xF0110  # an arbitrary key for PostgreSQL's advisory lock


def revisions() -> list[str]:
    """Files are named `<revision>_<what>.py`, so the usual case needs no import of Alembic."""
    return sorted(file.name.partition("_")[0] for file in (FOLDER / "versions").glob("[0-9]*.py"))


def migrate(store: Store) -> None:
    """Create the schema or bring it up to date."""
    with store.read() as session:
        current = _current_revision(session.connection())
    if current == revisions()[-1]:
        return
    if current and current not in revisions():
        raise BadSettings(f"The database has schema {current}, from a newer Folioline. Upgrade this one to open it.")
    from alembic import command

    with store.write() as session:
        if not is_sqlite(session):
            session.connection().execute(text(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"))
        command.upgrade(configuration(session.connection()), "head")


def configuration(connection: Connection) -> Config:
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    return config


def _current_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()
