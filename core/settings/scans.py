"""How a line checks and corrects its scans."""

from typing import Literal

from pydantic import Field

from .section import Section

Remedy = Literal["turn", "deskew", "unmirror", "invert", "split", "crop"]


class ScanSettings(Section):
    corrections: tuple[Remedy, ...] = Field(
        default=("turn", "deskew", "unmirror", "invert", "split"),
        description="What is put right without asking. Add `crop` to cut away the scanner's bed.",
    )
    least_dpi: int | None = Field(default=None, gt=0, description="A scan that states a lower resolution is a fault.")
