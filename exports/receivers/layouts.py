"""Where each receiver looks for a package's files, and which of them its METS may list."""

from ..contents import FileGroup, Layout
from ..package import Package, slug

DFG_GROUPS = (FileGroup.DEFAULT, FileGroup.THUMBS, FileGroup.FULLTEXT, FileGroup.DOWNLOAD)


def layout_of(package: Package) -> Layout:
    name = package.name
    match package.receiver:
        case "dfg":
            return Layout(uses={group: group.name for group in DFG_GROUPS})
        case "goobi-viewer":  # its indexer finds the folders by the METS file's name, and copies them in
            folders = {
                FileGroup.MAX: f"{name}_media",
                FileGroup.FULLTEXT: f"{name}_alto",
                FileGroup.TEXT: f"{name}_txt",
            }
            return Layout(f"{name}.xml", {FileGroup.MAX: "PRESENTATION", FileGroup.FULLTEXT: "FULLTEXT"}, folders)
        case "goobi-workflow":
            return Layout(stems=_dated_stems(package))
        case "kitodo":
            uses = {group: group.name for group in (FileGroup.DEFAULT, FileGroup.THUMBS, FileGroup.FULLTEXT)}
            return Layout("meta.xml", {FileGroup.MASTER: "LOCAL", **uses})
    return Layout()


def _dated_stems(package: Package) -> dict[int, str]:
    """The import reads the date and, after the last underscore, the page. An edition stands between them."""
    stems: dict[int, str] = {}
    counted: dict[str, int] = {}  # two issues of one day and edition number their pages through
    for issue in package.issues:
        start = f"{issue.date}_{slug(issue.edition)}" if issue.edition else str(issue.date)
        for leaf in issue.leaves:
            counted[start] = counted.get(start, 0) + 1
            stems[leaf] = f"{start}_{counted[start]:03}"
    return stems
