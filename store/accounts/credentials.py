"""Logins and API tokens, and the limit on guessing passwords."""

import datetime as dt
import hashlib
import secrets

from sqlalchemy import delete
from sqlmodel import Session, col, or_, select

from ...core.errors import FoliolineError, NotFound
from ..store import Store
from ..tables import now
from .tables import Account, Login, LoginAttempt, Token
from .users import account_named, password_matches, plain_name

ATTEMPT_MINUTES = 15
# A stranger who guesses at a name from one address is stopped long before its owner is shut out.
MOST_ATTEMPTS = 5  # for one name from one address
MOST_SPREAD_ATTEMPTS = 25  # for one name from anywhere, or for any names from one address
TOKEN_PREFIX = "folioline_"  # so that secret scanners and people can tell what it is


class NotLoggedIn(FoliolineError):
    """A password, login or token is missing or wrong."""


class TooManyAttempts(FoliolineError):
    """Too many wrong passwords were tried lately."""


def _digest(secret: str) -> str:
    """Secrets are 256 random bits, so a quick hash hides them as well as a slow one."""
    return hashlib.sha256(secret.encode()).hexdigest()


def log_in(store: Store, name: str, password: str, address: str) -> str:
    """Check a password, and return the secret of a new login."""
    name = plain_name(name)
    # The attempt is committed before anything is counted or checked, so guesses sent together all count.
    with store.write() as session:
        session.exec(delete(LoginAttempt).where(col(LoginAttempt.at) < now() - dt.timedelta(minutes=ATTEMPT_MINUTES)))
        session.add(attempt := LoginAttempt(name=name, address=address))
    with store.read() as session:
        blocked, account = _is_blocked(session, name, address), account_named(session, name)
    if blocked:
        with store.write() as session:  # knocking on a closed door does not keep it closed
            session.exec(delete(LoginAttempt).where(col(LoginAttempt.id) == attempt.id))
        raise TooManyAttempts(f"Too many wrong passwords were tried. Wait {ATTEMPT_MINUTES} minutes.")
    if not password_matches(account, password) or account is None:
        raise NotLoggedIn("The name or the password is wrong.")
    secret, lasts = secrets.token_urlsafe(32), dt.timedelta(hours=store.settings.web.session_hours)
    with store.write() as session:
        session.exec(delete(LoginAttempt).where(col(LoginAttempt.name) == name, col(LoginAttempt.address) == address))
        session.exec(delete(Login).where(col(Login.expires_at) < now()))
        session.add(Login(account_id=account.id, digest=_digest(secret), expires_at=now() + lasts))
    return secret


def _is_blocked(session: Session, name: str, address: str) -> bool:
    related = or_(col(LoginAttempt.name) == name, col(LoginAttempt.address) == address)
    attempts = session.exec(select(LoginAttempt.name, LoginAttempt.address).where(related)).all()
    by_name = [place for who, place in attempts if who == name]
    by_address = [who for who, place in attempts if place == address]
    return by_name.count(address) > MOST_ATTEMPTS or max(len(by_name), len(by_address)) > MOST_SPREAD_ATTEMPTS


def log_out(session: Session, secret: str) -> None:
    session.exec(delete(Login).where(col(Login.digest) == _digest(secret)))


def account_of_login(session: Session, secret: str) -> Account | None:
    query = select(Account).join(Login).where(Login.digest == _digest(secret), Login.expires_at > now())
    return session.exec(query).first()


def issue_token(session: Session, account: Account, purpose: str) -> str:
    """The token itself, which cannot be had again."""
    secret = TOKEN_PREFIX + secrets.token_urlsafe(32)
    session.add(Token(account_id=account.id, digest=_digest(secret), purpose=purpose))
    return secret


def list_tokens(session: Session) -> list[tuple[Token, Account]]:
    return list(session.exec(select(Token, Account).join(Account).order_by(col(Token.id))))


def revoke_token(session: Session, token_id: int) -> None:
    if not session.exec(delete(Token).where(col(Token.id) == token_id)).rowcount:
        raise NotFound(f"There is no token {token_id}. `folioline users tokens` lists them.")


def account_of_token(session: Session, secret: str) -> Account | None:
    return session.exec(select(Account).join(Token).where(Token.digest == _digest(secret))).first()
