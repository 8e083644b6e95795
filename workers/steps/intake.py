"""Hash a file, check it against its checksum list, and count its pages."""

from ...core.checksum_lists import agrees
from ...core.errors import DamagedFile
from ...core.folders import sha256
from ...core.images import ends_in_zeros, pages_of
from ...store.masters import save_contents
from ...store.store import Save, Store
from ...store.tables import Batch, File


def run(store: Store, batch: Batch, file: File) -> Save:
    path = store.file_path(batch, file)
    frames, unfinished = len(pages_of(path, films=batch.kind == "shelves")), ends_in_zeros(path)
    digest = sha256(path)
    if file.listed and not agrees(path, file.listed, digest):
        raise DamagedFile(
            f"{file.name} does not match the checksum list. Copy it again, or if it was changed on purpose, "
            "correct or remove the list."
        )
    return lambda session: save_contents(session, file.id, digest, frames, unfinished=unfinished)
