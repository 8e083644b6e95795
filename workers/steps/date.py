"""Date and number a bundle's issues from their fronts."""

from dataclasses import asdict
from functools import cache

from pydantic import TypeAdapter
from sqlmodel import Session

from ...analysis.pages.dating import date_issues, masthead_of
from ...analysis.pages.scans import Scans
from ...analysis.text import engine_for
from ...models.pages import evidence
from ...models.pages.dating.fronts import Masthead
from ...models.pages.evidence import Evidence
from ...store.batches import pages_of
from ...store.pages.bundles import issues_of, proposed, settle
from ...store.pages.evidence import evidence_in_batch, front_readers, readings_in_batch, save_reading
from ...store.store import Save, Store
from ...store.tables import Batch


def run(store: Store, batch: Batch) -> Save:
    with store.read() as session:
        pages, issues, earlier = (
            pages_of(session, batch.id),
            issues_of(session, batch.id),
            readings_in_batch(session, batch.id),
        )
        stored = evidence_in_batch(session, batch.id, evidence.version())
    scans = Scans.of_batch(store, batch, pages)
    engine = engine_for(store.settings, scans.language)
    fresh: dict[int, Masthead] = {}

    @cache
    def masthead(index: int) -> Masthead | None:
        kept = earlier.get(pages[index].id)
        if not (kept and kept.version == engine.version) and (found := masthead_of(scans, index)):
            return fresh.setdefault(index, found)
        return TypeAdapter(Masthead).validate_python(kept.found) if kept else None

    seen = {index: Evidence.from_bytes(stored[page.id]) for index, page in enumerate(pages) if page.id in stored}
    dated = date_issues(issues, seen, masthead, batch.facts, store.settings.lines.get(batch.line))

    def save(session: Session) -> None:
        for index, found in fresh.items():
            save_reading(session, pages[index], asdict(found), engine.name, engine.version)
        if row := proposed(session, batch.id):
            settle(session, row, dated)

    return save


def outdated(store: Store) -> list[tuple[int, int | None]]:
    with store.read() as session:
        read = [(session.get_one(Batch, batch_id), version) for batch_id, version in front_readers(session)]
    return [
        (batch.id, None)
        for batch, version in read
        if batch.line in store.settings.lines and version != engine_for(store.settings, store.language(batch)).version
    ]
