"""Reading text with the engine that the settings and the language call for, and what the library has taught it."""

import logging
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path

from ..core.errors import BadInput, BadSettings, FoliolineError, Unavailable
from ..core.images import PageFile, Pixels, decode
from ..core.languages import Tag
from ..core.results.text import Reading
from ..core.settings import Settings
from ..models.text.decoder import Expected
from ..models.text.engine import Engine
from ..models.text.language import LanguageModel, built_in, load_language
from ..models.text.lexicon import Lexicon
from ..models.text.parts.engine import BUILT_IN, Parts
from ..models.text.ppocr import PPOCR
from ..models.text.tesseract import Tesseract

log = logging.getLogger(__name__)

WORDS_AT_ONCE = 256
ANY_LANGUAGE = "und"  # BCP 47's code for "undetermined"


def engine_for(settings: Settings, language: str | None = None) -> Engine:
    """The engine for a BCP 47 language, kept for the life of the process. Raises Unavailable where there is none."""
    if settings.text.engine == "parts":
        file = characters_file(settings) if characters_file(settings).exists() else BUILT_IN
        return _parts(file, _changed(file), language)
    if settings.text.engine == "tesseract":
        return _tesseract(language)
    model_dir = settings.path(settings.text.model_dir) if settings.text.model_dir else None
    return _best_engine(model_dir, language)


def expected_for(settings: Settings, language: str | None = None, pattern: str | None = None) -> Expected:
    """The language models and the lexicon that apply."""
    tag = Tag.parse(language)
    languages: list[LanguageModel] = []
    if settings.text.language_model:
        languages += built_in(tag.code) if tag.script in (None, "Latn", "Latf") else ()
        own = dict.fromkeys([language_file(settings, language), language_file(settings, None)])
        languages += [_language(file, _changed(file)) for file in own if file.exists()]
    file = settings.path(settings.text.lexicon) if settings.text.lexicon else None
    lexicon = _lexicon(file, _changed(file), settings.text.only_listed) if file else None
    return Expected(pattern, tuple(languages), lexicon)


def language_file(settings: Settings, language: str | None) -> Path:
    """Where the library's own model of a language is kept."""
    return settings.home / "trained" / f"language-{Tag.parse(language).code or ANY_LANGUAGE}.safetensors"


def characters_file(settings: Settings) -> Path:
    """Where the part trees for the library's own typefaces are kept."""
    return settings.home / "trained" / "characters.safetensors"


def read_page(settings: Settings, page: PageFile, language: str | None = None, pattern: str | None = None) -> Reading:
    engine, expected = engine_for(settings, language), expected_for(settings, language, pattern)
    return engine.read(page.decode().pixels, expected)


def read_words(engine: Engine, expected: Expected, files: Sequence[Path]) -> Iterator[Reading | FoliolineError]:
    """For each image of one word, its reading or what is wrong with it. They are read many at a time."""
    for start in range(0, len(files), WORDS_AT_ONCE):
        images = [_decoded(file) for file in files[start : start + WORDS_AT_ONCE]]
        readings = iter(engine.read_words([i for i in images if not isinstance(i, FoliolineError)], expected))
        yield from (image if isinstance(image, FoliolineError) else next(readings) for image in images)


def _decoded(file: Path) -> Pixels | FoliolineError:
    try:
        return decode(file).pixels
    except FoliolineError as error:
        return error


@cache
def _best_engine(model_dir: Path | None, language: str | None) -> Engine:
    suits_ppocr = Tag.parse(language).suits_ppocr
    if not (lack := _lack_of_weights(model_dir)):
        return PPOCR(model_dir, language) if suits_ppocr else Tesseract(language, PPOCR(model_dir, "und-Latn"))
    try:
        engine = _tesseract(language)
    except Unavailable as error:
        raise Unavailable(f"{lack} Tesseract could stand in. {error}" if suits_ppocr else str(error)) from error
    log.warning("%s Tesseract stands in for this run; `folioline reprocess --outdated` reads its pages again.", lack)
    return engine


@cache
def _lack_of_weights(model_dir: Path | None) -> str | None:
    """Why the hub's weights cannot be had. It is remembered, since a download may take long to fail."""
    try:
        PPOCR(model_dir)
    except Unavailable as error:
        if model_dir:  # a folder that was named is meant to be used
            raise
        return str(error)
    return None


_tesseract = cache(Tesseract)


def _changed(file: Path) -> int:
    try:
        return file.stat().st_mtime_ns
    except OSError as error:
        raise BadSettings(f"{file} cannot be read: {error.strerror}.") from error


@lru_cache(4)
def _parts(file: Path, changed: int, language: str | None) -> Engine:
    return Parts(file, language)


@lru_cache(16)
def _language(file: Path, changed: int) -> LanguageModel:
    return load_language(file)


@lru_cache(4)
def _lexicon(file: Path, changed: int, closed: bool) -> Lexicon:
    try:
        return Lexicon.from_file(file, closed=closed)
    except BadInput as error:  # it is no fault of the page that is being read
        raise BadSettings(str(error)) from error
