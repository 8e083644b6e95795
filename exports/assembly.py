"""Writes a package into a folder, in the formats asked for."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from ..core.results.text import Reading
from ..core.settings.delivery import DeliverySettings
from ..core.settings.lines import Format
from .alto import alto
from .bag import PAYLOAD, write_bag
from .contents import MANIFEST_FILE, PREMIS_FILE, Contents, FileGroup, chunks_of, published_url
from .iiif import Presentation, lines_path
from .inventory import INVENTORY_FILE, inventory, not_page_path
from .marc import as_marcxml, ownership_record
from .masters import Masters
from .mets import mets
from .package import Leaf, Package
from .pdf import searchable_pdf
from .pictures import Pictures
from .premis import premis
from .quality import QUALITY_FILE, quality_report
from .receivers import goobi
from .receivers.kitodo import meta_xml
from .receivers.layouts import layout_of
from .words import plain_text, resized

NOT_IN_PACKAGES = {"webhooks", "catalogue", "identifiers", "bucket"}  # settings


@dataclass(frozen=True)
class Assembler:
    formats: Collection[Format]
    library: DeliverySettings
    masters: Masters
    pictures: Pictures
    under: str = ""  # the path from the published folder to the one that holds the package, ending in a slash

    def fingerprint(self, package: Package) -> str:
        return package.fingerprint(
            sorted(set(self.formats)), self.library.model_dump(mode="json", exclude=NOT_IN_PACKAGES)
        )

    def write(self, package: Package, folder: Path) -> None:
        """The folder must be there, and empty."""
        if "mets" not in self.formats:
            package = replace(package, receiver=None)
        contents, url = self._begin(package, folder)
        presentation = Presentation(package, contents, url, self.library) if "iiif" in self.formats else None
        # The slow part first: a job that runs out of time keeps what it has drawn.
        if "pdf" in self.formats or self._wants_large(package):
            for leaf in package.leaves:
                self.pictures.large(leaf)
        for leaf in package.leaves:
            self._add_images(package, leaf, contents)
            self._add_text(package, leaf, contents, presentation)
        for leaf in package.not_pages if self._wants("mets", "bagit") else ():
            contents.write(not_page_path(leaf), self.masters.alone(leaf))
        self._add_wholes(package, contents, presentation)
        contents.write(INVENTORY_FILE, [inventory(package, contents)])
        if "bagit" in self.formats:
            write_bag(folder, package, contents, self.library)

    def _wants(self, *formats: Format) -> bool:
        return any(name in self.formats for name in formats)

    def _wants_large(self, package: Package) -> bool:
        return "iiif" in self.formats or package.receiver == "goobi-viewer"

    def _begin(self, package: Package, folder: Path) -> tuple[Contents, str]:
        inner = f"{PAYLOAD}/" if "bagit" in self.formats else ""
        url = published_url(self.library, f"{self.under}{package.name}/{inner}")
        if inner:
            (folder / inner).mkdir()
        # These two take the files in, and would fetch them from an absolute address instead.
        absolute = self.library.base_url and package.receiver not in ("goobi-viewer", "kitodo")
        return Contents(folder / inner, url if absolute else None, layout_of(package)), url

    def _add_images(self, package: Package, leaf: Leaf, contents: Contents) -> None:
        if self._wants("mets", "bagit"):
            self._add_master(package, leaf, contents)
        pictures = {}
        if self._wants("mets", "iiif"):
            pictures[FileGroup.DEFAULT], pictures[FileGroup.THUMBS] = self.pictures.small(leaf)
        if self._wants_large(package):
            pictures[FileGroup.MAX] = self.pictures.large(leaf)
        for group, path in pictures.items():
            if group != FileGroup.DEFAULT or "mets" in self.formats:
                contents.add(group, leaf.number, leaf.stem + path.suffix, chunks_of(path))

    def _add_master(self, package: Package, leaf: Leaf, contents: Contents) -> None:
        # The file's other pages belong to other issues. These two take each file for one page, even half an opening.
        apart = (leaf.master.pages > 1 and package.issues) or package.receiver in ("kitodo", "goobi-workflow")
        first = contents.first_of_master.setdefault(leaf.master, leaf.number)
        contents.master_of[leaf.number] = leaf.number if apart else first
        if apart:
            self.masters.cut(leaf, contents)
        elif contents.master_of[leaf.number] == leaf.number:
            self.masters.copy(leaf, contents)

    def _add_text(self, package: Package, leaf: Leaf, contents: Contents, presentation: Presentation | None) -> None:
        if not (reading := leaf.read()):  # the line does not read text
            return
        if not reading.legible:
            contents.illegible.append(leaf.number)
        contents.text.note(leaf, reading)
        if "alto" in self.formats:
            contents.add(FileGroup.FULLTEXT, leaf.number, f"{leaf.stem}.xml", [_alto(package, leaf, reading, contents)])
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
        if contents.master_of:
            contents.write(PREMIS_FILE, [premis(package, contents)])
        contents.write(QUALITY_FILE, [quality_report(package, contents.text, contents.illegible)])
        if "mets" in self.formats:
            self._add_structure(package, contents)

    def _add_structure(self, package: Package, contents: Contents) -> None:
        writer = meta_xml if package.receiver == "kitodo" else mets
        contents.write(contents.layout.mets_file, [writer(package, contents, self.library)])
        if package.receiver == "goobi-viewer" and package.issues:
            contents.write(goobi.anchor_path(package), [goobi.anchor(package, contents, self.library)])
        elif package.receiver == "goobi-workflow":
            contents.write(goobi.ISSUE_SCORES, [goobi.issue_scores(package, contents)])


def _alto(package: Package, leaf: Leaf, reading: Reading, contents: Contents) -> bytes:
    # The Goobi viewer marks a hit in pixels of the picture that it was given. A corrected page differs from its master.
    group = FileGroup.MAX if package.receiver == "goobi-viewer" else FileGroup.DEFAULT if leaf.correction else None
    if group and (shown := contents.groups[group].get(leaf.number)):
        with Image.open(contents.root / shown.path) as image:
            return alto(*resized(leaf, reading, image.size), shown.path, package.language)
    master = contents.groups[FileGroup.MASTER].get(contents.master_of.get(leaf.number, 0))
    return alto(leaf, reading, master.path if master else leaf.master.name, package.language)
