"""What follows the class in Library of Congress and Dewey numbers: Cutters, work marks, dates and volumes."""

import re
from itertools import pairwise

from .tokens import END, LETTER, whole

# The kinds of piece, in their order.
VOLUME = "1"
NUMBER = "2"
WORK_MARK = "3"
LETTERS = "4"
# The words for a copy or a part, each with the one that it files as.
PARTS = {
    **dict.fromkeys(["C", "COP", "COPY", "EX"], "C"),
    **dict.fromkeys(["V", "VOL", "VOLS", "VOLUME", "BD", "T", "TOME"], "V"),
    **dict.fromkeys(["PT", "PART"], "PT"),
    **dict.fromkeys(["NO", "NR", "NUM", "HEFT"], "NO"),
}
# The months in their order, in English, French, German and Spanish. Any start of three letters or more stands for one.
MONTH_NAMES = (
    *("JANUARY JANVIER JANUAR ENERO", "FEBRUARY FEVRIER FEBRUAR FEBRERO", "MARCH MARS MARZO", "APRIL AVRIL ABRIL"),
    *("MAYO MAI", "JUNE JUIN JUNIO", "JULY JUILLET JULIO", "AUGUST AOUT AGOSTO", "SEPTEMBER SEPTEMBRE SEPTIEMBRE"),
    *("OCTOBER OCTOBRE OKTOBER OCTUBRE", "NOVEMBER NOVEMBRE NOVIEMBRE", "DECEMBER DECEMBRE DEZEMBER DICIEMBRE"),
)
MONTHS = {
    name[:length]: number
    for number, names in enumerate(MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
} | {"SPRING": 21, "SUMMER": 22, "AUTUMN": 23, "FALL": 23, "WINTER": 24}  # MARC's codes for the seasons
ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_ROMAN_PART = re.compile(
    rf"\b((?:{'|'.join(word for word in PARTS if PARTS[word] != 'C')})(?:\. ?| ))"
    r"(?=[IVXLC])(C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3}))\b(?!\. ?\d| \d{1,3}\b)"
)
_SMALL_PART = re.compile(r"(?<=\w )([vtc])(?=\d)")
_X_BEFORE_CUTTER = re.compile(r"(?<![A-Za-z])x(?=[A-Z]\d)|(?<=\.)(?:x(?=[a-z]\d)|X(?=[A-Z]\d))")
_PIECE = re.compile(
    rf"(?P<number>\d+)(?P<suffix>{LETTER}*)"
    rf"|(?P<dot>\. ?)?(?P<letters>{LETTER}+)"
    rf"(?:(?P<gap> ?\. ?| )?(?P<digits>\d+)(?P<mark>{LETTER}+(?!\.?\d|{LETTER}))?)?"
)


def with_case_spelt_out(call_number: str) -> str:
    """The two things that small letters say: v2 among capitals is a volume, and the x of .xD42 is not filed."""
    text = _X_BEFORE_CUTTER.sub("", call_number)
    return _SMALL_PART.sub(r"\1.", text) if re.search(r"[A-Z][A-Za-z]*\d+[a-z]* .*[vtc]\d|[A-Z]{3} ", text) else text


def book_mark_key(text: str) -> str:
    key, cutters, dated, numbered = "", 0, False, False
    for piece in _PIECE.finditer(_ROMAN_PART.sub(_in_digits, text.replace("'", ""))):
        letters, digits, mark = piece["letters"], piece["digits"], piece["mark"] or ""
        if piece["number"]:
            key += NUMBER + whole(piece["number"]) + piece["suffix"] + END
            dated, numbered = cutters > 0, True
        elif letters in MONTHS and numbered:
            key += NUMBER + whole(str(MONTHS[letters])) + END + (NUMBER + whole(digits) + END if digits else "")
        elif not digits:
            key += LETTERS + letters + END
        elif _is_cutter(piece, first=not key, room=cutters < 2 and not dated):
            key += LETTERS + letters + END + "9" + digits + END + (WORK_MARK + mark + END if mark else "")
            cutters += 1
        elif letters in PARTS:
            key += VOLUME + PARTS[letters] + END + whole(digits) + mark + END
            numbered = True
        else:
            key += LETTERS + letters + END + NUMBER + whole(digits) + mark + END
    return key


def _in_digits(part: re.Match[str]) -> str:
    values = [ROMAN_DIGITS[letter] for letter in part[2]]
    total = sum(-value if value < following else value for value, following in pairwise([*values, 0]))
    return f"{part[1].rstrip('. ')}.{total}"


def _is_cutter(piece: re.Match[str], first: bool, room: bool) -> bool:
    """Whether the digits are a decimal fraction, as in K38, and not a count, as in v.2 and no10."""
    letters, gap = piece["letters"], piece["gap"]
    if gap:
        return gap == " " and len(letters) == 1 and letters.isascii() and (first or bool(piece["dot"]))
    if letters in PARTS:
        return len(letters) == 1 and (room or bool(piece["dot"]))
    return True
