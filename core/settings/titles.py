"""What the library knows of a newspaper, whichever bundle its issues come in."""

import datetime as dt
import re
import unicodedata
from collections.abc import Mapping
from typing import Annotated, get_args

from langcodes import tag_is_valid
from pydantic import AfterValidator, Field, field_validator

from ..descriptions import Description
from .lines import Weekday
from .section import Section


class EarlierName(Section):
    name: str = Field(min_length=1, description="What the newspaper was called.")
    until: dt.date = Field(description="The last day on which it had that name.")


class NewspaperTitle(Description):
    name: str = Field(min_length=1, description="The newspaper's latest name.")
    earlier_names: tuple[EarlierName, ...] = Field((), description="Its names before that.")
    lines: tuple[str, ...] = Field((), description="The lines whose bundles belong to it if they name no title.")
    language: str | None = Field(None, description="A BCP 47 tag, in place of the line's.")
    weekdays: tuple[Weekday, ...] = Field((), description="The days on which it appeared, in place of the line's.")
    editions: tuple[str, ...] = Field((), description="The names of its daily editions, the earliest first.")
    first_date: dt.date | None = Field(None, description="The day of its first issue, from which its calendar runs.")
    last_date: dt.date | None = Field(None, description="The day of its last issue.")
    record_id: str | None = Field(None, description="The control number of its catalogue record.")

    @property
    def names(self) -> list[str]:
        return [self.name, *(earlier.name for earlier in self.earlier_names)]

    def name_on(self, date: str | None) -> str:
        """`date` is an issue's, and may give only a month or a year."""
        then = [earlier for earlier in self.earlier_names if date and date <= earlier.until.isoformat()]
        return min(then, key=lambda earlier: earlier.until).name if then else self.name

    @field_validator("language")
    @classmethod
    def _is_a_tag(cls, tag: str | None) -> str | None:
        if tag and not tag_is_valid(tag):
            raise ValueError(f"{tag} is not a language tag such as fr or de-Latf")
        return tag


def comparable_name(name: str) -> str:
    """Folder names write a title in any case, and with any sign between its words."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).casefold()))


def title_code(titles: Mapping[str, NewspaperTitle], stated: str | None, line: str) -> str | None:
    """The key in the settings of the title that a bundle names by that key or by any of its names."""
    if not stated:
        return next((code for code, title in titles.items() if line in title.lines), None)
    wanted = comparable_name(stated)
    return next((code for code, title in titles.items() if wanted in map(comparable_name, [code, *title.names])), None)


def weekday_numbers(weekdays: tuple[Weekday, ...]) -> tuple[int, ...]:
    """Monday is 0."""
    return tuple(get_args(Weekday).index(day) for day in weekdays)


def _told_apart(titles: dict[str, NewspaperTitle]) -> dict[str, NewspaperTitle]:
    for code, title in titles.items():
        claims = [*((name, "") for name in (code, *title.names)), *((None, line) for line in title.lines)]
        for name, line in claims:
            if (other := title_code(titles, name, line)) != code:
                raise ValueError(f"{other} and {code} both claim {name or f'the line {line}'}; keep it for one")
    return titles


Titles = Annotated[dict[str, NewspaperTitle], AfterValidator(_told_apart)]
