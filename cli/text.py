"""`read`, `search`, and training what the readers know."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ..core.errors import BadInput, FoliolineError
from .groups import Json, Language, app, evaluate, train
from .home import open_store, settings
from .output import Fields, each, print_json, progress, say, table, warn

if TYPE_CHECKING:
    from ..analysis.text_training import TextErrors
    from ..core.results.text import Reading
    from ..core.settings import Settings

Corrected = Annotated[Path, typer.Argument(metavar="DIR", help="Images with ALTO or PAGE, or line images with text.")]
EngineOption = Annotated[
    Literal["auto", "print", "ppocr", "tesseract", "parts"] | None, typer.Option(help="Default: text.engine.")
]


@app.command()
def read(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...", help="Pages, photographs or PDFs.")],
    word: Annotated[bool, typer.Option("--word", help="Each image is cut to one word or name.")] = False,
    language: Language = None,
    lexicon: Annotated[Path | None, typer.Option(metavar="FILE", help="Expected words, one on each line.")] = None,
    only_listed: Annotated[bool, typer.Option("--only-listed", help="Every word is in the lexicon.")] = False,
    pattern: Annotated[str | None, typer.Option(metavar="REGEX", help="What each line should match.")] = None,
    engine: EngineOption = None,
    plain: Annotated[bool, typer.Option("--no-language-model", help="Go by the pixels alone.")] = False,
    as_json: Json = False,
) -> None:
    """Read the text of pages, photographs or single words."""
    from ..analysis.text import engine_for, expected_for, page_engine_for, read_page, read_words
    from ..core.images import pages_of

    chosen = _with(
        engine=engine,
        lexicon=lexicon and lexicon.absolute(),
        only_listed=only_listed or None,
        language_model=False if plain else None,
    )
    if only_listed and not chosen.text.lexicon:
        raise BadInput("--only-listed needs a lexicon. Name one with --lexicon.")
    expected = expected_for(chosen, language, pattern)

    def read_file(path: Path) -> Fields:
        return _fields([read_page(chosen, page, language, pattern) for page in pages_of(path)])

    def read_word(_: Path) -> Fields:
        if isinstance(reading := next(words), FoliolineError):
            raise reading
        return _fields([reading])

    engine_to_use = engine_for(chosen, language) if word else page_engine_for(chosen, language)
    words = read_words(engine_to_use, expected, images)
    each(images, read_word if word else read_file, print_result, as_json=as_json)


def _with(**options: object) -> Settings:
    given = {name: value for name, value in options.items() if value is not None}
    return settings().model_copy(update={"text": settings().text.model_copy(update=given)})


def _fields(pages: list[Reading]) -> dict[str, Any]:
    """A file of several pages is judged by its worst."""
    each_page = [page.as_fields() for page in pages]
    return min(each_page, key=lambda fields: fields["text_confidence"]) | {
        "text": "\n\n".join(page.text for page in pages),
        "lines": [line | {"page": number} for number, page in enumerate(each_page, 1) for line in page["lines"]],
        "pages": len(pages),
    }


def print_result(name: str, fields: Fields) -> None:
    rows = [(line["text"], line["confidence"]) for line in fields["lines"]]
    table(f"{name}: read by {fields['engine']}", ("Text", "Confidence"), rows)
    if fields["unread"]:
        warn(f"{name}: {max(fields['unread'], 0.01):.0%} of the print was not read. `--json` gives its unread_boxes.")
    if not fields["legible"]:
        warn(f"{name} was read with low confidence. If it is not in Latin script, name its language.")


@app.command()
def search(
    query: Annotated[list[str], typer.Argument(metavar="WORD...", help='Also "a phrase" and begin*.')],
    line: Annotated[str | None, typer.Option(help="Only on this line.")] = None,
    batch: Annotated[str | None, typer.Option(help="Only in this batch.")] = None,
    most: Annotated[int, typer.Option(min=1, max=10_000, help="How many pages to list.")] = 20,
    as_json: Json = False,
) -> None:
    """Find the pages that hold some words, newest first."""
    from ..store.batches import find_batch
    from ..store.text.search import search as find

    store = open_store()
    if line:
        store.settings.line(line)
    with store.read() as session:
        batch_id = find_batch(session, batch).id if batch else None
        hits = find(session, " ".join(query), line=line, batch_id=batch_id, most=most)
    if as_json:
        for hit in hits:
            print_json(asdict(hit))
    elif hits:
        rows = [(f"{h.line}/{h.batch}", h.page, f"{h.before} [{h.match}] {h.after}".strip()) for h in hits]
        table(None, ("Batch", "Page", "Text"), rows)
    else:
        say("No page holds those words.")


@train.command("language")
def train_language(
    texts: Annotated[list[Path], typer.Argument(metavar="TEXT...", help="Plain text files.")], language: Language = None
) -> None:
    """Learn the words of the library's own texts, for one language or for all."""
    from ..analysis.text import language_file
    from ..core.typed_files import read_text
    from ..models.text.language import LanguageModel

    target = language_file(settings(), language)
    model = LanguageModel.from_texts(map(read_text, texts))
    _keep(model.as_bytes(), target)
    say(f"Learnt {len(model.words):,} distinct words.")


@train.command("text")
def train_text(
    folder: Corrected,
    language: Language = None,
    steps: Annotated[int, typer.Option(min=10, help="Batches of about 25 lines. Thousands of lines need more.")] = 300,
    as_json: Json = False,
) -> None:
    """Adapt the engine `print` to the library's own print, and keep the result if it reads better."""
    from ..analysis.text import recogniser_file
    from ..analysis.text_training import adapt
    from ..models.text.transcriptions import transcribed_lines

    made = adapt(settings(), transcribed_lines(folder), language, steps, lambda rounds: progress(rounds, "Training"))
    if made.left_out:
        warn(f"{made.left_out} lines were left out, since they hold characters that `print` does not read.")
    if made.is_better:
        _keep(made.weights, recogniser_file(settings()))
    if as_json:
        print_json(
            {
                "kept": made.is_better,
                "trained_on": made.trained_on,
                "before": asdict(made.before),
                "after": asdict(made.after),
            }
        )
    else:
        _print_errors(f"Trained on {made.trained_on} lines; measured on others", before=made.before, after=made.after)
        say(
            "`folioline reprocess --outdated` reads stored pages again."
            if made.is_better
            else "It is no better, so it was not kept."
        )


@evaluate.command("text")
def evaluate_text(
    folder: Corrected, language: Language = None, engine: EngineOption = None, as_json: Json = False
) -> None:
    """Count the errors in reading lines that the library has corrected."""
    from ..analysis.text import expected_for, page_engine_for
    from ..analysis.text_training import errors_on
    from ..models.text.transcriptions import transcribed_lines

    chosen = _with(engine=engine)
    reader = page_engine_for(chosen, language)
    errors = errors_on(transcribed_lines(folder), reader, expected_for(chosen, language))
    if as_json:
        print_json(asdict(errors) | {"engine": reader.name, "engine_version": reader.version})
    else:
        _print_errors(None, **{reader.name: errors})


def _print_errors(title: str | None, **measured: TextErrors) -> None:
    rows = [
        (name, e.lines, f"{e.character_error_rate:.2%}", f"{e.word_error_rate:.2%}") for name, e in measured.items()
    ]
    table(title, ("", "Lines", "Character errors", "Word errors"), rows)


@train.command("characters")
def train_characters(
    fonts: Annotated[list[Path], typer.Argument(metavar="FONT...", help="TrueType or OpenType files.")],
    characters: Annotated[str | None, typer.Option(help="What to learn. Default: 0-9, A-Z and a-z.")] = None,
    steps: Annotated[int, typer.Option(min=40, help="Batches of drawn words. Many fonts need more.")] = 600,
    target: Annotated[Path | None, typer.Option("--to", help="Default: where the engine looks, in the home.")] = None,
) -> None:
    """Teach the engine `parts` the typefaces of the library's labels."""
    from ..analysis.text import characters_file
    from ..models.text.parts import training

    wanted = training.CHARACTERS if characters is None else characters
    trained = training.train(fonts, wanted, steps, lambda rounds: progress(rounds, "Training"))
    _keep(trained, target or characters_file(settings()))


def _keep(data: bytes, target: Path) -> None:
    """Running workers take a trained file up at once, so it must appear whole."""
    draft = target.with_suffix(".draft")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        draft.replace(target)
    except OSError as error:
        raise BadInput(f"{target} cannot be written: {error.strerror}.") from error
    warn(f"Wrote {target}")
