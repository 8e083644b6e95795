"""Puts the desk together."""

from fastapi import FastAPI

from ..core.settings.web import WebSettings
from ..store.store import Store


def create_app(store: Store, web: WebSettings) -> FastAPI:
    return FastAPI(docs_url=None, redoc_url=None)
