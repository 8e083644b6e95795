"""Commands for newspaper bundles."""

from dataclasses import asdict
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import BadInput
from .groups import Batches, Json, Language, Target, app, evaluate, export, train
from .home import open_store, person
from .output import Fields, each, print_json, progress, say, table, write_sheet

if TYPE_CHECKING:
    from ..models.newspapers.teaching.corpus import CorpusTitle

ISSUES_HELP = "Issues that are already split: a folder or PDF for each, or a folder of them for each title."


@app.command()
def split(
    bundles: Annotated[list[Path], typer.Argument(metavar="BUNDLE...", help="Folders of pages, PDFs or TIFFs.")],
    issues: Annotated[int | None, typer.Option(min=1, help="How many issues each holds.")] = None,
    dates: Annotated[bool, typer.Option("--dates", help="Also read each issue's date and number.")] = False,
    line: Annotated[str | None, typer.Option(help="Use this line's name pattern, language and weekdays.")] = None,
    language: Language = None,
    as_json: Json = False,
) -> None:
    """Find the front pages in bundles of newspaper issues."""
    from ..analysis.newspapers.folders import split_folder

    store = open_store()
    if line:
        store.settings.line(line)

    def analyse(bundle: Path) -> Fields:
        found, dated = split_folder(
            store, bundle, lambda pages: progress(pages, bundle.name), issues, line, language, dates=dates
        )
        return {**found.fields(), "issues": [asdict(issue) for issue in dated]}

    each(bundles, analyse, print_result, as_json=as_json)


def print_result(name: str, fields: Fields) -> None:
    def shown(issue: Fields, part: str) -> str:
        return f"{issue[part] or ''}{' (inferred)' * (issue[f'{part}_source'] == 'inferred')}"

    def remarks(issue: Fields) -> list[str]:
        named = zip_longest(issue["supplements"], issue["supplement_names"])
        supplements = (f"Supplement{f' “{name}”' if name else ''} from page {page}." for page, name in named)
        return [*([f"{issue['edition']}."] if issue["edition"] else []), *supplements, *issue["notes"]]

    rows = [
        (
            position,
            f"{issue['first_page']}–{issue['last_page']}",
            shown(issue, "date"),
            shown(issue, "number"),
            " ".join(remarks(issue)),
        )
        for position, issue in enumerate(fields["issues"], 1)
    ]
    verdict = "needs review" if fields["needs_review"] else "passes"
    table(
        f"{name}: {verdict}, confidence {fields['confidence']:.2f}", ["issue", "pages", "date", "number", "notes"], rows
    )
    for reason in fields["reasons"]:
        say(reason)
    if fields["marks"]:
        say("Marked pages: " + ", ".join(f"{mark['page']} ({mark['mark']})" for mark in fields["marks"]))


@train.command("pages")
def train_pages(
    folder: Annotated[Path | None, typer.Argument(metavar="DIR", help=ISSUES_HELP)] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Go back to the weights that Folioline ships.")] = False,
) -> None:
    """Teach the splitter the fronts and backs of the library's own titles."""
    from ..analysis.newspapers import teaching
    from ..store.newspapers.evidence import forget_training

    if forget == bool(folder):
        raise BadInput("Name a folder of issues to train on, or else give --forget.")
    if folder:
        titles = _titles(folder)
        teaching.train(open_store(), titles, person())
        say(f"Trained on {sum(len(title.issues) for title in titles)} issues. Later bundles use what was learnt.")
        return
    with open_store().write() as session:
        forget_training(session)
    say("Later bundles use the shipped weights.")


@evaluate.command("pages")
def evaluate_pages(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help=ISSUES_HELP)],
    language: Language = None,
    as_json: Json = False,
) -> None:
    """Join issues into bundles, split them again, and count those that come out exactly right."""
    from ..analysis.newspapers import teaching

    figures = teaching.evaluate(open_store(), _titles(folder), language)
    if as_json:
        print_json(figures)
        return
    given, withheld = figures["count_given"], figures["count_withheld"]
    rows = [(key.replace("_", " "), given[key], withheld[key]) for key in given if key != "by_title"]
    rows += [(f"exact: {title}", share, withheld["by_title"][title]) for title, share in given["by_title"].items()]
    table(f"{figures['bundles']} bundles", ["", "count given", "count withheld"], rows)


@export.command("issues")
def export_issues(batches: Batches = None, target: Target = None) -> None:
    """Write every issue with its pages, date and number."""
    from ..exports.issues import issue_sheet
    from ..store.batches import find_batch

    with open_store().read() as session:
        write_sheet(issue_sheet(session, [find_batch(session, name).id for name in batches or ()]), target)


@export.command("calendar")
def export_calendar(
    title: Annotated[str, typer.Argument(metavar="TITLE", help="Its code in the settings, or any of its names.")],
    target: Target = None,
) -> None:
    """Write a newspaper's delivered, held, doubled and missing issues, by date."""
    from ..exports.issues import calendar_sheet
    from ..store.newspapers.titles import find_title

    store = open_store()
    with store.read() as session:
        write_sheet(calendar_sheet(session, find_title(session, store.settings, title)), target)


def _titles(folder: Path) -> list[CorpusTitle]:
    from ..models.newspapers.teaching.corpus import load_titles

    return load_titles(folder, lambda pages: progress(pages, "Looking at pages"))
