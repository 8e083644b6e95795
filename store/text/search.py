"""Full-text search: FTS5 on SQLite and tsvector on PostgreSQL.

A page must hold every word of the query. "Quoted words" must follow each other, and a final * stands for any ending.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Integer, String, column, func, literal_column, table
from sqlalchemy.orm import class_mapper, defer
from sqlalchemy.orm.interfaces import ORMOption
from sqlmodel import Session, col, select

from ...core.errors import BadInput
from ...core.geometry import Box
from ..database import is_sqlite
from ..tables import Batch, Page
from .tables import PageText
from .terms import terms_of, unpacked

MOST_TERMS = 32
NEWEST_PAGES = 2000  # a word with too few hits among these is on about 1% of all pages at most
CONTEXT_WORDS = 8  # on either side of a hit in its snippet
PHRASE = re.compile(r'["“„«]([^"“”»]*)["“”»]|(\S+)')

_fts = table("page_text_search", column("rowid", Integer), column("terms"))


@dataclass(frozen=True)
class Phrase:
    terms: tuple[str, ...]
    open_ended: bool

    @property
    def needle(self) -> str:
        return f" {' '.join(self.terms)}{'' if self.open_ended else ' '}"


@dataclass(frozen=True)
class Hit:
    page_id: int
    batch_id: int
    line: str
    batch: str
    page: int | None  # its number
    before: str  # the snippet round the first match, in three parts
    match: str
    after: str
    boxes: tuple[Box, ...]  # of every word that matched, on the full page
    legible: bool


def search(
    session: Session,
    query: str,
    *,
    line: str | None = None,
    batch_id: int | None = None,
    before: int | None = None,
    most: int = 20,
) -> list[Hit]:
    """Newest pages first. For the next ones, pass the last `page_id` as `before`."""
    phrases = parse(query)
    if not phrases:
        return []
    key, holds_words = _index(session, phrases)
    found = select(PageText, Page, Batch).select_from(PageText).join(Page).join(Batch, col(Batch.id) == Page.batch_id)
    found = found.join(_fts, key == PageText.page_id) if is_sqlite(session) else found
    # PostgreSQL keeps 255 places for a word, too few for "the" on a broadsheet, so phrases are checked on the text.
    found = found.where(holds_words, *(col(PageText.terms).contains(p.needle) for p in phrases if len(p.terms) > 1))
    if line:
        found = found.where(Batch.line == line)
    if batch_id:  # the word index knows no batches, but it can keep to a range of pages
        ends = select(func.min(PageText.page_id), func.max(PageText.page_id)).where(PageText.batch_id == batch_id)
        found = found.where(PageText.batch_id == batch_id, key.between(*session.exec(ends).one()))
    found = (found.where(key < before) if before else found).limit(most).options(_without_reading())
    newest_first = found.order_by(key.desc())
    if is_sqlite(session):
        return [_hit(*row, phrases) for row in session.exec(newest_first)]
    # Left alone, PostgreSQL walks back through every page in the hope of early hits. That suits a common word, so it
    # may try the newest pages. After that, adding 0 takes the walk away from it, and it must use the word index.
    newest = before or session.exec(select(func.max(PageText.page_id))).one() or 0
    rows = session.exec(newest_first.where(key > newest - NEWEST_PAGES)).all()
    if len(rows) < most:
        rows = session.exec(found.order_by((key + 0).desc())).all()
    return [_hit(*row, phrases) for row in rows]


def hit_boxes(session: Session, page_id: int, query: str) -> tuple[Box, ...]:
    """Where the query's words stand on one page."""
    text = session.get(PageText, page_id, options=[_without_reading()])
    return _boxes(text, _matches(text, parse(query))) if text else ()


def _without_reading() -> ORMOption:
    return defer(class_mapper(PageText).attrs.reading.class_attribute)


def _index(session: Session, phrases: Sequence[Phrase]) -> tuple[ColumnElement[int], ColumnElement[bool]]:
    """The page id that the index is ordered by, and its test for all the words. Terms hold no quotes to escape."""
    words = [(term, p.open_ended and place == len(p.terms)) for p in phrases for place, term in enumerate(p.terms, 1)]
    if is_sqlite(session):
        wanted = " ".join(f'"{term}"{"*" * open_ended}' for term, open_ended in words)
        return _fts.c.rowid, _fts.c.terms.bool_op("MATCH")(wanted)
    wanted = " & ".join(f"'{term}'{':*' * open_ended}" for term, open_ended in words)
    vector = literal_column("page_text.search", String)
    return literal_column("page_text.page_id", Integer), vector.bool_op("@@")(func.to_tsquery("simple", wanted))


def parse(query: str) -> list[Phrase]:
    parts = [quoted or bare for quoted, bare in PHRASE.findall(query)]
    phrases = [Phrase(tuple(terms), part.endswith("*")) for part in parts if (terms := terms_of(part))]
    if sum(len(phrase.terms) for phrase in phrases) > MOST_TERMS:
        raise BadInput(f"A search may have {MOST_TERMS} words at most. Leave some out.")
    return phrases


def _matches(text: PageText, phrases: Sequence[Phrase]) -> list[range]:
    """The runs of printed words that match, in reading order."""
    matches = []
    for phrase in phrases:
        term = offset = 0
        for found in re.finditer(f"(?={re.escape(phrase.needle)})", text.terms):
            term, offset = term + text.terms.count(" ", offset, found.start()), found.start()
            first, last = unpacked(text.spans, 2, term), unpacked(text.spans, 2, term + len(phrase.terms) - 1)
            matches.append(range(first[0], last[1]))
    return sorted(matches, key=lambda match: match.start)


def _boxes(text: PageText, matches: Sequence[range]) -> tuple[Box, ...]:
    return tuple(Box(*unpacked(text.boxes, 4, word)) for word in sorted({word for match in matches for word in match}))


def _hit(text: PageText, page: Page, batch: Batch, phrases: Sequence[Phrase]) -> Hit:
    matches = _matches(text, phrases)
    start, end = (matches[0].start, matches[0].stop) if matches else (0, 0)
    words = text.words.split("\n", end + CONTEXT_WORDS)
    parts = words[max(0, start - CONTEXT_WORDS) : start], words[start:end], words[end : end + CONTEXT_WORDS]
    before, match, after = map(" ".join, parts)
    boxes = _boxes(text, matches)
    return Hit(page.id, batch.id, batch.line, batch.name, page.number, before, match, after, boxes, text.legible)
