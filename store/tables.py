"""The tables that every kind of line uses. Each analysis keeps its own beside its queries."""

import datetime as dt
import secrets
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, BigInteger, Double, Index, UniqueConstraint, text
from sqlmodel import AutoString, Field, SQLModel

from ..core.batches import BatchFacts
from ..core.steps import STEPS

SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}
IS_QUEUED = "state = 'queued'"
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}
UID_DIGITS = 15  # as many as a JavaScript number or a spreadsheet cell keeps


def now() -> dt.datetime:
    return dt.datetime.now(dt.UTC)


def new_uid() -> str:
    lowest = 10 ** (UID_DIGITS - 1)
    return str(lowest + secrets.randbelow(9 * lowest))


class Row(SQLModel):
    """A table with a numbered key, which the database gives out at the first flush."""

    id: int = Field(default=None, primary_key=True)


class BatchState(StrEnum):
    RECEIVING = "receiving"  # files are still arriving
    WORKING = "working"  # it has jobs that are not done
    HELD = "held"  # a person must look: a damaged file, a failed job or a doubtful result
    WAITING = "waiting"  # analysed, but nobody has said that it is complete
    DONE = "done"


class Batch(Row, table=True):
    __table_args__ = (
        Index(
            "ix_batch_in_inbox",
            "line",
            "entry",
            unique=True,
            sqlite_where=text("present = 1"),
            postgresql_where=text("present"),
        ),
        Index(None, "state", "line"),
        *(Index(None, column, "id") for column in ("kind", "line", "state")),  # for lists, newest first
        NEVER_REUSE_IDS,
    )

    # Its id outside this database. Row numbers come again after a restore, and in every other installation.
    uid: str = Field(default_factory=new_uid, index=True, sa_column_kwargs={"server_default": ""})
    line: str
    kind: str
    name: str = Field(index=True)  # fit to show; names recur
    entry: bytes  # the path in the inbox, as the file system has it
    single_file: bool = False
    steps: list[str] = Field(sa_type=JSON)
    stated: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # read it through `facts`
    state: BatchState = Field(default=BatchState.RECEIVING, sa_type=AutoString)
    present: bool = True  # still in the inbox
    quiet: bool = False
    complete: bool = False
    marker_ns: int | None = Field(default=None, sa_type=BigInteger)  # the time of the marker that completed it
    listing: str = ""  # a hash of the names, sizes and times last seen, to skip unchanged folders
    problem: str | None = None  # what is wrong with the folder or its batch.toml
    question: str | None = None  # what only a person can say about its files
    awaits: str | None = None  # why it is not complete yet, or why its newest results are not delivered
    review: str | None = None  # why a person must review the results before delivery
    doubts: dict[str, str] | None = Field(
        default=None, sa_type=JSON
    )  # the parts of `review`, by the step that gave each
    recalled: list[str] | None = Field(default=None, sa_type=JSON)  # deliveries that an undo has called back
    pages: int = 0
    published: int = Field(default=0, sa_column_kwargs={"server_default": "0"})  # times that it changed the outbox
    inherited: bool | None = None  # its deliveries were found in the outbox, and the decisions behind them are unknown
    created_at: dt.datetime = Field(default_factory=now)
    finished_at: dt.datetime | None = None

    @property
    def closed(self) -> bool:
        """Its masters may be moved away, and its name used again."""
        return self.complete or self.finished_at is not None

    @property
    def delivers(self) -> bool:
        return any(STEPS[name].delivers for name in self.steps)

    @property
    def facts(self) -> BatchFacts:
        return BatchFacts.model_validate(self.stated)


class FileRole(StrEnum):
    NEW = "new"  # it gets its pages at intake, and `arrange` has yet to see it
    RIVAL = "rival"  # it may be a copy or a rescan, so `arrange` decides whether it gets pages
    MASTER = "master"
    ARCHIVED = "archived"  # a master that was moved to safety. Its pages stay
    WITHDRAWN = "withdrawn"  # it left before the batch was complete, so it goes unless it turns up under another name
    SPARE = "spare"  # a lesser copy of pages, or a cover


UNARRANGED = (FileRole.NEW, FileRole.RIVAL)


class File(Row, table=True):
    """The content of a picture file. The row follows it through renamings, and other content gets another row."""

    __table_args__ = (UniqueConstraint("batch_id", "entry"), Index(None, "size", "modified_ns"), NEVER_REUSE_IDS)

    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE")
    name: str  # fit to show
    entry: bytes  # the path within the batch, as the file system has it. Once the file has left, a hidden name
    size: int = Field(sa_type=BigInteger)
    modified_ns: int = Field(sa_type=BigInteger)
    changed_ns: int | None = Field(default=None, sa_type=BigInteger)  # the inode's time, which a renaming changes too
    sha256: str | None = Field(default=None, index=True)
    frames: int | None = None  # how many pages it holds
    listed: str | None = None  # "<algorithm>:<digest>", where a checksum list names it
    role: FileRole = Field(default=FileRole.NEW, sa_type=AutoString, sa_column_kwargs={"server_default": "master"})
    unfinished: bool | None = None  # it ends in zeros, as if its writer had stopped
    left_at: dt.datetime | None = None  # when it was found gone from its folder
    confirmed: bool | None = None  # False while a person is asked about it, and True on their word
    damaged: bool = False  # its failed intake job has the reason
    seen_at: dt.datetime = Field(default_factory=now)


class Page(Row, table=True):
    """A page or photo. It keeps its id through renaming, reprocessing and a rescan of the same page."""

    __table_args__ = (UniqueConstraint("file_id", "index"), Index(None, "batch_id", "number"), NEVER_REUSE_IDS)

    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE")
    file_id: int = Field(foreign_key="file.id", ondelete="CASCADE")
    index: int = 0  # within the file, from 0
    content: str  # "<sha256 of the file>:<index>": changes with a rescan, so decisions about boxes belong to it
    number: int | None = None  # within the batch, from 1; set by `arrange`
    width: int | None = None  # this and the rest are set by `preview`
    height: int | None = None
    dpi: float | None = None
    preview: str | None = None  # keys of derived files
    thumbnail: str | None = None


class JobState(StrEnum):
    QUEUED = "queued"  # ready for a worker
    RUNNING = "running"  # leased until `due`
    WAITING = "waiting"  # queued again at `due`: after a failed attempt, or while something is unavailable
    DONE = "done"
    FAILED = "failed"  # set aside until a person retries it or its file changes


class Job(Row, table=True):
    __table_args__ = (
        UniqueConstraint("step", "subject"),
        Index(None, "state", "step", "rank", "id"),
        Index(None, "batch_id", "state", "step"),
        Index(None, "line", "step", "queued", sqlite_where=text(IS_QUEUED), postgresql_where=text(IS_QUEUED)),
        NEVER_REUSE_IDS,
    )

    step: str
    subject: int  # the id of a file, page or batch, as the step's scope says
    batch_id: int = Field(foreign_key="batch.id", ondelete="CASCADE")
    line: str | None = None  # the batch's, so that one probe finds a line's oldest job. A done job may lack it
    rank: int = 1  # within a step, lower goes first
    state: JobState = Field(default=JobState.QUEUED, sa_type=AutoString)
    attempts: int = 0
    waits: int = 0
    lease: str | None = None
    worker: str | None = None
    queued: float = Field(sa_type=Double)  # this and `due` are seconds since 1970 on the database's clock
    due: float = Field(default=0, sa_type=Double)
    reason: str | None = None
    message: str | None = None


class Decision(Row, table=True):
    """What a person settled. Rows are only added: a subject's highest version stands, or names the one that does."""

    __table_args__ = (UniqueConstraint("kind", "subject", "version"), Index(None, "who", "id"))

    kind: str
    subject: str
    version: int = 1
    value: dict[str, Any] = Field(sa_type=JSON)
    batch_id: int | None = Field(default=None, foreign_key="batch.id", index=True)
    who: str
    at: dt.datetime = Field(default_factory=now)
    act: str = Field(default="", index=True)  # shared by what was decided together
    restores: int | None = None  # an undo or redo gives the version that stands again, or 0 for none
    undone_by: int | None = Field(default=None, index=True)  # the id of the undo, until a redo
    before: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # what it overwrote that was no decision
    delivered: dict[str, str] | None = Field(default=None, sa_type=JSON)  # of a held batch: fingerprints by name


class Counter(SQLModel, table=True):
    """A running total, so that metrics and revisions cost the same at any size."""

    name: str = Field(primary_key=True)
    label: str = Field(default="", primary_key=True)
    value: float = Field(default=0, sa_type=Double)


class LineStatus(SQLModel, table=True):
    __tablename__ = "line_status"

    line: str = Field(primary_key=True)
    paused: bool = False
    swept_at: dt.datetime | None = None  # the last good sweep
    mount: str | None = None  # the mount point that the inbox was on
    problem: str | None = None


class Worker(SQLModel, table=True):
    """A Celery worker, as its supervisor last saw it."""

    name: str = Field(primary_key=True)
    steps: list[str] = Field(sa_type=JSON)
    processes: int
    seen: float = Field(sa_type=Double)  # on the database's clock
