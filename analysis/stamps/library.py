"""The library's catalogue as the matcher needs it, loaded once per revision."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from ...core.images import Pixels
from ...core.results.stamps import Candidate, Identification, StampVerdict
from ...models.stamps import matching
from ...models.stamps.embedding import Embedding, from_bytes, to_bytes
from ...models.stamps.gallery import Gallery, GalleryPicture, StampPrint
from ...models.stamps.ink import SeparatedCrop, closer, packed, unpacked
from ...store import counters
from ...store.decisions import standing
from ...store.derived import Derived
from ...store.stamps import catalogue
from ...store.stamps.decisions import ADAPTATION
from ...store.stamps.tables import Reference, StampPicture
from ...store.store import Store

SEPARATED_CROPS = 64  # kept in memory, at up to half a megabyte each: a book has the same few stamps again and again
REBUILT_AT_ONCE = 200  # references; each lot is committed, so an interrupted rebuild goes on where it stopped


def embedding_of(store: Store) -> Embedding:
    """The library's adapted embedding, unless a newer shipped one has overtaken it."""
    with store.read() as session:
        adapted = standing(session, *ADAPTATION)
    if adapted and adapted.value.get("base") == Embedding().version:
        return Embedding(store.derived.path(adapted.value["weights"]))
    return Embedding()


def keep(store: Store, crop: Pixels, embedding: Embedding) -> StampPicture:
    """Put a crop among the derived files, and describe it for a row of the database."""
    return _picture(store.derived.put_image(crop), crop, embedding)


def rebuilt(store: Store, row: StampPicture, embedding: Embedding) -> StampPicture:
    """The row's ink and embedding as today's models make them."""
    return row if row.version == embedding.version else _picture(row.crop, store.derived.pixels(row.crop), embedding)


def _picture(key: str, crop: Pixels, embedding: Embedding) -> StampPicture:
    made = StampPrint.of(crop, embedding)
    return StampPicture(crop=key, ink=packed(made.ink), embedding=to_bytes(made.embedding), version=embedding.version)


def stored_print(store: Store, row: StampPicture) -> StampPrint:
    return StampPrint(unpacked(row.ink), partial(_separated, store.derived, row.crop), from_bytes([row.embedding])[0])


@lru_cache(SEPARATED_CROPS)
def _separated(derived: Derived, key: str) -> SeparatedCrop:
    return closer(derived.pixels(key))


def gallery_of(store: Store, table: type[StampPicture], rows: Sequence[tuple[int, int | None, bytes]]) -> Gallery:
    """From rows of id, mark and embedding. The rest of a row stays in the database until it is shortlisted."""

    def pictures(ids: Iterable[int]) -> dict[int, GalleryPicture]:
        with store.read() as session:
            found = catalogue.inks_and_crops(session, table, ids)
        return {
            row: GalleryPicture(unpacked(ink), partial(_separated, store.derived, crop)) for row, ink, crop in found
        }

    embeddings = from_bytes([row[2] for row in rows])
    return Gallery([row[0] for row in rows], [row[1] or 0 for row in rows], embeddings, pictures, embedding_of(store))


@dataclass(frozen=True)
class Library:
    store: Store
    embedding: Embedding
    gallery: Gallery

    @property
    def version(self) -> str:
        return f"{self.embedding.version}-{matching.version()}"

    def identify(self, impression: StampPrint, rejected: Sequence[int] = ()) -> Identification:
        matches = matching.rank(impression, self.gallery, rejected)
        with self.store.read() as session:
            labels = catalogue.labels(session, [match.mark for match in matches])
        candidates = tuple(
            Candidate(labels[m.mark], round(m.score, 4), m.mark, m.reference) for m in matches if m.mark in labels
        )
        return Identification(candidates, self.verdict(candidates[0].score if candidates else 0))

    def verdict(self, score: float) -> StampVerdict:
        settings = self.store.settings.stamps
        if score >= settings.accept:
            return StampVerdict.ACCEPTED
        return StampVerdict.DOUBTFUL if score > settings.ask else StampVerdict.UNKNOWN


def library_of(store: Store) -> Library:
    with store.read() as session:
        revision = counters.revision(session, catalogue.CATALOGUE)
    return _loaded(store, revision, embedding_of(store).weights)


@lru_cache(1)
def _loaded(store: Store, revision: int, weights: Path) -> Library:
    embedding = Embedding(weights)
    _rebuild_references(store, embedding)
    with store.read() as session:
        rows = catalogue.embeddings(session, embedding.version)
    return Library(store, embedding, gallery_of(store, Reference, rows))


def _rebuild_references(store: Store, embedding: Embedding) -> None:
    while True:
        with store.read() as session:
            stale = catalogue.outdated_references(session, embedding.version, REBUILT_AT_ONCE)
        if not stale:
            return
        renewed = {reference.id: rebuilt(store, reference, embedding) for reference in stale}
        with store.write() as session:
            for reference_id, picture in renewed.items():
                catalogue.renew(session, Reference, reference_id, picture)
