"""Labels and names as they are searched: without case, accents or width, and in one form of each Chinese character."""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement
from sqlmodel import col

if TYPE_CHECKING:
    from opencc import OpenCC

# Unicode does not take these apart into a letter and an accent. The last two are old forms that OpenCC lacks.
PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "’": "'", "寳": "寶", "淸": "清"}
)
# What cataloguers write for a character that cannot be read, and for any number of them, as SQL's LIKE has it.
WILDCARDS = str.maketrans({"?": "_", "□": "_", "■": "_", "〓": "_", "*": "%"})


def search_key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).casefold().translate(PLAIN_LETTERS)
    bare = "".join(_one_form(letter) for letter in letters if unicodedata.category(letter) != "Mn")
    return " ".join(unicodedata.normalize("NFC", bare).split())


def contains(key_column: str, typed: str) -> ColumnElement[bool]:
    pattern = re.sub(r"[/%_]", r"/\g<0>", search_key(typed.replace("\0", " "))).translate(WILDCARDS)
    return col(key_column).like(f"%{pattern}%", escape="/")


@cache
def _one_form(letter: str) -> str:
    if unicodedata.name(letter, "").startswith("CJK"):
        for converter in _converters():
            letter = converter.convert(letter)
    return letter


@cache
def _converters() -> tuple[OpenCC, OpenCC]:
    """From the Japanese form to the traditional one, and from that to the simplified."""
    from opencc import OpenCC

    return OpenCC("jp2t"), OpenCC("t2s")
