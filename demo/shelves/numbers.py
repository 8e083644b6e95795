"""Made-up call numbers that stand as close together as a shelf's do."""

from random import Random
from string import ascii_uppercase

from ...core.call_numbers import Scheme

SYLLABLES = "ar ben car del ev for gan hol is jen kar lo mar nor os per qui ros sten tor ul ver wil yor zan".split()  # noqa: SIM905
SCHEMES: tuple[Scheme, ...] = ("lc", "dewey", "clc", "alpha")
NEW_CLASS_CHANCE = 0.25  # the chance that a book starts another class


def word(random: Random) -> str:
    return "".join(random.choices(SYLLABLES, k=random.randint(2, 3))).capitalize()


def call_numbers(random: Random, scheme: str, count: int) -> list[tuple[str, ...]]:
    """Each as the lines of its label, in no particular order."""
    letters = "".join(random.choices("ABCDEFGHJKLMNPQRSTUVZ", k=random.randint(1, 2)))
    number, part = random.randint(10, 899), ""
    numbers = []
    for _ in range(count):
        if random.random() < NEW_CLASS_CHANCE:
            number += random.random() < 0.3
            part = random.choice(["", f".{random.randint(1, 9)}", f".{random.randint(1, 99)}{random.randint(1, 9)}"])
        numbers.append(_lines(random, scheme, letters, f"{number:03}{part}"))
    return numbers


def _lines(random: Random, scheme: str, letters: str, number: str) -> tuple[str, ...]:
    cutter = random.choice(ascii_uppercase) + "".join(random.choices("23456789", k=random.randint(1, 3)))
    year = random.choice([(), (str(random.randint(1950, 2025)),)])
    match scheme:
        case "lc":
            return letters, number.lstrip("0"), f".{cutter}", *year
        case "dewey":
            return number, word(random)[:3].upper(), *year
        case "clc":
            return f"{letters[0]}{number.lstrip('0')}/", str(random.randint(1, 99)), *year
    return "FIC", word(random)
