"""Measuring the reader on a library's corrected text, and adapting it to that print."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

from rapidfuzz.distance import Levenshtein

from ..core.errors import BadInput
from ..core.languages import Tag
from ..core.settings import Settings
from ..models.text.decoder import Expected, decode_page
from ..models.text.engine import Engine
from ..models.text.print.alphabet import is_readable, spelt
from ..models.text.print.engine import Print
from ..models.text.transcriptions import TranscribedLine
from .text import expected_for, print_weights

HELD_OUT_PART = 5  # one line in so many, chosen by its text, so that a second training holds out the same ones
FEWEST_TRAINING_LINES = 50


@dataclass(frozen=True)
class TextErrors:
    lines: int
    characters: int
    character_error_rate: float
    word_error_rate: float


@dataclass(frozen=True)
class AdaptedReader:
    weights: bytes
    trained_on: int  # lines
    left_out: int  # lines with characters that the recogniser does not have
    before: TextErrors  # both on the held-out lines
    after: TextErrors

    @property
    def is_better(self) -> bool:
        return self.after.character_error_rate < self.before.character_error_rate


def errors_on(lines: Sequence[TranscribedLine], engine: Engine, expected: Expected) -> TextErrors:
    """What transcribers differ over does not count: ſ or s, and the shapes of quotation marks and hyphens."""
    read = decode_page(engine.lattices([line.crop for line in lines]), expected)
    pairs = [(_plain(got.text), _plain(line.text)) for got, line in zip(read, lines, strict=True)]
    characters, words = sum(len(truth) for _, truth in pairs), sum(len(truth.split()) for _, truth in pairs)
    wrong_characters = sum(Levenshtein.distance(got, truth) for got, truth in pairs)
    wrong_words = sum(Levenshtein.distance(got.split(), truth.split()) for got, truth in pairs)
    return TextErrors(len(lines), characters, round(wrong_characters / characters, 5), round(wrong_words / words, 5))


def adapt(
    settings: Settings,
    lines: Sequence[TranscribedLine],
    language: str | None,
    steps: int,
    progress: Callable[[range], Iterable[int]] = iter,
) -> AdaptedReader:
    """Train on most of the lines, and measure the old and the new weights on the rest."""
    from ..models.text.print.adapting import adapted

    usable = [line for line in lines if is_readable(spelt(line.text))]
    if not Tag.parse(language).suits_print or len(usable) < len(lines) / 2:
        raise BadInput("Only the engine `print` can be adapted, and it reads only the Latin alphabets of Europe.")
    held_out = [line for line in usable if crc32(line.text.encode()) % HELD_OUT_PART == 0]
    training = [line for line in usable if crc32(line.text.encode()) % HELD_OUT_PART]
    if len(usable) < FEWEST_TRAINING_LINES or not (held_out and training):
        raise BadInput(f"{len(usable)} lines are too few to learn from. Correct at least {FEWEST_TRAINING_LINES}.")
    start, expected = print_weights(settings), expected_for(settings, language)
    weights = adapted(start, training, steps, progress)
    with TemporaryDirectory() as folder:
        (draft := Path(folder, "print.safetensors")).write_bytes(weights)
        before, after = (errors_on(held_out, Print(file, language), expected) for file in (start, draft))
    return AdaptedReader(weights, len(training), len(lines) - len(usable), before, after)


def _plain(text: str) -> str:
    return spelt(text).replace("ſ", "s").replace("„", '"')
