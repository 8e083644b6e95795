"""A library, a newspaper and a book that are described in full."""

from sqlmodel import select

from folioline.demo.library import SETTINGS
from folioline.store import progress
from folioline.store.batches import find_batch
from folioline.store.delivery.deliveries import ask_again
from folioline.store.tables import Job
from tests.delivery.batches import Results, arrive, deliver

LIBRARY = SETTINGS[SETTINGS.index("[delivery]") :]
PAPER = 'title = "Gazette"\nlanguage = "de-Latf"\nplace = "Kiel"\nidentifiers = { zdb = "1234567-8" }\n'
BOOK = 'title = "A herbal"\nlanguage = "la"\nrecord_id = "0042"\nauthors = "Fuchs, Leonhart"\nyear = 1542\n'


def bundle(store, name="gazette", dates=("1946-12-31", "1947-01-02"), toml=PAPER, **results):
    """Five pages, with fronts on the first and the third."""
    results = Results(fronts=(1, 3), dates=dict(zip((1, 3), dates, strict=True)), **results)
    return arrive(store, f"papers/{name}", 5, results, toml), results


def book(store, name="herbal", toml=BOOK, **results):
    return arrive(store, f"books/{name}", 3, Results(**results), toml)


def rebuild(store, batch):
    with store.write() as session:
        ask_again(session, batch.id)
        progress.redo(session, batch.id, "deliver")
    return deliver(store)


def held_for(store, batch):
    """The message of the batch's failed delivery."""
    with store.read() as session:
        assert find_batch(session, f"#{batch.id}").state == "held"
        return session.exec(select(Job.message).where(Job.batch_id == batch.id, Job.state == "failed")).one()
