"""The files that Goobi's viewer and Goobi workflow need beside the pages."""

from pathlib import PurePosixPath

from pydantic_core import to_json

from ...core.settings.delivery import DeliverySettings
from ..contents import Contents, FileGroup
from ..markup import add, serialised
from ..mets_parts import add_pointer, add_rights, add_title, number_divisions, started
from ..package import Package

ISSUE_SCORES = "taskmanager/issues_result.json"
FRONT_SCORE = -1.0  # the newspaper recogniser begins an issue at a score below -0.8
OTHER_SCORE = 1.0


def anchor_path(package: Package) -> str:
    """Not the title's name: the indexer would take this issue's folders for the anchor's, and delete them."""
    return f"{package.name}_anchor.xml"


def anchor(package: Package, contents: Contents, library: DeliverySettings) -> bytes:
    """The newspaper's own record. The viewer merges it with the one that it has."""
    root = started(package.name, package.title)
    title = add_title(root, package.record, library)
    add_rights(root, package.record, library)
    structure = add(root, "structMap", TYPE="LOGICAL")
    newspaper = add(structure, "div", TYPE="newspaper", LABEL=package.title, DMDID=title, ADMID="AMD")
    add_pointer(add(newspaper, "div", TYPE="issue", LABEL=package.label), contents.link(contents.layout.mets_file))
    number_divisions(structure)
    return serialised(root)


def issue_scores(package: Package, contents: Contents) -> bytes:
    fronts = {issue.leaves[0] for issue in package.issues}
    pages = [
        {"filename": PurePosixPath(entry.path).name, "result": FRONT_SCORE if leaf in fronts else OTHER_SCORE}
        for leaf, entry in contents.groups[FileGroup.MASTER].items()
    ]
    return to_json(pages, indent=1) + b"\n"
