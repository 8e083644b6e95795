"""How well word confidences foretell errors.

python -m bench.text.calibration        # the error of today's calibration
python -m bench.text.calibration fit    # the slope and shift for models/text/decoder.py
"""

import sys

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.optimize import minimize

from bench.text.material import letters, pages, plain, settings, words
from folioline.analysis.text import engine_for, expected_for, page_engine_for
from folioline.core.images import decode
from folioline.models.text import decoder


def of_words(name):
    cases = words(name)
    readings = engine_for(settings()).read_words([case["pixels"] for case in cases], expected_for(settings()))
    return [
        (r.confidence, letters(r.text) == letters(c["text"])) for r, c in zip(readings, cases, strict=True) if r.text
    ]


def of_pages(kind):
    marks = []
    for path, tag, truth in pages(kind):
        reading = page_engine_for(settings(), tag).read(decode(path).pixels, expected_for(settings(), tag))
        read = [word for line in reading.lines for word in line.words]
        blocks = Levenshtein.opcodes([plain(word.text) for word in read], plain(truth).split()).as_matching_blocks()
        right = {block.a + step for block in blocks for step in range(block.size)}
        marks += [(word.confidence, place in right) for place, word in enumerate(read)]
    return marks


def report(name, marks):
    confidence, right = np.array(marks, float).T
    bins = np.minimum(9, (10 * confidence).astype(int))
    error = abs(np.bincount(bins, confidence - right)).sum() / len(right)
    sure = confidence >= 0.9
    print(
        f"{name}: mean confidence {confidence.mean():.3f}, right {right.mean():.3f}, calibration error {error:.3f}; "
        f"{sure.mean():.3f} are at 0.9 or more, and {right[sure].mean():.3f} of those are right"
    )


def fit(sets):
    """Each set counts the same."""

    def loss(line):
        total = 0
        for marks in sets:
            confidence, right = np.array(marks, float).T
            confidence = confidence.clip(1e-4, 1 - 1e-4)
            odds = line[0] * np.log(confidence / (1 - confidence)) + line[1]
            total += np.logaddexp(0, np.where(right, -odds, odds)).mean()
        return total

    return minimize(loss, (1, 0)).x


if __name__ == "__main__":
    if sys.argv[1:] == ["fit"]:
        decoder.CALIBRATION_SLOPE, decoder.CALIBRATION_SHIFT = 1.0, 0.0
        print(fit([of_words("svt_train"), of_pages("roman"), of_pages("fraktur")]).round(2))
    else:
        for name in ("svt_test", "iiit5k_test"):
            report(name, of_words(name))
        report("roman pages", of_pages("roman"))
