"""Trains the built-in language models from wordfreq's lists, which only training needs."""

from collections import defaultdict
from importlib import import_module

from folioline.models.text.language import LanguageModel, words_in

LANGUAGES = ("de", "en", "es", "fr", "it", "nl")


def train(code: str, size: str) -> LanguageModel:
    counts: defaultdict[str, float] = defaultdict(float)
    for entry, frequency in import_module("wordfreq").get_frequency_dict(code, size).items():
        for word in words_in(entry):
            counts[word] += frequency
    return LanguageModel.train(counts)
