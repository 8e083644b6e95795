"""Settings for reading text."""

from typing import Literal

from pydantic import Field

from .section import Place, Section

EngineName = Literal["ppocr", "tesseract", "parts"]


class TextSettings(Section):
    engine: EngineName = Field(
        "ppocr", description="The engine that reads text. Scripts that `ppocr` lacks go to `tesseract`."
    )
    model_dir: Place | None = Field(None, description="A folder with the PP-OCR weights, in place of the hub's.")
    lexicon: Place | None = Field(None, description="A file of expected words and names, one on each line.")
    only_listed: bool = Field(False, description="Read every word as an entry of the lexicon, even a clear one.")
    language_model: bool = Field(True, description="Let word frequencies settle doubtful letters.")
