"""Word accuracy and character error rates, with and without what is known of the language.

python -m bench.text.accuracy [words] [parts] [roman] [fraktur]
"""

import random
import sys
from dataclasses import replace
from functools import partial
from statistics import mean

from bench.text.material import character_error_rate, pages, settings, timed, word_accuracy, words
from folioline.analysis.text import engine_for, expected_for, page_engine_for
from folioline.core.images import decode
from folioline.models.text.decoder import ANYTHING
from folioline.models.text.lexicon import Lexicon


def accuracy(engine, cases, expected):
    return word_accuracy([r.text for r in engine.read_words([case["pixels"] for case in cases], expected)], cases)


def with_own_lexicons(engine, cases, closed=False):
    expected = expected_for(settings())
    lexicons = (replace(expected, lexicon=Lexicon(case["lexicon"].split(), closed=closed)) for case in cases)
    return mean(accuracy(engine, [case], own) for case, own in zip(cases, lexicons, strict=True))


def bench_words():
    engine, expected = engine_for(settings()), expected_for(settings())
    for name in ("iiit5k_test", "svt_test"):
        cases = words(name)
        print(
            f"{name}: {accuracy(engine, cases, expected):.4f}, by pixels alone {accuracy(engine, cases, ANYTHING):.4f}"
        )
    print(f"svt_test, each word's own 50: {with_own_lexicons(engine, cases):.4f}")
    print(f"svt_test, only those 50: {with_own_lexicons(engine, cases, closed=True):.4f}")
    full = {word for case in cases for word in case["lexicon"].split()}
    closed = replace(expected, lexicon=Lexicon(full, closed=True))
    print(f"svt_test, only the full lexicon: {accuracy(engine, cases, closed):.4f}")
    chance = random.Random(0)
    filler = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(4, 11))) for _ in range(100_000)]
    for entries in (sorted(full), sorted(full) + filler):
        share, seconds = timed(accuracy, engine, cases, replace(expected, lexicon=Lexicon(entries)))
        print(f"svt_test, lexicon of {len(entries):,}: {share:.4f}, {1000 * seconds / len(cases):.1f} ms a word")


def bench_parts():
    engine, cases = engine_for(settings(engine="parts")), words("svt_test")
    print(f"parts on svt_test, each word's own 50: {with_own_lexicons(engine, cases):.4f}")
    print(f"parts on svt_test, no lexicon: {accuracy(engine, cases, expected_for(settings())):.4f}")


def bench_pages(kind):
    rates = {"text": [], "with page numbers": [], "by pixels alone": []}
    for path, tag, truth in pages(kind):
        engine, pixels = page_engine_for(settings(), tag), decode(path).pixels
        reading = engine.read(pixels, expected_for(settings(), tag))
        texts = reading.text, "\n".join(line.text for line in reading.lines), engine.read(pixels).text
        for found, text in zip(rates.values(), texts, strict=True):
            found.append(character_error_rate(text, truth))
    for name, found in rates.items():
        print(f"{kind}, {name}: {mean(found):.4f}", [round(rate, 4) for rate in found])


if __name__ == "__main__":
    for part in sys.argv[1:] or ("words", "parts", "roman", "fraktur"):
        {"words": bench_words, "parts": bench_parts}.get(part, partial(bench_pages, part))()
