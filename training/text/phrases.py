"""Text for drawn lines: words of many languages, with the numbers and signs that print holds."""

import random
import re
import unicodedata
from collections.abc import Mapping, Sequence
from importlib import import_module
from itertools import accumulate

from folioline.models.text.print.alphabet import ACCENTED, SIGNS, is_readable

LANGUAGE_SHARES = {"en": 14, "de": 12, "fr": 8, "es": 7, "it": 4, "nl": 3, "pt": 3, "pl": 3, "cs": 3} | dict.fromkeys(
    ("sv", "da", "nb", "fi", "is", "sk", "sl", "sh", "hu", "ro", "lt", "lv", "tr", "ca"), 1
)
WORDS_PER_LANGUAGE = 40_000
FLATTENING = 0.7  # a power of each word's frequency, so that rare words and their letters are seen too
ROMAN_NUMERALS = [
    hundreds + tens + units
    for hundreds in ("", "", "", "", "C", "MDCC", "MDC")
    for tens in ("", "", "X", "X", "XX", "XXX", "XL", "L", "LX", "XC")
    for units in ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")
]
NUMBER_FORMS = (
    *("9", "99", "999", "0") * 4,
    *("1800", "1900", "1700", "1600", "2000", "9000", "9.", "99.", "9,000", "90.00", "9,00", "9-90", "1890—1900"),
    *("$9.00", "£90", "90 €", "90%", "9½", "90¼", "9¾", "⅓", "9⅔", "9⅛", "§ 90", "No. 90", "Nr. 9", "N° 900"),
    *("(9)", "[90]", "90°", "9/90", "9th", "9d.", "p. 900", "9:00", "90.00.1900", "9 × 90", "9 + 9 = 90", "#90"),
)
BRACKETS = ("()", "()", "[]", "“”", "“”", '""', "„“", "«»", "»«", "‘’", "¿?", "¡!")


def frequent_words() -> dict[str, dict[str, float]]:
    """By language. Only this needs wordfreq."""
    wordfreq = import_module("wordfreq")
    found = {}
    for language in LANGUAGE_SHARES:
        entries = list(wordfreq.get_frequency_dict(language, "small").items())[:WORDS_PER_LANGUAGE]
        found[language] = {w: f for w, f in entries if is_readable(w) and w.replace("'", "").isalpha()}
    return found


class Phrases:
    def __init__(self, words: Mapping[str, Mapping[str, float]], transcriptions: Sequence[str]) -> None:
        self._words = {
            language: (list(entries), list(accumulate(f**FLATTENING for f in entries.values())))
            for language, entries in words.items()
        }
        self._transcriptions = transcriptions

    def line(self, draw: random.Random, *, blackletter: bool) -> str:
        kind = draw.random()
        if kind < 0.09:
            return draw.choice(["{}"] * 6 + ["— {} —", "- {} -", "[{}]", "({})", "{}."]).format(_page_number(draw))
        if kind < 0.14:
            return " ".join(_number(draw) for _ in range(draw.randint(1, 6)))
        if kind < 0.2:
            return draw.choice(self._transcriptions).replace("ſ", "s")
        [language] = draw.choices(list(self._words), [LANGUAGE_SHARES[language] for language in self._words])
        if blackletter and draw.random() < 0.7 and "de" in self._words:
            language = "de"
        words, weights = self._words[language]
        chosen = draw.choices(words, cum_weights=weights, k=draw.choice([1, 2, 3, 4, 5, 5, 6, 6, 7, 8]))
        if language == "de":  # wordfreq folds ß
            chosen = [word.replace("ss", "ß") if draw.random() < 0.4 else word for word in chosen]
        capitals = draw.choice([0.1, 0.1, 0.35, 0.9]) + 0.2 * (language == "de")
        text = " ".join(_dressed(draw, word, capitals) for word in chosen)
        if draw.random() < 0.14 and text[-1].isalpha():
            text += "-"
        elif draw.random() < 0.03:
            text += draw.choice([" . ", ".", ". "]) * draw.randint(3, 9) + " " + _page_number(draw)
        if draw.random() < 0.06:
            text = draw.choice([f"{text} {_page_number(draw)}", f"{_page_number(draw)} {text}"])
        text = re.sub(
            r"(?<=\w) (?=\w)", lambda _: draw.choices([" ", "-", "—", "’", "/"], [94, 2.5, 1, 2, 0.4])[0], text
        )
        return text.upper() if draw.random() < (0.02 if blackletter else 0.15) else text


def figures(draw: random.Random, *, blackletter: bool) -> str:
    """Numbers with little or nothing round them. No neighbouring letter helps, and one wrong digit spoils them."""
    kind = draw.random()
    if kind < 0.15:
        numeral = draw.choice(ROMAN_NUMERALS[:100])
        return numeral if kind < 0.04 else re.sub("(?<=.)i$", draw.choice("ij"), numeral.lower())
    if kind < 0.65:
        return str(draw.randrange(1, draw.choice([10, 100, 100, 100, 1000, 1000, 2100])))
    if kind < 0.75:
        return f"{draw.randrange(1, 200)}{draw.choice('½¼¾½¼¾⅓⅔⅛')}"
    return " ".join(_number(draw) for _ in range(draw.randint(1, 3)))


def with_long_s(text: str) -> str:
    return re.sub(r"s(?=[^\W\d])", "ſ", text)


def _page_number(draw: random.Random) -> str:
    if draw.random() < 0.2:
        return draw.choice([str.lower, str.upper])(draw.choice(ROMAN_NUMERALS))
    return str(draw.randrange(1, draw.choice([10, 100, 100, 1000, 1000, 2100])))


def _number(draw: random.Random) -> str:
    """In a form, 0 stands for any digit and 9 for any but nought."""
    form = draw.choice(NUMBER_FORMS)
    kept = 2 if re.match(r"1[6-9]|20", form) else 0
    return form[:kept] + re.sub("[09]", lambda digit: str(draw.randint(int(digit[0] == "9"), 9)), form[kept:])


def _dressed(draw: random.Random, word: str, capitals: float) -> str:
    kind = draw.random()
    if kind < 0.05:
        word = _number(draw)
    elif kind < 0.065:
        word = draw.choice([*SIGNS, "&", "&", "—", "—", "&c."])
    elif kind < 0.085:
        word = draw.choice("ABCDEFGHIJKLMNOPQRSTUVWXYZ") + "."
    elif kind < 0.093:
        word = draw.choice(ROMAN_NUMERALS)
    elif kind < 0.14:  # letters of the languages that wordfreq lacks, such as Welsh and Maltese
        letter = draw.choice(ACCENTED)
        base = unicodedata.normalize("NFD", letter)[0]
        place = word.index(base) if base in word else draw.randrange(len(word))
        word = word[:place] + letter + word[place + 1 :]
    if draw.random() < capitals:
        word = word.upper() if draw.random() < 0.06 else word[0].upper() + word[1:]
    if draw.random() < 0.04:
        opening, closing = draw.choice(BRACKETS)[0:1], draw.choice(BRACKETS)[1:]
        word = draw.choice([opening + word, word + closing, word.join(draw.choice(BRACKETS))])
    if draw.random() < 0.2 and word[-1] not in ".,;:!?":
        word += draw.choices([",", ".", ";", ":", "!", "?", ".”", ",”", "*", ".—"], [18, 14, 4, 3, 2, 2, 1, 1, 0.5, 1])[
            0
        ]
    return word
