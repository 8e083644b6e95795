"""Settings of one watched folder."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from ..batches import NAME_PATTERN, BatchFacts
from ..call_numbers import Scheme
from ..errors import BadInput
from ..languages import Tag
from ..receivers import Receiver
from ..steps import BY_KIND, STEPS, Kind, plan
from .scans import ScanSettings
from .section import Place, Section

Format = Literal["mets", "alto", "text", "pdf", "iiif", "bagit", "marc"]
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


class Line(Section):
    kind: Kind = Field(description="What arrives in the folder.")
    inbox: Place | None = Field(None, description="The folder to watch. The default is `inbox/<line>` in the home.")
    skip: tuple[str, ...] = Field((), description="Steps to switch off.")
    language: str | None = Field(None, description="The language of the text, as a BCP 47 tag such as `de-Latf`.")
    name_pattern: str = Field(
        NAME_PATTERN, description="A regular expression for batch names. Its groups are named as in `batch.toml`."
    )
    weekdays: tuple[Weekday, ...] = Field((), description="The days on which the newspaper appeared, where known.")
    scheme: Scheme | None = Field(None, description="The call-number scheme of the shelves.")
    camera: str | None = Field(None, description="The calibrated camera that takes this line's shelf photos.")
    formats: tuple[Format, ...] = Field(("mets", "alto", "text"), description="What a delivery holds.")
    scans: ScanSettings = ScanSettings()
    receiver: Receiver | None = Field(None, description="The system for which the deliveries are laid out.")
    calendar: bool = Field(
        False,
        description="Keep METS and a IIIF collection for each title and year. With `dfg` it is always on.",
    )
    deliver_when_quiet: bool = Field(False, description="Deliver a quiet batch without waiting for `COMPLETE`.")

    @property
    def steps(self) -> list[str]:
        return plan(self.kind, self.skip)

    @property
    def needs_text(self) -> bool:
        return any(STEPS[name].needs_text for name in self.steps)

    @property
    def keeps_calendar(self) -> bool:
        return self.calendar or self.receiver == "dfg"

    @model_validator(mode="after")
    def _can_serve_its_receiver(self) -> Self:
        if self.receiver and "mets" not in self.formats:
            raise ValueError(f"the receiver {self.receiver} needs mets among the formats")
        if self.receiver == "goobi-workflow" and (self.kind != "newspapers" or "split" in self.skip):
            raise ValueError("the receiver goobi-workflow imports newspaper issues only")
        return self

    @field_validator("name_pattern")
    @classmethod
    def _pattern_names_facts(cls, pattern: str) -> str:
        try:
            groups = set(re.compile(pattern).groupindex)
        except re.error as error:
            raise ValueError(f"not a regular expression ({error})") from error
        if unknown := groups - set(BatchFacts.model_fields):
            raise ValueError(f"the group {unknown.pop()} is none of {', '.join(BatchFacts.model_fields)}")
        return pattern

    @model_validator(mode="after")
    def _can_read_its_language(self) -> Self:
        """A line that reads nothing may name any language for its deliveries."""
        if self.needs_text:
            try:
                Tag.parse(self.language)
            except BadInput as error:
                raise ValueError(str(error)) from error
        return self

    @model_validator(mode="after")
    def _skips_own_steps(self) -> Self:
        if unknown := set(self.skip) - set(BY_KIND[self.kind]):
            raise ValueError(f"skip names {unknown.pop()}; a {self.kind} line has {', '.join(BY_KIND[self.kind])}")
        return self
