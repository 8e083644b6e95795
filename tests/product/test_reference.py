"""The reference pages are written from the code: `python -m tests.product.test_reference` writes them again."""

import re
import tempfile
from pathlib import Path

import pytest
import typer

from folioline.cli.main import app
from folioline.core.batches import BatchFacts
from folioline.core.settings import Settings
from folioline.core.settings.reference import entries
from folioline.daemon.metrics import LineCollector
from folioline.migrations import migrate
from folioline.store.store import Store

ROOT = Path(__file__).parents[2]
SETTINGS_PREFACE = """\
Settings stand in `folioline.toml` in the home. Each can also come from the environment, which wins: `database_url` is
`FOLIOLINE_DATABASE_URL`, and `text.engine` is `FOLIOLINE_TEXT__ENGINE`. A mistyped name is refused."""
VARIABLES = [
    ("`FOLIOLINE_CACHE`", "Where downloaded and compiled weights are kept. The default is `~/.cache/folioline`."),
    ("`FOLIOLINE_THREADS`", "Threads per process for the models. The default shares the cores among the workers."),
    ("`FOLIOLINE_FLOAT32`", "Set it to run in float32 on a CPU that has bfloat16."),
    ("`FOLIOLINE_LOG_LEVEL`", "`debug`, `info`, `warning` or `error`."),
]
COMMANDS_PREFACE = """\
`--home FOLDER` may stand anywhere. With `--json` a command prints one line per input, in input order, and nothing else
on standard output. An input that fails gives `{"file", "error"}`, and the rest go on. Boxes are
`[x, y, width, height]` in pixels of the upright image, and pages count from 1.

The exit status is 1 for bad input, 2 for bad settings or options, and 3 for something that is unavailable."""
METRICS_PREFACE = """\
`folioline run` serves these at `http://127.0.0.1:9464/metrics`. They are computed from the database, so they cover
workers on every host, and two daemons on one database report the same values."""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def settings_table(model):
    rows = [(f"`{name}`", default and f"`{default}`", meaning) for name, default, meaning in entries(model)]
    return table(["setting", "default", "meaning"], rows)


def settings_page():
    yield from ("# Settings", SETTINGS_PREFACE, settings_table(Settings))
    yield from ("## batch.toml", "A batch's folder may hold one. Every key is optional.", settings_table(BatchFacts))
    yield from ("## Other variables", table(["variable", "meaning"], VARIABLES))


def commands_page():
    def pages(command, name):
        if children := getattr(command, "commands", None):
            for child, inner in children.items():
                yield from pages(inner, f"{name} {child}")
            return
        context = command.make_context(name, [], resilient_parsing=True)
        yield f"## {name.removeprefix('folioline ')}"
        yield f"`{' '.join([name, *command.collect_usage_pieces(context)])}`"
        yield " ".join(command.help.split())
        records = (parameter.get_help_record(context) for parameter in command.params)
        if rows := [(f"`{record[0]}`", " ".join(record[1].split())) for record in records if record]:
            yield table(["", "meaning"], rows)

    yield from ("# Commands", COMMANDS_PREFACE)
    yield from pages(typer.main.get_command(app), "folioline")


def metrics_page():
    with tempfile.TemporaryDirectory() as home:
        store = Store(Settings(home=home, lines={"a": {"kind": "shelves"}}).model_copy(update={"home": Path(home)}))
        migrate(store)
        rows = [
            (
                f"`{family.name}{'_total' * (family.type == 'counter')}`",
                family.type,
                ", ".join(family._labelnames),
                family.documentation,
            )
            for family in LineCollector(store).collect()
        ]
    yield from ("# Metrics", METRICS_PREFACE, table(["metric", "type", "labels", "meaning"], rows))


PAGES = {"settings": settings_page, "commands": commands_page, "metrics": metrics_page}


def written(name):
    return "\n\n".join(PAGES[name]()) + "\n"


@pytest.mark.parametrize("name", PAGES)
def test_the_reference_page_says_what_the_code_does(name):
    assert (ROOT / f"docs/reference/{name}.md").read_text() == written(name), __doc__


def test_every_link_in_the_docs_leads_to_a_file():
    for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_every_message_in_the_error_guide_is_one_that_the_code_gives():
    source = "".join(file.read_text() for file in ROOT.glob("[!.t]*/**/*.py"))
    source = re.sub(r'"\n *f?"', "", source)  # a long message is written in pieces
    messages = re.findall(r"^\| `([^`]+)`", (ROOT / "docs/errors.md").read_text(), re.MULTILINE)
    assert messages
    for message in messages:
        assert all(part.strip() in source for part in message.split("…")), message


if __name__ == "__main__":
    for name in PAGES:
        (ROOT / f"docs/reference/{name}.md").write_text(written(name))
