"""The library's holdings, as imported from its catalogue, and their index in shelf order.

A pass looks up only the holdings near what it read, so it costs the same however many there are.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import batched
from operator import attrgetter
from typing import Any

from sqlalchemy import bindparam, delete, func, insert, update
from sqlmodel import Session, col, select

from ...core.call_numbers import KEY_VERSION, Scheme, compact, shape_of, shelf_key, with_noughts
from ...core.errors import Conflict
from ...core.results.shelves import Holding
from .. import counters
from .tables import VALUES_PER_QUERY, FiledHolding, Filing, HoldingRow

HOLDINGS = "holdings"  # the subject whose revision tells that an import has changed them
FILING = "filing"  # the subject on which imports and those who file take turns
ROWS_AT_ONCE = 10_000  # per statement, and per transaction while they are filed
LONGEST_KEY = 300  # characters; PostgreSQL refuses to index 2,700 bytes
SAMPLE_SPOTS = 60  # places among the holdings at which a few are taken to guess their scheme

_NAMES = [field.name for field in fields(Holding)]
_COLUMNS: list[Any] = [getattr(HoldingRow, name) for name in _NAMES]
_FILED = select(FiledHolding.shape).where(FiledHolding.scheme == bindparam("scheme")).limit(bindparam("most"))
_FROM_KEY = _FILED.where(FiledHolding.key >= bindparam("key")).order_by(col(FiledHolding.key))
_BEFORE_KEY = _FILED.where(FiledHolding.key < bindparam("key")).order_by(col(FiledHolding.key).desc())
_BETWEEN_KEYS = _FROM_KEY.where(FiledHolding.key <= bindparam("last"))


@dataclass(frozen=True)
class HoldingChanges:
    """What an export changes. A nightly one changes few rows, and so keeps other writers waiting only briefly."""

    source: str
    revision: int
    gone: list[int]
    new: list[Holding]


def changes_to(session: Session, source: str, holdings: Sequence[Holding]) -> HoldingChanges:
    """A new export takes the place of the last one of the same name, so that withdrawn books go."""
    revision, wanted, gone = counters.revision(session, HOLDINGS), Counter(map(attrgetter(*_NAMES), holdings)), []
    for row in session.connection().execute(select(HoldingRow.id, *_COLUMNS).where(HoldingRow.source == source)):
        if wanted[row[1:]]:
            wanted[row[1:]] -= 1
        else:
            gone.append(row[0])
    return HoldingChanges(source, revision, gone, [Holding(*values) for values in wanted.elements()])


def apply_changes(session: Session, changes: HoldingChanges) -> None:
    counters.revise(session, FILING)
    counters.revise(session, HOLDINGS)
    if counters.revision(session, HOLDINGS) != changes.revision + 1:
        raise Conflict("Another catalogue was imported meanwhile. Import this one again.")
    for ids in batched(changes.gone, VALUES_PER_QUERY, strict=False):
        session.exec(delete(HoldingRow).where(col(HoldingRow.id).in_(ids)))
    last = _last_id(session)  # SQLite gives the ids of deleted last rows again
    session.exec(update(Filing).where(col(Filing.last_id) > last).values(last_id=last))
    for part in batched(changes.new, ROWS_AT_ONCE, strict=False):
        session.connection().execute(insert(HoldingRow), [{**vars(each), "source": changes.source} for each in part])


def is_filed(session: Session, scheme: Scheme) -> bool:
    filing = session.get(Filing, scheme)
    return filing is not None and (filing.version, filing.last_id) == (KEY_VERSION, _last_id(session))


def file_more(session: Session, scheme: Scheme) -> bool:
    """Add some holdings to the scheme's index. Returns whether there were any to add."""
    counters.revise(session, FILING)
    filing = session.get(Filing, scheme) or Filing(scheme=scheme, version=KEY_VERSION)
    if filing.version != KEY_VERSION:
        session.exec(delete(FiledHolding).where(col(FiledHolding.scheme) == scheme))
        filing.version, filing.last_id = KEY_VERSION, 0
    session.add(filing)
    unfiled = select(HoldingRow.id, HoldingRow.call_number).where(HoldingRow.id > filing.last_id)
    numbers = {
        id_: with_noughts(number, scheme)
        for id_, number in session.exec(unfiled.order_by(col(HoldingRow.id)).limit(ROWS_AT_ONCE))
    }
    rows = [
        {
            "holding_id": id_,
            "scheme": scheme,
            "key": _key(number, scheme),
            "shape": shape_of(compact(number))[:LONGEST_KEY],
        }
        for id_, number in numbers.items()
    ]
    if rows:
        session.connection().execute(insert(FiledHolding), rows)
        filing.last_id = max(numbers)
    return bool(rows)


def _last_id(session: Session) -> int:
    return session.exec(select(func.max(HoldingRow.id))).one() or 0


def _key(call_number: str, scheme: Scheme) -> bytes:
    """As bytes, which no collation reorders."""
    return shelf_key(call_number, scheme)[:LONGEST_KEY].encode()


def sample_of_numbers(session: Session) -> list[str]:
    last, numbers = _last_id(session), select(HoldingRow.id, HoldingRow.call_number).order_by(col(HoldingRow.id))
    starts = {last * spot // SAMPLE_SPOTS for spot in range(SAMPLE_SPOTS)}
    rows = (row for start in sorted(starts) for row in session.exec(numbers.where(HoldingRow.id > start).limit(8)))
    return list(dict(rows).values())


def shapes_around(session: Session, scheme: Scheme, call_number: str, most: int) -> set[str]:
    """Of the copies on either side of where a call number would stand."""
    values = {"scheme": scheme, "key": _key(call_number, scheme), "most": most}
    return {shape for query in (_FROM_KEY, _BEFORE_KEY) for shape in session.connection().scalars(query, values)}


def shapes_between(session: Session, scheme: Scheme, first: str, last: str, most: int) -> list[str]:
    """One for each copy from the first call number to the last, both included."""
    values = {"scheme": scheme, "key": _key(first, scheme), "last": _key(last, scheme), "most": most}
    return list(session.connection().scalars(_BETWEEN_KEYS, values))


def holdings_shaped(session: Session, scheme: Scheme, shapes: Collection[str]) -> list[Holding]:
    """In the order of their import."""
    filed = select(HoldingRow.id, *_COLUMNS).join(FiledHolding).where(FiledHolding.scheme == scheme)
    query = filed.where(col(FiledHolding.shape).in_(bindparam("shapes", expanding=True)))
    parts = batched(sorted(shapes), 10 * VALUES_PER_QUERY, strict=False)
    rows = (row for part in parts for row in session.connection().execute(query, {"shapes": part}))
    return [Holding(*row[1:]) for row in sorted(rows)]


def numbers_with_barcodes(session: Session, barcodes: Collection[str]) -> list[str]:
    parts = batched(barcodes, VALUES_PER_QUERY, strict=False)
    numbers = select(HoldingRow.call_number)
    return [number for part in parts for number in session.exec(numbers.where(col(HoldingRow.barcode).in_(part)))]


def all_holdings(session: Session, source: str | None = None, location: str | None = None) -> Iterator[Holding]:
    wanted = ((HoldingRow.source, source), (HoldingRow.location, location))
    query = select(*_COLUMNS).where(*(column == value for column, value in wanted if value is not None))
    last = 0
    while (
        rows := session.connection()
        .execute(
            query.add_columns(col(HoldingRow.id))
            .where(HoldingRow.id > last)
            .order_by(col(HoldingRow.id))
            .limit(ROWS_AT_ONCE)
        )
        .all()
    ):
        yield from (Holding(*row[:-1]) for row in rows)
        last = rows[-1][-1]


def holdings_by_source(session: Session) -> dict[str, int]:
    return dict(session.exec(select(HoldingRow.source, func.count()).group_by(HoldingRow.source)).all())
