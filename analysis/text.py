"""Reading text with the engine that the settings and the language call for."""

from functools import cache
from pathlib import Path

from ..core.errors import Unavailable
from ..core.settings import Settings
from ..models.text.engine import Engine
from ..models.text.ppocr import PPOCR
from ..models.text.tesseract import Tesseract


def engine_for(settings: Settings, language: str | None = None) -> Engine:
    """The engine for a BCP 47 language, kept for the life of the process. Raises Unavailable where there is none."""
    model_dir = settings.path(settings.text.model_dir) if settings.text.model_dir else None
    return _engine(settings.text.engine, model_dir, language)


@cache
def _engine(name: str, model_dir: Path | None, language: str | None) -> Engine:
    if name == "tesseract":
        return Tesseract(language)
    try:
        return PPOCR(model_dir, language)
    except Unavailable:
        if model_dir:
            raise
        return Tesseract(language)
