"""All that people have said about one bundle. Each decision holds the whole of it."""

from pydantic import BaseModel, ConfigDict
from sqlmodel import Session

from ..decisions import standing

KIND = "bundle"


class Corrections(BaseModel):
    """Pages are given by id."""

    model_config = ConfigDict(frozen=True)

    fronts: frozenset[int] = frozenset()
    settled: frozenset[int] = frozenset()  # the pages that were there when `fronts` was decided
    left_out: frozenset[int] = frozenset()
    supplements: frozenset[int] | None = None  # None leaves them to the date step
    dates: dict[int, str | None] = {}  # by front; None says that the issue has none
    numbers: dict[int, str | None] = {}
    accepted: str | None = None  # the contents that were accepted; a late page or a rescan changes them


def corrections_of(session: Session, batch_id: int) -> tuple[Corrections, int]:
    """What stands, and its version: 0 where nobody has decided anything."""
    decision = standing(session, KIND, str(batch_id))
    return (Corrections.model_validate(decision.value), decision.version) if decision else (Corrections(), 0)
