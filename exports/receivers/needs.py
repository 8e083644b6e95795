"""The facts without which a receiver refuses a package. They are asked for by name, and never made up."""

import re
from collections.abc import Iterator, Sequence

from ...core.descriptions import CatalogueRecord
from ...core.errors import Undescribed
from ...core.receivers import Receiver
from ...core.settings.delivery import DeliverySettings
from ..mods import host_identifier, record_link, rights_of
from ..package import Package

MOST_NAMED = 12
DFG_SETTINGS = ("base_url", "institution", "website", "logo", "contact")
# These four are as the German Digital Library's rules have them.
LICENCES = re.compile(
    r"https?://(creativecommons\.org/(publicdomain/(mark|zero)/1\.0|licenses/by(-nc)?(-sa|-nd)?/(3\.0(/de)?|4\.0))"
    r"|rightsstatements\.org/vocab/(InC|InC-EDU|InC-OW-EU|CNE|NoC-NC|NoC-OKLR)/1\.0)/(deed\.[a-z]{2})?"
)
PUBLIC_HOST = re.compile(r"[a-zA-Z0-9.-]+\.[a-zA-Z]{2,}")
ZDB_ID = re.compile(r"\d{1,10}-?[0-9X]")
WHOLE_DATE = re.compile(r"(1[5-9]|2[0-2])\d\d-\d\d-\d\d")
GOOBI_IDENTIFIER = re.compile(r"[A-Za-z0-9_-]+")  # its indexer makes file names of them
LICENCE_ADVICE = "as a Creative Commons or RightsStatements.org address that ends in a slash"


def settings_lacking(receiver: Receiver, library: DeliverySettings) -> Iterator[str]:
    if receiver == "dfg":
        yield from (f"`delivery.{name}`" for name in DFG_SETTINGS if not getattr(library, name))
        if library.base_url and not PUBLIC_HOST.fullmatch(library.base_url.host or ""):
            yield "`delivery.base_url` with a public host name"
        if not LICENCES.fullmatch(str(library.rights)):
            yield f"`delivery.rights` {LICENCE_ADVICE}"


def title_lacking(receiver: Receiver, record: CatalogueRecord) -> Iterator[str]:
    if receiver == "dfg" and not ZDB_ID.fullmatch(record.identifiers.get("zdb", "")):
        yield "the newspaper's `identifiers.zdb`, in the form 1234567-8"
    if receiver == "goobi-viewer" and not GOOBI_IDENTIFIER.fullmatch(host_identifier(record) or ""):
        yield "the newspaper's `record_id` or `identifiers.zdb`, of ASCII letters, digits and hyphens"


def require_needs(receiver: Receiver, packages: Sequence[Package], library: DeliverySettings) -> None:
    of_packages = (need for package in packages for need in _lacking(receiver, package, library))
    if lacking := list(dict.fromkeys([*settings_lacking(receiver, library), *of_packages])):
        more = f"; and {len(lacking) - MOST_NAMED} more" if len(lacking) > MOST_NAMED else ""
        raise Undescribed(
            f"The receiver {receiver} needs what is not known: {'; '.join(lacking[:MOST_NAMED])}{more}. "
            "Give it in the settings, in batch.toml or at the desk, then run `folioline retry`."
        )


def _lacking(receiver: Receiver, package: Package, library: DeliverySettings) -> Iterator[str]:
    if package.named_after_folder and receiver != "goobi-workflow":
        yield "`title`"
    if receiver == "dfg":
        yield from _lacking_for_dfg(package, library)
    if package.issues:
        yield from title_lacking(receiver, package.record)
    for issue in package.issues:
        which = f"of the issue that begins with {package.leaves_of(issue)[0].master.name}"
        if receiver in ("dfg", "goobi-workflow") and not WHOLE_DATE.fullmatch(issue.date or ""):
            yield f"the whole date {which}"
        if receiver == "dfg" and not issue.number:
            yield f"the number {which}"


def _lacking_for_dfg(package: Package, library: DeliverySettings) -> Iterator[str]:
    record = package.record
    if not package.language:
        yield "`language`"
    if not (package.issues or record_link(record, library)):  # a newspaper has its record in the ZDB
        yield "`record_url`, or `record_id` with `delivery.record_url`"
    if record.rights and not LICENCES.fullmatch(rights_of(record, library) or ""):
        yield f"`rights` {LICENCE_ADVICE}"
