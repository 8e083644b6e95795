"""Decides whether the hyphen at a line's end only breaks a word, or belongs to it as in well-|known."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...core.languages import Tag
from ...core.results.text import TextLine
from .language import LanguageModel, words_in

# These write their compounds in one word, so two words round a hyphen are one word broken.
CLOSED_COMPOUNDS = ("da", "de", "fi", "hu", "is", "nb", "nl", "nn", "no", "sv")
HYPHENATED_LOG_ODDS = -0.5  # nats for two listed words being joined by a hyphen, against their being one word
SURE_LOG_ODDS = 4.0  # nats by which the whole word must lead for its halves not to be searched


def with_hyphens(lines: Sequence[TextLine], languages: Sequence[LanguageModel], tag: Tag) -> list[TextLine]:
    """With `hyphen` set where the language tells."""
    halves = {
        place: (*words_in(line.text)[-1:], *words_in(following.text)[:1])
        for place, (line, following) in enumerate(pairwise(lines))
        if line.runs_into(following)
    }
    decided = list(lines)
    if not (halves and languages):
        return decided
    words = [word for start, rest in halves.values() for word in (start, rest, start + rest)]
    logs = np.max([language.log_probabilities(words) for language in languages], axis=0).reshape(-1, 3)
    listed = np.any([language.lists(words) for language in languages], axis=0).reshape(-1, 3)
    leads = logs[:, 2] - logs[:, :2].sum(1) - HYPHENATED_LOG_ODDS
    for place, lead, (start, rest, _) in zip(halves, leads.tolist(), listed.tolist(), strict=True):
        if lead > SURE_LOG_ODDS:
            decided[place] = replace(lines[place], hyphen="break")
        elif lead < 0 and start and rest and tag.code not in CLOSED_COMPOUNDS and min(map(len, halves[place])) > 1:
            decided[place] = replace(lines[place], hyphen="own")
    return decided
