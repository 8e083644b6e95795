"""Masters for the desk, which may ask for one long after its page was taken in."""

from contextlib import suppress

from ...core.errors import FoliolineError
from ...core.images import PageFile
from ..store import Store
from ..tables import Batch, File, Page


def unchanged_master(store: Store, page: Page) -> PageFile | None:
    """None once it has left the inbox, or another file has taken its place that no sweep has seen yet."""
    with store.read() as session:
        batch, file = session.get_one(Batch, page.batch_id), session.get_one(File, page.file_id)
    with suppress(OSError, FoliolineError):
        path = store.file_path(batch, file)
        if batch.present and ((seen := path.stat()).st_size, seen.st_mtime_ns) == (file.size, file.modified_ns):
            return PageFile(path, page.index)
    return None
