"""Writes a package into a folder, in the formats asked for."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from ..core.settings.delivery import DeliverySettings
from ..core.settings.lines import Format
from .alto import alto
from .bag import PAYLOAD, write_bag
from .contents import MANIFEST_FILE, METS_FILE, Contents, FileGroup, chunks_of
from .iiif import Presentation, lines_path
from .inventory import INVENTORY_FILE, inventory
from .marc import as_marcxml, ownership_record
from .masters import Masters
from .mets import mets
from .package import Leaf, Package
from .pdf import searchable_pdf
from .pictures import Pictures
from .words import plain_text

TRIAL_URL = "http://localhost:8000"  # IIIF allows no relative address; `python -m http.server` answers here


@dataclass(frozen=True)
class Assembler:
    formats: Collection[Format]
    library: DeliverySettings
    masters: Masters
    pictures: Pictures
    under: str = ""  # the path from the published folder to the one that holds the package, ending in a slash

    def fingerprint(self, package: Package) -> str:
        return package.fingerprint(
            sorted(set(self.formats)), self.library.model_dump(mode="json", exclude={"webhooks"})
        )

    def write(self, package: Package, folder: Path) -> None:
        """The folder must be there, and empty."""
        contents, url = self._begin(package, folder)
        presentation = Presentation(package, contents, url, self.library) if "iiif" in self.formats else None
        if self._wants("pdf", "iiif"):  # the slow part first: a job that runs out of time keeps what it has drawn
            for leaf in package.leaves:
                self.pictures.large(leaf)
        for leaf in package.leaves:
            self._add_images(package, leaf, contents)
            self._add_text(package, leaf, contents, presentation)
        self._add_wholes(package, contents, presentation)
        contents.write(INVENTORY_FILE, [inventory(package, contents)])
        if "bagit" in self.formats:
            write_bag(folder, package, contents, self.library)

    def _wants(self, *formats: Format) -> bool:
        return any(name in self.formats for name in formats)

    def _begin(self, package: Package, folder: Path) -> tuple[Contents, str]:
        inner = f"{PAYLOAD}/" if "bagit" in self.formats else ""
        url = f"{str(self.library.base_url or TRIAL_URL).rstrip('/')}/{quote(f'{self.under}{package.name}/{inner}')}"
        if inner:
            (folder / inner).mkdir()
        return Contents(folder / inner, url if self.library.base_url else None), url

    def _add_images(self, package: Package, leaf: Leaf, contents: Contents) -> None:
        if self._wants("mets", "bagit"):
            if package.issues and leaf.master.pages > 1:  # the file's other pages belong to other issues
                self.masters.cut(leaf, contents)
            elif leaf.index == 0:
                self.masters.copy(leaf, contents)
        pictures = {}
        if self._wants("mets", "iiif"):
            pictures[FileGroup.DEFAULT], pictures[FileGroup.THUMBS] = self.pictures.small(leaf)
        if "iiif" in self.formats:
            pictures[FileGroup.MAX] = self.pictures.large(leaf)
        for group, path in pictures.items():
            if group != FileGroup.DEFAULT or "mets" in self.formats:
                contents.add(group, leaf.number, leaf.stem + path.suffix, chunks_of(path))

    def _add_text(self, package: Package, leaf: Leaf, contents: Contents, presentation: Presentation | None) -> None:
        if not (reading := leaf.read()):  # the line does not read text
            return
        if not reading.legible:
            contents.illegible.append(leaf.number)
        if "alto" in self.formats:
            master = contents.groups[FileGroup.MASTER].get(leaf.number - (0 if package.issues else leaf.index))
            page = alto(leaf, reading, master.path if master else leaf.master.name, package.language)
            contents.add(FileGroup.FULLTEXT, leaf.number, f"{leaf.stem}.xml", [page])
        if "text" in self.formats:
            contents.add(FileGroup.TEXT, leaf.number, f"{leaf.stem}.txt", [plain_text(reading).encode()])
        if presentation and reading.legible and reading.lines:
            contents.write(lines_path(leaf), [presentation.lines(leaf, reading)])

    def _add_wholes(self, package: Package, contents: Contents, presentation: Presentation | None) -> None:
        if "pdf" in self.formats:
            contents.add(FileGroup.DOWNLOAD, 0, f"{package.name}.pdf", searchable_pdf(package, self.pictures.large))
        if "marc" in self.formats and (record := ownership_record(package, self.library)):
            contents.write("marc.xml", [as_marcxml([record])])
        if presentation:
            contents.write(MANIFEST_FILE, [presentation.manifest(with_mets="mets" in self.formats)])
        if "mets" in self.formats:
            contents.write(METS_FILE, [mets(package, contents, self.library)])
