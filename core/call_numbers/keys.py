"""The shelf key of each scheme. Each takes a normalised call number with no prefix, which its pattern has matched."""

import re

from .book_marks import book_mark_key
from .tokens import END, LETTER, naturally, whole

LC = re.compile(r"(?P<letters>[A-Z]{1,3}) ?(?P<number>\d+)(?: ?\. ?(?P<fraction>\d+))?(?P<rest>.*)")
# A long number may be printed in threes, or with the primes of a catalogue record: 621.381 528, 641.5/945, 813/.54.
DEWEY = re.compile(
    r"(?P<number>\d{1,3})(?!\d)(?:['/]? ?[.,] ?(?P<fraction>(?:\d{3} (?=\d{1,3}\b))*\d+(?:['/]\d+)*))?(?P<rest>.*)"
)
UDC = re.compile(r"(?P<class>[\d(=](?:[\d.+/:=()\"*'\[\]-]| (?=[.+:=(\"-])|(?<=[.+:=-]) )*)(?P<rest>.*)")
CLC = re.compile(r"(?P<class>[A-Z][A-Z]?(?![A-Z])(?:[^/]*(?=/)|(?: ?\d)?(?:\S| (?=\.)|(?<=\.) )*))(?P<rest>.*)")
SUDOC = re.compile(r"(?P<stem>[A-Z]{1,4} ?\d[^:]*)(?P<rest>.*)")
ANY = re.compile(r".*")

# Signs in the order in which they file, with the digits after them all. `$` is the end of the number.
_CLC_SIGNS = str.maketrans('$-()"=<>:+', "!\"#$%&'()*", ". []{}")
_UDC_SIGNS = ("+", "/", "$", ":", "::", "=", "(0", "(", "(=", ")", '"', "*", "-0", "-", ".0", "'")
_UDC_SIGN = re.compile("|".join(map(re.escape, sorted(_UDC_SIGNS, key=len, reverse=True))))


def lc_key(number: re.Match[str]) -> str:
    return number["letters"] + END + dewey_key(number)


def dewey_key(number: re.Match[str]) -> str:
    fraction = re.sub(r"\D", "", number["fraction"] or "").rstrip("0")
    return whole(number["number"]) + fraction + END + book_mark_key(number["rest"])


def udc_key(number: re.Match[str]) -> str:
    # A point after every third digit only eases reading; elsewhere, with a nought, it starts a special auxiliary.
    notation = re.sub(r"(\d{3})\.(?!0)", r"\1", re.sub(r"[ \[\]]", "", number["class"]).rstrip("/.")) + "$"
    signs = _UDC_SIGN.sub(lambda sign: f"#{chr(ord('A') + _UDC_SIGNS.index(sign[0]))}", notation)
    return signs.replace(".", "") + book_mark_key(number["rest"])


def clc_key(number: re.Match[str]) -> str:
    """The class files sign by sign. After the stroke stands an author number (A125), initials or a running number."""
    key, rest = (number["class"] + "$").translate(_CLC_SIGNS), number["rest"]
    if author := re.match(r"[/ ]*([A-Z])(\d+)([A-Z]*)", rest):
        letter, fraction, mark = author.groups()  # marks run from A to Z and then from AA
        key, rest = (
            key + "2" + letter + END + "9" + fraction + END + whole(str(len(mark))) + mark + END,
            rest[author.end() :],
        )
    for piece in re.findall(rf"\d+|{LETTER}+|[-(=:]", rest):
        key += naturally(piece) or "3" + str("(:-=".index(piece))
    return key


def sudoc_key(number: re.Match[str]) -> str:
    """Every number is whole. Years file first, then letters, then numbers; 998 is the year 1998."""
    return _sudoc_pieces(number["stem"], years=False) + END + _sudoc_pieces(number["rest"], years=True)


def _sudoc_pieces(text: str, years: bool) -> str:
    text = re.sub(r"\b([A-Z])\.(?=[A-Z]\b)", r"\1", text)  # U.K. is UK
    key = ""
    for opens, piece in re.findall(rf"([:/] ?)?(\d+|{LETTER}+)", text):
        if years and opens and re.fullmatch(r"1?[89]\d\d|20\d\d", piece):
            key += "1" + piece.rjust(4, "1") + END
        else:
            key += ("3" + whole(piece) if piece.isdecimal() else "2" + piece) + END
    return key


def alphabetical_key(number: re.Match[str]) -> str:
    return naturally(number[0])
