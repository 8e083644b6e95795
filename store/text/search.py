"""Full-text search: FTS5 on SQLite and tsvector on PostgreSQL.

A page must hold every word of the query. "Quoted words" must follow each other, and a final * stands for any ending.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Integer, column, func, literal_column, table
from sqlmodel import Session, col, select

from ...core.errors import BadInput
from ...core.geometry import Box
from ...core.results.text import Reading, Word
from ..database import is_sqlite
from ..tables import Batch, Page
from .readings import reading_of
from .tables import PageText
from .terms import placed_terms, terms_of

MOST_TERMS = 32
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
    found = select(Page, Batch).select_from(PageText).join(Page).join(Batch, col(Batch.id) == PageText.batch_id)
    key: ColumnElement[int] = col(PageText.page_id).expression
    words = [(term, p.open_ended and place == len(p.terms)) for p in phrases for place, term in enumerate(p.terms, 1)]
    if is_sqlite(session):
        key = _fts.c.rowid
        wanted = " ".join(f'"{term}"{"*" * open_ended}' for term, open_ended in words)
        found = found.join(_fts, key == PageText.page_id).where(_fts.c.terms.op("MATCH")(wanted))
    else:
        wanted = " & ".join(f"'{term}'{':*' * open_ended}" for term, open_ended in words)
        found = found.where(literal_column("page_text.search").op("@@")(func.to_tsquery("simple", wanted)))
    # PostgreSQL keeps 255 places for a word, too few for "the" on a broadsheet, so phrases are checked on the text.
    found = found.where(*(col(PageText.terms).contains(p.needle) for p in phrases if len(p.terms) > 1))
    for value, condition in ((line, Batch.line == line), (batch_id, PageText.batch_id == batch_id)):
        found = found.where(condition) if value else found
    rows = session.exec((found.where(key < before) if before else found).order_by(key.desc()).limit(most)).all()
    return [_hit(page, batch, reading, phrases) for page, batch in rows if (reading := reading_of(session, page.id))]


def hit_boxes(reading: Reading, query: str) -> list[Box]:
    """Where the query's words stand on one page."""
    return [word.box for match in _matches(reading, parse(query)) for word in match]


def parse(query: str) -> list[Phrase]:
    parts = [quoted or bare for quoted, bare in PHRASE.findall(query)]
    phrases = [Phrase(tuple(terms), part.endswith("*")) for part in parts if (terms := terms_of(part))]
    if sum(len(phrase.terms) for phrase in phrases) > MOST_TERMS:
        raise BadInput(f"A search may have {MOST_TERMS} words at most. Leave some out.")
    return phrases


def _matches(reading: Reading, phrases: Sequence[Phrase]) -> list[list[Word]]:
    placed = list(placed_terms(reading))
    matches = []
    for start, (term, _) in enumerate(placed):
        for phrase in phrases:
            run = placed[start : start + len(phrase.terms)] if term.startswith(phrase.terms[0]) else []
            if run and f" {' '.join(term for term, _ in run)} ".startswith(phrase.needle):
                matches.append(list(dict.fromkeys(word for _, words in run for word in words)))
    return matches


def _hit(page: Page, batch: Batch, reading: Reading, phrases: Sequence[Phrase]) -> Hit:
    words = [word for line in reading.lines for word in line.words]
    matches = _matches(reading, phrases)
    start = words.index(matches[0][0]) if matches else 0
    end = start + len(matches[0]) if matches else 0
    parts = words[max(0, start - CONTEXT_WORDS) : start], words[start:end], words[end : end + CONTEXT_WORDS]
    before, match, after = (" ".join(word.text for word in part) for part in parts)
    boxes = tuple(dict.fromkeys(word.box for found in matches for word in found))
    return Hit(page.id, batch.id, batch.line, batch.name, page.number, before, match, after, boxes, reading.legible)
