"""Every table, gathered for migrations and for copying a database."""

from importlib import import_module
from pathlib import Path

from sqlalchemy import MetaData

from .tables import Row


def all_tables() -> MetaData:
    for module in sorted(Path(__file__).parent.glob("*/tables.py")):
        import_module(f".{module.parent.name}.tables", __package__)
    return Row.metadata
