"""A searchable PDF/A-2u: each page's picture, with its words set invisibly where they stand."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lxml import etree
from PIL import Image

from ..core.colour import srgb_profile
from .markup import SOFTWARE, VERSION, add, clean
from .package import Leaf, Package
from .pdf_file import Name, ObjectReference, PdfFile
from .pdf_font import BlankFont
from .pdf_text import line_marks
from .words import good_blocks

ASSUMED_DPI = 300
SIDES = (3, 14_400)  # points: the least and the most that PDF/A allows a page
PRODUCER = f"{SOFTWARE} {VERSION}"
XMP_NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "pdf": "http://ns.adobe.com/pdf/1.3/",
    "pdfaid": "http://www.aiim.org/pdfa/ns/id/",
}
XMP_PACKET = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>{}<?xpacket end="r"?>'
LONGEST_LABEL = 2000  # characters, well within PDF/A's 32,767 bytes for a string


class Bookmark(NamedTuple):
    label: str
    leaf: int
    inner: Sequence[Bookmark] = ()


def searchable_pdf(package: Package, picture: Callable[[Leaf], Path]) -> Iterator[bytes]:
    file, font = PdfFile(), BlankFont()
    root, info, tree, typeface, outline, metadata, profile = (file.reserve() for _ in range(7))
    pages, title = [file.reserve() for _ in package.leaves], clean(package.label)[:LONGEST_LABEL]
    yield file.start()
    for leaf, page in zip(package.leaves, pages, strict=True):
        image, marks, scale = file.reserve(), file.reserve(), _points_per_pixel(leaf)
        yield _image(file, image, picture(leaf))
        yield file.stream(marks, "\n".join(_marks(leaf, scale, font)).encode())
        resources = {"XObject": {"Scan": image}, "Font": {"Blank": typeface}}
        size = [0, 0, *(max(side * scale, SIDES[0]) for side in (leaf.width, leaf.height))]
        yield file.dictionary(page, Type=Name("Page"), Parent=tree, MediaBox=size, Resources=resources, Contents=marks)
    yield from font.objects(file, typeface)
    yield file.dictionary(tree, Type=Name("Pages"), Kids=pages, Count=len(pages))
    yield from _outline(file, outline, _bookmarks(package), pages, Type=Name("Outlines"))
    yield file.stream(metadata, _xmp(title), Type=Name("Metadata"), Subtype=Name("XML"), Filter=None)
    yield file.stream(profile, srgb_profile(), N=3)
    intent = {"Type": Name("OutputIntent"), "S": Name("GTS_PDFA1"), "OutputConditionIdentifier": "sRGB"}
    yield file.dictionary(
        root,
        Type=Name("Catalog"),
        Pages=tree,
        Outlines=outline,
        Lang=package.language,
        Metadata=metadata,
        OutputIntents=[intent | {"DestOutputProfile": profile}],
        PageLabels={"Nums": _page_labels(package)},
        ViewerPreferences={"Direction": Name("R2L" if package.right_to_left else "L2R"), "DisplayDocTitle": True},
    )
    yield file.dictionary(info, Title=title, Producer=PRODUCER)
    yield from file.end(root, info)


def _points_per_pixel(leaf: Leaf) -> float:
    return min(72 / (leaf.dpi or ASSUMED_DPI), SIDES[1] / max(leaf.width, leaf.height))


def _xmp(title: str) -> bytes:
    def named(name: str) -> str:
        prefix, _, local = name.partition(":")
        return f"{{{XMP_NAMESPACES[prefix]}}}{local}"

    root = etree.Element(named("x:xmpmeta"), nsmap=XMP_NAMESPACES)
    about = add(etree.SubElement(root, named("rdf:RDF")), "Description")
    about.set(named("rdf:about"), "")
    for name, text in {"pdfaid:part": "2", "pdfaid:conformance": "U", "pdf:Producer": PRODUCER}.items():
        etree.SubElement(about, named(name)).text = text
    titles = etree.SubElement(etree.SubElement(about, named("dc:title")), named("rdf:Alt"))
    add(titles, "li", title).set("{http://www.w3.org/XML/1998/namespace}lang", "x-default")
    return XMP_PACKET.format(etree.tostring(root, encoding="unicode")).encode()


def _page_labels(package: Package) -> list[object]:
    """Beside printed numbers, a page that has none shows its position in brackets."""
    if not any(leaf.printed_number for leaf in package.leaves):
        return [0, {"S": Name("D")}]
    labels = (leaf.printed_number or f"[{leaf.number}]" for leaf in package.leaves)
    return [part for index, label in enumerate(labels) for part in (index, {"P": label})]


def _image(file: PdfFile, reference: ObjectReference, path: Path) -> bytes:
    """A JPEG goes in as it is. Anything else is black and white."""
    with Image.open(path) as image:
        space = Name("DeviceRGB" if image.mode == "RGB" else "DeviceGray")
        kind = {"Subtype": Name("Image"), "Width": image.width, "Height": image.height, "ColorSpace": space}
        if image.format == "JPEG":
            return file.stream(reference, path.read_bytes(), **kind, BitsPerComponent=8, Filter=Name("DCTDecode"))
        return file.stream(reference, image.tobytes(), **kind, BitsPerComponent=1)


def _marks(leaf: Leaf, scale: float, font: BlankFont) -> Iterator[str]:
    """The page's content, in pixels of the master."""
    yield f"{scale:.8f} 0 0 {scale:.8f} 0 0 cm q {leaf.width} 0 0 {leaf.height} 0 0 cm /Scan Do Q"
    for block in good_blocks(leaf.read()):
        yield "BT 3 Tr"
        for line in block:
            yield from line_marks(line, leaf, font)
        yield "ET"


def _bookmarks(package: Package) -> list[Bookmark]:
    """Each issue with its supplements, or the volume with its confirmed stamps."""
    stamps = [Bookmark(f"Stamp: {s.label}", leaf.number) for leaf in package.leaves for s in leaf.stamps if s.confirmed]
    return [
        Bookmark(issue.label, issue.leaves[0], [Bookmark(name, leaves[0]) for name, leaves in issue.named_supplements])
        for issue in package.issues
    ] or [Bookmark(package.title, package.leaves[0].number, stamps)]


def _outline(
    file: PdfFile, parent: ObjectReference, marks: Sequence[Bookmark], pages: Sequence[ObjectReference], **own: object
) -> Iterator[bytes]:
    """`own` are the parent's other entries."""
    items = [file.reserve() for _ in marks]
    shown = len(marks) + sum(len(mark.inner) for mark in marks)
    yield file.dictionary(parent, **own, **({"First": items[0], "Last": items[-1], "Count": shown} if items else {}))
    for item, before, after, mark in zip(items, [None, *items], [*items[1:], None], marks, strict=False):
        about = {"Title": mark.label[:LONGEST_LABEL], "Dest": [pages[mark.leaf - 1], Name("Fit")]}
        yield from _outline(file, item, mark.inner, pages, **about, Parent=parent, Prev=before, Next=after)
