"""Settings for reading text."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from .section import Section


class TextSettings(Section):
    engine: Literal["ppocr", "tesseract"] = Field("ppocr", description="The engine that reads text.")
    model_dir: Path | None = Field(None, description="A folder with the PP-OCR weights, in place of the hub's.")
