"""`python -m folioline.migrations "Add a column"` drafts the next migration from the changed tables."""

import sys
import tempfile
from pathlib import Path

from alembic import command

from ..core.settings import Settings
from ..store.store import Store
from . import configuration, migrate, revisions

with tempfile.TemporaryDirectory() as home:
    store = Store(Settings(home=Path(home)).model_copy(update={"home": Path(home), "database_url": None}))
    migrate(store)
    with store.write() as session:
        following = f"{int(revisions()[-1]) + 1:04}"
        command.revision(configuration(session.connection()), sys.argv[1], autogenerate=True, rev_id=following)
