"""Puts the desk together."""

from importlib.metadata import version
from os import PathLike, stat_result

from fastapi import Depends, FastAPI, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from ..core.settings.web import WebSettings
from ..store.store import Store
from . import pages
from .access import identify
from .api import (
    accounts,
    batches,
    bundles,
    catalogue,
    decisions,
    images,
    lookup,
    overview,
    scans,
    shelf_lists,
    shelves,
    stamps,
    text,
    titles,
    uploads,
)
from .api.common import Failure
from .errors import answer_errors
from .guard import Guard
from .rendering import STATIC, static_folder

MAX_JSON_BYTES = 100_000
ABOUT = """All that the review desk shows and does.
A list gives `items` and `next`: pass `next` as `after` for the following ones.
A decision takes `seen`, the `version` that was shown, and is refused with 409 if somebody has decided since.
Boxes are [x, y, width, height] in pixels of the upright page."""


class KeptFiles(StaticFiles):
    def file_response(
        self, full_path: str | PathLike[str], stat_result: stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        response = super().file_response(full_path, stat_result, scope, status_code)
        response.headers["Cache-Control"] = images.KEEP
        return response


def create_app(store: Store, web: WebSettings) -> FastAPI:
    app = FastAPI(
        title="Folioline",
        description=ABOUT,
        version=version("folioline"),
        docs_url=None,  # FastAPI's own pages load their scripts from other hosts
        redoc_url=None,
        max_body_size=MAX_JSON_BYTES,
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"model": Failure, "description": "Refused, with the cause and the next step."}},
        telemetry={
            "auto_configure": False,
            "tracing": False,
            "metrics": False,
            "logs": False,
            "operation_spans": False,
        },
    )
    app.state.store = store
    known = [Depends(identify)]
    for module in (overview, batches, uploads, bundles, shelves, stamps, lookup, catalogue, text, images, accounts):
        app.include_router(module.router, prefix="/api", dependencies=known)
    app.include_router(titles.router, prefix="/api", dependencies=known)
    app.include_router(shelf_lists.router, prefix="/api", dependencies=known)
    app.include_router(decisions.router, prefix="/api", dependencies=known)
    app.include_router(accounts.door, prefix="/api")
    app.include_router(pages.router, include_in_schema=False, dependencies=known)
    app.include_router(scans.router, prefix="/api", dependencies=known)
    app.include_router(pages.door, include_in_schema=False)
    app.mount(static_folder(), KeptFiles(directory=STATIC))
    answer_errors(app)
    app.add_middleware(Guard, web=web)
    return app
