"""What a delivery is made from. Every format is written from these descriptions and knows nothing of the store."""

import hashlib
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Literal

from pydantic_core import to_json

from ..core.geometry import Box
from ..core.results.text import Reading

LONGEST_SLUG = 80  # bytes, which leaves room within Windows' paths of 260 characters


@dataclass(frozen=True)
class Master:
    name: str  # within its batch, fit to show
    sha256: str
    pages: int = 1

    @property
    def suffix(self) -> str:
        return self.name[self.name.rindex(".") :].lower()


@dataclass(frozen=True)
class Stamp:
    box: Box
    label: str | None = None  # None where it has not been identified
    owner: str | None = None
    authority: str | None = None  # the owner's identifier in an authority file
    confirmed: bool = False  # by a person


@dataclass(frozen=True)
class Leaf:
    """One scanned page."""

    number: int  # within the package, from 1
    master: Master
    index: int  # within the master, from 0
    width: int
    height: int
    dpi: float | None
    preview: str  # this and the next are keys of derived files
    thumbnail: str
    stamps: tuple[Stamp, ...] = ()
    # Fetched when needed: the words of a whole bundle would take gigabytes.
    read: Callable[[], Reading | None] = field(default=lambda: None, compare=False)

    @property
    def stem(self) -> str:
        return f"{self.number:04}"


@dataclass(frozen=True)
class PackedIssue:
    """One issue of a newspaper, by the numbers of its leaves."""

    leaves: tuple[int, ...]
    date: str | None = None  # 1946-09-02, 1983-03 or 2019
    date_inferred: bool = False
    number: str | None = None
    supplements: tuple[tuple[int, ...], ...] = ()

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (self.date, self.number and f"no. {self.number}"))) or "undated issue"


@dataclass(frozen=True)
class Package:
    name: str  # of its folder
    kind: Literal["newspaper", "volume"]
    batch: str
    title: str
    leaves: tuple[Leaf, ...]
    issues: tuple[PackedIssue, ...] = ()
    language: str | None = None  # a valid BCP 47 tag
    shelfmark: str | None = None
    barcode: str | None = None
    record_id: str | None = None

    @property
    def issue(self) -> PackedIssue | None:
        """The issue that the package is, if it is just one."""
        return self.issues[0] if len(self.issues) == 1 else None

    @property
    def label(self) -> str:
        return f"{self.title}, {self.issue.label}" if self.issue else self.title

    def fingerprint(self, *more: object) -> str:
        """Changes with anything that would change the package's files."""
        digest = hashlib.sha256(to_json([more, _values(self, "leaves")]))
        for leaf in self.leaves:
            digest.update(to_json([_values(leaf, "read"), leaf.read()]))
        return digest.hexdigest()


def _values(described: Package | Leaf, left_out: str) -> list[object]:
    return [getattr(described, part.name) for part in fields(described) if part.name != left_out]


def slug(text: str) -> str:
    """Letters and digits of any script, joined by hyphens: safe as part of a file name on every system."""
    kept = "".join(sign if unicodedata.category(sign)[0] in "LMN" else " " for sign in text)
    joined = unicodedata.normalize("NFC", "-".join(kept.split()))
    return joined.encode()[:LONGEST_SLUG].decode(errors="ignore").rstrip("-") or "untitled"
