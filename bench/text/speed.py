"""CPU seconds on one thread, ours and the peers' in turn on each input, every engine warm.

python -m bench.text.speed [words] [photos] [books] [broadsheets]

Ours and RapidOCR are given pixels. Tesseract is a program, so its time includes starting and reading a file.
"""

import os

os.environ |= {"OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"}

import io
import subprocess
import sys
from collections import defaultdict
from functools import cache
from statistics import mean

from PIL import Image

from bench.common import DATA
from bench.text import material
from bench.text.material import character_error_rate, letters, settings, timed, word_accuracy
from folioline.analysis.text import WORDS_AT_ONCE, engine_for, expected_for, page_engine_for
from folioline.core.images import decode
from folioline.models.runtime import use_threads
from folioline.models.text.language import built_in, words_in


@cache
def rapidocr():
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    return RapidOCR(params={"Global.log_level": "error", **threads})


def by_rapidocr(pixels, whole=True):
    """For words its detector and classifier are off, which is both its quickest and its most accurate way."""
    return "\n".join(rapidocr()(pixels[..., ::-1].copy(), use_det=whole, use_cls=whole).txts or ())


def by_tesseract(file, pack):
    return subprocess.run(["tesseract", "-", "-", "-l", pack], input=file, capture_output=True).stdout.decode()


def by_us(pixels, language=None):
    """Pages have a language here, and photographs none."""
    engine = page_engine_for(settings(), language) if language else engine_for(settings())
    return engine.read(pixels, expected_for(settings(), language)).text


def as_tiff(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "TIFF")
    return file.getvalue()


def race(title, inputs, readers, measure, mark, warm_up=1):
    texts, seconds = defaultdict(list), defaultdict(float)
    for read in readers.values():
        for item in inputs[:warm_up]:
            read(item)
    for item in inputs:
        for name, read in readers.items():
            text, spent = timed(read, item)
            texts[name].append(text)
            seconds[name] += spent
    for name in readers:
        ratio = seconds[name] / seconds["ours"]
        print(
            f"{title}, {name}: {seconds[name]:.1f} s ({ratio:.2f} × ours), {measure} {mark(texts[name]):.4f}",
            flush=True,
        )


def bench_words():
    cases = material.words("svt_test") + material.words("iiit5k_test")
    engine, expected = engine_for(settings()), expected_for(settings())
    chunks = [
        [case["pixels"] for case in cases[start : start + WORDS_AT_ONCE]]
        for start in range(0, len(cases), WORDS_AT_ONCE)
    ]
    readers = {
        "ours": lambda images: [reading.text for reading in engine.read_words(images, expected)],
        "RapidOCR": lambda images: [by_rapidocr(pixels, whole=False) for pixels in images],
    }
    race(
        "words", chunks, readers, "right", lambda texts: word_accuracy([t for chunk in texts for t in chunk], cases), 2
    )


def bench_photos():
    """Marked by how many of the words on the labels are found anywhere in the reading."""
    wanted = defaultdict(list)
    for row in material.rows(DATA / "shelves" / "labels.csv"):
        wanted[row["file"]] += [word for word in map(letters, row["text"].split()) if len(word) >= 3]

    def found(texts):
        return mean(word in letters(text) for text, words in zip(texts, wanted.values(), strict=True) for word in words)

    photos = [decode(DATA / "shelves" / "photos" / file).pixels for file in wanted]
    race("photos", photos, {"ours": by_us, "RapidOCR": by_rapidocr}, "label words found", found)


def page_readers(language, pack):
    return {
        "ours": lambda page: by_us(page[0], language),
        "RapidOCR": lambda page: by_rapidocr(page[0]),
        "Tesseract": lambda page: by_tesseract(page[1], pack),
    }


def bench_books():
    paths, _, truths = zip(*material.pages("roman"), strict=True)
    inputs = [(decode(path).pixels, as_tiff(decode(path, mode="L").pixels)) for path in paths]
    race(
        "books",
        inputs,
        page_readers("fr", "fra"),
        "CER",
        lambda texts: mean(map(character_error_rate, texts, truths, strict=False)),
    )


def bench_broadsheets():
    """They have no transcription, so the mark is how many of the words read are words of the language."""
    for name, language, pack in (("freiburger_1972_p1", "de", "deu"), ("ndnp_sn85058233_1935_p1", "en", "eng")):
        pixels = decode(DATA / "masters" / f"{name}.jp2").pixels

        def known(texts, language=language):
            return built_in(language)[0].lists([word for word in words_in(texts[0]) if len(word) > 3]).sum()

        by_us(pixels[:1500, :1500], language)
        race(name, [(pixels, as_tiff(pixels[..., 1]))], page_readers(language, pack), "known words", known, warm_up=0)


if __name__ == "__main__":
    use_threads(1)
    parts = {"words": bench_words, "photos": bench_photos, "books": bench_books, "broadsheets": bench_broadsheets}
    rapidocr()
    for part in sys.argv[1:] or parts:
        parts[part]()
