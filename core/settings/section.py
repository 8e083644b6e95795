"""What every group of settings has in common."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


def _names_a_place(written: object) -> object:
    if isinstance(written, str):
        if not written.strip():  # it would mean the home itself
            raise ValueError("is empty; give a path, or leave the setting out")
        if written.lower().startswith("s3:"):
            raise ValueError("must be a folder; deliveries go to S3 by the section [delivery.bucket]")
        if any(letter < " " for letter in written):  # as in "scans\new"
            raise ValueError("has a backslash within double quotes; write / between folders")
        try:
            Path(written).expanduser()
        except RuntimeError as error:
            raise ValueError("starts with ~ and no user's name; write ~/ for your own folder") from error
    return written


Place = Annotated[Path, BeforeValidator(_names_a_place)]  # of a file or folder
