"""What a catalogue says about a volume or a newspaper."""

from typing import Literal

from langcodes import Language
from pydantic import BaseModel, ConfigDict, Field

Direction = Literal["left-to-right", "right-to-left"]
RIGHT_TO_LEFT_SCRIPTS = ("Arab", "Aran", "Hebr", "Syrc", "Thaa", "Nkoo", "Adlm", "Samr", "Mand")


class Description(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    place: str | None = Field(None, description="The place of publication.")
    publisher: str | None = Field(None, description="The publisher or printer.")
    identifiers: dict[str, str] = Field({}, description="Identifiers by type, such as `zdb`, `issn` or `vd17`.")
    direction: Direction | None = Field(None, description="How the pages turn. The default follows the language.")


def is_right_to_left(language: str | None) -> bool:
    return bool(language and Language.get(language).maximize().script in RIGHT_TO_LEFT_SCRIPTS)
