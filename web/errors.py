"""Errors as JSON for the API and as a page for people."""

from collections.abc import Mapping
from http import HTTPStatus
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ..core.errors import BadInput, Conflict, FoliolineError, NotFound
from ..store.accounts.credentials import ATTEMPT_MINUTES, NotLoggedIn, TooManyAttempts
from ..store.database import OUTAGES
from . import guard
from .access import Forbidden
from .api.uploads import TooLarge
from .rendering import render

# The first that fits. Anything else that is known is something unavailable.
STATUSES = {
    NotLoggedIn: 401,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    TooLarge: 413,
    BadInput: 422,
    TooManyAttempts: 429,
}
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": str(ATTEMPT_MINUTES * 60)}}


def answer_errors(app: FastAPI) -> None:
    for kind in (FoliolineError, RequestValidationError, HTTPException, ClientDisconnect, *OUTAGES, Exception):
        app.add_exception_handler(kind, _answer)


def _answer(request: Request, error: Exception) -> Response:
    status, message, headers = _explained(error)
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status, headers)
    if status == HTTPStatus.UNAUTHORIZED:
        wanted = request.url.path + (f"?{request.url.query}" if request.url.query else "")
        return RedirectResponse(f"/login?{urlencode({'next': wanted})}", HTTPStatus.SEE_OTHER)
    return render(request, "error.html", status, heading=HTTPStatus(status).phrase, message=message)


def _explained(error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    match error:
        case FoliolineError():
            status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 503)
            return status, str(error), HEADERS.get(status)
        case RequestValidationError():
            problems = (f"{'.'.join(map(str, p['loc'][1:] or p['loc']))}: {p['msg']}." for p in error.errors())
            return 422, " ".join(problems).encode(errors="replace").decode(), None
        case HTTPException():
            return (
                error.status_code,
                "There is nothing at this address." if error.status_code == 404 else error.detail,
                error.headers,
            )
        case ClientDisconnect():
            return 400, "The upload was broken off. Send it again.", None
    if isinstance(error, OUTAGES):
        return 503, "The database cannot be used just now. Try again in a moment.", None
    # This one is answered outside the guard, and is then raised again for the log.
    return 500, "Something went wrong in the desk. Its log has the details.", guard.HEADERS
