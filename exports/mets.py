"""A package as METS, laid out as the DFG Viewer's profile asks, which Kitodo and Goobi also write."""

from collections.abc import Iterator, Sequence

from lxml import etree

from ..core.settings.delivery import DeliverySettings
from .contents import MANIFEST_FILE, Contents, ContentsEntry, FileGroup
from .markup import NAMESPACES, SOFTWARE, VERSION, Element, add, add_known, clean, qualified, serialised
from .mods import describe
from .package import Leaf, Package, PackedIssue

SCHEMAS = (
    f"{NAMESPACES['mets']} http://www.loc.gov/standards/mets/mets.xsd "
    f"{NAMESPACES['mods']} http://www.loc.gov/standards/mods/v3/mods-3-8.xsd"
)

type Span = tuple[Element, Sequence[int]]  # a logical division and its leaves


def mets(package: Package, contents: Contents, library: DeliverySettings) -> bytes:
    root = etree.Element(qualified("mets:mets"), OBJID=package.name, LABEL=clean(package.label), nsmap=NAMESPACES)
    root.set(qualified("xsi:schemaLocation"), SCHEMAS)
    # No CREATEDATE, so that the same results give the same bytes.
    agent = add(root, "metsHdr/agent", ROLE="CREATOR", TYPE="OTHER", OTHERTYPE="SOFTWARE")
    add(agent, "name", f"{SOFTWARE} {VERSION}")
    described: list[PackedIssue | None] = list(package.issues) or [None]
    for number, issue in enumerate(described, 1):
        wrapped = _wrap(add(root, "dmdSec", ID=_description_id(number)), MDTYPE="MODS")
        describe(wrapped, package, issue, contents.illegible, library)
    _add_rights(add(root, "amdSec", ID="AMD"), contents, library)
    _add_files(add(root, "fileSec"), package, contents)
    spans = _add_logical(add(root, "structMap", TYPE="LOGICAL"), package)
    _add_physical(add(root, "structMap", TYPE="PHYSICAL"), package, contents)
    links = add(root, "structLink")
    for division, leaves in spans:
        for leaf in (0, *leaves) if len(leaves) == len(package.leaves) else leaves:
            add(links, "smLink", xlink_from=division.get("ID"), xlink_to=_physical_id(leaf))
    return serialised(root)


def _description_id(number: int) -> str:
    return f"DMDLOG_{number:04}"


def _physical_id(leaf: int) -> str:
    return f"PHYS_{leaf:04}"


def _file_id(group: FileGroup, leaf: int) -> str:
    return f"FILE_{leaf:04}_{group.name}"


def _wrap(section: Element, **kind: str) -> Element:
    return add(add(section, "mdWrap", MIMETYPE="text/xml", **kind), "xmlData")


def _add_rights(section: Element, contents: Contents, library: DeliverySettings) -> None:
    rights = add(_wrap(add(section, "rightsMD", ID="RIGHTS"), MDTYPE="OTHER", OTHERMDTYPE="DVRIGHTS"), "dv:rights")
    add_known(rights, "owner", library.institution)
    add_known(rights, "ownerLogo", library.logo)
    add_known(rights, "ownerSiteURL", library.website)
    add_known(rights, "license", library.rights)
    links = add(_wrap(add(section, "digiprovMD", ID="DIGIPROV"), MDTYPE="OTHER", OTHERMDTYPE="DVLINKS"), "dv:links")
    if contents.url and MANIFEST_FILE in contents.entries:
        add(links, "iiif", contents.link(MANIFEST_FILE))


def _add_files(section: Element, package: Package, contents: Contents) -> None:
    for group, entries in contents.groups.items():
        if entries:
            files = add(section, "fileGrp", USE=group.name)
            for number, entry in entries.items():
                if group == FileGroup.MASTER:  # these are for the archive, which is not where viewers look
                    _add_file(
                        files, _file_id(group, number), entry, entry.path, _origin(package.leaves[number - 1], entry)
                    )
                else:
                    _add_file(files, _file_id(group, number), entry, contents.link(entry.path))


def _origin(leaf: Leaf, entry: ContentsEntry) -> str:
    return leaf.master.name if entry.sha256 == leaf.master.sha256 else f"{leaf.master.name}#page={leaf.index + 1}"


def _add_file(files: Element, name: str, entry: ContentsEntry, link: str, origin: str | None = None) -> None:
    checksum = {"CHECKSUM": entry.sha256, "CHECKSUMTYPE": "SHA-256"}
    file = add(files, "file", ID=name, MIMETYPE=entry.media_type, SIZE=entry.size, OWNERID=origin, **checksum)
    add(file, "FLocat", LOCTYPE="URL", xlink_href=link)


def _add_logical(structure: Element, package: Package) -> list[Span]:
    if package.issues:
        newspaper = add(structure, "div", TYPE="newspaper", LABEL=package.title)
        spans = [span for n, issue in enumerate(package.issues, 1) for span in _add_issue(newspaper, package, issue, n)]
    else:
        kind = "monograph" if package.kind == "volume" else "volume"  # a bundle that was not split is a bound volume
        whole = add(structure, "div", TYPE=kind, LABEL=package.title, DMDID=_description_id(1), ADMID="AMD")
        spans = [(whole, [leaf.number for leaf in package.leaves])]
    for number, division in enumerate(structure.iterdescendants()):
        division.set("ID", f"LOG_{number:04}")
    return spans


def _add_issue(newspaper: Element, package: Package, issue: PackedIssue, number: int) -> Iterator[Span]:
    """Under its year, month and day, as far as they are known."""
    parent, parts = newspaper, issue.date.split("-") if issue.date else []
    for depth, level in enumerate(("year", "month", "day")[: len(parts)], 1):
        date = "-".join(parts[:depth])
        shared = len(parent) and parent[-1].get("TYPE") == level and parent[-1].get("ORDERLABEL") == date
        parent = parent[-1] if shared else add(parent, "div", TYPE=level, LABEL=date, ORDERLABEL=date)
    label = f"{package.title}, {issue.label}"
    division = add(parent, "div", TYPE="issue", LABEL=label, DMDID=_description_id(number), ADMID="AMD")
    yield division, issue.leaves
    for name, leaves in issue.named_supplements:
        yield add(division, "div", TYPE="additional", LABEL=name), leaves


def _add_physical(structure: Element, package: Package, contents: Contents) -> None:
    sequence = add(structure, "div", ID=_physical_id(0), TYPE="physSequence")
    if contents.groups[FileGroup.DOWNLOAD]:
        add(sequence, "fptr", FILEID=_file_id(FileGroup.DOWNLOAD, 0))
    for leaf in package.leaves:
        order = {"ORDER": leaf.number, "ORDERLABEL": leaf.printed_number}
        page = add(sequence, "div", ID=_physical_id(leaf.number), TYPE="page", **order)
        for group, entries in contents.groups.items():
            if leaf.number in entries:
                add(page, "fptr", FILEID=_file_id(group, leaf.number))
            elif group == FileGroup.MASTER:  # a later page of a file that was copied whole
                area = add(page, "fptr/area", FILEID=_file_id(group, leaf.number - leaf.index))
                area.set("ORDER", str(leaf.index + 1))
