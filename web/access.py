"""Who is asking, and what they may do."""

import getpass
import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from ..core.errors import FoliolineError
from ..store.accounts.credentials import NotLoggedIn, account_of_login, account_of_token
from ..store.accounts.tables import Role
from ..store.accounts.users import has_accounts
from ..store.store import Store
from .address import is_loopback
from .guard import SAFE_METHODS

COOKIE = "folioline_login"
CSRF_HEADER = "X-CSRF-Token"
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class Forbidden(FoliolineError):
    """The person is known, but may not do this."""


@dataclass(frozen=True)
class Person:
    name: str
    role: Role
    csrf_token: str | None = None  # only a browser's login has one

    def may(self, role: str) -> bool:
        return self.role.includes(Role(role))


async def _the_store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


TheStore = Annotated[Store, Depends(_the_store)]
_bearer = HTTPBearer(auto_error=False, description="From `folioline users token`. Needed once there are accounts.")


def identify(
    request: Request, store: TheStore, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Person:
    request.state.person = person = _by_token(store, bearer.credentials) if bearer else _by_login(store, request)
    return person


def _by_token(store: Store, secret: str) -> Person:
    with store.read() as session:
        if account := account_of_token(session, secret):
            return Person(account.name, Role(account.role))
    raise NotLoggedIn("The token is wrong or has been revoked. `folioline users token` makes a new one.")


def _by_login(store: Store, request: Request) -> Person:
    secret = request.cookies.get(COOKIE, "")
    with store.read() as session:
        account = account_of_login(session, secret) if secret else None
        if not account and _is_local(request) and not has_accounts(session):
            return Person(getpass.getuser(), Role.ADMIN)
    if not account:
        raise NotLoggedIn("Log in, or send an API token as `Authorization: Bearer TOKEN`.")
    token, sent = csrf_token(secret), request.headers.get(CSRF_HEADER, "")
    if request.method not in SAFE_METHODS and not hmac.compare_digest(token.encode(), sent.encode()):
        raise Forbidden(f"The request lacks this login's {CSRF_HEADER}. Reload the page.")
    return Person(account.name, Role(account.role), token)


def csrf_token(secret: str) -> str:
    return hmac.digest(secret.encode(), b"csrf", "sha256").hex()


def _is_local(request: Request) -> bool:
    """Checked on every request, since the last account can be removed while the desk listens on a network."""
    forwarded = any(header in request.headers for header in PROXY_HEADERS)
    named = is_loopback(request.url.hostname or "")
    return request.client is not None and is_loopback(request.client.host) and named and not forwarded


def _at_least(role: Role) -> Callable[[Person], Awaitable[Person]]:
    async def check(person: Annotated[Person, Depends(identify)]) -> Person:
        if not person.may(role):
            raise Forbidden(f"This takes the role {role}, and {person.name} has {person.role}. Ask an admin.")
        return person

    return check


REVIEWERS = Depends(_at_least(Role.REVIEWER))
ADMINS = Depends(_at_least(Role.ADMIN))
Viewer = Annotated[Person, Depends(identify)]
Reviewer = Annotated[Person, REVIEWERS]
