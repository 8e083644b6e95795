"""What follows the class in Library of Congress and Dewey numbers: Cutters, work marks, dates and volumes."""

import re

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
    **dict.fromkeys(["NO", "NR", "NUM"], "NO"),
}
_PIECE = re.compile(
    rf"(?P<number>\d+)(?P<suffix>{LETTER}*)"
    rf"|(?P<dot>\. ?)?(?P<letters>{LETTER}+)"
    rf"(?:(?P<gap> ?\. ?| )?(?P<digits>\d+)(?P<mark>{LETTER}+(?!\.?\d|{LETTER}))?)?"
)


def book_mark_key(text: str) -> str:
    key, cutters, dated = "", 0, False
    for piece in _PIECE.finditer(text.replace("'", "")):
        letters, digits, mark = piece["letters"], piece["digits"], piece["mark"] or ""
        if piece["number"]:
            key += NUMBER + whole(piece["number"]) + piece["suffix"] + END
            dated = cutters > 0
        elif not digits:
            key += LETTERS + letters + END
        elif _is_cutter(piece, first=not key, room=cutters < 2 and not dated):
            key += LETTERS + letters + END + "9" + digits + END + (WORK_MARK + mark + END if mark else "")
            cutters += 1
        elif letters in PARTS:
            key += VOLUME + PARTS[letters] + END + whole(digits) + mark + END
        else:
            key += LETTERS + letters + END + NUMBER + whole(digits) + mark + END
    return key


def _is_cutter(piece: re.Match[str], first: bool, room: bool) -> bool:
    """Whether the digits are a decimal fraction, as in K38, and not a count, as in v.2 and no10."""
    letters, gap = piece["letters"], piece["gap"]
    if gap:
        return gap == " " and len(letters) == 1 and letters.isascii() and (first or bool(piece["dot"]))
    if letters in PARTS:
        return len(letters) == 1 and (room or bool(piece["dot"]))
    return True
