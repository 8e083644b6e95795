"""Draws a small collection, runs the real line over it, and prints what it found."""

import os
import shlex
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import BadInput
from ..demo import library
from .groups import app
from .home import open_store
from .output import say

if TYPE_CHECKING:
    from ..store.store import Store

MARKER = ".demo"  # only a folder that has it is ever emptied
OWN_PLACES = tuple(f"FOLIOLINE_{name}" for name in ("DATABASE", "BROKER", "OUTBOX", "DERIVED", "LINES", "DELIVERY"))


@app.command()
def demo(
    folder: Annotated[
        Path | None, typer.Argument(help="Its home. Default: `demo` in FOLIOLINE_HOME, or else ./folioline-demo.")
    ] = None,
) -> None:
    """Run the line over a drawn sample collection, in a home of its own."""
    from ..store.batches import list_batches
    from ..store.reports import batch_report
    from .line import work_until_idle
    from .results import print_batch, print_status

    own = os.environ.get("FOLIOLINE_HOME")
    store = _fresh_home(folder or (Path(own, "demo") if own else Path("folioline-demo")))
    say("Drawing a newspaper bundle, a stamped book, a badly scanned one, shelf photos and a sign.")
    draw_collection(store)
    say("Running the line. The first run on a host also compiles the models.\n")
    work_until_idle(store)
    with store.read() as session:
        for batch in reversed(list_batches(session)):
            print_batch(batch.name, batch_report(store, batch))
    print_status(store)
    home = shlex.quote(str(store.settings.home))
    say(f"Deliveries are in {store.settings.path(store.settings.outbox)}")
    say(f"To see it all in the review desk, run `folioline --home {home} run` and open {store.settings.web.url}")


def _fresh_home(folder: Path) -> Store:
    if (folder / MARKER).exists():
        shutil.rmtree(folder)
    elif folder.exists() and any(folder.iterdir()):
        raise BadInput(f"{folder} is not empty. Name a new folder for the demo.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()
    (folder / "folioline.toml").write_text(library.SETTINGS, encoding="utf-8")
    # Samples must never reach the library's own database, folders or webhooks.
    for name in [name for name in os.environ if name.upper().startswith(OWN_PLACES)]:
        del os.environ[name]
    os.environ["FOLIOLINE_HOME"] = str(folder.absolute())
    return open_store()


def draw_collection(store: Store) -> None:
    from ..analysis.stamps.importing import import_catalogue
    from ..demo import newspapers, scans
    from ..demo import text as signs
    from ..demo.shelves import frames as shelves
    from ..demo.stamps import book as stamps

    inbox = store.settings.inbox
    newspapers.write_demo(inbox("newspapers"))
    import_catalogue(store, stamps.write_demo(inbox("books"), store.settings.home / "stamp catalogue"))
    library.write_records(inbox("books"))
    scans.write_demo(inbox("books"))
    shelves.write_demo(inbox("shelves") / "Stack 4, bay 2")
    signs.write_demo(inbox("scenes"))
