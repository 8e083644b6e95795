"""Find, grade and read the labels on one shelf photo."""

from functools import cache

from sqlmodel import Session

from ...analysis.provenance import refuse_stand_in, would_stand_in
from ...analysis.shelves.photos import analyse_photo, engine_if_any, version
from ...analysis.shelves.taught import grader_of, light_of, scheme_of
from ...core.images import shrunk
from ...demo.shelves.frames import VOLUMES
from ...demo.shelves.stack import draw_stack
from ...models.shelves.features import MODEL
from ...models.text.engine import Engine
from ...store import counters
from ...store.batches import list_batches
from ...store.shelves.labels import analysed_photos, save_labels
from ...store.shelves.tables import ShelfPhoto
from ...store.store import Save, Store
from ...store.tables import Batch, Page

CROP_MARGIN = 0.12  # of the label's height, to show the spine round it
CROP_PIXELS = 256  # the longer side


def run(store: Store, batch: Batch, page: Page) -> Save:
    light = light_of(store, store.settings.line(batch.line).camera)
    engine = engine_if_any(store.settings, store.language(batch))
    with store.read() as session:
        earlier = session.get(ShelfPhoto, page.id)
    refuse_stand_in(store.settings, earlier.engine_version if earlier else None, *_named(engine))
    pixels = store.master(batch, page).decode().pixels
    labels = analyse_photo(pixels, grader_of(store), engine, scheme_of(store, batch.line), light)
    areas = (label.box.grown(CROP_MARGIN * label.box.height) for label in labels)
    crops = [store.derived.put_image(shrunk(pixels[area.slices], CROP_PIXELS)) for area in areas]
    read_by = {"engine": engine.name if engine else None, "engine_version": engine.version if engine else None}
    photo = ShelfPhoto(page_id=page.id, batch_id=batch.id, model=MODEL, version=version(), **read_by)

    def save(session: Session) -> None:
        save_labels(session, page, photo, list(zip(labels, crops, strict=True)))
        if labels:
            counters.observe_confidence(session, "labels", sum(label.score for label in labels) / len(labels))

    return save


def _named(engine: Engine | None) -> tuple[str | None, str | None]:
    return (engine.name, engine.version) if engine else (None, None)


def warm_up(store: Store) -> None:
    """Load the models before a robot waits for them. A library that has sent no photo yet is spared that."""
    with store.read() as session:
        latest = list_batches(session, kind="shelves", most=1)
    if latest:
        shelf, _ = draw_stack(VOLUMES)
        analyse_photo(shelf, grader_of(store), engine_if_any(store.settings, store.language(latest[0])))


def outdated(store: Store) -> list[tuple[int, int | None]]:
    """Photos analysed by other weights, and those that another engine would read today."""
    engines = cache(lambda language: engine_if_any(store.settings, language))

    def is_current(photo: ShelfPhoto, batch: Batch) -> bool:
        engine = engines(store.language(batch))
        same_engine = not engine or (photo.engine, photo.engine_version) == (engine.name, engine.version)
        if would_stand_in(store.settings, photo.engine_version, *_named(engine)):
            return True
        return (photo.model, photo.version) == (MODEL, version()) and same_engine

    with store.read() as session:
        return [(batch.id, photo.page_id) for photo, batch in analysed_photos(session) if not is_current(photo, batch)]
