"""The pieces of a shelf key. A key is a string, and keys in code-point order are books in shelf order."""

import re
import unicodedata

END = " "  # closes a piece, and sorts before all that could continue it: nothing comes before something
LETTER = r"[^\W\d_]"
_KANA = {hiragana: hiragana + 0x60 for hiragana in range(0x3041, 0x3097)}
_PLAIN = str.maketrans(
    {"Ø": "O", "Ł": "L", "Đ": "D", "Æ": "AE", "Œ": "OE", "’": "'", "ʼ": "'", "“": '"', "”": '"', "。": "."}
    | dict.fromkeys("‐‑‒–—−", "-")
)
_LOOKALIKES = str.maketrans("OQDILZSGCBA", "00011256684")
_UNSEEN = ("Mn", "Cf")  # accents, and marks of no width


def normalised(text: str) -> str:
    """Upper case, without accents, wide forms or runs of space. Hangul is taken apart into its letters."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).upper().translate(_PLAIN).translate(_KANA)
        text = "".join(str(unicodedata.decimal(c, c)) for c in text if unicodedata.category(c) not in _UNSEEN)
    return " ".join(text.upper().split())


def compact(text: str) -> str:
    """What is left to tell two call numbers apart: letters, digits and the points between digits."""
    text = re.sub(r"(?<=\d) ?\. ?(?=\d)", ".", normalised(text))
    return re.sub(r"(?<!\d)\.|\.(?!\d)|[^\w.]", "", text)


def shape_of(compacted: str) -> str:
    """The same for all call numbers that differ only in characters which look alike."""
    return compacted.translate(_LOOKALIKES)


def whole(digits: str) -> str:
    """A whole number, so that 2 comes before 10."""
    digits = digits.lstrip("0")
    return chr(ord("0") + min(len(digits), 999)) + digits


def naturally(text: str) -> str:
    """Word by word, with numbers by their value and before words."""
    pieces = re.findall(rf"\d+|{LETTER}+", text.replace("'", ""))
    return "".join(("1" + whole(piece) if piece.isdecimal() else "2" + piece) + END for piece in pieces)
