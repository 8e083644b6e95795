"""Which sightings are of one book, on passes that are given and not photographed."""

from sqlalchemy import event

from folioline.store.shelves.books import save_pass, walk_key
from folioline.store.shelves.tables import Sighting
from folioline.store.tables import Batch
from tests.support import on_both_databases

READ = {"call_number": "QA 76", "source": "reading", "confidence": 1, "sure": True, "copy_number": 0}
FRESH = {"age": "none", "defects": [], "reasons": []}
PLACE = {"shelf": 1, "place": 1, "page_id": 1, "label_id": 1, "crop": "", "subjects": []}


def walk(store, location, left):
    """A pass that sees one book. Returns the book's id."""
    with store.write() as session:
        session.add(batch := Batch(line="shelves", kind="shelves", name=location, entry=b"", present=False, steps=[]))
        session.flush()
        where = {"location": location, "left": left, "walk": walk_key(location, batch.id, 1)}
        sighting = Sighting(batch_id=batch.id, **READ, **FRESH, **PLACE, **where)
        save_pass(session, batch, {(): sighting}, [])
    return sighting.book_id


@on_both_databases
def test_a_book_is_known_by_any_place_where_it_was_seen(store):
    book = walk(store, "Aisle 1", "QA 75")
    assert walk(store, "Aisle 2", "QA 75") == walk(store, "Aisle 1", "QA 70") == book
    assert walk(store, "Aisle 2", "QA 60") == book
    assert walk(store, "Branch", "P 1") != book


def test_a_pass_loads_no_more_sightings_for_all_the_passes_before_it(store):
    loaded = []

    def note(*_):
        loaded[-1] += 1

    event.listen(Sighting, "load", note)
    try:
        for _ in range(12):
            loaded.append(0)
            walk(store, "Aisle 1", "QA 75")
    finally:
        event.remove(Sighting, "load", note)
    assert loaded[-1] == loaded[1] > 0
