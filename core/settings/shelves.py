"""Settings for shelf photos."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ..call_numbers import Scheme
from ..results.shelves import Defect
from .section import Place, Section


class BlankSheet(Section):
    """A sheet of blank labels. The defaults are those of a common A4 sheet with 40."""

    page_width: float = Field(210, gt=0, le=1000, description="The sheet's width in millimetres.")
    page_height: float = Field(297, gt=0, le=1000, description="The sheet's height in millimetres.")
    width: float = Field(45.7, ge=10, description="A label's width in millimetres.")
    height: float = Field(25.4, ge=10, description="A label's height in millimetres.")
    gap_across: float = Field(2.6, ge=0, description="Millimetres between two columns of labels.")
    gap_down: float = Field(0, ge=0, description="Millimetres between two rows of labels.")
    columns: int = Field(4, ge=1, description="Labels across the sheet. The grid is centred on it.")
    rows: int = Field(10, ge=1, description="Labels down the sheet.")

    @model_validator(mode="after")
    def _fits_its_sheet(self) -> Self:
        across = self.columns * (self.width + self.gap_across) - self.gap_across
        down = self.rows * (self.height + self.gap_down) - self.gap_down
        if across > self.page_width + 0.5 or down > self.page_height + 0.5:
            raise ValueError(f"the labels take {across:.0f} by {down:.0f} mm, which is more than the sheet")
        return self


class ShelfSettings(Section):
    scheme: Scheme | None = Field(
        None, description="The call-number scheme, where a line names none. Default: guessed."
    )
    flag_age: Literal["slight", "severe"] = Field("severe", description="The age from which a label is flagged.")
    flag_defects: tuple[Defect, ...] = Field(("torn", "faded", "no label"), description="The defects that are flagged.")
    font: Place | None = Field(None, description="A TrueType font for lists and labels, beyond Latin-1 and CJK.")
    stock: BlankSheet = BlankSheet()
