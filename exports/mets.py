"""A package as METS, laid out as the DFG Viewer's profile asks."""

from collections.abc import Iterator

from ..core.settings.delivery import DeliverySettings
from .contents import MANIFEST_FILE, METS_FILE, PREMIS_FILE, Contents
from .identifiers import filled
from .markup import Element, add, qualified, serialised
from .mets_parts import (
    Span,
    add_description,
    add_files,
    add_links,
    add_physical,
    add_pointer,
    add_rights,
    add_title,
    dated_division,
    number_divisions,
    started,
    year_file,
)
from .mods import describe
from .package import Identity, Package, PackedIssue


def mets(package: Package, contents: Contents, library: DeliverySettings) -> bytes:
    root = started(package.name, package.label)
    for number, issue in enumerate(package.issues or (None,), 1):
        describe(add_description(root, _description_id(number)), package, issue, contents.illegible, library)
    # After the issue's, since Goobi's viewer looks for the host in the first description.
    title = add_title(root, package.record, library) if package.issues and package.receiver else None
    _add_administration(root, package, contents, library)
    add_files(root, package, contents)
    structure = add(root, "structMap", TYPE="LOGICAL")
    spans = list(_add_issues(structure, package, title) if package.issues else _add_volume(structure, package))
    number_divisions(structure)
    add_physical(root, package, contents)
    whole = len(package.leaves)
    add_links(root, ((division, (0, *leaves) if len(leaves) == whole else leaves) for division, leaves in spans))
    return serialised(root)


def _description_id(number: int) -> str:
    return f"DMDLOG_{number:04}"


def _add_administration(root: Element, package: Package, contents: Contents, library: DeliverySettings) -> None:
    identity = package.own_identity
    values = {"name": package.name, "key": identity.key if identity else package.name}
    section = add_rights(
        root,
        package.record,
        library,
        presentation=library.viewer_url and filled(library.viewer_url, values),
        iiif=contents.link(MANIFEST_FILE) if contents.url and MANIFEST_FILE in contents.entries else None,
    )
    # Not as provenance, where the German Digital Library takes only links. The viewers take no reference at all.
    if PREMIS_FILE in contents.entries and not package.receiver:
        section.insert(0, add(section, "techMD", ID="PREMIS"))
        add(section[0], "mdRef", LOCTYPE="URL", MDTYPE="PREMIS", MIMETYPE="text/xml", xlink_href=PREMIS_FILE)


def _add_volume(structure: Element, package: Package) -> Iterator[Span]:
    # A bundle that was not split is a bound volume.
    kind = "monograph" if package.kind == "volume" else "volume"
    whole = _add_described(structure, kind, package.title, 1, package.identity)
    yield whole, [leaf.number for leaf in package.leaves]


def _add_issues(structure: Element, package: Package, title: str | None) -> Iterator[Span]:
    newspaper = add(structure, "div", TYPE="newspaper", LABEL=package.title, DMDID=title)
    for number, issue in enumerate(package.issues, 1):
        yield from _add_issue(newspaper, package, issue, number)
    if package.calendar_url:
        for year in newspaper.iterfind(f"{qualified('mets:div')}[@TYPE='year']"):
            add_pointer(year, package.calendar_url + year_file(year.get("ORDERLABEL")))
        add_pointer(newspaper, package.calendar_url + METS_FILE)


def _add_issue(newspaper: Element, package: Package, issue: PackedIssue, number: int) -> Iterator[Span]:
    label = f"{package.title}, {issue.label}"
    division = _add_described(dated_division(newspaper, issue.date), "issue", label, number, issue.identity)
    yield division, issue.leaves
    kind = "additional" if package.receiver else "supplement"  # the DFG Viewer's list has only the first
    for name, leaves in issue.named_supplements:
        yield add(division, "div", TYPE=kind, LABEL=name), leaves


def _add_described(parent: Element, kind: str, label: str, number: int, identity: Identity | None) -> Element:
    urn = identity.identifiers.get("urn") if identity else None
    return add(parent, "div", TYPE=kind, LABEL=label, DMDID=_description_id(number), ADMID="AMD", CONTENTIDS=urn)
