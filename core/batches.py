"""A batch on disk: its pages, and what its name and batch.toml say about it."""

import datetime as dt
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from .errors import BadInput
from .folders import BATCH_SETTINGS, is_image, masters, page_key, visible_files
from .typed_files import explain, read_toml

if TYPE_CHECKING:
    from .images import PageFile

NAME_PATTERN = r"(?P<title>.+)_(?P<first_date>\d{8})_(?P<last_date>\d{8})_(?P<issues>\d+)"


class BatchFacts(BaseModel):
    """What people have said about a batch. Anything may be unknown."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    title: str | None = Field(None, description="The newspaper's or volume's title.")
    issues: int | None = Field(None, ge=1, description="How many issues the bundle holds.")
    first_date: dt.date | None = Field(None, description="The date of the bundle's first issue.")
    last_date: dt.date | None = Field(None, description="The date of its last issue.")
    language: str | None = Field(None, description="A BCP 47 tag, in place of the line's.")
    location: str | None = Field(None, description="Where a shelf pass was made. The default is the batch's name.")
    shelfmark: str | None = Field(None, description="The shelfmark of the copy that was scanned.")
    barcode: str | None = Field(None, description="That copy's barcode or other identifier.")
    record_id: str | None = Field(None, description="The control number of the copy's catalogue record.")


def batch_facts(path: Path, name_pattern: str = NAME_PATTERN) -> BatchFacts:
    """The facts in a batch's name, overridden by those in its batch.toml."""
    facts = _named_facts(page_key(path.name) if is_image(path.name) else path.resolve().name, name_pattern)
    written = next((f for f in path.iterdir() if f.name.lower() == BATCH_SETTINGS), None) if path.is_dir() else None
    if written:
        facts |= read_toml(written)
    try:
        return BatchFacts.model_validate(facts)
    except ValidationError as error:
        raise BadInput(f"{path.name}/{BATCH_SETTINGS}: {explain(error, BatchFacts)}") from error


def _named_facts(name: str, pattern: str) -> dict[str, Any]:
    match = re.fullmatch(pattern, name)
    facts: dict[str, Any] = {}
    for key, text in (match.groupdict() if match else {}).items():
        with suppress(ValueError):  # a name that only looks like the pattern says nothing
            value = dt.date.fromisoformat(text) if text and key.endswith("_date") else text
            facts[key] = getattr(BatchFacts.model_validate({key: value}), key)
    return facts


def batch_pages(path: Path) -> list["PageFile"]:
    """The pages of a folder, PDF or multi-page TIFF, in order."""
    from .images import pages_of  # NumPy and Pillow would slow the commands that decode nothing

    files = [path / name for name in masters(name for name, _ in visible_files(path))] if path.is_dir() else [path]
    if not files:
        raise BadInput(f"{path} holds no TIFF, JPEG 2000, JPEG, PNG or PDF files.")
    return [page for file in files for page in pages_of(file)]
