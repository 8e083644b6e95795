"""Trains the shipped text weights anew."""

from folioline.models.text.language import BUILT_IN_LANGUAGES
from folioline.models.text.parts import training as parts
from folioline.models.text.parts.engine import BUILT_IN_CHARACTERS

from ..schedule import Schedule, run
from . import arabic_digits, print_weights, word_lists

PART_FONTS = ("Liberation*.ttf", "DejaVu*.ttf", "C059*.otf", "Nimbus*.otf", "P052*.otf", "URW*.otf")
PART_STEPS = 2000


def languages(schedule: Schedule) -> None:
    for code in word_lists.LANGUAGES:
        model = word_lists.train(code, "small" if schedule.trial_steps else "large")
        schedule.target(BUILT_IN_LANGUAGES / f"{code}.safetensors").write_bytes(model.as_bytes())


def character_parts(schedule: Schedule) -> None:
    fonts = [font for pattern in PART_FONTS for font in sorted(schedule.materials.rglob(pattern))]
    trained = parts.train(fonts, parts.CHARACTERS, schedule.steps(PART_STEPS), iter)
    schedule.target(BUILT_IN_CHARACTERS).write_bytes(trained)


run(
    {
        "print": print_weights.make,
        "arabic-digits": arabic_digits.make,
        "word-lists": languages,
        "character-parts": character_parts,
    }
)
