"""The library's holdings, as imported from its catalogue."""

from collections.abc import Iterator, Sequence

from sqlalchemy import delete, func, insert
from sqlmodel import Session, col, select

from ...core.results.shelves import Holding
from .. import counters
from .tables import HoldingRow

HOLDINGS = "holdings"  # the subject whose revision tells workers to load them again
ROWS_AT_ONCE = 10_000  # per statement, whose parameters are all held in memory


def replace_holdings(session: Session, source: str, holdings: Sequence[Holding]) -> None:
    """A new export takes the place of the last one of the same name, so that withdrawn books go."""
    session.exec(delete(HoldingRow).where(col(HoldingRow.source) == source))
    for start in range(0, len(holdings), ROWS_AT_ONCE):
        rows = [{**vars(holding), "source": source} for holding in holdings[start : start + ROWS_AT_ONCE]]
        session.connection().execute(insert(HoldingRow), rows)
    counters.revise(session, HOLDINGS)


def all_holdings(session: Session) -> Iterator[Holding]:
    columns = select(HoldingRow.call_number, HoldingRow.barcode, HoldingRow.title, HoldingRow.location)
    return (Holding(*row) for row in session.exec(columns.order_by(col(HoldingRow.id))))


def holdings_by_source(session: Session) -> dict[str, int]:
    return dict(session.exec(select(HoldingRow.source, func.count()).group_by(HoldingRow.source)).all())
