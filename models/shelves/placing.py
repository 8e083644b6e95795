"""Which book each label of a shelf belongs to."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...core.call_numbers import Scheme, compact, guess_scheme, is_well_formed, shape_of, shelf_key
from ...core.results.shelves import Guess, Holding, Label, LabelVerdict
from .matching import Catalogue, CatalogueMatch, spellings_of
from .misplaced import PLAUSIBLE_PROBABILITY, with_misplaced

SURE_PROBABILITY = 0.9  # from which a reading or a match is acted on
CONTRADICTED_PROBABILITY = 0.5  # the most that a reading has which earlier passes read otherwise
COPY_MARK = re.compile(r"\s(?:C|COP|COPY|EX)\.? ?(\d+)$", re.IGNORECASE)


def place(
    labels: Sequence[Label],
    scheme: Scheme | None = None,
    catalogue: Catalogue | None = None,
    typed: Sequence[str | None] | None = None,
) -> list[LabelVerdict]:
    """For the labels of one shelf, from left to right. `typed` are the call numbers that people gave."""
    typed = typed or [None] * len(labels)
    readings = [(Guess(text, 1.0),) if text else label.guesses for label, text in zip(labels, typed, strict=True)]
    scheme = scheme or guess_scheme(guesses[0].text for guesses in readings if guesses)
    matches = catalogue.match(readings) if catalogue else [None] * len(labels)
    verdicts = [_identified(*each, scheme) for each in zip(labels, typed, matches, strict=True)]
    verdicts = [_by_barcode(verdict, label.barcode, catalogue) for verdict, label in zip(verdicts, labels, strict=True)]
    verdicts = [_between_neighbours(at, verdicts, label, scheme) for at, label in enumerate(labels)]
    return with_misplaced(verdicts, readings, scheme)


def with_memory(label: Label, verdict: LabelVerdict, known: str) -> Label:
    """With its readings weighed by the compacted call number that earlier passes were sure of."""
    if not known or verdict.source != "reading" or (verdict.sure and compact(verdict.call_number) == known):
        return label
    if same := next((guess for guess in label.guesses if compact(guess.text) == known), None):
        return replace(label, guesses=(Guess(same.text, max(SURE_PROBABILITY, same.probability)),))
    doubted = (Guess(guess.text, min(CONTRADICTED_PROBABILITY, guess.probability)) for guess in label.guesses)
    return replace(label, guesses=tuple(doubted)) if verdict.sure else label


def _identified(label: Label, typed: str | None, match: CatalogueMatch | None, scheme: Scheme) -> LabelVerdict:
    listed = compact(match.holdings[0].call_number) if match else ""
    if typed:
        copies = match.holdings if match and listed in (compact(typed), compact(COPY_MARK.sub("", typed))) else ()
        return _with_holdings(LabelVerdict(typed, 1.0, "person", sure=True), copies)
    read = LabelVerdict(label.text, label.confidence, sure=_is_legible(label, label.text, scheme))
    read = replace(read, sure=read.sure and label.confidence >= SURE_PROBABILITY)
    if not match or (read.sure and not _could_be(label, listed, scheme)):
        return read
    number, surely = match.holdings[0].call_number, match.probability >= SURE_PROBABILITY
    if (mark := COPY_MARK.search(label.text)) and compact(label.text[: mark.start()]) == listed:
        number += mark[0]
    verdict = LabelVerdict(number, match.probability, "catalogue", label.whole and surely)
    return _with_holdings(verdict, match.holdings if surely else ())


def _is_legible(label: Label, text: str, scheme: Scheme) -> bool:
    return label.whole and "torn" not in label.defects and is_well_formed(text, scheme)


def _could_be(label: Label, listed: str, scheme: Scheme) -> bool:
    """The catalogue may add to a clear reading what the spine hid, but never changes a character that was seen."""
    plausible = [guess for guess in label.guesses if guess.probability >= PLAUSIBLE_PROBABILITY]
    return compact(label.text) in listed or shape_of(listed) in map(shape_of, spellings_of(plausible, scheme))


def _with_holdings(verdict: LabelVerdict, copies: Sequence[Holding]) -> LabelVerdict:
    """A label's copy number picks one of them. A copy that the catalogue does not number is taken for the first."""
    mark, own = COPY_MARK.search(verdict.call_number), copies
    if mark and copies and compact(verdict.call_number) != compact(copies[0].call_number):
        own = [copy for copy in copies if (copy.copy_number or "1") == mark[1].lstrip("0")]
    title = "; ".join(dict.fromkeys(copy.title for copy in copies if copy.title))
    return replace(verdict, title=title, barcode=own[0].barcode if len(own) == 1 else "", copies=tuple(copies))


def _by_barcode(verdict: LabelVerdict, barcode: str, catalogue: Catalogue | None) -> LabelVerdict:
    if not barcode:
        return verdict
    copies = catalogue.with_barcode(barcode) if catalogue else ()
    if copies and verdict.source != "person" and not (verdict.sure and verdict.copies == copies):
        verdict = _with_holdings(LabelVerdict(copies[0].call_number, 1.0, "catalogue", sure=True), copies)
    # A barcode that the catalogue lacks may be a former owner's, and gives way to the one that it lists.
    return replace(verdict, barcode=barcode, barcode_read=True) if copies or not verdict.barcode else verdict


def _between_neighbours(at: int, verdicts: Sequence[LabelVerdict], label: Label, scheme: Scheme) -> LabelVerdict:
    """Of readings that look alike, the only one that files between the books on both sides is the true one."""
    verdict = verdicts[at]
    if verdict.sure or verdict.source != "reading" or not 0 < at < len(verdicts) - 1:
        return verdict
    twins = [guess for guess in label.guesses if shape_of(compact(guess.text)) == shape_of(compact(label.text))]
    probability, sides = min(1.0, sum(twin.probability for twin in twins)), (verdicts[at - 1], verdicts[at + 1])
    if probability < SURE_PROBABILITY or not all(side.sure for side in sides):
        return verdict
    first, last = (shelf_key(side.call_number, scheme) for side in sides)
    fitting = [twin.text for twin in twins if first <= shelf_key(twin.text, scheme) <= last]
    if len(fitting) == 1 and _is_legible(label, fitting[0], scheme):
        return replace(verdict, call_number=fitting[0], confidence=probability, sure=True)
    return verdict
