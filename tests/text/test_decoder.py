import math
import string
from itertools import groupby, product

import numpy as np
import pytest

from folioline.core.errors import BadInput
from folioline.models.text.beam import likeliest
from folioline.models.text.decoder import Expected, decode
from folioline.models.text.language import LanguageModel, built_in, load_language
from folioline.models.text.lattice import Lattice
from folioline.models.text.lexicon import Lexicon

ENGLISH = Expected(languages=built_in("en"))


def seen(*parts):
    """A lattice of sure text, and of dicts that give the chances of one doubtful character."""
    letters = [c for part in parts for c in ([part] if isinstance(part, dict) else ({c: 1.0} for c in part))]
    alphabet = ["", *sorted({character for letter in letters for character in letter})]
    slices = [scores for letter in letters for scores in (letter, {"": 1.0})]
    return Lattice.even(alphabet, np.array([[s.get(c, 0) for c in alphabet] for s in slices], np.float32))


def test_the_forward_algorithm_and_the_beam_agree_with_summing_every_path():
    lattice = Lattice.even(["", "a", "b"], np.random.default_rng(0).dirichlet([1, 1, 1], 5).astype(np.float32))
    sums = {}
    for path in product(range(3), repeat=5):
        text = "".join(lattice.alphabet[column] for column, _ in groupby(path))
        sums[text] = sums.get(text, 0) + math.prod(lattice.frames[range(5), path].tolist())
    assert np.exp(lattice.log_likelihoods(list(sums))) == pytest.approx(list(sums.values()), rel=1e-3)
    assert likeliest(lattice, 100, 1e-12) == pytest.approx(sums, rel=1e-3)


@pytest.mark.parametrize(
    ("code", "start", "doubt", "end", "word"),
    [
        ("en", "libra", {"n": 0.7, "r": 0.3}, "y", "library"),
        ("de", "Zeit", {"n": 0.7, "u": 0.3}, "ng", "Zeitung"),
        ("fr", "biblioth", {"é": 0.7, "è": 0.3}, "que", "bibliothèque"),
        ("de", "Bahnhofsuhrenprüf", {"n": 0.6, "u": 0.4}, "ng", "Bahnhofsuhrenprüfung"),  # in no word list
    ],
)
def test_the_language_settles_a_doubtful_letter(code, start, doubt, end, word):
    lattice = seen(start, doubt, end)
    assert decode([lattice]).text != word
    read = decode([lattice], Expected(languages=built_in(code)))
    assert (read.text, read.alternatives[0].text) == (word, decode([lattice]).text)
    assert read.confidence + sum(other.probability for other in read.alternatives) <= 1 + 1e-9


def test_a_clear_name_and_a_number_are_not_turned_into_dictionary_words():
    knowing = Expected(languages=built_in("en"), lexicon=Lexicon(["Miller", "SOS"]))
    assert decode([seen("Mill", {"a": 0.995, "e": 0.005}, "r")], knowing).text == "Millar"
    assert decode([seen({"5": 0.6, "S": 0.4}, {"0": 0.6, "O": 0.4}, {"5": 0.6, "S": 0.4})], knowing).text == "505"


def test_a_closed_lexicon_overrules_even_a_clear_reading():
    assert decode([seen("Millar")], Expected(lexicon=Lexicon(["Miller", "Baker"], closed=True))).text == "Miller"


def test_a_large_lexicon_mends_a_word_and_keeps_its_capitals_and_punctuation():
    filler = map("".join, np.random.default_rng(0).choice(list(string.ascii_lowercase), (100_000, 7)))
    lattice = seen("(ZW", {"Y": 0.98, "I": 0.02}, "NGLI), sic")
    assert decode([lattice], Expected(lexicon=Lexicon([*filler, "Zwingli"]))).text == "(ZWINGLI), sic"


def test_a_pattern_chooses_among_readings_but_does_not_invent_one():
    call_number = Expected(pattern=r"[A-Z]{2}\d+")
    assert decode([seen("QA7", {"G": 0.8, "6": 0.2})], call_number).text == "QA76"
    assert decode([seen("Atlas")], call_number).text == "Atlas"


def test_a_second_look_outweighs_a_doubtful_first():
    looks = [seen("the Xy", {"q": 0.6, "g": 0.4}, " end"), seen("the Xy", {"q": 0.05, "g": 0.95}, " end")]
    assert decode(looks).text == "the Xyg end"


def test_only_the_doubtful_word_has_low_confidence_and_words_lie_in_order():
    first, second = decode([seen("reading ", {"c": 0.5, "b": 0.5}, "at")], ENGLISH).words
    assert first.confidence > 0.99 and second.confidence < 0.8
    assert 0 <= first.start < first.end <= second.start < second.end <= 1


def test_a_model_trained_on_a_text_knows_its_words(tmp_path):
    file = tmp_path / "own.safetensors"
    file.write_bytes(LanguageModel.from_texts(["Il cudesch e la biblio-\r\nteca da Cuira. " * 3]).as_bytes())
    own = load_language(file)
    assert own.lists(["cudesch", "biblioteca", "teca"]).tolist() == [True, True, False]
    assert decode([seen("cude", {"f": 0.7, "s": 0.3}, "ch")], Expected(languages=(own,))).text == "cudesch"


def test_a_text_without_words_is_refused():
    with pytest.raises(BadInput, match="no words"):
        LanguageModel.from_texts(["12 34"])
