"""The check itself, for the command and the line alike."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from ...core.batches import BatchFacts, batch_facts, batch_pages
from ...core.descriptions import is_right_to_left
from ...core.images import PageFile, Picture
from ...core.languages import Tag
from ...core.results.scans import CheckedScan, Said, ScanLook
from ...core.settings import Settings
from ...core.settings.scans import ScanSettings
from ...models.runtime import spread
from ...models.scans.judging import Judgement
from ...models.scans.looking import look_at
from ...models.scans.upright import LineReader
from ...models.text.print.engine import Print
from ...store.derived import PREVIEW_PIXELS

READ_BOTH_WAYS = ("Hans", "Hant", "Jpan", "Kore", "Hang")  # their books open either way
PAGES_AT_ONCE = 16  # are shared among the cores

type Progress = Callable[[Sequence[range]], Iterable[range]]


def check_folder(
    settings: Settings, path: Path, line_name: str | None, language: str | None, progress: Progress = iter
) -> tuple[list[PageFile], list[CheckedScan]]:
    """Look at each scan of a batch where it lies, then judge them together. The default line is the first for books."""
    line_name = line_name or next((name for name, line in settings.lines.items() if line.kind == "books"), "")
    line = settings.lines.get(line_name)
    files, facts = batch_pages(path), batch_facts(path, line.name_pattern) if line else batch_facts(path)
    direction = opens_right_to_left(facts, language or settings.language(facts, line_name))
    looks: list[ScanLook] = []
    for some in progress(
        [range(len(files))[start : start + PAGES_AT_ONCE] for start in range(0, len(files), PAGES_AT_ONCE)]
    ):
        looks += spread(lambda place: look(files[place].decode(at_least=PREVIEW_PIXELS)), some)
    return files, Judgement(looks, [Said()] * len(looks), line.scans if line else ScanSettings(), direction).scans()


def look(picture: Picture) -> ScanLook:
    """Of a scan as it is, decoded with `at_least=PREVIEW_PIXELS`."""
    return look_at(picture, line_reader())


@cache
def line_reader() -> LineReader:
    """The shipped recogniser, whatever reads the line's text: the limits of the check were set with it."""
    return Print().lattices


def opens_right_to_left(facts: BatchFacts, language: str | None) -> bool | None:
    """None where only a person can say."""
    if stated := getattr(facts, "direction", None):
        return bool(stated == "right-to-left")
    tag = Tag.parse(language)
    return None if tag.script in READ_BOTH_WAYS else tag.right_to_left or is_right_to_left(tag.code)
