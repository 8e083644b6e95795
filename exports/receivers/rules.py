"""What each receiver asks of the files that it is given, as read in its rules and source."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ...core.receivers import Receiver
from ..contents import METS_FILE, FileGroup
from ..markup import NAMESPACES, Element
from .goobi import ISSUE_SCORES
from .kitodo import KITODO
from .layouts import DFG_GROUPS
from .needs import GOOBI_IDENTIFIER, LICENCES, WHOLE_DATE, ZDB_ID

PREFIXES = NAMESPACES | {"kitodo": KITODO, "re": "http://exslt.org/regular-expressions"}
MODS = "mets:dmdSec[1]//mods:mods"
HOST = f"{MODS}/mods:relatedItem[@type='host']"
TOP = "mets:structMap[@TYPE='LOGICAL']/mets:div"
NO_DFG_GROUP = " and ".join(f"@USE != '{group.name}'" for group in DFG_GROUPS)
DATED_PAGE = re.compile(r"\d{4}-\d\d-\d\d_(.+_)?\d{3,}\.\w+")
FRONT_BELOW = -0.8

type Rules = dict[str, str]  # what must be there, and an XPath that finds it


def _like(pattern: re.Pattern[str]) -> str:
    return f"[re:test(., '^(?:{pattern.pattern})$')]"


DFG: Rules = {
    **{f"dv:{name}": f"//dv:rights/dv:{name}" for name in ("owner", "ownerLogo", "ownerSiteURL", "ownerContact")},
    "a licence from the German Digital Library's list": f"//dv:license{_like(LICENCES)}",
    "dv:reference, the link to the catalogue record": "//dv:links/dv:reference",
    "a DMDID on the top division": f"{TOP}/@DMDID",
    "a title": f"{MODS}/mods:titleInfo/mods:title",
    "a language in ISO 639": f"{MODS}/mods:language[mods:languageTerm][not(mods:languageTerm[@authority='rfc5646'])]",
    "a record identifier without spaces or slashes": f"{MODS}/mods:recordInfo/*[@source][re:test(., '^[^ /]+$')]",
    "the file group DEFAULT": "//mets:fileGrp[@USE='DEFAULT']/mets:file",
    "only file groups that the viewer knows": f"not(//mets:fileGrp[{NO_DFG_GROUP}])",
    "absolute links to all files": "not(//mets:FLocat[not(re:test(@xlink:href, '^https?://'))])",
}
DFG_ISSUE: Rules = {
    "the issue's whole date": f"{MODS}//mods:dateIssued{_like(WHOLE_DATE)}",
    "the issue's number and order": f"{MODS}/mods:part[@order]/mods:detail[@type='issue']/mods:number",
    "the newspaper's ZDB identifier": f"{HOST}/mods:identifier[@type='zdb']{_like(ZDB_ID)}",
    "the newspaper's record identifier": f"{HOST}//mods:recordIdentifier[@source]",
    "pointers to the METS of the title and the year": f"{TOP}[mets:mptr]/mets:div[@TYPE='year']/mets:mptr",
}
GOOBI_VIEWER: Rules = {
    "a DMDID on the top division": f"{TOP}[@ID]/@DMDID",
    "a record identifier of ASCII letters, digits and hyphens": f"{MODS}/mods:recordInfo/*{_like(GOOBI_IDENTIFIER)}",
    "the file group PRESENTATION": "//mets:fileGrp[@USE='PRESENTATION']/mets:file",
    "a link to each page": "not(//mets:div[@TYPE='page'][not(@ID = //mets:smLink/@xlink:to)])",
}
KITODO_RULES: Rules = {
    "Kitodo's own metadata": "mets:dmdSec//kitodo:kitodo/kitodo:metadata",
    "one MIME type to a file group": "not(//mets:fileGrp/mets:file[@MIMETYPE != ../mets:file[1]/@MIMETYPE])",
    "a file of its own for each page": "not(//mets:area)",
    "a CREATEDATE, if it has a header": "not(mets:metsHdr[not(@CREATEDATE)])",
    "no ADMID that names a whole amdSec": "not(//@ADMID[. = //mets:amdSec/@ID])",
}


def broken_rules(receiver: Receiver, payload: Path, name: str, documents: dict[str, Element]) -> Iterator[str]:
    """`documents` has the package's METS files by name."""
    if receiver == "goobi-workflow":
        yield from _lacking_for_goobi_workflow(payload)
        return
    file = {"goobi-viewer": f"{name}.xml", "kitodo": "meta.xml"}.get(receiver, METS_FILE)
    if (mets := documents.get(file)) is None:
        yield file
        return
    of_issue = bool(mets.xpath(HOST, namespaces=PREFIXES))
    rules = {"dfg": DFG | DFG_ISSUE if of_issue else DFG, "goobi-viewer": GOOBI_VIEWER, "kitodo": KITODO_RULES}[
        receiver
    ]
    yield from (f"{need} in {file}" for need, path in rules.items() if not mets.xpath(path, namespaces=PREFIXES))
    if receiver == "goobi-viewer":
        if not (payload / f"{name}_media").is_dir():
            yield f"the folder {name}_media"
        anchors = [one.xpath(f"string({MODS}/mods:recordInfo/*)", namespaces=PREFIXES) for one in documents.values()]
        if of_issue and mets.xpath(f"string({HOST}/mods:recordInfo/*)", namespaces=PREFIXES) not in anchors:
            yield "a host identifier, and the anchor file that has it"


def _lacking_for_goobi_workflow(payload: Path) -> Iterator[str]:
    pages = sorted(path.name for path in (payload / FileGroup.MASTER).glob("*"))
    if not pages or not all(map(DATED_PAGE.fullmatch, pages)):
        yield f"only files named as yyyy-MM-dd_NNN in {FileGroup.MASTER}"
    try:
        scores = {page["filename"]: page["result"] for page in json.loads((payload / ISSUE_SCORES).read_bytes())}
        sound = sorted(scores) == pages and next(iter(scores.values()), 0) < FRONT_BELOW
    except OSError, ValueError, KeyError, TypeError:
        sound = False
    if not sound:
        yield f"{ISSUE_SCORES} with a score for each page, beginning with a front"
