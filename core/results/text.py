"""What was read on a page or photograph."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from ..geometry import Box

# Mean word confidence. Pages in the engine's script score above 0.75, pages in another below 0.5.
LEGIBLE_CONFIDENCE = 0.6
MOST_UNREAD = 0.08  # of a page's print: three lines of a book page
# Those after which a hyphen is left hanging, and that seldom end a word.
CONJUNCTIONS = frozenset({"und", "u.", "oder", "bis", "sowie", "bzw.", "and", "och", "og", "eller", "és", "vagy"})
HYPHENS = "-¬⸗\u00ad"


@dataclass(frozen=True)
class Word:
    text: str
    box: Box
    confidence: float  # the probability that `text` is right


@dataclass(frozen=True)
class Alternative:
    text: str
    probability: float


@dataclass(frozen=True)
class TextLine:
    text: str
    box: Box
    confidence: float  # the mean over its words, by length
    words: tuple[Word, ...]
    block: int = 0  # lines of one column or paragraph share it; counted from 0 in reading order
    angle: float = 0.0  # of the direction of writing, in degrees clockwise
    alternatives: tuple[Alternative, ...] = ()  # other readings, likeliest first
    is_page_number: bool = False
    hyphen: Literal["break", "own"] | None = None  # what the one at its end is, where the language leaves no doubt

    def as_fields(self) -> dict[str, Any]:
        """What `dataclasses.asdict` gives, without its deep copies: a broadsheet has ten thousand words."""
        parts = {"words": self.words, "alternatives": self.alternatives}
        return vars(self) | {name: [dict(vars(part)) for part in some] for name, some in parts.items()}

    def ends_in_hyphen(self, following: TextLine) -> bool:
        """Whether a hyphen stands between the letters of this line and that one."""
        return self.text[-1:] in HYPHENS and self.text[-2:-1].isalpha() and following.text[:1].isalpha()

    def runs_into(self, following: TextLine) -> bool:
        """Whether the last word is broken and ends on that line.

        The hyphen is the word's own in well-|known and Alsace-|Lorraine, and stands for an ending in Ein-|und Ausfahrt.
        """
        if not self.ends_in_hyphen(following):
            return False
        if self.hyphen:
            return self.hyphen == "break"
        start, rest = self.text.rpartition(" ")[2], following.text.partition(" ")[0]
        return rest not in CONJUNCTIONS and (start.isupper() or not rest[0].isupper())


@dataclass(frozen=True)
class Reading:
    """The lines of one image in reading order. Boxes lie on the image as it was given, however it was turned."""

    lines: tuple[TextLine, ...]
    width: int
    height: int
    engine: str
    version: str  # of the engine's weights or language data
    language: str | None = None
    rotation: int = 0  # degrees clockwise by which the scan is turned: 0, 90, 180 or 270
    skew: float = 0.0  # further degrees clockwise
    unread: float = 0.0  # the share of the page's print that no line covers
    unread_boxes: tuple[Box, ...] = ()  # where that print is

    @property
    def text(self) -> str:
        """The running text. The page number is not part of it, but is among the lines."""
        return "\n".join(line.text for line in self.lines if not line.is_page_number)

    @property
    def blocks(self) -> list[tuple[TextLine, ...]]:
        return [tuple(lines) for _, lines in groupby(self.lines, lambda line: line.block)]

    @property
    def confidence(self) -> float:
        """The mean over lines, by the area that they cover. A blank page has nothing to doubt."""
        area = sum(line.box.area for line in self.lines)
        mean = sum(line.confidence * line.box.area for line in self.lines) / area if area else 1.0
        return mean * (1 - self.unread)

    @property
    def sure_letters(self) -> float:
        """How much was read, and how well: a measure by which two readings of one image compare."""
        return sum(sum(map(str.isalnum, line.text)) * line.confidence**3 for line in self.lines)

    @property
    def legible(self) -> bool:
        """False for a page that must not be delivered as good text."""
        return self.confidence >= LEGIBLE_CONFIDENCE and self.unread < MOST_UNREAD

    def as_fields(self) -> dict[str, Any]:
        """As `read` and `show` print it."""
        return {
            "text": self.text,
            "lines": [line.as_fields() for line in self.lines],
            "text_confidence": round(self.confidence, 4),
            "legible": self.legible,
            "unread": round(self.unread, 4),
            "unread_boxes": list(self.unread_boxes),
            "engine": self.engine,
            "engine_version": self.version,
            "rotation": self.rotation,
            "skew": self.skew,
        }
