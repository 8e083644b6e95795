"""Copies one database into another, of either kind: for backups, restores and the move to PostgreSQL."""

from sqlalchemy import JSON, Connection, LargeBinary, Table, Text, cast, column, delete, func, select, table

from ..core.errors import BadInput
from .schema import all_tables
from .store import Store
from .tables import NEVER_REUSE_IDS

ROWS_AT_ONCE = 1000
BULKY_ROWS_AT_ONCE = 16  # of a table with JSON or bytes, in which a row can have several megabytes
BYTES_AT_ONCE = 8_000_000  # gathered for one insert
RUNNING_STATE = {"counter", "line_status", "worker", "trained_file"}  # filled by merely starting a line
NEVER_SHOWN = {"job", "webhook_message"}  # tables whose ids do not leave the database
SQLITE_SEQUENCES = table("sqlite_sequence", column("name"), column("seq"))


def copy_database(source: Store, target: Store, *, skip_ids: int = 0) -> int:
    """Copy one moment of the source, all or nothing, and return the number of rows. Both must be migrated.

    The target gives out no id that the source has, even for a row that is gone, nor the next `skip_ids`.
    """
    tables = all_tables().sorted_tables
    with source.snapshot() as reading, target.write() as writing:
        old, new = reading.connection(), writing.connection()
        refuse_if_used(target, new)
        rows = sum(_copy_table(one, old, new) for one in tables)
        for one in tables:
            _continue_numbering(one, old, new, skip_ids)
    return rows


def refuse_if_used(store: Store, connection: Connection, hint: str = "") -> None:
    for one in all_tables().sorted_tables:
        if one.name not in RUNNING_STATE and connection.scalar(select(select(one).exists())):
            raise BadInput(f"{store.address} is in use (its table {one.name} has rows). Name an empty database.{hint}")


def _copy_table(one: Table, source: Connection, target: Connection) -> int:
    """JSON goes as text: parsed, it takes ten times the memory and most of the time."""
    target.execute(delete(one))
    is_json = {each: isinstance(each.type, JSON) for each in one.columns}
    query = select(*(cast(each, Text).label(each.name) if is_json[each] else each for each in one.columns))
    insert = table(
        one.name, *(column(each.name, None if is_json[each] else each.type) for each in one.columns)
    ).insert()
    bulky = any(isinstance(each.type, JSON | LargeBinary | Text) for each in one.columns)
    query = query.order_by(*one.primary_key).execution_options(yield_per=BULKY_ROWS_AT_ONCE if bulky else ROWS_AT_ONCE)
    gathered, size, count = [], 0, 0
    for row in source.execute(query):
        gathered.append(row._asdict())
        size += sum(len(value) for value in row if isinstance(value, str | bytes))
        count += 1
        if len(gathered) >= ROWS_AT_ONCE or size >= BYTES_AT_ONCE:
            target.execute(insert, gathered)
            gathered, size = [], 0
    if gathered:
        target.execute(insert, gathered)
    return count


def _continue_numbering(one: Table, source: Connection, target: Connection, skip_ids: int) -> None:
    if (key := one.autoincrement_column) is None:
        return
    sequence, noted = func.pg_get_serial_sequence(f'"{one.name}"', key.name), SQLITE_SEQUENCES.c.name == one.name
    if source.dialect.name == "sqlite":
        given = source.scalar(select(SQLITE_SEQUENCES.c.seq).where(noted))
    else:
        given = source.scalar(select(func.pg_sequence_last_value(sequence)))
    lasting = NEVER_REUSE_IDS.items() <= dict(one.dialect_kwargs).items()
    last = max(given or 0, target.scalar(select(func.max(key))) or 0)
    last += skip_ids if lasting and one.name not in NEVER_SHOWN else 0
    if last and target.dialect.name != "sqlite":
        target.execute(select(func.setval(sequence, last)))
    elif last and lasting:
        target.execute(delete(SQLITE_SEQUENCES).where(noted))
        target.execute(SQLITE_SEQUENCES.insert().values(name=one.name, seq=last))
