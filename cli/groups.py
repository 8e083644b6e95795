"""The command groups, on which each module registers its commands, and the options that they share."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Checks scans, splits newspaper bundles, reads text, grades shelf labels and identifies ownership stamps.",
    no_args_is_help=True,
    context_settings={"max_content_width": 120},  # at 80, the list of commands cuts their descriptions short
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def group(name: str, about: str) -> typer.Typer:
    commands = typer.Typer(help=about, no_args_is_help=True, rich_markup_mode=None)
    app.add_typer(commands, name=name)
    return commands


train = group("train", "Teach a model from the library's own material.")
evaluate = group("evaluate", "Measure a model on the library's own material.")
export = group("export", "Write stored results as tables and packages.")

Json = Annotated[bool, typer.Option("--json", help="Print one line of JSON per input, and nothing else.")]
Language = Annotated[str | None, typer.Option(metavar="TAG", help="A BCP 47 tag, such as fr or de-Latf.")]
Batches = Annotated[list[str] | None, typer.Argument(metavar="[BATCH]...", help="By name or line/name. Default: all.")]
Target = Annotated[
    Path | None,
    typer.Option("--to", "-o", help="The file to write; its extension names the format. Default: CSV, printed."),
]
