"""Settings for finding and matching stamps."""

from typing import Self

from pydantic import Field, model_validator

from .section import Section


class StampSettings(Section):
    find: float = Field(
        default=0.5, gt=0, lt=1, description="The confidence from which a mark on a page counts as a stamp."
    )
    accept: float = Field(
        default=0.9, gt=0.5, le=1, description="The score from which a match is accepted without asking."
    )
    ask: float = Field(
        default=0.1, ge=0, le=1, description="The score below which a stamp is called not in the catalogue."
    )
    own_names: tuple[str, ...] = Field(
        default=(),
        description="Owners that are this library itself, besides `delivery.institution`. They are no former owners.",
    )

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.ask > self.accept:
            raise ValueError("ask must not be above accept")
        return self
