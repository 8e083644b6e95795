"""Puts what a robot sends into a line's inbox, where the watcher finds it like any other file."""

import filecmp
import glob
import json
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..core.batches import BatchFacts
from ..core.errors import BadInput, Conflict, NotFound, Unavailable
from ..core.folders import BATCH_SETTINGS, COMPLETE_MARKER, is_hidden, is_image, page_key, sha256
from ..core.images import pages_of
from ..store.batches import list_batches
from ..store.desk.queries import was_taken_in
from ..store.lines import lock_line
from ..store.store import Store

LONGEST_NAME = 200  # bytes; file systems take 255
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # `isprintable` would refuse no-break and ideographic spaces too
CHECK_PIXELS = 256  # a decode this small still reads to the end of most files


def checked_name(name: str) -> str:
    """One visible step of a path, which can lead nowhere but into the folder that it is joined to."""
    name = unicodedata.normalize("NFC", name)
    plain = not CONTROL.search(name) and name == name.strip() and not set(name) & set("/\\")
    if not plain or is_hidden(name) or not 0 < len(name.encode()) <= LONGEST_NAME:
        raise BadInput(
            f"{name[:60]!r} cannot be a name. Use up to {LONGEST_NAME} bytes, "
            "with no slash, control character, leading dot or space at either end."
        )
    return name


def checked_image_name(name: str) -> str:
    if not is_image(name):
        raise BadInput(f"{name[:60]!r} must end in .tif, .jp2, .jpg, .png or .pdf, or the line would not see it.")
    return checked_name(name)


@contextmanager
def draft_in(store: Store, line: str, name: str) -> Iterator[Path]:
    """A path that the watcher ignores, on the inbox's file system, so that a file appears whole or not at all."""
    try:
        with TemporaryDirectory(dir=store.settings.inbox(line), prefix=".upload-") as folder:
            yield Path(folder, name)
    except OSError as error:
        raise Unavailable(f"The inbox of {line} cannot be written: {error.strerror}. Send it again later.") from error


def place_capture(store: Store, line: str, batch: str | None, draft: Path) -> bool:
    """Move a picture in. False if the line has it already; another picture under the same name is never replaced."""
    pages_of(draft)[-1].decode(at_least=CHECK_PIXELS)
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    digest = sha256(draft)
    with store.write() as session:
        lock_line(session, line)  # so that two desks, or two sendings, take turns
        if was_taken_in(session, line, batch or draft.name, draft.name, digest):
            return False
        folder = _folder(store, line, batch)
        folder.mkdir(exist_ok=True)
        target = folder / draft.name
        if target.is_file() and filecmp.cmp(draft, target, shallow=False):
            return False
        if os.path.lexists(target) or (batch and _has_page(folder, draft.name)):
            raise Conflict(f"Another picture is already there as {draft.name}. Send this one under a new name.")
        draft.rename(target)
    return True


def _as_toml(value: object) -> str:
    """A JSON string, number or list is a TOML one too, and a table differs only in its equals signs."""
    return json.dumps(value, ensure_ascii=False, separators=(", ", " = ")).replace("\x7f", "\\u007f")


def write_facts(store: Store, line: str, batch: str, facts: BatchFacts) -> None:
    stated = facts.model_dump(mode="json", exclude_none=True)
    if any(CONTROL.search(str(value)) for value in stated.values()):
        raise BadInput("A batch's facts are plain text, without line breaks or control characters.")
    text = "".join(f"{key} = {_as_toml(value)}\n" for key, value in stated.items())
    with draft_in(store, line, BATCH_SETTINGS) as draft:
        draft.write_text(text, encoding="utf-8")
        target = _folder(store, line, batch) / BATCH_SETTINGS
        target.parent.mkdir(exist_ok=True)
        if not (target.is_file() and filecmp.cmp(draft, target, shallow=False)):
            draft.replace(target)


def mark_complete(store: Store, line: str, batch: str) -> None:
    """A batch that the line knows and that has left the inbox needs no marker any more."""
    with draft_in(store, line, COMPLETE_MARKER) as draft, store.read() as session:
        if (folder := _folder(store, line, batch)).exists():
            draft.touch()
            draft.replace(folder / COMPLETE_MARKER)
        elif not list_batches(session, most=1, line=line, name=batch):
            raise NotFound(f"The inbox of {line} has no batch named {batch}. Send its pictures first.")


def _folder(store: Store, line: str, batch: str | None) -> Path:
    if batch is None:
        return store.settings.inbox(line)
    folder = store.settings.inbox(line) / batch
    if folder.is_symlink() or folder.is_file():
        raise Conflict(f"{line}/{batch} is a file or a link, not a batch's folder. Use another name.")
    return folder


def _has_page(folder: Path, name: str) -> bool:
    """Files that differ only in extension are one page, so a second one would take the first one's place."""
    key = page_key(name)
    return any(is_image(other.name) and page_key(other.name) == key for other in folder.glob(f"{glob.escape(key)}.*"))
