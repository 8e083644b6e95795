"""Compositors set thin spaces before punctuation. Transcribers and search engines do not count them as spaces."""

import re
from dataclasses import replace
from itertools import accumulate, pairwise

from ...core.languages import Tag
from .decoder import Recognition, Span

LOOSE_MARK = re.compile(r"[,.;!?][»”’\")]?")
UNSPACED_MARK = re.compile(r"(?<=[a-zà-ÿſ][,;:])(?=&|[A-Za-zà-ÿſ]{2})")


def closed_up(line: Recognition, tag: Tag) -> Recognition:
    """With each loose mark joined to its word."""
    words: list[Span] = []
    for word in (part for whole in line.words for part in _parted(whole)):
        if words and _belong_together(words[-1].text, word.text, tag):
            last = words.pop()
            confidence = max(last, word, key=lambda span: len(span.text)).confidence
            word = Span(last.text + word.text, min(last.start, word.start), max(last.end, word.end), confidence)
        words.append(word)
    return replace(line, text=" ".join(word.text for word in words), words=tuple(words))


def _parted(word: Span) -> list[Span]:
    """Early printers often set no space after a comma or a colon."""
    parts = UNSPACED_MARK.split(word.text)
    if len(parts) == 1:
        return [word]
    edges = [word.start + (word.end - word.start) * n / len(word.text) for n in accumulate(map(len, parts), initial=0)]
    return [Span(part, *pair, word.confidence) for part, pair in zip(parts, pairwise(edges), strict=True)]


def _belong_together(first: str, second: str, tag: Tag) -> bool:
    if LOOSE_MARK.fullmatch(second) or (
        second == ":" and tag.code not in ("fr", None)
    ):  # French gives that a full space
        return first[-1].isalnum()
    # In Fraktur a hyphen is never a dash, however loosely it is set.
    return tag.script == "Latf" and (
        (second[0] == "-" and first[-1].isalpha())
        or (first[-1] == "-" and first[-2:-1].isalpha() and second[0].isupper())
    )
