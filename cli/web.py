"""Commands for the review desk and its accounts."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from .groups import app, group
from .home import open_store
from .output import say, table, warn

users = group("users", "Manage who may use the review desk and its API.")

Name = Annotated[str, typer.Argument(metavar="NAME")]
# The store's own enum would bring SQLAlchemy into --help.
RoleName = StrEnum("RoleName", ["viewer", "reviewer", "admin"])


@app.command()
def serve(
    host: Annotated[str | None, typer.Option(help="Default: the setting web.host, 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: the setting web.port, 8750.")] = None,
) -> None:
    """Serve the review desk and its API alone. `run` serves them too."""
    from ..web import server

    store = open_store()
    given = {name: value for name, value in (("host", host), ("port", port)) if value is not None}
    server.serve(store, store.settings.web.model_copy(update=given))


def _ask_password() -> str:
    """Never an option, since other users can read a command line."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")


@users.command()
def add(
    name: Name,
    role: Annotated[RoleName, typer.Option(case_sensitive=False, help="What the account may do.")] = RoleName.reviewer,
    robot: Annotated[bool, typer.Option("--robot", help="Give it no password, and print an API token.")] = False,
) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    from ..store.accounts.tables import Role
    from ..store.accounts.users import add_account

    password = None if robot else _ask_password()
    with open_store().write() as session:
        account = add_account(session, name, Role(role), password)
    warn(f"Added {account.name} as {role}. The desk asks everybody to log in while there are accounts.")
    if robot:
        token(name, "robot")


@users.command("list")
def list_users() -> None:
    """List the accounts."""
    from ..store.accounts.users import list_accounts

    with open_store().read() as session:
        rows = [(a.name, a.role, "yes" if a.password_hash else "no") for a in list_accounts(session)]
    table(None, ["name", "role", "password"], rows)


@users.command()
def password(name: Name) -> None:
    """Set a new password, and log the account out everywhere."""
    from ..store.accounts.users import find_account, set_password

    chosen = _ask_password()
    with open_store().write() as session:
        set_password(session, find_account(session, name), chosen)


@users.command("role")
def set_role(name: Name, role: Annotated[RoleName, typer.Argument(case_sensitive=False)]) -> None:
    """Change what an account may do."""
    from ..store.accounts.tables import Role
    from ..store.accounts.users import find_account

    with open_store().write() as session:
        find_account(session, name).role = Role(role)


@users.command()
def remove(name: Name) -> None:
    """Remove an account with its logins and tokens. Its decisions keep its name."""
    from ..store.accounts.users import find_account, has_accounts

    with open_store().write() as session:
        session.delete(find_account(session, name))
        if not has_accounts(session):
            warn("That was the last account. Whoever can use this host is now an admin at the desk without logging in.")


@users.command()
def token(name: Name, purpose: Annotated[str, typer.Option(help="A note on what it is for.")] = "") -> None:
    """Print a new API token with the account's role. It cannot be shown again."""
    from ..store.accounts.credentials import issue_token
    from ..store.accounts.users import find_account

    with open_store().write() as session:
        secret = issue_token(session, find_account(session, name), purpose)
    say(secret)


@users.command()
def tokens() -> None:
    """List the API tokens."""
    from ..store.accounts.credentials import list_tokens

    with open_store().read() as session:
        rows = [(t.id, account.name, t.purpose, f"{t.created_at:%Y-%m-%d}") for t, account in list_tokens(session)]
    table(None, ["id", "account", "purpose", "created"], rows)


@users.command()
def revoke(token_id: Annotated[int, typer.Argument(metavar="ID", min=1, max=2**31 - 1)]) -> None:
    """Revoke an API token at once, by its id in `users tokens`."""
    from ..store.accounts.credentials import revoke_token

    with open_store().write() as session:
        revoke_token(session, token_id)
