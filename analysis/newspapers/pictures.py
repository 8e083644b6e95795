"""A bundle's pictures, for the few pages that need more than their evidence."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ...core.errors import BadInput, Unavailable
from ...core.images import PageFile, Pixels
from ...core.settings import Settings
from ...models.newspapers.dating.fronts import READING_SIZE, Heading, Masthead, read_heading, read_masthead
from ...store.page_pictures import page_sources
from ...store.store import Store
from ...store.tables import Batch, Page
from ..text import page_engine_for, second_engine_for

SMALL_COPY = 1000  # pixels on the longer side. At 640, `print` is sure of wrong figures that PP-OCR reads rightly
HEADING_SIZE = 800  # pixels on the longer side: enough for a title, and quick to decode


@dataclass(frozen=True)
class BundlePictures:
    """Pages count from 0."""

    settings: Settings
    language: str | None
    files: Callable[[int], Sequence[PageFile]]  # where a page may be found, the best first

    @classmethod
    def of_files(cls, settings: Settings, language: str | None, pages: Sequence[PageFile]) -> BundlePictures:
        return cls(settings, language, lambda index: [pages[index]])

    @classmethod
    def of_batch(cls, store: Store, batch: Batch, pages: Sequence[Page]) -> BundlePictures:
        def files(index: int) -> list[PageFile]:
            return [file for file in page_sources(store, pages[index], wait=True) if file]

        return cls(store.settings, store.language(batch), files)

    def view(self, index: int, at_least: int) -> Pixels | None:
        """None where both the master and its access copy are gone."""
        for file in self.files(index):
            with suppress(BadInput):
                return file.decode(at_least=at_least).pixels
        return None

    def masthead(self, index: int) -> Masthead | None:
        """Dates on covers, or in very small type, take a second engine. Raises Unavailable where there is no first."""
        engine, pixels = page_engine_for(self.settings, self.language), self.view(index, READING_SIZE)
        if pixels is None:
            return None
        if max(pixels.shape) < SMALL_COPY:
            engine = second_engine_for(self.settings, self.language) or engine
        masthead = read_masthead(engine, pixels)
        if masthead.has_sure_date or (second := second_engine_for(self.settings, self.language)) in (None, engine):
            return masthead
        return masthead.completed(read_masthead(second or engine, pixels))

    def heading(self, index: int) -> Heading | None:
        """None also where no engine can be had: a split does without reading."""
        try:
            engine = page_engine_for(self.settings, self.language)
        except Unavailable:
            return None
        pixels = self.view(index, HEADING_SIZE)
        return None if pixels is None else read_heading(engine, pixels)

    def close_heading(self, index: int) -> Heading | None:
        """By PP-OCR, which reads covers and very small type better. None where it cannot be had."""
        engine = second_engine_for(self.settings, self.language)
        pixels = self.view(index, HEADING_SIZE) if engine else None
        return None if engine is None or pixels is None else read_heading(engine, pixels)
