"""The sections that the METS files of an issue, a volume, a year and a title share."""

from collections import Counter
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from lxml import etree

from ..core.descriptions import CatalogueRecord
from ..core.settings.delivery import DeliverySettings
from .contents import Contents, ContentsEntry, FileGroup
from .markup import NAMESPACES, SOFTWARE, VERSION, Element, add, add_known, clean, qualified
from .mods import describe_title, record_link, rights_of
from .package import Leaf, Package

SCHEMAS = (
    f"{NAMESPACES['mets']} http://www.loc.gov/standards/mets/mets.xsd "
    f"{NAMESPACES['mods']} http://www.loc.gov/standards/mods/v3/mods-3-8.xsd"
)
TITLE_DESCRIPTION = "DMDLOG_0000"
DATE_LEVELS = ("year", "month", "day")

type Span = tuple[Element, Sequence[int]]  # a logical division and its leaves, where 0 is the sequence of all


def year_file(year: str, suffix: str = ".xml") -> str:
    return f"{year}{suffix}"


def started(name: str, label: str) -> Element:
    root = etree.Element(qualified("mets:mets"), OBJID=name, LABEL=clean(label), nsmap=NAMESPACES)
    root.set(qualified("xsi:schemaLocation"), SCHEMAS)
    # No CREATEDATE, so that the same results give the same bytes.
    agent = add(root, "metsHdr/agent", ROLE="CREATOR", TYPE="OTHER", OTHERTYPE="SOFTWARE")
    add(agent, "name", f"{SOFTWARE} {VERSION}")
    return root


def wrap(section: Element, **kind: str) -> Element:
    return add(add(section, "mdWrap", MIMETYPE="text/xml", **kind), "xmlData")


def add_description(root: Element, name: str) -> Element:
    return wrap(add(root, "dmdSec", ID=name), MDTYPE="MODS")


def add_title(root: Element, record: CatalogueRecord, library: DeliverySettings) -> str:
    """Describe the newspaper as a whole, and return the section's ID."""
    describe_title(add_description(root, TITLE_DESCRIPTION), record, library)
    return TITLE_DESCRIPTION


def add_rights(root: Element, record: CatalogueRecord, library: DeliverySettings, **links: str | None) -> Element:
    section = add(root, "amdSec", ID="AMD")
    rights = add(wrap(add(section, "rightsMD", ID="RIGHTS"), MDTYPE="OTHER", OTHERMDTYPE="DVRIGHTS"), "dv:rights")
    add_known(rights, "owner", library.institution)
    add_known(rights, "ownerLogo", library.logo)
    add_known(rights, "ownerSiteURL", library.website)
    add_known(rights, "ownerContact", library.contact)
    add_known(rights, "license", rights_of(record, library))
    listed = add(wrap(add(section, "digiprovMD", ID="DIGIPROV"), MDTYPE="OTHER", OTHERMDTYPE="DVLINKS"), "dv:links")
    for name, link in {"reference": record_link(record, library), **links}.items():
        add_known(listed, name, link)
    return section


def add_pointer(division: Element, link: str) -> None:
    division.insert(0, add(division, "mptr", LOCTYPE="URL", xlink_href=link))


def dated_division(newspaper: Element, date: str | None) -> Element:
    """The division of the year, month and day, as far as they are known. One that the last issue made is shared."""
    parent, parts = newspaper, date.split("-") if date else []
    for depth, level in enumerate(DATE_LEVELS[: len(parts)], 1):
        label = "-".join(parts[:depth])
        shared = len(parent) and parent[-1].get("TYPE") == level and parent[-1].get("ORDERLABEL") == label
        parent = parent[-1] if shared else add(parent, "div", TYPE=level, LABEL=label, ORDERLABEL=label)
    return parent


def number_divisions(structure: Element) -> None:
    for number, division in enumerate(structure.iter(qualified("mets:div"))):
        division.set("ID", f"LOG_{number:04}")


def add_files(root: Element, package: Package, contents: Contents, *, one_type_to_a_group: bool = False) -> None:
    section = add(root, "fileSec")
    for group, use in contents.layout.uses.items():
        entries, listed = contents.groups[group], {}
        commonest = Counter(entry.media_type for entry in entries.values()).most_common(1)
        for number, entry in entries.items():
            apart = one_type_to_a_group and entry.media_type != commonest[0][0]
            name = f"{use}_{entry.media_type.partition('/')[2].upper()}" if apart else use
            if name not in listed:
                listed[name] = add(section, "fileGrp", USE=name)
            master = group == FileGroup.MASTER  # these are for the archive, which is not where viewers look
            file = add(listed[name], "file", ID=_file_id(use, number), MIMETYPE=entry.media_type, SIZE=entry.size)
            if master:
                file.set("OWNERID", clean(_origin(package.leaves[number - 1], entry)))
            file.attrib.update({"CHECKSUM": entry.sha256, "CHECKSUMTYPE": "SHA-256"})
            add(file, "FLocat", LOCTYPE="URL", xlink_href=quote(entry.path) if master else contents.link(entry.path))


def _origin(leaf: Leaf, entry: ContentsEntry) -> str:
    return leaf.master.name if entry.sha256 == leaf.master.sha256 else f"{leaf.master.name}#page={leaf.index + 1}"


def _file_id(use: str, leaf: int) -> str:
    return f"FILE_{leaf:04}_{use}"


def _physical_id(leaf: int) -> str:
    return f"PHYS_{leaf:04}"


def add_physical(root: Element, package: Package, contents: Contents) -> None:
    sequence = add(add(root, "structMap", TYPE="PHYSICAL"), "div", ID=_physical_id(0), TYPE="physSequence")
    uses = contents.layout.uses
    if FileGroup.DOWNLOAD in uses and contents.groups[FileGroup.DOWNLOAD]:
        add(sequence, "fptr", FILEID=_file_id(uses[FileGroup.DOWNLOAD], 0))
    for leaf in package.leaves:
        order = {"ORDER": leaf.number, "ORDERLABEL": leaf.printed_number}
        page = add(sequence, "div", ID=_physical_id(leaf.number), TYPE="page", **order)
        for group, use in uses.items():
            if leaf.number in contents.groups[group]:
                add(page, "fptr", FILEID=_file_id(use, leaf.number))
            elif group == FileGroup.MASTER:  # a later page of a file that was copied whole
                area = add(page, "fptr/area", FILEID=_file_id(use, contents.master_of[leaf.number]))
                area.set("ORDER", str(leaf.index + 1))


def add_links(root: Element, spans: Iterable[Span]) -> None:
    links = add(root, "structLink")
    for division, leaves in spans:
        for leaf in leaves:
            add(links, "smLink", xlink_from=division.get("ID"), xlink_to=_physical_id(leaf))
