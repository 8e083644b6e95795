"""Reading text with the engine that the settings and the language call for, and what the library has taught it."""

import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from ..core.errors import BadInput, BadSettings, FoliolineError, Unavailable
from ..core.images import PageFile, Pixels, decode
from ..core.languages import Tag
from ..core.results.text import Reading
from ..core.settings import Settings
from ..models.text.decoder import Expected
from ..models.text.engine import Engine
from ..models.text.language import LanguageModel, built_in, load_language
from ..models.text.lexicon import Lexicon
from ..models.text.parts.engine import BUILT_IN_CHARACTERS, Parts
from ..models.text.pictures import is_page
from ..models.text.ppocr import PPOCR
from ..models.text.print.engine import SHIPPED_WEIGHTS, Print
from ..models.text.tesseract import Tesseract

log = logging.getLogger(__name__)

ASK_THE_HUB_SECONDS = 600
WORDS_AT_ONCE = 256
ANY_LANGUAGE = "und"  # BCP 47's code for "undetermined"
BETTER_READING = 1.1  # how many more letters another engine must be sure of, before its reading is taken

type Subject = Literal["page", "photograph", "either"]


def read_page(
    settings: Settings, page: PageFile, language: str | None = None, pattern: str | None = None, of: Subject = "either"
) -> Reading:
    """Read print with the engine for pages. If it may be a photograph or another script instead, try that one too."""
    engine = first_engine(settings, language, of)
    expected = expected_for(settings, language, pattern)
    pixels = page.decode(mode="L" if isinstance(engine, Print) else "RGB").pixels
    reading = engine.read(pixels, expected)
    may_be_foreign = not reading.legible and not Tag.parse(language).script
    may_be_photograph = of == "either" and not is_page(reading, pixels)
    if settings.text.engine == "auto" and isinstance(engine, Print) and (may_be_foreign or may_be_photograph):
        return _better(reading, settings, page, expected)
    return reading


def subject_of(kind: str) -> Subject:
    """What the pictures of such a line show."""
    return "page" if kind in ("books", "newspapers") else "photograph"


def first_engine(settings: Settings, language: str | None, of: Subject) -> Engine:
    return engine_for(settings, language) if of == "photograph" else page_engine_for(settings, language)


def page_engine_for(settings: Settings, language: str | None = None) -> Engine:
    """The engine for scans of print: books, newspapers, mastheads and page numbers."""
    if settings.text.engine == "auto" and Tag.parse(language).suits_print:
        return print_engine(settings, language)
    return engine_for(settings, language)


def engine_for(settings: Settings, language: str | None = None) -> Engine:
    """The engine for photographs, kept for the life of the process. Raises Unavailable where there is none."""
    chosen, tag = settings.text.engine, Tag.parse(language)
    if chosen == "parts":
        file = characters_file(settings) if characters_file(settings).exists() else BUILT_IN_CHARACTERS
        return _trained_engine(Parts, file, _changed(file), language)
    if chosen == "tesseract":
        return _tesseract(language)
    if tag.script == "Latf" or (chosen == "print" and tag.suits_print):
        return print_engine(settings, language)
    return _best_engine(_model_dir(settings), language, lack_of_weights(settings))


def print_engine(settings: Settings, language: str | None = None) -> Engine:
    return _trained_engine(Print, print_weights(settings), _changed(print_weights(settings)), language)


def print_weights(settings: Settings) -> Path:
    """The library's own, if it has trained some."""
    return recogniser_file(settings) if recogniser_file(settings).exists() else SHIPPED_WEIGHTS


def second_engine_for(settings: Settings, language: str | None) -> Engine | None:
    """PP-OCR, for what the engine for pages could not read. None where it cannot be had or does not suit."""
    if settings.text.engine != "auto" or not Tag.parse(language).suits_ppocr or lack_of_weights(settings):
        return None
    return _best_engine(_model_dir(settings), language, None)


def _better(reading: Reading, settings: Settings, page: PageFile, expected: Expected) -> Reading:
    """PP-OCR's reading names the first one's version too, so that it does not count as outdated."""
    if not (engine := second_engine_for(settings, reading.language)):
        return reading
    other = engine.read(page.decode().pixels, expected)
    margin = 1 / BETTER_READING if other.legible and not reading.legible else BETTER_READING
    if other.sure_letters > margin * reading.sure_letters:
        return replace(other, version=f"{other.version}-after-{reading.version}")
    return reading


def _model_dir(settings: Settings) -> Path | None:
    return settings.path(settings.text.model_dir) if settings.text.model_dir else None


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


def recogniser_file(settings: Settings) -> Path:
    """Where the recogniser is kept once it has been adapted to the library's own print."""
    return settings.home / "trained" / "print.safetensors"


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
def _best_engine(model_dir: Path | None, language: str | None, lack: str | None) -> Engine:
    suits_ppocr = Tag.parse(language).suits_ppocr
    if not lack:
        return PPOCR(model_dir, language) if suits_ppocr else Tesseract(language, PPOCR(model_dir, "und-Latn"))
    try:
        engine = _tesseract(language)
    except Unavailable as error:
        raise Unavailable(f"{lack} Tesseract could stand in. {error}" if suits_ppocr else str(error)) from error
    log.warning("%s Tesseract stands in until then; `folioline reprocess --outdated` reads its pages again.", lack)
    return engine


def lack_of_weights(settings: Settings) -> str | None:
    """Why the hub's weights cannot be had. It is remembered for a while, since a download may take long to fail."""
    return _lack_of_weights(_model_dir(settings), time.monotonic() // ASK_THE_HUB_SECONDS)


@lru_cache(4)
def _lack_of_weights(model_dir: Path | None, period: float) -> str | None:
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


@lru_cache(16)
def _trained_engine(kind: type[Parts | Print], file: Path, changed: int, language: str | None) -> Engine:
    return kind(file, language)


@lru_cache(16)
def _language(file: Path, changed: int) -> LanguageModel:
    return load_language(file)


@lru_cache(4)
def _lexicon(file: Path, changed: int, closed: bool) -> Lexicon:
    try:
        return Lexicon.from_file(file, closed=closed)
    except BadInput as error:  # it is no fault of the page that is being read
        raise BadSettings(str(error)) from error
