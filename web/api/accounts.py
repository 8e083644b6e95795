"""Logging in and out, and what an admin may see of accounts. Accounts are made on the command line."""

import datetime as dt
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response
from pydantic import Field

from ...store.accounts import credentials, users
from ...store.accounts.tables import Role
from ..access import ADMINS, COOKIE, Person, TheStore, Viewer, csrf_token
from .common import PAGE_SIZE, After, Body, Id, Limit, Line, Listing, listing

router = APIRouter(tags=["Accounts"])
door = APIRouter(tags=["Accounts"])  # needs no login


class Password(Body):
    name: Line
    password: str = Field(max_length=users.LONGEST_PASSWORD)


@dataclass(frozen=True)
class LoggedIn:
    csrf_token: str


@dataclass(frozen=True)
class TokenView:
    id: int
    purpose: str
    created_at: dt.datetime


@dataclass(frozen=True)
class AccountView:
    id: int
    name: str
    role: Role
    tokens: list[TokenView]


@door.post("/session")
def log_in(store: TheStore, given: Password, request: Request, response: Response) -> LoggedIn:
    """Log a browser in. Send the token that comes back as `X-CSRF-Token` with every change."""
    secret = credentials.log_in(store, given.name, given.password, request.client.host if request.client else "")
    response.set_cookie(COOKIE, secret, httponly=True, samesite="lax", secure=request.url.scheme == "https")
    return LoggedIn(csrf_token(secret))


@router.get("/session")
def who_am_i(person: Viewer) -> Person:
    """The name and role under which this request is taken."""
    return person


@router.delete("/session", status_code=204)
def log_out(store: TheStore, request: Request, response: Response) -> None:
    """End this browser's login."""
    with store.write() as session:
        credentials.log_out(session, request.cookies.get(COOKIE, ""))
    response.delete_cookie(COOKIE)


@router.get("/accounts", dependencies=[ADMINS])
def list_accounts(store: TheStore, after: After = 0, limit: Limit = PAGE_SIZE) -> Listing[AccountView]:
    """The accounts with their API tokens. For admins."""
    with store.read() as session:
        accounts = sorted((a for a in users.list_accounts(session) if a.id > after), key=lambda a: a.id)
        views = {account.id: AccountView(account.id, account.name, Role(account.role), []) for account in accounts}
        for token, account in credentials.list_tokens(session):
            if account.id in views:
                views[account.id].tokens.append(TokenView(token.id, token.purpose, token.created_at))
    return listing(list(views.values()), limit, lambda view: view.id)


@router.delete("/tokens/{token_id}", status_code=204, dependencies=[ADMINS])
def revoke_token(store: TheStore, token_id: Id) -> None:
    """Revoke an API token at once. For admins."""
    with store.write() as session:
        credentials.revoke_token(session, token_id)
