"""Bayes' rule for one word: the likelihood of each candidate given the pixels, times its prior in the language."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...core.results.text import Alternative
from .beam import likeliest
from .language import LETTERS, LanguageModel, words_in
from .lattice import Lattice, folded
from .lexicon import Lexicon

CLEAR = 0.99  # a reading with this likelihood is left as it is, whatever the language model or lexicon would prefer
LIKELY_NUMBER = 0.2  # and so is a number from this likelihood on
GLANCE = 3, 3e-3  # beam width and floor of the quick search that finds out
SEARCH = 32, 3e-4  # and of the search through a doubtful word

# Fitted on Street View Text's training words and on printed pages; docs/methods/text.md has the figures.
PRIOR_WEIGHT = 0.5  # the engines have learnt some language of their own, so the prior counts for less than 1
LETTER_CREDIT = 2.0  # nats; without it the shorter word would always win
WORD_CREDIT = 2.0  # nats; likewise for fewer words
ODD_SHAPE = 6.0  # nats against a capital, digit or sign in the middle of small letters
LISTED = 9.0  # nats in favour of an entry in the user's lexicon
LISTED_LETTER = 1.0  # nats for each of its letters, since blur makes the engines drop letters

ODD = re.compile(
    r"[a-zß-ÿ](?=[A-ZÀ-Þ])|[A-ZÀ-Þ]{2}(?=[a-z])|[a-zß-ÿ](?=[^\w\s'’/-]+[a-zß-ÿ]|\d)|\d(?=[^\W\d]+\d)|[_|\\¿¡{}~^`]|['’]{2}"
)
SMALL_CAPITALS = re.compile(
    r"\b\w*[a-z](?:[A-Z]\b|[A-Z]+[a-z]+[A-Z]|[A-Z]{3})\w*"
)  # they are read as a jumble of cases
SURROUNDED = re.compile(r"(\W*)(.*?)(\W*)", re.DOTALL)


def glance(lattice: Lattice) -> list[Alternative]:
    """The few likeliest readings by the pixels alone."""
    return [Alternative(*pair) for pair in _tidied(likeliest(lattice, *GLANCE)).items()]


def weigh(views: Sequence[Lattice], languages: Sequence[LanguageModel], lexicon: Lexicon | None) -> list[Alternative]:
    """Readings of one word or short phrase, likeliest first. Each view is another look at the same pixels."""
    first = glance(views[0])
    if first[0].probability >= CLEAR and all(view.greedy.strip() == first[0].text for view in views[1:]):
        return first
    if _is_number(first[0].text) and first[0].probability >= LIKELY_NUMBER:
        languages, lexicon = (), lexicon if lexicon and lexicon.has_numbers else None

    spellings = _spellings(views, languages)
    free = list(spellings)
    if lexicon:
        for key in lexicon.near(free[:3]):
            spellings.setdefault(key, Alternative(_in_place_of(first[0].text, lexicon.spellings[key]), 1.0))
    keys = list(spellings)
    evidence = np.array([view.mapped(folded).log_likelihoods(keys) for view in views])
    priors = _log_priors([spellings[key].text for key in keys], languages)
    if lexicon:
        # Its entries are all alike, common words or not. The less any reading fits the pixels, the more they count.
        listed = LISTED - math.log(len(lexicon.spellings)) / 2 - evidence.mean(0).max()
        priors = np.where(
            [key in lexicon.spellings for key in keys], [listed + LISTED_LETTER * len(key) for key in keys], priors
        )
    scores = evidence.mean(0) + priors
    posterior = np.exp(scores - scores.max())
    posterior /= posterior.sum()
    # Where the candidates explain little of what was seen, the truth is probably none of them.
    explained = math.sqrt(min(1.0, np.exp(evidence).sum(1).max()))
    ranked = [(spellings[keys[place]], float(posterior[place])) for place in np.argsort(-scores)[:8]]
    return [
        Alternative(_evened(spelling.text, languages), explained * chance * spelling.probability)
        for spelling, chance in ranked
    ]


def _spellings(views: Sequence[Lattice], languages: Sequence[LanguageModel]) -> dict[str, Alternative]:
    """For each run of letters that the views suggest, its likeliest case and punctuation and how sure those are."""
    found: defaultdict[str, float] = defaultdict(float)
    for view in views:
        for text, chance in likeliest(view, *SEARCH).items():
            found[text] += chance
    tidy = _tidied(found)
    weights = np.array(list(tidy.values())) * np.exp(_log_priors(list(tidy), languages))
    groups: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for text, weight in zip(tidy, weights.tolist(), strict=True):
        groups[folded(text)][text] = weight + 1e-300
    return {
        key: Alternative(max(group, key=group.__getitem__), max(group.values()) / sum(group.values()))
        for key, group in groups.items()
    }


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
        sum(map(worth.__getitem__, words)) - ODD_SHAPE * len(ODD.findall(t))
        for t, words in zip(texts, split, strict=True)
    ]
    return PRIOR_WEIGHT * np.array(priors)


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
    match = SURROUNDED.fullmatch(read)
    assert match
    before, word, after = match.groups()
    cased = entry.upper() if word.isupper() else entry[:1].upper() + entry[1:] if word.istitle() else entry
    return before + cased + after * (not cased.endswith(after))
