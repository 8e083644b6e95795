"""What people say about scans: about one, or about their order."""

from collections.abc import Sequence

from pydantic import TypeAdapter
from sqlmodel import Session

from ...core.results.scans import Said
from ..decisions import DecisionKind, standing, standing_in_batch
from ..tables import Decision, Page

SCAN = "scan"
ORDER = "page order"
SAID = TypeAdapter(Said)

KINDS = {SCAN: DecisionKind(steps=("check",), releases=True), ORDER: DecisionKind(steps=("arrange",), releases=True)}


def subject_of(page: Page) -> str:
    """What was said of a scan does not pass to its rescan."""
    return f"{page.id}:{page.content}"


def decisions_on(session: Session, batch_id: int, pages: Sequence[Page]) -> list[Decision | None]:
    decided = standing_in_batch(session, SCAN, batch_id)
    return [decided.get(subject_of(page)) for page in pages]


def said_in(decision: Decision | None) -> Said:
    return SAID.validate_python(decision.value) if decision else Said()


def moves_in(session: Session, batch_id: int) -> tuple[list[list[int]], int]:
    """Each a page's id and that of the page that it goes behind, or 0 for the start; and the decision's version."""
    decision = standing(session, ORDER, str(batch_id))
    return (decision.value["moves"], decision.version) if decision else ([], 0)


def in_decided_order(session: Session, batch_id: int, pages: Sequence[int]) -> list[int]:
    """Page ids, given in the order of their files. Moves that name a page that has gone count for nothing."""
    order = list(pages)
    for moved, behind in moves_in(session, batch_id)[0]:
        if moved in order and behind in (0, *order):
            order.remove(moved)
            order.insert(order.index(behind) + 1 if behind else 0, moved)
    return order
