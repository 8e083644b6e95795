"""Passes whose labels are given, so that no photo has to be analysed."""

from uuid import uuid4

from folioline.analysis.shelves.passes import analyse_pass
from folioline.core.geometry import Box
from folioline.core.results.shelves import GRADES, Guess, Label
from folioline.store.shelves import report
from folioline.store.shelves.labels import save_labels
from folioline.store.shelves.tables import ShelfPhoto
from folioline.store.tables import Batch, File, Page


def label(text, probability=0.99, age="none", spine=(), **more):
    guesses = (Guess(text, probability),) if text else ()
    chances = tuple(float(grade == age) for grade in GRADES) if age in GRADES else ()
    return Label(Box(0, 0, 50, 100), 1, age=age, chances=chances, guesses=guesses, spine=spine, **more)


def walk(store, location, *frames):
    """Store a pass and put it in order. Returns its sightings."""
    with store.write() as session:
        unique = uuid4().hex
        about = {"line": "shelves", "kind": "shelves", "name": unique, "entry": unique.encode(), "steps": ["order"]}
        session.add(batch := Batch(**about, stated={"location": location}, present=False))
        session.flush()
        for number, labels in enumerate(frames, 1):
            name = f"{number}.jpg"
            session.add(file := File(batch_id=batch.id, name=name, entry=name.encode(), size=0, modified_ns=0))
            session.flush()
            session.add(page := Page(batch_id=batch.id, file_id=file.id, content=unique, number=number))
            session.flush()
            photo = ShelfPhoto(page_id=page.id, batch_id=batch.id, model="labels-1", version="", engine=None)
            save_labels(session, page, photo, [(_placed(each, at), "") for at, each in enumerate(labels)])
    return order(store, batch.id)


def order(store, batch_id):
    with store.read() as session:
        batch = session.get_one(Batch, batch_id)
    save = analyse_pass(store, batch)
    with store.write() as session:
        save(session)
        return report.sightings_of(session, [batch_id])


def _placed(given, at):
    return given if given.box.x else Label(**{**vars(given), "box": given.box._replace(x=60 * at)})
