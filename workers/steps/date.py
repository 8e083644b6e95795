"""Date and number a bundle's issues from their fronts."""

from dataclasses import asdict

from pydantic import TypeAdapter
from sqlmodel import Session

from ...analysis.newspapers.dating import date_issues, doubts_about, with_supplements
from ...analysis.newspapers.seen import SeenBundle
from ...analysis.text import page_engine_for
from ...models.newspapers.dating.fronts import Masthead
from ...store.batches import pages_of
from ...store.newspapers.bundles import accepted_fronts, issues_of, proposed, save_dates
from ...store.newspapers.evidence import front_readers, readings_in_batch, save_reading
from ...store.store import Save, Store
from ...store.tables import Batch

_MASTHEAD = TypeAdapter(Masthead)


def run(store: Store, batch: Batch) -> Save:
    with store.read() as session:
        pages, issues = pages_of(session, batch.id), issues_of(session, batch.id)
        earlier, accepted = readings_in_batch(session, batch.id), accepted_fronts(session, batch.id)
    bundle = SeenBundle.of_batch(store, batch, pages)
    pictures, engine = bundle.pictures, page_engine_for(store.settings, bundle.pictures.language)
    fresh: dict[int, Masthead] = {}

    def masthead(index: int) -> Masthead | None:
        kept = earlier.get(pages[index].id)
        if not (kept and kept.version == engine.version) and (found := pictures.masthead(index)):
            return fresh.setdefault(index, found)
        return _MASTHEAD.validate_python(kept.found) if kept else None

    dated = [with_supplements(issue, bundle) for issue in date_issues(issues, bundle, masthead, accepted)]
    doubts = doubts_about(store, dated, bundle)

    def save(session: Session) -> None:
        for index, found in fresh.items():
            save_reading(session, pages[index], asdict(found), engine.name, engine.version)
        if row := proposed(session, batch.id):
            save_dates(session, row, dated, doubts)

    return save


def outdated(store: Store) -> list[tuple[int, int | None]]:
    with store.read() as session:
        read = [(session.get_one(Batch, batch_id), version) for batch_id, version in front_readers(session)]
    return [
        (batch.id, None)
        for batch, version in read
        if batch.line in store.settings.lines
        and version != page_engine_for(store.settings, store.language(batch)).version
    ]
