"""Accounts and their passwords."""

import re
import secrets
import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete
from sqlmodel import Session, col, select

from ...core.errors import BadInput, NotFound
from .tables import Account, Login, LoginAttempt, Role

NAME = re.compile(r"\w[\w.@-]{0,63}")
SHORTEST_PASSWORD = 10  # characters
LONGEST_PASSWORD = 1024  # characters

_hasher = PasswordHasher()
_few_at_once = threading.Semaphore(2)  # each check takes 64 MB


def plain_name(name: str) -> str:
    """One spelling per name, since a phone's keyboard capitalises the first letter and adds a space."""
    return unicodedata.normalize("NFKC", name).strip().lower()


def has_accounts(session: Session) -> bool:
    return session.exec(select(Account.id).limit(1)).first() is not None


def list_accounts(session: Session) -> list[Account]:
    return list(session.exec(select(Account).order_by(col(Account.name))))


def account_named(session: Session, name: str) -> Account | None:
    return session.exec(select(Account).where(Account.name == plain_name(name))).first()


def find_account(session: Session, name: str) -> Account:
    if account := account_named(session, name):
        return account
    raise NotFound(f"There is no account named {name}. `folioline users list` lists them.")


def add_account(session: Session, name: str, role: Role, password: str | None) -> Account:
    if not NAME.fullmatch(plain_name(name)):
        raise BadInput(f"{name!r} cannot name an account. Use up to 64 letters, digits and . @ - _ without spaces.")
    if account_named(session, name):
        raise BadInput(f"There is an account named {name} already. `folioline users password` changes its password.")
    account = Account(name=plain_name(name), role=role, password_hash=None if password is None else _hashed(password))
    session.add(account)
    session.flush()
    return account


def set_password(session: Session, account: Account, password: str) -> None:
    """Also ends the account's logins, and lifts a block after too many attempts."""
    account.password_hash = _hashed(password)
    session.exec(delete(Login).where(col(Login.account_id) == account.id))
    session.exec(delete(LoginAttempt).where(col(LoginAttempt.name) == account.name))


def password_matches(account: Account | None, password: str) -> bool:
    """Takes as long for an unknown name as for a known one."""
    stored = account.password_hash if account else None
    try:
        with _few_at_once:
            return _hasher.verify(stored or _decoy(), unicodedata.normalize("NFKC", password)) and bool(stored)
    except VerificationError:
        return False


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise BadInput(f"A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters. Choose another.")
    return _hasher.hash(unicodedata.normalize("NFKC", password))


@cache
def _decoy() -> str:
    return _hasher.hash(secrets.token_hex())
