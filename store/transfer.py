"""Copies one database into another, of either kind: for backups, restores and the move to PostgreSQL."""

from sqlalchemy import Connection, Table, delete, func, select

from ..core.errors import BadInput
from .database import is_sqlite
from .schema import all_tables
from .store import Store

ROWS_AT_ONCE = 1000
RUNNING_STATE = {"counter", "line_status", "worker"}  # filled by merely starting a line, so no sign of real use


def copy_database(source: Store, target: Store) -> int:
    """Copy one moment of the source, all or nothing, and return the number of rows. Both must be migrated."""
    tables = all_tables().sorted_tables
    with source.snapshot() as reading, target.write() as writing:
        into = writing.connection()
        if used := [t.name for t in tables if t.name not in RUNNING_STATE and into.execute(select(t).limit(1)).first()]:
            raise BadInput(f"{target.address} is in use (its table {used[0]} has rows). Name an empty database.")
        rows = sum(_copy_table(table, reading.connection(), into) for table in tables)
        if not is_sqlite(writing):
            for table in tables:
                _continue_numbering(table, into)
    return rows


def _copy_table(table: Table, source: Connection, target: Connection) -> int:
    target.execute(delete(table))
    count = 0
    query = select(table).order_by(*table.primary_key).execution_options(yield_per=ROWS_AT_ONCE)
    for rows in source.execute(query).mappings().partitions():
        target.execute(table.insert(), [dict(row) for row in rows])
        count += len(rows)
    return count


def _continue_numbering(table: Table, target: Connection) -> None:
    if (key := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(f'"{table.name}"', key.name)
        target.execute(select(func.setval(sequence, func.max(key))))
