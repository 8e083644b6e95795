"""Settings for splitting bundles."""

from pydantic import Field

from .section import Section


class PageSettings(Section):
    least_confidence: float = Field(
        0.97, ge=0, le=1, description="A bundle whose split is less sure than this is held for review; 1 holds all."
    )
    read_doubtful: bool = Field(True, description="Read the tops of doubtful pages before choosing the fronts.")
