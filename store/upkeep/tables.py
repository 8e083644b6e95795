"""What `train` has made."""

import datetime as dt

from sqlmodel import Field, SQLModel

from ..tables import now


class TrainedFile(SQLModel, table=True):
    """A file of the homes' `trained` folder. It is kept here so that every host gets it."""

    __tablename__ = "trained_file"

    name: str = Field(primary_key=True)
    sha256: str | None  # this and `data` are None once it has been deleted
    data: bytes | None
    at: dt.datetime = Field(default_factory=now)
