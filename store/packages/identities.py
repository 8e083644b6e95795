"""Knows an issue or volume again after corrections, so that it keeps its identifiers."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

from sqlmodel import Session, col, select

from ..delivery.deliveries import deliveries_of
from .tables import ItemIdentity, MintedIdentifier

KEY_LETTERS = "0123456789bcdfghjkmnpqrstvwxz"  # those of ARKs: no vowels, and so no words
KEY_LENGTH = 12  # 58 bits


class ItemNow(NamedTuple):
    pages: list[str]  # their contents, with the front first
    occasion: str | None  # its date and edition, or `volume`


type Likeness = Callable[[ItemNow, ItemIdentity], int]

# The strongest evidence first. A correction moves a front, rescans pages or changes a date, but seldom all three.
LIKENESSES: tuple[Likeness, ...] = (
    lambda item, known: item == (known.pages, known.occasion),
    lambda item, known: item.pages[0] == known.pages[0],
    lambda item, known: len(set(item.pages).intersection(known.pages)),
    lambda item, known: item.occasion is not None and item.occasion == known.occasion,
)


def keys_of(session: Session, batch_id: int, items: Sequence[ItemNow]) -> list[str]:
    """The key of each of a batch's items, new only where none of the known ones is like it. Lock the batch first."""
    free = list(session.exec(select(ItemIdentity).where(ItemIdentity.batch_id == batch_id).order_by(ItemIdentity.key)))
    found: dict[int, ItemIdentity] = {}
    for likeness in LIKENESSES:
        unmatched = [(place, item) for place, item in enumerate(items) if place not in found]
        pairs = [
            (alike, place, known) for place, item in unmatched for known in free if (alike := likeness(item, known))
        ]
        taken = set()
        for _, place, known in sorted(pairs, key=lambda pair: -pair[0]):
            if place not in found and known.key not in taken:
                found[place] = known
                taken.add(known.key)
        free = [known for known in free if known.key not in taken]
    for place, item in enumerate(items):
        if place not in found:
            found[place] = ItemIdentity(key=_unused_key(session, item), batch_id=batch_id, pages=item.pages)
        found[place].pages, found[place].occasion = item
        session.add(found[place])
    session.flush()
    return [found[place].key for place in range(len(items))]


def adopt_delivered(session: Session, batch_id: int) -> None:
    """After a restore, a batch's deliveries are taken from the outbox's receipt. Their identifiers must stand."""
    for delivery in deliveries_of(session, batch_id):
        if delivery.identity and delivery.contents:
            key = delivery.identity["key"]
            known = session.get(ItemIdentity, key) or ItemIdentity(key=key, batch_id=batch_id, pages=delivery.contents)
            known.batch_id, known.pages = batch_id, delivery.contents
            session.add(known)
            session.flush()
            for kind, value in delivery.identity["identifiers"].items():
                claim(session, key, kind, value)


def _unused_key(session: Session, item: ItemNow) -> str:
    """From the pages, since a running number would be given out again after an older backup is restored."""

    def key(attempt: int) -> str:
        number = int.from_bytes(hashlib.sha256(" ".join([str(attempt), *item.pages]).encode()).digest())
        return "".join(KEY_LETTERS[number // len(KEY_LETTERS) ** n % len(KEY_LETTERS)] for n in range(KEY_LENGTH))

    return next(one for one in map(key, count()) if not session.get(ItemIdentity, one))


def minted_for(session: Session, key: str) -> dict[str, str]:
    """By type."""
    rows = session.exec(
        select(MintedIdentifier).where(MintedIdentifier.key == key).order_by(col(MintedIdentifier.kind))
    )
    return {row.kind: row.value for row in rows}


def claim(session: Session, key: str, kind: str, value: str) -> bool:
    """False if another item has this identifier."""
    if session.get(MintedIdentifier, value):
        return False
    session.add(MintedIdentifier(value=value, kind=kind, key=key))
    return True
