"""Connections, and the few things that SQLite and PostgreSQL spell differently."""

import sqlite3
from functools import cache, partial
from pathlib import Path
from typing import Any

import psutil
from pydantic_core import to_json
from sqlalchemy import ColumnElement, Connection, Double, Engine, create_engine, event, literal_column, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, InterfaceError, OperationalError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement
from sqlmodel import Session, SQLModel

from ..core.errors import BadSettings

Upsert = postgresql.Insert | sqlite.Insert

BUSY_SECONDS = 60  # how long a writer waits for SQLite's one write lock
NETWORK_FILE_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "webdav", "davfs"),
    *("ceph", "ceph-fuse", "glusterfs", "lustre", "beegfs", "sshfs", "rclone", "s3fs", "gcsfuse"),
}
OUTAGES = (OperationalError, InterfaceError)  # the database is away, full or deadlocked: try again later


def connect(url: str, *, private: bool = False) -> Engine:
    """`private` is for an SQLite file that no other process opens, which may therefore lie on a share."""
    try:
        address = make_url(url)
    except (ArgumentError, ValueError) as error:
        raise BadSettings("database_url is not a URL. Write it as postgresql://user:password@host/name.") from error
    if "@" in (address.host or ""):
        raise BadSettings("database_url has an @ in its password. Write it as %40.")
    if address.get_backend_name() in ("postgres", "postgresql"):
        return create_engine(
            address.set(drivername="postgresql+psycopg"),
            json_serializer=_as_json,
            pool_pre_ping=True,
            connect_args={"connect_timeout": 10, "client_encoding": "utf8"},
        )
    if address.get_backend_name() != "sqlite":
        raise BadSettings(f"database_url names {address.get_backend_name()}. Use PostgreSQL or SQLite.")
    if address.database and not private:
        _refuse_share(Path(address.database))
    if address.database and not Path(address.database).exists():
        Path(address.database).touch(mode=0o640)  # it will hold password hashes
    engine = create_engine(address, json_serializer=_as_json, connect_args={"timeout": BUSY_SECONDS})
    event.listen(engine, "connect", partial(_prepare_sqlite, "DELETE" if private else "WAL"))
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _refuse_share(file: Path) -> None:
    """SQLite's locks and shared memory do not hold over a network, and the file would be damaged sooner or later."""
    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    kind = next((kinds[folder] for folder in file.resolve().parents if folder in kinds), "")
    if kind.removeprefix("fuse.") in NETWORK_FILE_SYSTEMS:
        raise BadSettings(
            f"{file} is on a network file system ({kind}), where SQLite can lose data. Move {file.name}* to a local"
            ' disk and name it, as in database_url = "sqlite:////var/lib/folioline/folioline.db", or use PostgreSQL.'
        )


def _as_json(value: object) -> str:
    """JSON columns take dataclasses, dates and tuples as they are."""
    return to_json(value).decode()


def _prepare_sqlite(journal: str, connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # transactions are begun below
    connection.executescript(f"PRAGMA journal_mode={journal}; PRAGMA fullfsync=ON; PRAGMA foreign_keys=ON")


def _begin_sqlite(connection: Connection) -> None:
    # A reader that turns writer fails at once when the file is busy. One that starts as a writer waits its turn.
    if durability := connection.get_execution_options().get("synchronous"):
        connection.exec_driver_sql(f"PRAGMA synchronous={durability}")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if durability else "BEGIN")


def upsert(session: Session, table: type[SQLModel]) -> Upsert:
    """An INSERT that has `on_conflict_do_update` and `on_conflict_do_nothing`. One object per table and dialect."""
    return _upsert(table, is_sqlite(session))


@cache
def _upsert(table: type[SQLModel], on_sqlite: bool) -> Upsert:
    return sqlite.insert(table) if on_sqlite else postgresql.insert(table)


def is_sqlite(session: Session) -> bool:
    return session.get_bind().dialect.name == "sqlite"


def inline(name: str) -> ColumnElement[str]:
    """One of the code's own names as a constant, which a prepared statement's plan can take into account."""
    return literal_column(f"'{name}'")


class Clock(FunctionElement[float]):
    """Seconds since 1970 on the database's clock, which every host agrees on."""

    type = Double()
    inherit_cache = True


@compiles(Clock, "sqlite")
def _sqlite_clock(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Clock, "postgresql")
def _postgresql_clock(*_: Any, **__: Any) -> str:
    return "date_part('epoch', statement_timestamp())"
