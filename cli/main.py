"""The entry point."""

import argparse
import atexit
import gc
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import FoliolineError
from ..core.logs import start_logging
from .groups import app
from .output import explained, warn

# Importing a module registers its commands; --help lists them in this order.
COMMANDS = (
    "line",
    "demo",
    "results",
    "scans",
    "newspapers",
    "text",
    "shelves",
    "shelves_catalogue",
    "shelves_lists",
    "shelves_training",
    "stamps",
    "stamp_curation",
    "delivery",
    "decisions",
    "web",
    "doctor",
    "weights",
    "backups",
)
for _name in COMMANDS:
    import_module(f".{_name}", __package__)


@app.callback()
def options(
    home: Annotated[
        Path | None, typer.Option(help="The folder with settings, database and inboxes. Default: FOLIOLINE_HOME.")
    ] = None,
) -> None:
    """Declares --home for the help. `main` has already taken it, so that it may stand anywhere."""


def _skip_last_collection() -> None:
    if "torch" not in sys.modules:  # which would report the objects that are left as a leak
        gc.freeze()


def main() -> None:
    # Collecting among the objects that imports make, on the way in and out, takes a fifth of a short command.
    gc.set_threshold(50_000)
    atexit.register(_skip_last_collection)
    # NumPy's sums are too small to gain from more threads, which would spin on the networks' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--home")
    known, arguments = parser.parse_known_args()
    if known.home:
        os.environ["FOLIOLINE_HOME"] = known.home
    start_logging()
    try:
        with explained():
            app(arguments, prog_name="folioline")
    except FoliolineError as error:
        warn(str(error))
        sys.exit(error.exit_code)
