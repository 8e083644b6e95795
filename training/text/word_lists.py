"""Trains the built-in language models from wordfreq's lists, which only this command needs:

pip install wordfreq==3.1.1 && python -m training.text.word_lists
"""

from collections import defaultdict
from importlib import import_module

from folioline.models.text.language import BUILT_IN, LanguageModel, words_in

LANGUAGES = ("de", "en", "fr")


def train(code: str) -> LanguageModel:
    counts: defaultdict[str, float] = defaultdict(float)
    for entry, frequency in import_module("wordfreq").get_frequency_dict(code, "large").items():
        for word in words_in(entry):
            counts[word] += frequency
    return LanguageModel.train(counts)


if __name__ == "__main__":
    for language in LANGUAGES:
        (BUILT_IN / f"{language}.safetensors").write_bytes(train(language).as_bytes())
