"""The check itself, for the command and the line alike."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from langcodes import Language, tag_is_valid

from ...core.batches import BatchFacts, batch_facts, batch_pages
from ...core.descriptions import is_right_to_left
from ...core.errors import BadInput
from ...core.images import PageFile, Picture
from ...core.results.scans import CheckedScan, Said, ScanLook
from ...core.settings import Settings
from ...core.settings.scans import ScanSettings
from ...models.runtime import spread
from ...models.scans.judging import Judgement
from ...models.scans.looking import look_at
from ...models.scans.upright import LineReader
from ...models.text.print.engine import Print
from ...store.derived import PREVIEW_PIXELS

READ_BOTH_WAYS = ("Hans", "Hant", "Jpan", "Kore", "Hang", "Hani")  # their books open either way
PAGES_AT_ONCE = 16  # are shared among the cores

type Progress = Callable[[Sequence[range]], Iterable[range]]


def check_folder(
    settings: Settings, path: Path, line_name: str | None, language: str | None, progress: Progress = iter
) -> tuple[list[PageFile], list[CheckedScan]]:
    """Look at each scan of a batch where it lies, then judge them together. The default line is the first for books."""
    line_name = line_name or next((name for name, line in settings.lines.items() if line.kind == "books"), "")
    line = settings.lines.get(line_name)
    files, facts = batch_pages(path), batch_facts(path, line.name_pattern) if line else batch_facts(path)
    if language and not tag_is_valid(language):
        raise BadInput(f"{language} is not a language's tag. Give a BCP 47 tag such as fr or he.")
    facts = facts.model_copy(update={"language": language or facts.language})
    looks: list[ScanLook] = []
    for some in progress(
        [range(len(files))[start : start + PAGES_AT_ONCE] for start in range(0, len(files), PAGES_AT_ONCE)]
    ):
        looks += spread(lambda place: look(files[place].decode(at_least=PREVIEW_PIXELS)), some)
    direction = opens_right_to_left(settings, facts, line_name, looks)
    return files, Judgement(looks, [Said()] * len(looks), line.scans if line else ScanSettings(), direction).scans()


def look(picture: Picture) -> ScanLook:
    """Of a scan as it is, decoded with `at_least=PREVIEW_PIXELS`."""
    return look_at(picture, line_reader())


@cache
def line_reader() -> LineReader:
    """The shipped recogniser, whatever reads the line's text: the limits of the check were set with it."""
    return Print().lattices


def opens_right_to_left(settings: Settings, facts: BatchFacts, line: str, looks: Sequence[ScanLook]) -> bool | None:
    """None where only a person can say."""
    title = settings.title(facts.title, line)
    if stated := facts.direction or (title and title.direction):
        return stated == "right-to-left"
    language = settings.language(facts, line)
    if not (language and tag_is_valid(language)):  # only print in Latin script is legible
        is_latin = 2 * sum(look.legible for look in looks) > sum(bool(look.lines) for look in looks)
        return False if is_latin else None
    return None if Language.get(language).maximize().script in READ_BOTH_WAYS else is_right_to_left(language)
