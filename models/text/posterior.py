"""Bayes' rule for one word: the likelihood of each candidate given the pixels, times its prior in the language."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.results.text import Alternative
from .beam import Beam, likeliest
from .language import LETTERS, LanguageModel, words_in
from .lattice import Lattice, folded
from .lexicon import Lexicon

CLEAR_LIKELIHOOD = (
    0.99  # a reading with this likelihood is left as it is, whatever the language model or lexicon would prefer
)
HOPELESS_LIKELIHOOD = 0.02  # so is running text below this, where a search would only invent words
LIKELY_NUMBER = 0.2  # and so is a number from this likelihood on
QUICK_SEARCH = Beam(width=3, floor=3e-3)  # the quick search that finds out
THOROUGH_SEARCH = Beam(width=16, floor=5e-4)  # through a doubtful word; four times as wide gains nothing
READINGS_KEPT = 6  # readings of a word

# Fitted on Street View Text's training words and on printed pages; docs/methods/text.md has the figures.
PRIOR_WEIGHT = 0.5  # the engines have learnt some language of their own, so the prior counts for less than 1
PAGE_PRIOR_WEIGHT = 0.3  # less in running text, whose names and old spellings the lists lack
LETTER_CREDIT = 2.0  # nats; without it the shorter word would always win
WORD_CREDIT = 2.0  # nats; likewise for fewer words
ODD_SHAPE_PENALTY = 6.0  # nats against a capital, digit or sign in the middle of small letters
MOST_DISSENT = 5.0  # nats by which one view can hold a word below another view's opinion of it
LEXICON_CREDIT = 7.0  # nats in favour of an entry in the user's lexicon
LONE_WORD_CREDIT = 8.0  # nats more for a word that stands alone and is unclear
UNCLEAR_LIKELIHOOD = 0.9
LEXICON_LETTER_CREDIT = 1.5  # nats for each of its letters, since blur makes the engines drop letters

ODD_SHAPES = re.compile(
    r"[a-zß-ÿ](?=[A-ZÀ-Þ])|[A-ZÀ-Þ]{2}(?=[a-z])|[a-zß-ÿ](?=[^\w\s'’/-]+[a-zß-ÿ]|\d)|\d(?=[^\W\d]+\d)|[_|\\¿¡{}~^`]|['’]{2}"
)
SMALL_CAPITALS = re.compile(
    r"\b\w*[a-z](?:[A-Z]\b|[A-Z]+[a-z]+[A-Z]|[A-Z]{3})\w*"
)  # they are read as a jumble of cases
FIRST_IDEOGRAPH = "\u2e80"
WORD_IN_PUNCTUATION = re.compile(r"(\W*)(.*?)(\W*)", re.DOTALL)


class WordCandidate(NamedTuple):
    text: str  # the likeliest case and punctuation of some letters
    share: float  # of that spelling among all that have these letters
    prior: float  # in nats


def glance(lattice: Lattice) -> list[Alternative]:
    """The few likeliest readings by the pixels alone."""
    return [Alternative(*pair) for pair in _tidied(likeliest(lattice, *QUICK_SEARCH)).items()]


def familiar(texts: Collection[str], languages: Sequence[LanguageModel]) -> set[str]:
    """Those that give no reason for doubt: of a usual shape, and made of listed words if there are lists."""
    split = {text: words_in(text) for text in texts if not ODD_SHAPES.search(text) and " " not in text}
    words = list({word for words in split.values() for word in words})
    if not (languages and words):
        return set(split)
    listed = set(compress(words, np.any([language.lists(words) for language in languages], axis=0)))
    return {text for text, words in split.items() if listed.issuperset(words)}


def weigh(
    views: Sequence[Lattice], languages: Sequence[LanguageModel], lexicon: Lexicon | None, *, alone: bool = False
) -> list[Alternative]:
    """Readings of one word or short phrase, likeliest first. Each view is another look at the same pixels.

    A word that stands `alone` is expected to be in the lexicon. In running text most words are not.
    """
    first = glance(views[0])
    is_closed = bool(lexicon and lexicon.closed)
    if not is_closed:
        if _stands(first[0], views) or (len(views) == 1 and not (alone or lexicon) and _is_past_help(first[0])):
            return first
        if _is_number(first[0].text) and first[0].probability >= LIKELY_NUMBER:
            languages, lexicon = (), lexicon if lexicon and lexicon.has_numbers else None

    candidates = _candidates(views, languages, PRIOR_WEIGHT if alone or lexicon else PAGE_PRIOR_WEIGHT)
    if lexicon:
        candidates = ({} if is_closed else candidates) | _listed(lexicon, candidates, first[0], alone)
    evidence = np.array([view.mapped(folded).log_likelihoods(list(candidates)) for view in views])
    # One look that rules a word out, as when it has too few slices for it, must not overrule the others.
    scores = np.maximum(evidence, evidence.max(0) - MOST_DISSENT).mean(0) + [
        candidate.prior for candidate in candidates.values()
    ]
    posterior = np.exp(scores - np.logaddexp.reduce(scores))
    # Where the candidates explain little of what was seen, the truth is probably none of them.
    posterior *= math.sqrt(min(1.0, np.exp(evidence).sum(1).max()))
    ranked = heapq.nlargest(READINGS_KEPT, zip(scores.tolist(), posterior.tolist(), candidates.values(), strict=True))
    return [Alternative(_evened(found.text, languages), chance * found.share) for _, chance, found in ranked]


def _stands(seen: Alternative, views: Sequence[Lattice]) -> bool:
    return seen.probability >= CLEAR_LIKELIHOOD and all(view.greedy.strip() == seen.text for view in views[1:])


def _is_past_help(seen: Alternative) -> bool:
    """Illegible, or with no spelt word in it: numbers and ideographs."""
    return seen.probability < HOPELESS_LIKELIHOOD or not any(
        letter.isalpha() and letter < FIRST_IDEOGRAPH for letter in seen.text
    )


def _candidates(
    views: Sequence[Lattice], languages: Sequence[LanguageModel], prior_weight: float
) -> dict[str, WordCandidate]:
    """What the views suggest, by its bare letters, likeliest first."""
    found: defaultdict[str, float] = defaultdict(float)
    for view in views:
        for text, chance in likeliest(view, *THOROUGH_SEARCH).items():
            found[text] += chance
    tidy = _tidied(found)
    groups = defaultdict(list)
    for (text, chance), prior in zip(
        tidy.items(), (prior_weight * _log_priors(list(tidy), languages)).tolist(), strict=True
    ):
        groups[folded(text)].append((chance * math.exp(prior) + 1e-300, text, prior))
    candidates = {}
    for key, group in groups.items():
        weight, text, prior = max(group)
        candidates[key] = WordCandidate(text, weight / sum(weight for weight, *_ in group), prior)
    return candidates


def _listed(
    lexicon: Lexicon, free: dict[str, WordCandidate], seen: Alternative, alone: bool
) -> dict[str, WordCandidate]:
    """The entries that come into question. Common words or not, they are all as likely as each other."""
    # The less any reading fits the pixels, the more the list counts.
    credit = LEXICON_CREDIT - math.log(len(lexicon.spellings)) / 2 - math.log(seen.probability + 1e-30)
    credit += LONE_WORD_CREDIT * (alone and seen.probability < UNCLEAR_LIKELIHOOD)
    listed = {}
    for key in [*lexicon.near(list(free)[:3]), *(key for key in free if key in lexicon.spellings)]:
        text, share, _ = free.get(key) or (_in_place_of(seen.text, lexicon.spellings[key]), 1.0, 0.0)
        listed[key] = WordCandidate(text, share, credit + LEXICON_LETTER_CREDIT * len(key))
    return listed


def _log_priors(texts: Sequence[str], languages: Sequence[LanguageModel]) -> NDArray[np.float64]:
    if not languages:
        return np.zeros(len(texts))
    split = [words_in(text) for text in texts]
    words = list({word for words in split for word in words}) or ["a"]
    logs = np.logaddexp.reduce([language.log_probabilities(words) for language in languages]) - math.log(len(languages))
    worth = {
        word: log + LETTER_CREDIT * len(word) + WORD_CREDIT for word, log in zip(words, logs.tolist(), strict=True)
    }
    priors = [
        sum(map(worth.__getitem__, words)) - ODD_SHAPE_PENALTY * len(ODD_SHAPES.findall(t))
        for t, words in zip(texts, split, strict=True)
    ]
    return np.array(priors)


def _evened(text: str, languages: Sequence[LanguageModel]) -> str:
    return SMALL_CAPITALS.sub(lambda word: word[0].upper(), text) if languages else text


def _tidied(found: dict[str, float]) -> dict[str, float]:
    """Without stray spaces, likeliest first."""
    tidy: defaultdict[str, float] = defaultdict(float)
    for text, chance in found.items():
        tidy[" ".join(text.split())] += chance
    return dict(sorted(tidy.items(), key=lambda pair: -pair[1])) or {"": 0.0}


def _is_number(text: str) -> bool:
    return sum(map(str.isdigit, text)) >= max(1, sum(map(len, LETTERS.findall(text))))


def _in_place_of(read: str, entry: str) -> str:
    """A lexicon's entry, with the capitals and the punctuation that were read."""
    match = WORD_IN_PUNCTUATION.fullmatch(read)
    assert match
    before, word, after = match.groups()
    cased = entry.upper() if word.isupper() else entry[:1].upper() + entry[1:] if word.istitle() else entry
    return before + cased + after * (not cased.endswith(after))
