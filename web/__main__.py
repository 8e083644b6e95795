"""The desk as a child of `folioline run`."""

import sys

from ..core.errors import FoliolineError
from ..core.logs import start_logging
from ..core.processes import die_with_supervisor
from ..core.settings import load_settings
from ..store.store import Store
from .server import serve

die_with_supervisor()
start_logging()
try:
    settings = load_settings()
    serve(Store(settings), settings.web)
except FoliolineError as error:
    sys.exit(str(error))
