"""The stamp catalogue with its pictures as one ZIP file, which `stamps import` reads in any library."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import BadInput
from ..store.stamps import catalogue
from ..store.stamps.catalogue import AS_GIVEN
from ..store.store import Store
from .sheets import Cell, Sheet, as_xlsx

TABLE_NAME = "catalogue.xlsx"  # CSV would have to alter a label that looks like a formula
HEADER = ("file", "label", "owner", "authority", "kind", "used from", "used until", "notes")


@dataclass(frozen=True)
class ExportedCatalogue:
    marks: int
    pictures: int
    without_picture: list[str]  # the labels of marks that were left out


def write_catalogue_archive(store: Store, target: Path, text: str = "") -> ExportedCatalogue:
    """All marks, or those with `text` in their label or owner."""
    if target.suffix.lower() != ".zip":
        raise BadInput(f"The catalogue is written as a ZIP file. Name it {target.stem}.zip.")
    with store.snapshot() as session:
        entries, crops = catalogue.list_marks(session, text=text, most=None), catalogue.crops_by_mark(session)
    further = sorted({name for entry in entries for name in entry.details} - {"authority"})
    rows: list[list[Cell]] = []
    draft = target.with_name(f".{target.name}.part")
    try:
        with zipfile.ZipFile(draft, "w") as archive:
            for mark in entries:
                for crop in crops.get(mark.id, ()):
                    archive.write(store.derived.path(crop), name := f"pictures/{len(rows) + 1:06}.png")
                    described = (mark.details.get("authority"), mark.kind, mark.used_from, mark.used_until, mark.notes)
                    rows.append([name, mark.label, mark.owner, *described, *map(mark.details.get, further)])
            if not rows:
                raise BadInput("The catalogue has no such stamps. `folioline stamps list` shows what it has.")
            header = (*HEADER, *(f"{name}{AS_GIVEN}" if name in HEADER else name for name in further))
            archive.writestr(TABLE_NAME, as_xlsx(Sheet("Stamps", header, rows)))
        draft.replace(target)
    except OSError as error:
        raise BadInput(f"{target} cannot be written: {error}.") from error
    finally:
        draft.unlink(missing_ok=True)
    left_out = [entry.label for entry in entries if entry.id not in crops]
    return ExportedCatalogue(len(entries) - len(left_out), len(rows), left_out)
