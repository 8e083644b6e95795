"""Which book each label of a shelf belongs to, and which books are misplaced."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from ...core.call_numbers import Scheme, compact, guess_scheme, is_well_formed, shelf_key
from ...core.call_numbers.order import belongs_between, in_order
from ...core.results.shelves import Guess, Holding, Label, LabelVerdict
from .matching import Catalogue, CatalogueMatch

SURE_PROBABILITY = 0.9  # the probability from which a reading or a match is acted on
PLAUSIBLE_PROBABILITY = 0.03  # a book is not accused while a reading this likely would put it in order
LEAST_IN_ORDER = 0.6  # with fewer of its books in order, a shelf is taken to follow other rules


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
    return _with_misplaced(verdicts, readings, scheme)


def _identified(label: Label, typed: str | None, match: CatalogueMatch | None, scheme: Scheme) -> LabelVerdict:
    if typed:
        listed = match.holdings if match and compact(match.holdings[0].call_number) == compact(typed) else ()
        return _with_holdings(LabelVerdict(typed, 1.0, "person", sure=True), listed)
    if match:
        sure = label.whole and match.probability >= SURE_PROBABILITY
        verdict = LabelVerdict(match.holdings[0].call_number, match.probability, "catalogue", sure)
        return _with_holdings(verdict, match.holdings if match.probability >= SURE_PROBABILITY else ())
    legible = label.whole and "torn" not in label.defects and is_well_formed(label.text, scheme)
    return LabelVerdict(label.text, label.confidence, sure=legible and label.confidence >= SURE_PROBABILITY)


def _with_holdings(verdict: LabelVerdict, copies: Sequence[Holding]) -> LabelVerdict:
    title = "; ".join(dict.fromkeys(copy.title for copy in copies if copy.title))
    return replace(verdict, title=title, barcode=copies[0].barcode if len(copies) == 1 else "")


def _with_misplaced(
    verdicts: list[LabelVerdict], readings: Sequence[Sequence[Guess]], scheme: Scheme
) -> list[LabelVerdict]:
    sure = [place for place, verdict in enumerate(verdicts) if verdict.sure]
    numbers = [verdicts[place].call_number for place in sure]
    keys = [shelf_key(number, scheme) for number in numbers]
    kept = in_order(keys)
    if len(kept) < LEAST_IN_ORDER * len(sure):
        return verdicts
    # Doubtful readings accuse nobody, but they can speak for a book: most of a shelf may be hard to read.
    formed = [at for at, verdict in enumerate(verdicts) if verdict.sure or is_well_formed(verdict.call_number, scheme)]
    backed = {formed[at] for at in in_order([shelf_key(verdicts[at].call_number, scheme) for at in formed])}
    for out in sorted(set(range(len(sure))) - set(kept)):
        gap = bisect_left(kept, out)
        left, right = (numbers[kept[at]] if 0 <= at < len(kept) else None for at in (gap - 1, gap))
        verdict = verdicts[sure[out]]
        others = [
            g.text for g in readings[sure[out]] if g.probability >= PLAUSIBLE_PROBABILITY and verdict.source != "person"
        ]
        if sure[out] not in backed and not any(_might_fit(text, left, right, scheme) for text in others):
            after, before = (None if end is None else numbers[end] for end in belongs_between(keys[out], keys, kept))
            verdicts[sure[out]] = replace(verdict, misplaced=True, belongs_after=after, belongs_before=before)
    return verdicts


def _might_fit(text: str, left: str | None, right: str | None, scheme: Scheme) -> bool:
    """A reading that is the start of a neighbour's, or the reverse, may only have lost its last line."""
    key, own = shelf_key(text, scheme), compact(text)
    follows = left is None or shelf_key(left, scheme) <= key or compact(left).startswith(own)
    return follows and (right is None or key <= shelf_key(right, scheme) or own.startswith(compact(right)))
