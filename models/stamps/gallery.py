"""The references that an impression is matched against, and the shortlist that their embeddings give."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.images import Pixels
from ..runtime import Array
from .embedding import Embedding, at_every_angle, nearness
from .ink import SeparatedCrop, closer

REFERENCES_PER_MARK = 2  # on a shortlist


@dataclass(frozen=True)
class GalleryPicture:
    ink: Pixels
    separated: Callable[[], SeparatedCrop]  # for a look at its lettering; a stored one must fetch its crop first


@dataclass(frozen=True)
class StampPrint(GalleryPicture):
    """An impression or reference as the matcher sees it."""

    embedding: Array

    @classmethod
    def of(cls, crop: Pixels, embedding: Embedding) -> StampPrint:
        stamp = closer(crop)
        ink = stamp.standard_ink()
        return cls(ink, lambda: stamp, embedding([ink])[0])


@dataclass(frozen=True)
class Shortlist:
    ids: Array
    marks: Array
    views: Array  # for each reference, which of the impression's embeddings is nearest
    cosines: Array  # references × angles, with that embedding


class Gallery:
    """References, each with an id and a mark. Pictures are fetched only for those that are shortlisted."""

    def __init__(
        self,
        ids: Sequence[int],
        marks: Sequence[int],
        embeddings: Array,
        pictures: Callable[[Iterable[int]], Mapping[int, GalleryPicture]],
        embed: Embedding,
    ) -> None:
        self.ids, self.mark_of, self.pictures, self.embed = np.array(ids, int), np.array(marks, int), pictures, embed
        self.marks, self.mark_places = np.unique(self.mark_of, return_inverse=True)
        self.embeddings = np.ascontiguousarray(embeddings.transpose(1, 0, 2))

    @classmethod
    def of(cls, prints: Sequence[StampPrint], marks: Sequence[int], embed: Embedding | None = None) -> Gallery:
        """Of prints in memory; their places are their ids."""
        embeddings = np.stack([one.embedding for one in prints])
        return cls(range(len(prints)), marks, embeddings, lambda ids: {i: prints[i] for i in ids}, embed or Embedding())

    def shortlist(self, views: Array, handicaps: Array, most: int, excluded: Sequence[int]) -> Shortlist:
        """The nearest references of the `most` marks that are nearest to any of an impression's embeddings."""
        by_view = nearness(self.embeddings, views) - handicaps[:, None]
        near, by_mark = by_view.max(0), np.full(len(self.marks), -np.inf, np.float32)
        np.maximum.at(by_mark, self.mark_places, near)
        by_mark[np.isin(self.marks, excluded)] = -np.inf
        chosen = np.zeros(len(by_mark), bool)
        chosen[np.argpartition(-by_mark, min(most, len(by_mark)) - 1)[:most]] = True
        places = np.flatnonzero((chosen & np.isfinite(by_mark))[self.mark_places])
        places = places[best_of_each(self.mark_of[places], near[places], REFERENCES_PER_MARK)]
        nearest = by_view[:, places].argmax(0)
        cosines = np.stack([at_every_angle(self.embeddings[:, places], view).T for view in views])
        cosines = cosines[nearest, np.arange(len(places))] - handicaps[nearest, None]
        return Shortlist(self.ids[places], self.mark_of[places], nearest, cosines)


def best_of_each(marks: Array, scores: Array, most: int = 1) -> Array:
    """The places of each mark's `most` highest scores, highest first."""
    order = np.argsort(-scores, kind="stable")
    seen: dict[int, int] = {}
    kept = []
    for place in order:
        seen[marks[place]] = seen.get(marks[place], 0) + 1
        if seen[marks[place]] <= most:
            kept.append(place)
    return np.array(kept, int)
