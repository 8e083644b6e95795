"""Packages and single files of a batch, written wherever a person asks."""

import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..core.errors import BadInput
from ..core.folders import lies_in
from ..core.settings import Settings
from ..core.settings.delivery import DeliverySettings
from ..core.settings.lines import Format
from ..store.store import Store
from ..store.tables import Batch
from .assembly import Assembler
from .describing import described
from .gathering import packages_of
from .inventory import INVENTORY_FILE, payload_of
from .masters import Masters
from .outbox import Outbox
from .package import Package
from .pdf import searchable_pdf
from .pictures import Pictures
from .words import plain_text


@contextmanager
def assembler_for(
    store: Store, batch: Batch, formats: Collection[Format], library: DeliverySettings, folder: Path
) -> Iterator[Assembler]:
    """It works in a hidden folder within `folder`, which it makes."""
    _keep_out_of_the_line(store.settings, batch, folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".export-") as scratch:
            masters = Masters(store, batch, Outbox(store, batch).earlier())
            pictures = Pictures(store.derived, masters, Path(scratch), library.image_pixels, lambda: None)
            yield Assembler(formats, library, masters, pictures)
    except OSError as error:
        raise BadInput(f"{error.filename or folder} cannot be used: {error.strerror}.") from error


def _keep_out_of_the_line(settings: Settings, batch: Batch, folder: Path) -> None:
    """In an inbox an export would be taken for scans or replace a master, and in the outbox replace a delivery."""
    for line in settings.lines:
        if lies_in(folder, settings.inbox(line)):
            raise BadInput(f"{folder.resolve()} is in the inbox of {line}. Name another place with --to.")
    if lies_in(folder, settings.path(settings.outbox) / batch.line):
        raise BadInput(f"{folder.resolve()} holds the deliveries of {batch.line}. Name another place with --to.")


def write_package(assembler: Assembler, package: Package, suffix: str) -> Path:
    """Write a folder beside the assembler's hidden one, in place of an earlier export of the same name."""
    scratch, package = assembler.pictures.folder, replace(package, name=package.name + suffix)
    draft, target = scratch / package.name, scratch.parent / package.name
    if target.exists() and not (payload_of(target) / INVENTORY_FILE).is_file():
        raise BadInput(f"{target} is in the way, and is not an export. Name another folder with --to.")
    draft.mkdir()
    assembler.write(package, draft)
    if target.exists():
        shutil.rmtree(target)
    return draft.rename(target)


def write_single(store: Store, batch: Batch, target: Path) -> None:
    """The whole batch as one PDF, or as one text with a form feed after each page."""
    (package,) = described(store, batch, packages_of(store, batch, whole=True), None)
    with assembler_for(store, batch, (), store.settings.delivery, target.parent) as assembler:
        chunks: Iterable[bytes] = (f"{plain_text(leaf.read())}\f".encode() for leaf in package.leaves)
        if target.suffix.lower() == ".pdf":
            chunks = searchable_pdf(package, assembler.pictures.large)
        draft = assembler.pictures.folder / target.name
        with draft.open("wb") as file:
            file.writelines(chunks)
        draft.replace(target)
