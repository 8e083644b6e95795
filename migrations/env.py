"""Alembic runs this file by its path, hence the absolute import."""

from typing import Any, Literal

from alembic import context

from folioline.store.schema import all_tables


def is_declared(name: str | None, kind: str, _: object) -> bool:
    """The search index is built differently on each database, by its own migration."""
    return name != "search" and "page_text_search" not in (name or "")


def plain_type(kind: str, item: Any, _: object) -> str | Literal[False]:
    """Keep SQLModel's own types out of migrations, which must never change."""
    names = {"AutoString": "sa.String()", "UTCDateTime": "sa.DateTime(timezone=True)"}
    return names.get(type(item).__name__, False) if kind == "type" else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=all_tables(),
    include_name=is_declared,
    render_item=plain_type,
    render_as_batch=True,
)
context.run_migrations()
