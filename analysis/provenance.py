"""What a reading was made with, and that one made with the hub's weights is never replaced for want of them."""

import hashlib
from functools import lru_cache
from pathlib import Path

from ..core.errors import BadSettings, Unavailable
from ..core.folders import sha256
from ..core.languages import Tag
from ..core.settings import Settings
from ..models.text.language import BUILT_IN_LANGUAGES
from ..models.text.ppocr import VERSION_START
from ..models.text.tesseract import Tesseract
from .text import lack_of_weights, language_file


def with_vocabulary(version: str, settings: Settings, language: str | None) -> str:
    """An engine's version, and a short hash of the language models and the lexicon that guide it."""
    text, files = settings.text, []
    if text.language_model:
        own = (language_file(settings, language), language_file(settings, None))
        files += [*sorted(BUILT_IN_LANGUAGES.glob("*.safetensors")), *filter(Path.exists, own)]
    files += [settings.path(text.lexicon)] if text.lexicon else []
    try:
        hashes = [_hash(file, file.stat().st_mtime_ns) for file in files]
    except OSError as error:
        raise BadSettings(f"{error.filename} cannot be read: {error.strerror}.") from error
    described = repr((Tag.parse(language).code, hashes, bool(text.lexicon) and text.only_listed))
    return f"{version}+{hashlib.sha256(described.encode()).hexdigest()[:8]}"


def would_stand_in(settings: Settings, earlier: str | None, engine: str | None, version: str | None) -> str | None:
    """Why this engine would replace a better result, whose version is `earlier`, if it would."""
    loses_weights = VERSION_START in (earlier or "") and VERSION_START not in (version or "")
    second_best = engine in (None, Tesseract.name) or "-after-" in (earlier or "")
    chosen = settings.text.engine in (Tesseract.name, "parts")
    return lack_of_weights(settings) if loses_weights and second_best and not chosen else None


def refuse_stand_in(settings: Settings, earlier: str | None, engine: str | None, version: str | None) -> None:
    if lack := would_stand_in(settings, earlier, engine, version):
        raise Unavailable(f"{lack} Until then the earlier reading stays, since a stand-in would do worse.")


@lru_cache(64)
def _hash(file: Path, changed: int) -> str:
    return sha256(file)
