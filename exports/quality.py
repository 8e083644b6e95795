"""How good a delivery is: the faults of its scans, and how much of its text is likely to be wrong."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..core.results.text import Reading
from .markup import clean
from .package import Leaf, Package

QUALITY_FILE = "quality.txt"
WORST_PAGES = 3


@dataclass
class TextQuality:
    """Gathered page by page, as the readings pass."""

    words: dict[int, int] = field(default_factory=dict)  # by leaf
    wrong: dict[int, float] = field(default_factory=dict)  # expected
    unread: dict[int, float] = field(default_factory=dict)  # the share of the print
    readers: dict[int, str] = field(default_factory=dict)

    def note(self, leaf: Leaf, reading: Reading) -> None:
        self.readers[leaf.number] = f"{reading.engine} {reading.version}"
        if reading.legible and (chances := [word.confidence for line in reading.lines for word in line.words]):
            self.words[leaf.number], self.wrong[leaf.number] = len(chances), len(chances) - sum(chances)
            self.unread[leaf.number] = reading.unread

    def error_rate(self, *leaves: int) -> float | None:
        """Of the words of these leaves, or of all. Print that gave no text counts as wrong."""
        printed = {n: self.words[n] / max(1 - self.unread[n], 0.01) for n in leaves or self.words if n in self.words}
        right = sum(self.words[number] - self.wrong[number] for number in printed)
        return round(1 - right / sum(printed.values()), 4) if printed else None


def quality(package: Package, text: TextQuality, illegible: list[int]) -> dict[str, Any]:
    flaws = [flaw for leaf in package.leaves for flaw in leaf.flaws]
    return {
        "faults": sum(not flaw.accepted_by for flaw in flaws),
        "accepted_exceptions": sum(bool(flaw.accepted_by) for flaw in flaws),
        "illegible_pages": len(illegible),
        "words": sum(text.words.values()),
        "estimated_word_error_rate": text.error_rate(),
    }


def quality_report(package: Package, text: TextQuality, illegible: list[int]) -> bytes:
    lines = [f"Quality report: {package.label}", f"Pages: {len(package.leaves)}"]
    for heading, accepted in (("Faults", False), ("Accepted exceptions", True)):
        listed = list(_flaws(package, accepted=accepted))
        lines += [f"{heading}: {len(listed) or 'none recorded'}", *listed]
    lines += _text(text, illegible)
    return clean("".join(f"{' '.join(line.splitlines())}\n" for line in lines)).encode()


def _flaws(package: Package, *, accepted: bool) -> Iterator[str]:
    for leaf in package.leaves:
        for flaw in (flaw for flaw in leaf.flaws if bool(flaw.accepted_by) == accepted):
            said = flaw.kind.replace("_", " "), flaw.note, flaw.accepted_by and f"accepted by {flaw.accepted_by}"
            yield f"  page {leaf.number} ({leaf.master.name}): {'; '.join(filter(None, said))}"


def _text(text: TextQuality, illegible: list[int]) -> Iterator[str]:
    if not text.readers:
        yield "Text: not read"
        return
    yield f"Text: {sum(text.words.values()):,} words, read by {', '.join(dict.fromkeys(text.readers.values()))}"
    if (rate := text.error_rate()) is not None:
        yield f"Estimated word error rate: {rate:.1%} (from the reader's confidence; nobody has proofread the text)"
        worst = sorted(((text.error_rate(leaf), -leaf) for leaf in text.words), reverse=True)[:WORST_PAGES]
        yield f"  highest on {', '.join(f'page {-leaf} ({share:.1%})' for share, leaf in worst)}"
    if illegible:
        yield f"Pages whose text was not legible and is withheld: {', '.join(map(str, illegible))}"
