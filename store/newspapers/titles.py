"""Which bundles belong to which title."""

from dataclasses import dataclass

from sqlmodel import Session, col, func, select

from ...core.errors import NotFound
from ...core.settings import Settings
from ...core.settings.titles import NewspaperTitle, comparable_name, title_code
from ..tables import Batch
from .tables import BundleSplit, StoredIssue

_LINE_SIGN = "/"  # begins the key of the bundles of a line that name no title


@dataclass(frozen=True)
class KnownTitle:
    """One in the settings, or else one that only its bundles name."""

    code: str
    described: NewspaperTitle
    keys: list[str]  # under which its bundles are stored


def title_key(title: str | None, line: str) -> str:
    """Bundles that name no title learn from the others of their line."""
    return " ".join(title.replace("_", " ").casefold().split()) if title else f"{_LINE_SIGN}{line}"


def known_titles(session: Session, settings: Settings) -> list[KnownTitle]:
    """By name."""
    titles = {code: KnownTitle(code, title, []) for code, title in settings.titles.items()}
    newest = select(func.max(BundleSplit.batch_id)).group_by(BundleSplit.title).correlate(None)
    for key, batch in session.exec(select(BundleSplit.title, Batch).join(Batch).where(col(Batch.id).in_(newest))):
        code = _code(settings, key)
        name = batch.facts.title or f"Bundles without a title in {batch.line}"
        titles.setdefault(code, KnownTitle(code, NewspaperTitle(name=name), [])).keys.append(key)
    return sorted(titles.values(), key=lambda title: title.described.name.casefold())


def find_title(session: Session, settings: Settings, name: str) -> KnownTitle:
    """By its code or any of its names."""
    titles = {title.code: title for title in known_titles(session, settings)}
    if title := titles.get(name) or titles.get(_code(settings, name)):
        return title
    known = ", ".join(title.described.name for title in titles.values()) or "none yet"
    raise NotFound(f"No newspaper is called {name}. The titles are: {known}.")


def keys_of(session: Session, settings: Settings, stated: str | None, line: str) -> list[str]:
    """Those of all bundles of the same title as one that states this one, whatever they call it."""
    code = _code(settings, title_key(stated, line))
    return [key for key in session.exec(select(BundleSplit.title).distinct()) if _code(settings, key) == code]


def is_mostly_dated(session: Session, keys: list[str], *, but_for: int | None) -> bool:
    """Whether most issues under these keys have a date, leaving one batch aside."""
    counts = select(func.count(col(StoredIssue.date)), func.count())
    counts = counts.join_from(StoredIssue, BundleSplit, col(BundleSplit.batch_id) == StoredIssue.batch_id)
    dated, issues = session.exec(counts.where(col(BundleSplit.title).in_(keys), BundleSplit.batch_id != but_for)).one()
    return 2 * dated > issues


def _code(settings: Settings, key: str) -> str:
    if key.startswith(_LINE_SIGN):
        return title_code(settings.titles, None, key.removeprefix(_LINE_SIGN)) or key
    return title_code(settings.titles, key, "") or comparable_name(key) or key
