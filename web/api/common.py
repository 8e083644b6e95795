"""Parameters and answers that the whole API shares."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field
from sqlmodel import Session

from ...core.errors import NotFound
from ...store.tables import Decision, Row

LARGEST_ID = 2**31 - 1
PAGE_SIZE = 50

Id = Annotated[int, Field(ge=1, le=LARGEST_ID)]
Line = Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]  # of typed text; PostgreSQL cannot hold a NUL
Limit = Annotated[int, Query(ge=1, le=500, description="How many items to give at most.")]
After = Annotated[int, Query(ge=0, le=LARGEST_ID, description="The `next` of the answer before.")]
AfterName = Annotated[str, Query(max_length=1000, description="The `next` of the answer before.")]


class Failure(BaseModel):
    error: str


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Deciding(Body):
    seen: int = Field(ge=0, le=LARGEST_ID, description="The `version` that was shown when the decision was made.")


class Listing[T](BaseModel):
    items: list[T]
    next: int | str | None = Field(description="Pass it as `after` for more. Null at the end.")


@dataclass(frozen=True)
class Signature:
    who: str
    at: dt.datetime


def listing[T](found: Sequence[T], limit: int, cursor: Callable[[T], int | str]) -> Listing[T]:
    """From a query that was asked for one more than `limit`, which tells whether more follow."""
    return Listing(items=list(found[:limit]), next=cursor(found[limit - 1]) if len(found) > limit else None)


def signature(decision: Decision | None) -> Signature | None:
    return Signature(decision.who, decision.at) if decision else None


def fetch[R: Row](session: Session, table: type[R], row_id: int) -> R:
    if row := session.get(table, row_id):
        return row
    raise NotFound(f"There is no {table.__name__.lower()} {row_id}. It may have been removed or analysed again.")
