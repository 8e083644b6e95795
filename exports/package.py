"""What a delivery is made from. Every format is written from these descriptions and knows nothing of the store."""

import datetime as dt
import hashlib
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from itertools import chain, repeat
from typing import Literal

from pydantic_core import to_json

from ..core.corrections import Correction
from ..core.descriptions import CatalogueRecord, Description, is_right_to_left
from ..core.geometry import Box
from ..core.receivers import Receiver
from ..core.results.stamps import MarkKind
from ..core.results.text import Reading

UNDATED = "undated"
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
    kind: MarkKind | None = None
    used_from: int | None = None  # years
    used_until: int | None = None
    own_library: bool = False  # it is a mark of the library that holds the book

    @property
    def of_former_owner(self) -> bool:
        return self.kind == MarkKind.OWNERSHIP and not self.own_library


@dataclass(frozen=True)
class Flaw:
    """A fault of a scan that is delivered all the same."""

    kind: str  # as `folioline check` names it
    accepted_by: str | None = None  # who said that the original is like this
    note: str | None = None


@dataclass(frozen=True)
class Happening:
    """Something that was checked, corrected or decided. Preservation metadata lists these."""

    kind: Literal["check", "correction", "analysis", "decision"]
    detail: str  # such as "turned by 180°"
    agent: str  # a model with its version, or the person who decided
    at: dt.datetime | None = None  # only of a decision: the same results must give the same bytes


@dataclass(frozen=True)
class Identity:
    """What an issue or volume is known by through all corrections."""

    key: str
    identifiers: dict[str, str]  # by type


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
    printed_number: str | None = None  # as printed, or as it follows from the neighbours
    flaws: tuple[Flaw, ...] = ()
    history: tuple[Happening, ...] = ()
    correction: Correction = field(default_factory=Correction)  # sizes, boxes and all pictures but the master have it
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
    supplement_names: tuple[str | None, ...] = ()  # in the order of `supplements`, as far as they are known
    edition: str | None = None  # such as "Morgenausgabe"
    edition_order: int = 1  # among the editions of its day
    identity: Identity | None = None

    @property
    def label(self) -> str:
        parts = self.date, self.number and f"no. {self.number}", self.edition
        return ", ".join(filter(None, parts)) or "undated issue"

    @property
    def year(self) -> str:
        return self.date[:4] if self.date else UNDATED

    @property
    def named_supplements(self) -> list[tuple[str, tuple[int, ...]]]:
        names = chain(self.supplement_names, repeat(None))
        return [(name or "Supplement", leaves) for leaves, name in zip(self.supplements, names, strict=False)]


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
    description: Description = field(default_factory=Description)  # of the volume, or of the newspaper as a whole
    history: tuple[Happening, ...] = ()  # what concerns more than one page
    not_pages: tuple[Leaf, ...] = ()  # targets, cards and scans that were left out: only their masters are kept
    named_after_folder: bool = False  # nobody has given it a title
    identity: Identity | None = None  # of a volume
    receiver: Receiver | None = None
    calendar_url: str | None = None  # of the folder with the files of its title and year

    @property
    def record(self) -> CatalogueRecord:
        named = CatalogueRecord(title=self.title, language=self.language, record_id=self.record_id)
        return CatalogueRecord.merged(named, self.description)

    @property
    def own_identity(self) -> Identity | None:
        return self.issue.identity if self.issue else self.identity

    def leaves_of(self, issue: PackedIssue | None) -> list[Leaf]:
        return [self.leaves[number - 1] for number in issue.leaves] if issue else list(self.leaves)

    @property
    def right_to_left(self) -> bool:
        """Whether the pages turn that way."""
        stated = self.description.direction
        return stated == "right-to-left" if stated else is_right_to_left(self.language)

    @property
    def issue(self) -> PackedIssue | None:
        """The issue that the package is, if it is just one."""
        return self.issues[0] if len(self.issues) == 1 else None

    @property
    def label(self) -> str:
        return f"{self.title}, {self.issue.label}" if self.issue else self.title

    def fingerprint(self, *more: object) -> str:
        """Changes with anything that would change the package's files, but for the batch's history.

        A decision about one issue must not have all the others of its bundle delivered again.
        """
        kept = [(leaf.master, leaf.index) for leaf in self.not_pages]
        digest = hashlib.sha256(to_json([more, kept, _values(self, "leaves", "not_pages", "history")]))
        for leaf in self.leaves:
            digest.update(to_json([_values(leaf, "read"), leaf.read()]))
        return digest.hexdigest()


def _values(described: Package | Leaf, *left_out: str) -> list[object]:
    return [getattr(described, part.name) for part in fields(described) if part.name not in left_out]


def slug(text: str) -> str:
    """Letters and digits of any script, joined by hyphens: safe as part of a file name on every system."""
    kept = "".join(sign if unicodedata.category(sign)[0] in "LMN" else " " for sign in text)
    joined = unicodedata.normalize("NFC", "-".join(kept.split()))
    return joined.encode()[:LONGEST_SLUG].decode(errors="ignore").rstrip("-") or "untitled"
