"""What each line did lately."""

from sqlalchemy import Double
from sqlmodel import Field, SQLModel


class Activity(SQLModel, table=True):
    """One minute of a line's work. An hour later the row is used again, so the table never grows."""

    line: str = Field(primary_key=True)
    slot: int = Field(primary_key=True)  # the minute of the hour
    minute: int  # since 1970
    files: int  # that arrived
    pages: float = Field(sa_type=Double)  # analysed; each of a page's steps counts for its share
