"""PREMIS 3 for a package: its masters with their MIX, what was done to them, and by which model or person."""

from collections import defaultdict

from lxml import etree

from .contents import Contents, ContentsEntry, FileGroup
from .markup import NAMESPACES, SOFTWARE, VERSION, Element, add, qualified, serialised
from .mix import MIX, mix_records
from .package import Happening, Package

PREMIS = "http://www.loc.gov/premis/v3"
SCHEMAS = (
    f"{PREMIS} http://www.loc.gov/standards/premis/v3/premis.xsd {MIX} http://www.loc.gov/standards/mix/mix20/mix20.xsd"
)
# From the Library of Congress's list of preservation events.
EVENT_TYPES = {
    "check": "validation",
    "correction": "modification",
    "analysis": "metadata extraction",
    "decision": "appraisal",
}
PRODUCT = f"{SOFTWARE} {VERSION}"
COPIED = Happening("check", "Compared each master with the SHA-256 that was taken when it arrived", PRODUCT)


def premis(package: Package, contents: Contents) -> bytes:
    nsmap = {None: PREMIS, "mix": MIX, "xsi": NAMESPACES["xsi"]}
    root = etree.Element(f"{{{PREMIS}}}premis", version="3.0", nsmap=nsmap)
    root.set(qualified("xsi:schemaLocation"), SCHEMAS)
    _add_identifier(_add_object(root, "representation"), "object", package.name)
    for number, entry in contents.groups[FileGroup.MASTER].items():
        _add_master(_add_object(root, "file"), entry, package.leaves[number - 1].master.name, contents)
    events = _events(package, contents)
    for number, (event, objects) in enumerate(events.items(), 1):
        _add_event(add(root, "event"), f"{package.name}/event-{number}", event, list(objects))
    for name, by_person in dict.fromkeys((event.agent, event.kind == "decision") for event in events):
        agent = add(root, "agent")
        _add_identifier(agent, "agent", name)
        add(agent, "agentName", name)
        add(agent, "agentType", "person" if by_person else "software")
    return serialised(root)


def _events(package: Package, contents: Contents) -> dict[Happening, dict[str, None]]:
    """What happened alike to many pages is one event. Each comes with the objects that it concerns."""
    events: dict[Happening, dict[str, None]] = defaultdict(dict)
    for event in (COPIED, *package.history):
        events[event][package.name] = None
    for leaf in package.leaves:
        master = contents.groups[FileGroup.MASTER][contents.master_of[leaf.number]]
        reader = contents.text.readers.get(leaf.number)
        for event in (*leaf.history, *([Happening("analysis", "Read the text", reader)] if reader else [])):
            events[event][master.path] = None
    return events


def _add_object(root: Element, kind: str) -> Element:
    element = add(root, "object")
    element.set(qualified("xsi:type"), kind)
    return element


def _add_identifier(parent: Element, kind: str, value: str) -> None:
    identifier = add(parent, f"{kind}Identifier")
    add(identifier, f"{kind}IdentifierType", "local")
    add(identifier, f"{kind}IdentifierValue", value)


def _add_master(element: Element, entry: ContentsEntry, name: str, contents: Contents) -> None:
    _add_identifier(element, "object", entry.path)
    traits = add(element, "objectCharacteristics")
    fixity = add(traits, "fixity")
    add(fixity, "messageDigestAlgorithm", "SHA-256")
    add(fixity, "messageDigest", entry.sha256)
    add(traits, "size", entry.size)
    add(traits, "format/formatDesignation/formatName", entry.media_type)
    for record in mix_records(contents.root / entry.path, entry):
        add(traits, "objectCharacteristicsExtension").append(record)
    add(element, "originalName", name)


def _add_event(element: Element, name: str, event: Happening, objects: list[str]) -> None:
    _add_identifier(element, "event", name)
    add(element, "eventType", "fixity check" if event is COPIED else EVENT_TYPES[event.kind])
    # A model's work has no time, so that the same results give the same bytes.
    add(element, "eventDateTime", event.at.date() if event.at else "unknown")
    add(element, "eventDetailInformation/eventDetail", event.detail)
    _add_identifier(element, "linkingAgent", event.agent)
    for one in objects:
        _add_identifier(element, "linkingObject", one)
