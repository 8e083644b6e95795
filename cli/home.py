"""Opens the home, and creates a default one where there is none."""

import getpass
from functools import cache
from typing import TYPE_CHECKING, get_args

from ..core.errors import BadSettings

if TYPE_CHECKING:
    from ..core.settings import Settings
    from ..store.store import Store

PREFACE = """\
# Folioline's settings. `folioline settings` lists them all; FOLIOLINE_* variables override this file.

# For production, name both servers:
# database_url = "postgresql://folioline:PASSWORD@localhost/folioline"
# broker_url = "amqp://folioline:PASSWORD@localhost//"

# A line is a watched folder: inbox/<name> in this home, unless it has `inbox = "/some/folder"`.
"""


@cache
def settings() -> Settings:
    """The settings, without touching the home."""
    from ..core.settings import load_settings

    return load_settings()


@cache
def open_store() -> Store:
    from ..migrations import migrate
    from ..store.store import Store

    create_home(settings())
    store = Store(settings())
    migrate(store)
    return store


def create_home(settings: Settings) -> None:
    from ..core.settings import SETTINGS_FILE
    from ..core.steps import Kind

    file = settings.home / SETTINGS_FILE
    try:
        if not file.exists():
            settings.home.mkdir(parents=True, exist_ok=True)
            lines = "".join(f'\n[lines.{kind}]\nkind = "{kind}"\n' for kind in get_args(Kind))
            file.touch(mode=0o640)  # it may come to hold passwords
            file.write_text(PREFACE + lines, encoding="utf-8")
            (settings.home / "outbox").mkdir(exist_ok=True)
        # A folder that the settings name may be a share that is not mounted, so it is never created.
        for name in (name for name, line in settings.lines.items() if not line.inbox):
            if not settings.inbox(name).is_symlink():
                settings.inbox(name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadSettings(f"{error.filename} cannot be created: {error.strerror}. Name another --home.") from error


def person() -> str:
    """Who is recorded for a decision made on the command line."""
    return getpass.getuser()
