"""Adapts the embedding to a library's catalogue, for every process that shares its database."""

import random
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import BadInput
from ...core.images import Pixels
from ...models.stamps.distortion import distorted_copy
from ...models.stamps.embedding import Embedding
from ...models.stamps.ink import lifted, unpacked
from ...store.decisions import decide
from ...store.stamps import catalogue
from ...store.stamps.decisions import ADAPTATION
from ...store.store import Store
from .library import embedding_of, library_of
from .review import match_all_again

LEAST_MARKS = 8  # with fewer, the held-back loss says nothing
MOST_MARKS = 4000  # as many as the shipped embedding was trained on
DISTORTED_COPIES = 3  # distorted copies of each mark's first picture
MOST_PICTURES = 6  # of one mark


@dataclass(frozen=True)
class EmbeddingAdaptation:
    """Before and after: the loss on impressions that were held back, so lower is better."""

    stamps: int
    before: float
    after: float
    kept: bool


def adapt(
    store: Store, steps: int, *, who: str, watch: Callable[[Sequence[int]], Iterable[int]] = iter
) -> EmbeddingAdaptation:
    from ...models.stamps.embedder_training import adapt_embedder

    marks = library_of(store).gallery.marks.tolist()
    if len(marks) < LEAST_MARKS:
        raise BadInput(f"Training needs at least {LEAST_MARKS} stamps; the catalogue has {len(marks)}. Import more.")
    stamps = [_inks(store, mark) for mark in watch(random.Random(0).sample(marks, min(MOST_MARKS, len(marks))))]
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "embedder.safetensors")
        before, after = adapt_embedder(stamps, steps, embedding_of(store).weights, file)
        if after < before:
            _use(
                store,
                {"base": Embedding().version, "weights": store.derived.put(file.read_bytes(), "crops", file.suffix)},
                who,
            )
    return EmbeddingAdaptation(len(stamps), round(before, 4), round(after, 4), after < before)


def reset(store: Store, *, who: str) -> None:
    _use(store, {}, who)


def _inks(store: Store, mark_id: int) -> list[Pixels]:
    """The first picture, distorted copies of it, and last any further real ones, which make the best test."""
    with store.read() as session:
        first, *further = catalogue.references_of(session, mark_id)[:MOST_PICTURES]
    rng, crop = random.Random(f"training {mark_id}"), store.derived.pixels(first.crop)
    copies = [lifted(distorted_copy(rng, crop)) for _ in range(DISTORTED_COPIES)]
    return [unpacked(first.ink), *copies, *(unpacked(reference.ink) for reference in further)]


def _use(store: Store, weights: dict[str, str], who: str) -> None:
    with store.write() as session:
        decide(session, *ADAPTATION, weights, who=who)
    library_of(store)  # rebuilds the references now, and not in the middle of somebody's lookup
    match_all_again(store)
