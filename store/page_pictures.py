"""Where a page's picture is to be had after it was taken in: from its master, or else from its access copy."""

from contextlib import suppress

from ..core.errors import FoliolineError
from ..core.images import PageFile
from .store import Store
from .tables import Batch, File, Page


def _unchanged_master(store: Store, page: Page) -> PageFile | None:
    """None once it has left the inbox, or another file has taken its place that no sweep has seen yet.

    Raises an error while the batch's folder is out of reach.
    """
    with store.read() as session:
        batch, file = session.get_one(Batch, page.batch_id), session.get_one(File, page.file_id)
    if not batch.present:
        return None
    path = store.file_path(batch, file)
    if not path.exists() and store.batch_path(batch).is_dir():
        return None
    seen = path.stat()
    return store.master(batch, page) if (seen.st_size, seen.st_mtime_ns) == (file.size, file.modified_ns) else None


def page_sources(store: Store, page: Page, *, wait: bool = False) -> tuple[PageFile | None, PageFile | None]:
    """The master and the access copy, each where it is at hand.

    A job should `wait` for a master that is only out of reach, or an outage would change its results. The desk goes on.
    """
    master = None
    with suppress(*() if wait else (OSError, FoliolineError)):
        master = _unchanged_master(store, page)
    copy = store.derived.path(page.preview) if page.preview else None
    return master, PageFile(copy) if copy and copy.exists() else None
