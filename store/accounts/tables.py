"""Accounts. Passwords and secrets are stored only as hashes."""

import datetime as dt
from enum import StrEnum

from sqlmodel import AutoString, Field

from ..tables import NEVER_REUSE_IDS, Row, now


class Role(StrEnum):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer"  # looks and searches
    REVIEWER = "reviewer"  # decides, uploads and retries
    ADMIN = "admin"  # pauses lines, sees accounts and revokes tokens

    def includes(self, other: Role) -> bool:
        return list(Role).index(self) >= list(Role).index(other)


class Account(Row, table=True):
    __table_args__ = (NEVER_REUSE_IDS,)

    name: str = Field(unique=True)
    role: Role = Field(sa_type=AutoString)
    password_hash: str | None = None  # a robot has none, and uses tokens only
    created_at: dt.datetime = Field(default_factory=now)


class Login(Row, table=True):
    """A browser's session."""

    account_id: int = Field(foreign_key="account.id", ondelete="CASCADE", index=True)
    digest: str = Field(unique=True)
    expires_at: dt.datetime


class Token(Row, table=True):
    """A program's key to the API."""

    __table_args__ = (NEVER_REUSE_IDS,)

    account_id: int = Field(foreign_key="account.id", ondelete="CASCADE", index=True)
    digest: str = Field(unique=True)
    purpose: str = ""
    created_at: dt.datetime = Field(default_factory=now)


class LoginAttempt(Row, table=True):
    """A recent attempt that has not succeeded."""

    __tablename__ = "login_attempt"

    name: str = Field(index=True)
    address: str = Field(index=True)
    at: dt.datetime = Field(default_factory=now)
