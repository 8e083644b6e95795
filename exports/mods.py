"""The description of an issue or volume in MODS."""

from collections.abc import Collection

from langcodes import Language

from ..core.settings.delivery import DeliverySettings
from .markup import Element, add, add_known
from .package import Package, PackedIssue


def describe(
    parent: Element, package: Package, issue: PackedIssue | None, illegible: Collection[int], library: DeliverySettings
) -> None:
    """Describe one issue of the package, or without one the whole of it."""
    mods = add(parent, "mods:mods", version="3.8")
    add(mods, "titleInfo/title", package.title)
    add(mods, "typeOfResource", "text")
    if issue:
        _add_issue(mods, package, issue)
    if package.language:
        _add_language(add(mods, "language"), Language.get(package.language))
    add(mods, "physicalDescription/digitalOrigin", "reformatted digital")
    if withheld := [str(leaf) for leaf in illegible if not issue or leaf in issue.leaves]:
        add(
            mods, "note", f"The text of these pages was not legible and is withheld: {', '.join(withheld)}.", type="ocr"
        )
    leaves = [package.leaves[number - 1] for number in issue.leaves] if issue else package.leaves
    for owner in dict.fromkeys(s.owner or s.label for leaf in leaves for s in leaf.stamps if s.confirmed):
        add(mods, "note", f"Stamp: {owner}", type="ownership")
    add_known(mods, "identifier", package.barcode, type="barcode")
    if library.institution or package.shelfmark:
        location = add(mods, "location")
        add_known(location, "physicalLocation", library.institution)
        add_known(location, "shelfLocator", package.shelfmark)
    add_known(mods, "accessCondition", library.rights, type="use and reproduction", xlink_href=library.rights)
    add(mods, "recordInfo/recordIdentifier", _record_name(package, issue), source=library.isil or "local")


def _record_name(package: Package, issue: PackedIssue | None) -> str:
    if issue is None:
        return package.record_id or package.name
    return package.name if package.issue else f"{package.name}-{issue.leaves[0]:04}"


def _add_issue(mods: Element, package: Package, issue: PackedIssue) -> None:
    add(mods, "genre", "issue", authority="marcgt")
    if issue.date:
        origin = add(mods, "originInfo", eventType="publication")
        qualifier = "inferred" if issue.date_inferred else None
        add(origin, "dateIssued", issue.date, encoding="iso8601", keyDate="yes", qualifier=qualifier)
        add_known(origin, "edition", issue.edition)
    if issue.number:
        add(add(mods, "part/detail", type="issue"), "number", issue.number)
    host = add(mods, "relatedItem", type="host")
    add(host, "titleInfo/title", package.title)
    for kind, identifier in package.description.identifiers.items():
        add(host, "identifier", identifier, type=kind)
    add_known(host, "recordInfo/recordIdentifier", package.record_id)


def _add_language(element: Element, language: Language) -> None:
    if language.language and len(language.language) == 2:  # longer codes are mostly not in ISO 639-2
        add(element, "languageTerm", language.to_alpha3(variant="B"), type="code", authority="iso639-2b")
    add(element, "languageTerm", language.to_tag(), type="code", authority="rfc5646")
    add_known(element, "scriptTerm", language.script, type="code", authority="iso15924")
