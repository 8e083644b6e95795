"""A language model of words: their frequencies, backed by a character n-gram model for all the others."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from ...core.errors import BadInput

type Keys = NDArray[np.uint32]

BUILT_IN_LANGUAGES = Path(__file__).with_name("languages")
USUAL_LANGUAGES = ("de", "en", "fr")  # each further one slows every doubtful word, and tells less about it
GRAM_LENGTH = 5  # characters in the longest n-gram
GRAM_DISCOUNT = 0.75  # taken from each n-gram's count and given to shorter contexts: the usual value
MOST_WORDS = 150_000  # this and the next keep a model under 2 MB
MOST_GRAMS = 120_000
UNLISTED_SHARE = 0.02  # the share of running words that are not in the list: names, old spellings, broken words
STRANGE_LETTER = 1e-3  # the probability of a letter before anything is known
WORD_EDGE = ord(" ")  # stands before and after a word
HASH_MULTIPLIER = np.uint32(0x9E3779B1)  # any large odd number would hash as well
LETTERS = re.compile(r"[^\W\d_]{1,40}")


def words_in(text: str) -> list[str]:
    """Runs of letters, as the model knows them: ſ is s, ß is ss and case is ignored."""
    return LETTERS.findall(unicodedata.normalize("NFKC", text.casefold()))


@dataclass(frozen=True, eq=False)
class LanguageModel:
    """Sorted hashes with their values. Looking many up at once is a handful of array operations."""

    words: Keys
    word_logs: NDArray[np.float16]  # log-frequencies
    grams: Keys
    direct: NDArray[np.float16]  # the n-gram's discounted share of its context
    contexts: Keys
    rest: NDArray[np.float16]  # the share that the context leaves to the next shorter one

    @classmethod
    def train(cls, counts: Mapping[str, float]) -> Self:
        """From word counts. Letters are counted once per distinct word, since unlisted words are like rare ones."""
        common = Counter(counts).most_common(MOST_WORDS)
        letters, present = _spelled([word for word, _ in common])
        grams = np.concatenate([gram[present] for gram, _ in _hashes(letters)])
        contexts = np.concatenate([context[present] for _, context in _hashes(letters)])
        contexts, context_of, totals = np.unique(contexts, return_inverse=True, return_counts=True)
        grams, first, seen = np.unique(grams, return_index=True, return_counts=True)
        kept = np.sort(np.argsort(-seen, kind="stable")[:MOST_GRAMS])
        parents = context_of[first[kept]]
        direct = (seen[kept] - GRAM_DISCOUNT) / totals[parents]
        used = np.bincount(parents, direct, len(contexts))
        words = _word_hashes(letters, present)
        logs = np.log(np.array([count for _, count in common]) / sum(counts.values()))
        order = words.argsort()
        return cls(
            words[order],
            logs[order].astype(np.float16),
            grams[kept],
            direct.astype(np.float16),
            contexts[used > 0],
            (1 - used[used > 0]).clip(1e-3).astype(np.float16),  # hashes that collide can add up to more than 1
        )

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> Self:
        mended = (re.sub(r"[-¬⸗\u00ad][ \t]*(?:\r\n?|\n)\s*|\u00ad", "", text) for text in texts)
        counts = Counter(word for text in mended for word in words_in(text))
        if not counts:
            raise BadInput("There are no words in those files. Name plain text in the language to be read.")
        return cls.train(counts)

    def as_bytes(self) -> bytes:
        return save(asdict(self))

    def log_probabilities(self, words: Sequence[str]) -> NDArray[np.float64]:
        grams, contexts, present, whole = _encoded(tuple(words))
        chance = np.full(present.shape, STRANGE_LETTER)
        for direct, rest in zip(
            _look_up(self.grams, self.direct, grams, 0), _look_up(self.contexts, self.rest, contexts, 1), strict=True
        ):
            chance = direct + rest * chance
        spelled = (np.log(chance) * present).sum(1)
        listed = _look_up(self.words, self.word_logs, whole, -np.inf)
        return np.asarray(np.logaddexp(listed + math.log(1 - UNLISTED_SHARE), spelled + math.log(UNLISTED_SHARE)))

    def lists(self, words: Sequence[str]) -> NDArray[np.bool_]:
        return np.isfinite(_look_up(self.words, self.word_logs, _word_hashes(*_spelled(words)), -np.inf))


def load_language(file: Path) -> LanguageModel:
    try:
        tables: dict[str, Any] = load_file(file)
        return LanguageModel(**tables)
    except (OSError, SafetensorError, TypeError) as error:
        raise BadInput(
            f"{file} is missing or not a language model. Make one with `folioline train language`."
        ) from error


@cache
def built_in(code: str | None) -> tuple[LanguageModel, ...]:
    """The model of a language if there is one, or those of the usual ones where the language is not known."""
    files = [BUILT_IN_LANGUAGES / f"{name}.safetensors" for name in ([code] if code else USUAL_LANGUAGES)]
    return tuple(load_language(file) for file in files if file.exists())


@lru_cache(1)  # each of several models is asked about the same words in turn
def _encoded(words: tuple[str, ...]) -> tuple[Keys, Keys, NDArray[np.bool_], Keys]:
    letters, present = _spelled(words)
    grams, contexts = map(np.stack, zip(*_hashes(letters), strict=True))
    return grams, contexts, present, _word_hashes(letters, present)


def _spelled(words: Sequence[str]) -> tuple[Keys, NDArray[np.bool_]]:
    """Code points in rows, between edges; and which places hold a letter or a word's end."""
    longest = max(map(len, words)) + 1
    padded = "".join(" " * (GRAM_LENGTH - 1) + word.ljust(longest) for word in words)
    letters = np.frombuffer(padded.encode("utf-32-le"), np.uint32).reshape(len(words), -1)
    return letters, letters[:, GRAM_LENGTH - 2 : -1] + (np.arange(longest) == 0) != WORD_EDGE


def _hashes(letters: Keys) -> Iterable[tuple[Keys, Keys]]:
    """For each order from the lowest, the n-gram that ends at each place and its context."""
    here = letters[:, GRAM_LENGTH - 1 :]
    context = np.ones_like(here)
    for back in range(1, GRAM_LENGTH + 1):
        yield _mixed(context, here), context
        if back < GRAM_LENGTH:
            context = _mixed(context, letters[:, GRAM_LENGTH - 1 - back : -back])


def _word_hashes(letters: Keys, present: NDArray[np.bool_]) -> Keys:
    here = letters[:, GRAM_LENGTH - 1 :]
    places = _mixed(np.uint32(1), np.arange(here.shape[1], dtype=np.uint32))
    return np.asarray((_mixed(_mixed(places, here), here) * present).sum(1, dtype=np.uint32))


def _mixed(state: Keys | np.uint32, letters: Keys) -> Keys:
    mixed = (state + letters) * HASH_MULTIPLIER
    return np.asarray(mixed ^ (mixed >> 15))


def _look_up(keys: Keys, values: NDArray[np.float16], wanted: Keys, otherwise: float) -> NDArray[np.float64]:
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, values[places].astype(np.float64), otherwise)
