"""The command that checks scans."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from .groups import Json, Language, app
from .home import open_store
from .output import Fields, each, progress, say, table


@app.command()
def check(
    batches: Annotated[list[Path], typer.Argument(metavar="BATCH...", help="Folders of scans, PDFs or TIFFs.")],
    line: Annotated[str | None, typer.Option(help="Use this line's language and settings for scans.")] = None,
    language: Language = None,
    as_json: Json = False,
) -> None:
    """Find the faults in scans, and read their page numbers."""
    from ..analysis.scans.checking import check_folder
    from ..core.results.scans import reasons_to_hold

    settings = open_store().settings
    if line:
        settings.line(line)

    def analyse(batch: Path) -> Fields:
        files, scans = check_folder(settings, batch, line, language, lambda parts: progress(parts, batch.name))
        names = [file.path.name for file in files]
        reasons = reasons_to_hold(scans, names)
        pages = [{"file": name, **scan.fields()} for name, scan in zip(names, scans, strict=True)]
        return {"needs_review": bool(reasons), "reasons": reasons, "pages": pages}

    each(batches, analyse, print_result, as_json=as_json)


def print_result(name: str, fields: Fields) -> None:
    scans = fields["pages"]
    numbers = [number for scan in scans for number in scan["numbers"] if number]
    paged = f"pages {numbers[0]} to {numbers[-1]}" if numbers else "no page numbers"
    say(f"{name}: {'needs review' if fields['needs_review'] else 'passes'}, scans: {len(scans)}, {paged}")
    print_remarks(scans)


def print_remarks(scans: Sequence[Fields]) -> None:
    """A row for each scan about which there is something to say."""
    rows = [
        (place, scan["file"], "–".join(filter(None, scan["numbers"])), " ".join(scan["remarks"]))
        for place, scan in enumerate(scans, 1)
        if scan["remarks"]
    ]
    if rows:
        table(None, ["scan", "file", "page", "remarks"], rows)
