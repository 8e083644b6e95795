"""meta.xml, as Kitodo.Production's `importProcesses` reads it.

It has no header, since Kitodo expects a creation time in one, and no administrative section, since Kitodo does not
follow an ADMID to a whole one.
"""

from collections.abc import Iterator

from lxml import etree

from ...core.settings.delivery import KITODO_NAMES, DeliverySettings
from ..contents import Contents
from ..markup import NAMESPACES, add, qualified, serialised
from ..mets_parts import add_files, add_links, add_physical, number_divisions, wrap
from ..mods import three_letters
from ..package import Package

KITODO = "http://meta.kitodo.org/v1/"


def meta_xml(package: Package, contents: Contents, library: DeliverySettings) -> bytes:
    names = KITODO_NAMES | library.kitodo_names
    root = etree.Element(
        qualified("mets:mets"), nsmap={n: NAMESPACES[n] for n in ("mets", "xlink")} | {"kitodo": KITODO}
    )
    wrapped = wrap(add(root, "dmdSec", ID="DMDLOG_0000"), MDTYPE="OTHER", OTHERMDTYPE="KITODO")
    metadata = etree.SubElement(wrapped, f"{{{KITODO}}}kitodo", version="1.0")
    for field, value in _fields(package):
        if value and names[field]:
            add(metadata, "metadata", value, name=names[field])
    add_files(root, package, contents, one_type_to_a_group=True)
    structure, issue = add(root, "structMap", TYPE="LOGICAL"), package.issue
    top = add(structure, "div", TYPE=names["issue" if issue else "volume"], LABEL=package.label, DMDID="DMDLOG_0000")
    spans = [(top, tuple(leaf.number for leaf in package.leaves))]
    for name, leaves in issue.named_supplements if issue else ():
        spans.append((add(top, "div", TYPE=names["supplement"], LABEL=name), leaves))
    number_divisions(structure)
    add_physical(root, package, contents)
    add_links(root, spans)
    return serialised(root)


def _fields(package: Package) -> Iterator[tuple[str, str | None]]:
    about, issue = package.record, package.issue
    identity = package.own_identity
    yield from {
        "title": package.title,
        "subtitle": about.subtitle,
        "place": about.place,
        "publisher": about.publisher,
        "year": (issue.date or "")[:4] if issue else about.year,
        "edition": issue.edition if issue else about.edition_statement,
        "date": issue.date if issue else None,
        "number": issue.number if issue else None,
        "language": three_letters(package.language) if package.language else None,
        "direction": "true" if package.right_to_left else None,
        "shelfmark": package.shelfmark,
        "record_id": package.record_id,
        "zdb": about.identifiers.get("zdb"),
        "key": identity.key if identity else None,
        "urn": identity.identifiers.get("urn") if identity else None,
    }.items()
    yield from (("author", name) for name in (*(about.authors or ()), *(about.corporate_authors or ())))
