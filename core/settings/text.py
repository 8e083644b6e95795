"""Settings for reading text."""

from typing import Literal

from pydantic import Field

from .section import Place, Section

EngineName = Literal["auto", "print", "ppocr", "tesseract", "parts"]


class TextSettings(Section):
    engine: EngineName = Field(
        "auto",
        description="The engine that reads text. `auto` takes `print` for pages in Latin script, `ppocr` for "
        "photographs, Chinese and Japanese, and `tesseract` for other scripts.",
    )
    model_dir: Place | None = Field(None, description="A folder with the PP-OCR weights, in place of the hub's.")
    lexicon: Place | None = Field(None, description="A file of expected words and names, one on each line.")
    only_listed: bool = Field(False, description="Read every word as an entry of the lexicon, even a clear one.")
    language_model: bool = Field(True, description="Let word frequencies settle doubtful letters.")
