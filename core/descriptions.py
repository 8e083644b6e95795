"""What a catalogue says about a volume or a newspaper."""

import operator
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator

Direction = Literal["left-to-right", "right-to-left"]
RIGHT_TO_LEFT_SCRIPTS = ("Arab", "Aran", "Hebr", "Syrc", "Thaa", "Nkoo", "Adlm", "Samr", "Mand")


class Description(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    subtitle: str | None = Field(None, description="The rest of the title.")
    place: str | None = Field(None, description="The place of publication.")
    publisher: str | None = Field(None, description="The publisher or printer.")
    identifiers: dict[str, str] = Field(
        {}, exclude_if=operator.not_, description='Identifiers by type, as in `{ zdb = "1234567-8" }`.'
    )
    record_url: str | None = Field(None, pattern=r"^https?://\S+$", description="The address of its catalogue record.")
    rights: str | None = Field(None, pattern=r"^https?://\S+$", description="In place of `delivery.rights`.")
    direction: Direction | None = Field(None, description="How the pages turn. The default follows the language.")

    @field_validator("identifiers")
    @classmethod
    def _types_in_lower_case(cls, identifiers: dict[str, str]) -> dict[str, str]:
        return {kind.lower(): value.strip() for kind, value in identifiers.items() if value.strip()}

    @classmethod
    def merged(cls, *sources: Description | None) -> Self:
        """For each field, and each type of identifier, the first source that has it counts."""
        given = [source for source in reversed(sources) if source]
        fields = {name: value for source in given for name, value in source if value and name in cls.model_fields}
        return cls(**fields | {"identifiers": {kind: one for s in given for kind, one in s.identifiers.items()}})


class VolumeDescription(Description):
    authors: tuple[str, ...] | None = Field(None, description="The people who wrote it, each as `Family, Given`.")
    corporate_authors: tuple[str, ...] | None = Field(None, description="The bodies that wrote it.")
    year: str | None = Field(None, description="The year in which the volume was published.")
    edition_statement: str | None = Field(None, description="The volume's edition, such as `2nd ed.`.")

    @field_validator("authors", "corporate_authors", mode="before")
    @classmethod
    def _one_needs_no_list(cls, written: object) -> object:
        return (written,) if isinstance(written, str) else written


class CatalogueRecord(VolumeDescription):
    title: str | None = None
    language: str | None = None  # a valid BCP 47 tag
    record_id: str | None = None


def script_of(language: str | None) -> str | None:
    """The one that the tag names, or else the language's usual one."""
    from langcodes import Language

    return Language.get(language).maximize().script if language else None


def is_right_to_left(language: str | None) -> bool:
    return script_of(language) in RIGHT_TO_LEFT_SCRIPTS
