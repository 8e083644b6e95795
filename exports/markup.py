"""XML in which any title, file name or recognised text stays text."""

import re
from importlib.metadata import version
from typing import Any

from lxml import etree

Element = Any  # lxml has no types of its own

NAMESPACES = {
    "mets": "http://www.loc.gov/METS/",
    "mods": "http://www.loc.gov/mods/v3",
    "xlink": "http://www.w3.org/1999/xlink",
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "dv": "http://dfg-viewer.de/",
}
SOFTWARE = "Folioline"
VERSION = version("folioline")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def clean(text: str) -> str:
    return NOT_IN_XML.sub("\ufffd", text)


def qualified(name: str) -> str:
    prefix, _, local = name.rpartition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}" if prefix else name


def add(parent: Element, path: str, text: object = None, /, **attributes: object) -> Element:
    """Nest new elements along a path such as `mods:titleInfo/title`, and give the last the text and attributes.

    A name without a prefix is in its parent's namespace. `xlink_href` is `xlink:href`, and None is left out.
    """
    for name in path.split("/"):
        tag = parent.tag
        parent = etree.SubElement(parent, qualified(name) if ":" in name else tag[: tag.find("}") + 1] + name)
    for name, value in attributes.items():
        if value is not None:
            parent.set(qualified(name.replace("xlink_", "xlink:")), clean(str(value)))
    if text is not None:
        parent.text = clean(str(text))
    return parent


def add_known(parent: Element, path: str, text: object, /, **attributes: object) -> None:
    if text:
        add(parent, path, text, **attributes)


def parsed(data: bytes) -> Element:
    """Somebody else's XML, with no file or address opened on its behalf."""
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))


def serialised(root: Element) -> bytes:
    document: bytes = etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
    return document
