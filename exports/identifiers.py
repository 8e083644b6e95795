"""Makes a persistent identifier from its pattern."""

import re
from collections.abc import Mapping
from string import digits
from urllib.parse import quote

from ..core.errors import BadInput
from ..core.settings.delivery import PLACEHOLDER
from ..store.packages.identities import KEY_LETTERS

CHECKED_URNS = re.compile(r"(?i)urn:nbn:(de|at|ch):")  # those that the German National Library resolves
# That library's table for check digits.
URN_CODES = {
    **dict(zip(digits, (1, 2, 3, 4, 5, 6, 7, 8, 9, 41), strict=True)),
    **dict(zip("abcdefghijklm", (18, 14, 19, 15, 16, 21, 22, 23, 24, 25, 42, 26, 27), strict=True)),
    **dict(zip("nopqrstuvwxyz", (13, 28, 29, 31, 12, 32, 33, 11, 34, 35, 36, 37, 38), strict=True)),
    "-": 39,
    ":": 17,
    "_": 43,
    "/": 45,
    ".": 47,
    "+": 49,
}


def identifier(kind: str, pattern: str, values: Mapping[str, str | None]) -> str:
    if lacking := [name for name in PLACEHOLDER.findall(pattern) if not values[name]]:
        raise BadInput(
            f"The pattern of `delivery.identifiers.{kind}` needs {', '.join(lacking)}, which is not known. "
            "Give it in batch.toml or at the desk, then run `folioline retry`."
        )
    text = filled(pattern, values)
    if CHECKED_URNS.match(text):
        return text.lower() + urn_check_digit(text)
    return text + ark_check_letter(text) if text.startswith("ark:") else text


def filled(pattern: str, values: Mapping[str, str | None]) -> str:
    return PLACEHOLDER.sub(lambda name: quote(values[name[1]] or "", safe=""), pattern)


def urn_check_digit(urn: str) -> str:
    if not URN_CODES.keys() >= set(urn.lower()):
        raise BadInput(f"{urn} has signs that a URN cannot hold. Use {{key}} in `delivery.identifiers`.")
    row = [int(digit) for sign in urn.lower() for digit in str(URN_CODES[sign])]
    return str(sum(place * digit for place, digit in enumerate(row, 1)) // row[-1] % 10)


def ark_check_letter(ark: str) -> str:
    """NOID's, over the assigning authority's number and the name."""
    name = ark.removeprefix("ark:").removeprefix("/").replace("-", "")  # hyphens mean nothing in an ARK
    total = sum(place * max(0, KEY_LETTERS.find(sign)) for place, sign in enumerate(name, 1))
    return KEY_LETTERS[total % len(KEY_LETTERS)]
