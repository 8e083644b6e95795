"""What a library has taught, kept in each process until its revision changes."""

from functools import lru_cache

import numpy as np

from ...core.call_numbers import Scheme
from ...core.errors import Unavailable
from ...models.runtime import Array
from ...models.shelves import features
from ...models.shelves.grader import Grader, Sample
from ...store.counters import revision
from ...store.shelves.labels import SAMPLES, graded_samples
from ...store.shelves.tables import Camera
from ...store.store import Store


def grader_of(store: Store) -> Grader:
    with store.read() as session:
        return _grader(store, revision(session, SAMPLES))


@lru_cache(1)
def _grader(store: Store, _revision: int) -> Grader:
    with store.read() as session:
        return Grader([Sample(row.features, row.grade) for row in graded_samples(session, features.MODEL)])


def light_of(store: Store, camera: str | None) -> Array | None:
    if camera is None:
        return None
    with store.read() as session:
        if (found := session.get(Camera, camera)) is None:
            raise Unavailable(
                f"The camera {camera} is not calibrated. Run `folioline shelves calibrate {camera} PHOTO`."
            )
    return np.array([found.yellowness, found.redness])


def scheme_of(store: Store, line: str) -> Scheme | None:
    return store.settings.line(line).scheme or store.settings.shelves.scheme
