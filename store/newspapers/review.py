"""A person's word on a bundle. `seen` is the `version` of the bundle that they saw, or None not to check."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from sqlmodel import Session

from ...core.dates import typed_date
from ...core.errors import BadInput, Conflict
from ...core.results.newspapers import Issue
from .. import progress
from ..decisions import check_seen, decide, history
from ..undoing import undo_on
from .bundles import Bundle, bundle_of, split_row
from .corrections import KIND, AcceptedValues, Corrections, corrections_of

LONGEST_NUMBER = 40  # characters
LONGEST_NAME = 120  # of an edition or a supplement


@dataclass(frozen=True)
class SplitChanges:
    """Pages go by number. What is None, or not in a mapping, stays as it is."""

    fronts: Collection[int] | None = None
    left_out: Collection[int] | None = None  # of deliveries
    supplements: Collection[int] | None = None  # the page on which each begins
    supplement_names: Mapping[int, str | None] = field(default_factory=dict)  # by that page
    dates: Mapping[int, str | None] = field(default_factory=dict)  # by front; empty says that it has none
    numbers: Mapping[int, str | None] = field(default_factory=dict)
    editions: Mapping[int, str | None] = field(default_factory=dict)
    contents: str | None = None  # those of the bundle that was shown, so that a page which came since is noticed
    outline: str | None = None  # likewise, so that a date which was read since is noticed


UNCHANGED = SplitChanges()


def accept(session: Session, batch_id: int, changes: SplitChanges = UNCHANGED, *, who: str, seen: int | None) -> Bundle:
    """Confirm the issues with these changes. This releases the bundle, and later ones of its title learn from it."""
    progress.lock(session, batch_id)
    check_seen(history(session, KIND, str(batch_id)), seen)
    bundle = bundle_of(session, batch_id)
    accepted = _with_changes(bundle, corrections_of(session, batch_id)[0], changes)
    before = {"contents": bundle.contents, "issues": bundle.issues, "doubts": split_row(session, batch_id).date_doubts}
    decide(session, KIND, str(batch_id), accepted.model_dump(), who=who, seen=seen, batch_id=batch_id, before=before)
    return bundle_of(session, batch_id)


def drafted(session: Session, batch_id: int, changes: SplitChanges) -> list[Issue]:
    """The issues that accepting with these changes would deliver. Nothing is stored."""
    bundle = bundle_of(session, batch_id)
    said = _with_changes(bundle, corrections_of(session, batch_id)[0], changes)
    issues = said.issues_of(split_row(session, batch_id), bundle.issues)
    return [issue for issue in issues if set(bundle.page_ids[issue.first_page - 1 : issue.last_page]) - said.left_out]


def undo(session: Session, batch_id: int, *, who: str, seen: int | None) -> Bundle:
    """Take back the acceptance that stands, if it is this person's."""
    undo_on(session, KIND, str(batch_id), who=who, seen=seen)
    return bundle_of(session, batch_id)


def _with_changes(bundle: Bundle, said: Corrections, changes: SplitChanges) -> Corrections:
    if changes.contents not in (None, bundle.contents):
        raise Conflict("The bundle's pages have changed since it was opened. Reload to see them, then decide again.")
    if changes.outline not in (None, bundle.outline):
        raise Conflict("The bundle was analysed again since it was opened. Reload to see it, then decide again.")
    shown = {_id(bundle, issue.front): issue for issue in bundle.issues}
    fronts = frozenset(shown) if changes.fronts is None else _ids(bundle, changes.fronts)
    left_out = said.left_out - (fronts - shown.keys()) if changes.left_out is None else _ids(bundle, changes.left_out)
    dates = {_id(bundle, page): _checked_date(date, page) for page, date in changes.dates.items()}
    numbers = _checked(bundle, changes.numbers, "An issue's number", LONGEST_NUMBER)
    editions = _checked(bundle, changes.editions, "An edition's name", LONGEST_NAME)
    if not fronts:
        raise BadInput("A bundle needs at least one front. Mark the page on which its first issue begins.")
    if left_out.issuperset(bundle.page_ids):
        raise BadInput("Every page is left out, so nothing could be delivered. Take at least one page back.")
    if (dates.keys() | numbers.keys() | editions.keys()) - fronts:
        raise BadInput("Only a front carries a date or a number. Make the page a front first.")
    # What was not yet dated has not been shown, so it is left to the date step.
    named = {_id(bundle, page): name for issue in bundle.issues for page, name in issue.named_supplements.items()}
    supplements = frozenset(named) if bundle.dated else said.supplements
    values = {front: AcceptedValues.model_validate(issue) for front, issue in shown.items() if bundle.dated}
    return Corrections(
        fronts=fronts,
        settled=frozenset(bundle.page_ids),
        left_out=left_out,
        supplements=supplements if changes.supplements is None else _ids(bundle, changes.supplements),
        supplement_names=named | _checked(bundle, changes.supplement_names, "A supplement's name", LONGEST_NAME),
        dates=said.dates | dates,
        numbers=said.numbers | numbers,
        editions=said.editions | editions,
        values=values,
        accepted=bundle.contents,
    )


def _id(bundle: Bundle, page: int) -> int:
    if not 1 <= page <= len(bundle.page_ids):
        raise BadInput(f"There is no page {page}: the bundle has {len(bundle.page_ids)}.")
    return bundle.page_ids[page - 1]


def _ids(bundle: Bundle, pages: Collection[int]) -> frozenset[int]:
    return frozenset(_id(bundle, page) for page in pages)


def _checked(bundle: Bundle, typed: Mapping[int, str | None], what: str, longest: int) -> dict[int, str | None]:
    texts = {_id(bundle, page): " ".join((text or "").split()) for page, text in typed.items()}
    if any(len(text) > longest or not text.isprintable() for text in texts.values()):
        raise BadInput(f"{what} is plain text of at most {longest} characters.")
    return {page: text or None for page, text in texts.items()}


def _checked_date(text: str | None, front: int) -> str | None:
    try:
        return typed_date(text) if text and text.strip() else None
    except BadInput as error:
        raise BadInput(f"The issue at page {front}: {error}") from error
