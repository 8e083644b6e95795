"""A batch on disk: its pages, and what its name and batch.toml say about it."""

import datetime as dt
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field, ValidationError, field_validator

from .copies import Capture, choose_masters
from .descriptions import VolumeDescription
from .errors import BadInput
from .folders import (
    BATCH_SETTINGS,
    FORMAT_NAMES,
    captures,
    is_image,
    is_named,
    is_unreadable,
    natural_key,
    page_key,
    visible_files,
)
from .limits import MAX_FILES_PER_BATCH
from .typed_files import explain, read_toml

if TYPE_CHECKING:
    from .images import PageFile
    from .likeness import PageLook

log = logging.getLogger(__name__)

SHARED_FACTS = {"title", "language"}  # what a folder that holds batches may say of them all
NAME_PATTERN = r"(?P<title>.+)_(?P<first_date>\d{8})_(?P<last_date>\d{8})_(?P<issues>\d+)"


class BatchFacts(VolumeDescription):
    """What people have said about a batch. Anything may be unknown."""

    title: str | None = Field(None, description="The newspaper's or volume's title.")
    issues: int | None = Field(None, ge=1, description="How many issues the bundle holds.")
    first_date: dt.date | None = Field(None, description="The date of the bundle's first issue.")
    last_date: dt.date | None = Field(None, description="The date of its last issue.")
    language: str | None = Field(None, description="A BCP 47 tag, in place of the line's.")
    location: str | None = Field(None, description="Where a shelf pass was made. The default is the batch's name.")
    shelfmark: str | None = Field(None, description="The shelfmark of the copy that was scanned.")
    barcode: str | None = Field(None, description="That copy's barcode or other identifier.")
    record_id: str | None = Field(None, description="The control number of the copy's catalogue record.")

    @field_validator("first_date", "last_date", mode="before")
    @classmethod
    def _is_a_date(cls, written: object) -> object:
        """Pydantic would take 19200102 for a count of seconds."""
        if isinstance(written, str | int):
            try:
                return dt.datetime.fromisoformat(str(written).strip()).date()
            except ValueError as error:
                raise ValueError(f"{written} is not a date in the form 1920-01-31") from error
        return written

    @field_validator("title", "location", "shelfmark", "barcode", "record_id", mode="before")
    @classmethod
    def _keeps_its_digits(cls, written: object) -> object:
        if isinstance(written, float):  # 641.50 has become 641.5 by now
            raise ValueError("put it in quotes, so that every digit is kept")
        return written


def batch_facts(path: Path, name_pattern: str = NAME_PATTERN, above: Sequence[Path] = ()) -> BatchFacts:
    """The facts in a batch's name, overridden by those in its batch.toml. The folders `above` it give defaults."""
    facts = batch_facts(above[0], name_pattern, above[1:]).model_dump(include=SHARED_FACTS) if above else {}
    facts |= _named_facts(page_key(path.name) if is_image(path.name) else path.resolve().name, name_pattern)
    written = [file for file in path.iterdir() if is_named(file.name, BATCH_SETTINGS)] if path.is_dir() else []
    if len(written) > 1:
        raise BadInput(f"{path.name} has both {' and '.join(sorted(file.name for file in written))}. Keep one.")
    stated, file = read_toml(written[0]) if written else {}, f"{path.name}/{BATCH_SETTINGS}"
    try:
        known = BatchFacts.model_validate(facts | stated)
    except ValidationError as error:
        raise BadInput(f"{file}: {explain(error, BatchFacts.model_fields)}") from error
    first, last = known.first_date, known.last_date
    if first and last and last < first and stated.keys() & {"first_date", "last_date"}:
        raise BadInput(f"{file}: the last date, {last}, is before the first, {first}. Correct one of them.")
    return known


def _named_facts(name: str, pattern: str) -> dict[str, Any]:
    match = re.fullmatch(pattern, name)
    facts: dict[str, Any] = {}
    for key, text in (match.groupdict() if match else {}).items():
        with suppress(ValueError):  # a name that only looks like the pattern says nothing
            facts[key] = getattr(BatchFacts.model_validate({key: text}), key)
    return facts


def batch_pages(path: Path) -> list[PageFile]:
    """The pages of a folder, PDF or multi-page TIFF, in order, without lesser copies and covers."""
    from .images import PageFile, pages_of  # NumPy and Pillow would slow the commands that decode nothing

    if not path.is_dir():
        return pages_of(path)
    found = (name for name, _ in visible_files(path) if is_image(name) or is_unreadable(name))
    names = captures(list(islice(found, MAX_FILES_PER_BATCH + 1)))
    if not names:
        raise BadInput(f"{path} holds no {FORMAT_NAMES} files.")
    if len(names) > MAX_FILES_PER_BATCH:
        raise BadInput(f"{path} has more than {MAX_FILES_PER_BATCH:,} files. Divide it.")
    pages = {name: pages_of(path / name) for name in sorted(names, key=natural_key)}

    @cache
    def look(name: str, index: int) -> PageLook:
        from .likeness import PageLook

        return PageLook(PageFile(path / name, index))

    choice = choose_masters([Capture(name, (path / name).stat().st_size, len(pages[name])) for name in pages], look)
    for doubt in choice.doubts.values():
        log.warning("%s: %s", path.name, doubt.partition(". ")[0])
    return [page for name in pages if name not in choice.spare for page in pages[name]]
