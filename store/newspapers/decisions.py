"""What decisions about newspapers change."""

from sqlmodel import Session

from ..decisions import DecisionChange, DecisionKind
from . import corrections
from .bundles import proposed, settle


def _settle_bundle(session: Session, change: DecisionChange) -> None:
    if change.batch_id and (row := proposed(session, change.batch_id)):
        settle(session, row)


KINDS = {corrections.KIND: DecisionKind(_settle_bundle, steps=("date",), releases=True)}
