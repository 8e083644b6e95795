"""Trains the shipped stamp weights anew."""

from ..schedule import run
from . import recipes

run(
    {
        "stamp-matcher": recipes.matcher,
        "stamp-lettering": recipes.lettering,
        "stamp-calibration": recipes.calibration,
        "stamp-finder": recipes.finder,
    }
)
