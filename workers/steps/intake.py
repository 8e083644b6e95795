"""Hash a master and find its pages."""

from ...core.folders import sha256
from ...core.images import pages_of
from ...store.masters import save_contents
from ...store.store import Save, Store
from ...store.tables import Batch, File


def run(store: Store, batch: Batch, file: File) -> Save:
    path = store.file_path(batch, file)
    pages = len(pages_of(path))
    digest = sha256(path)
    return lambda session: save_contents(session, file.id, digest, pages)
