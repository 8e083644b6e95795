"""Fills the templates. Everything that they print is escaped."""

import datetime as dt
import hashlib
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

FOLDER = Path(__file__).parent
STATIC = FOLDER / "static"


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    def link(**changes: object) -> str:
        """This page with some of its query changed."""
        kept = [(name, value) for name, value in request.query_params.multi_items() if name not in changes]
        return f"?{urlencode(kept + [(name, str(value)) for name, value in changes.items() if value is not None])}"

    state = request.scope.get("state", {})
    shared = {"person": state.get("person"), "waiting": state.get("waiting"), "query": request.query_params}
    return HTMLResponse(_environment().get_template(template).render(link=link, **shared, **values), status)


@cache
def static_folder() -> str:
    """Where the style and scripts are served. It changes with them, so browsers may keep them for good."""
    contents = b"".join(file.read_bytes() for file in sorted(STATIC.iterdir()))
    return f"/static/{hashlib.sha256(contents).hexdigest()[:12]}"


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def with_code(text: str) -> Markup:
    """For our own descriptions, which put names in backticks."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if place % 2 else part for place, part in parts)


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 1:
        return "under 1 min"
    if minutes < 90:
        return f"{minutes} min"
    return f"{minutes / 60:.0f} h" if minutes < 48 * 60 else f"{minutes / 1440:.0f} days"


def moment(at: dt.datetime) -> str:
    """In the server's time zone, which is the library's."""
    return f"{at.astimezone():%Y-%m-%d %H:%M}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals["static"] = static_folder()
    environment.filters.update(
        counted=counted, with_code=with_code, duration=duration, moment=moment, percent="{:.0%}".format
    )
    return environment
