"""A package as a IIIF Presentation 3 manifest over plain image files, which any web server can publish."""

import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from PIL import Image

from ..core.geometry import Box
from ..core.results.text import Reading
from ..core.settings.delivery import DeliverySettings
from .contents import MANIFEST_FILE, Contents, ContentsEntry, FileGroup
from .markup import NAMESPACES
from .mets_parts import year_file
from .mods import record_link, rights_of
from .package import Leaf, Package, PackedIssue, Stamp
from .words import good_blocks, on_page

type Resource = dict[str, Any]

CONTEXT = {"@context": "http://iiif.io/api/presentation/3/context.json"}
LINE_MOTIVATIONS = ["supplementing", "commenting"]  # by default, Mirador shows only the second
RIGHTS_HOSTS = ("creativecommons.org", "rightsstatements.org")  # the only ones that `rights` may name


def as_json(resource: Resource, indent: int | None = 1) -> bytes:
    return json.dumps(resource, ensure_ascii=False, indent=indent).encode(errors="replace") + b"\n"


def lines_path(leaf: Leaf) -> str:
    return f"annotations/{leaf.stem}.json"


class Presentation:
    def __init__(self, package: Package, contents: Contents, url: str, library: DeliverySettings) -> None:
        self.package, self.contents, self.library = package, contents, library
        self.link = Contents(contents.root, url).link

    def manifest(self, *, with_mets: bool) -> bytes:
        package, downloads = self.package, self.contents.groups[FileGroup.DOWNLOAD].values()
        canvases = [self._canvas(leaf) for leaf in package.leaves]
        mets = self._linked(self.contents.layout.mets_file, "Dataset", "METS", "text/xml") | {
            "profile": NAMESPACES["mets"]
        }
        year = package.calendar_url and package.issue and package.calendar_url + year_file(package.issue.year, ".json")
        manifest = self._named(MANIFEST_FILE, "Manifest", package.label) | {
            "metadata": self._metadata(),
            **dated(package.issue.date if package.issue else None),
            **self._ownership(),
            "behavior": ["paged"] if package.kind == "volume" else None,
            "viewingDirection": "right-to-left" if package.right_to_left else "left-to-right",
            "thumbnail": canvases[0]["thumbnail"],
            "rendering": [self._linked(pdf.path, "Text", "PDF", pdf.media_type) for pdf in downloads],
            "seeAlso": [mets] if with_mets else None,
            "partOf": year and [{"id": year, "type": "Collection"}],
            "items": canvases,
            "structures": [self._issue(number, issue) for number, issue in enumerate(package.issues, 1)],
        }
        return as_json(CONTEXT | _filled(manifest))

    def lines(self, leaf: Leaf, reading: Reading) -> bytes:
        """A page's text, line by line, in a file of its own that a viewer fetches when it shows the page."""
        path = lines_path(leaf)
        lines = [line for block in good_blocks(reading) for line in block]
        items = [
            self._annotation(f"{path}#{number}", LINE_MOTIVATIONS, line.text, leaf, line.box)
            for number, line in enumerate(lines, 1)
        ]
        return as_json(CONTEXT | self._named(path, "AnnotationPage") | {"items": items}, indent=None)

    def _named(self, path: str, kind: str, label: str | None = None) -> Resource:
        file, mark, fragment = path.partition("#")
        return {"id": self.link(file) + mark + fragment, "type": kind} | ({"label": shown_text(label)} if label else {})

    def _linked(self, path: str, kind: str, label: str, media_type: str) -> Resource:
        return self._named(path, kind, label) | {"format": media_type}

    def _metadata(self) -> list[Resource]:
        package, issue, record = self.package, self.package.issue, self.package.record
        identity = package.own_identity
        identifiers = record.identifiers | (identity.identifiers if identity else {})
        facts = {
            "Title": package.title,
            "Subtitle": record.subtitle,
            "Author": "; ".join([*(record.authors or ()), *(record.corporate_authors or ())]),
            "Place": record.place,
            "Publisher": record.publisher,
            "Date": issue.date if issue else record.year,
            "Number": issue and issue.number,
            "Edition": issue.edition if issue else record.edition_statement,
            "Language": package.language,
            "Shelfmark": package.shelfmark,
            "Rights": rights_of(record, self.library),
            "Catalogue record": record_link(record, self.library),
            **{kind.upper(): value for kind, value in identifiers.items()},
        }
        return [_pair(name, value) for name, value in facts.items() if value]

    def _ownership(self) -> Resource:
        rights, institution = urlsplit(rights_of(self.package.record, self.library) or ""), self.library.institution
        return {
            "rights": f"http://{rights.hostname}{rights.path}" if rights.hostname in RIGHTS_HOSTS else None,
            "requiredStatement": institution and _pair("Held by", institution),
        }

    def _canvas(self, leaf: Leaf) -> Resource:
        path, groups = _canvas_path(leaf.number), self.contents.groups
        painting = self._named(f"{path}/image", "Annotation") | {
            "motivation": "painting",
            "body": self._image(groups[FileGroup.MAX][leaf.number]),
            "target": self.link(path),
        }
        canvas = self._named(path, "Canvas", leaf.printed_number or str(leaf.number)) | {
            "width": leaf.width,
            "height": leaf.height,
            "thumbnail": [self._image(groups[FileGroup.THUMBS][leaf.number])],
            "items": [self._named(f"{path}/painting", "AnnotationPage") | {"items": [painting]}],
            "annotations": self._annotation_pages(leaf),
        }
        if alto := groups[FileGroup.FULLTEXT].get(leaf.number):
            profile = {"profile": "http://www.loc.gov/standards/alto/"}
            canvas["seeAlso"] = [self._linked(alto.path, "Dataset", "ALTO", "application/xml+alto") | profile]
        return _filled(canvas)

    def _image(self, entry: ContentsEntry) -> Resource:
        with Image.open(self.contents.root / entry.path) as image:
            size = {"width": image.width, "height": image.height}
        return self._named(entry.path, "Image") | {"format": entry.media_type, **size}

    def _annotation_pages(self, leaf: Leaf) -> list[Resource]:
        path = f"{_canvas_path(leaf.number)}/stamps"
        stamps = [
            self._annotation(f"{path}/{number}", "commenting", _caption(stamp), leaf, stamp.box)
            for number, stamp in enumerate(leaf.stamps, 1)
        ]
        pages = [self._named(path, "AnnotationPage") | {"items": stamps}] if stamps else []
        if lines_path(leaf) in self.contents.entries:
            pages.append(self._named(lines_path(leaf), "AnnotationPage"))
        return pages

    def _annotation(self, path: str, motivation: str | list[str], text: str, leaf: Leaf, box: Box) -> Resource:
        return self._named(path, "Annotation") | {
            "motivation": motivation,
            "body": {"type": "TextualBody", "format": "text/plain", "value": text},
            "target": f"{self.link(_canvas_path(leaf.number))}#xywh={','.join(map(str, on_page(box, leaf)))}",
        }

    def _issue(self, number: int, issue: PackedIssue) -> Resource:
        supplements = [
            self._named(f"range/{number}/{part}", "Range", name) | {"items": self._canvases(leaves)}
            for part, (name, leaves) in enumerate(issue.named_supplements, 1)
        ]
        main = [leaf for leaf in issue.leaves if not any(leaf in leaves for leaves in issue.supplements)]
        items = {"items": self._canvases(main) + supplements}
        return self._named(f"range/{number}", "Range", issue.label) | dated(issue.date) | items

    def _canvases(self, leaves: Sequence[int]) -> list[Resource]:
        return [self._named(_canvas_path(leaf), "Canvas") for leaf in leaves]


def _canvas_path(leaf: int) -> str:
    return f"canvas/{leaf}"


def shown_text(value: object) -> Resource:
    # Viewers take a value that starts with < and ends with > for HTML.
    text = str(value).strip()
    return {"none": [f"\u2060{text}" if text.startswith("<") else text]}


def _pair(name: str, value: object) -> Resource:
    return {"label": {"en": [name]}, "value": shown_text(value)}


def dated(date: str | None) -> Resource:
    return {"navDate": f"{date}T00:00:00Z"} if date and date.count("-") == 2 else {}


def _caption(stamp: Stamp) -> str:
    if stamp.label is None:
        return "Stamp, not identified"
    owner = f" ({stamp.owner})" if stamp.owner else ""
    return f"Stamp: {stamp.label}{owner}" + ("" if stamp.confirmed else ", matched automatically")


def _filled(resource: Resource) -> Resource:
    return {name: value for name, value in resource.items() if value}
