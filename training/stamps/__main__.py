"""Trains the shipped stamp weights anew."""

import argparse
from pathlib import Path

from . import recipes

PARTS = {part.__name__: part for part in (recipes.matcher, recipes.calibration, recipes.finder)}

parser = argparse.ArgumentParser(prog="python -m training.stamps", description=__doc__)
parser.add_argument("part", choices=PARTS)
parser.add_argument("data", type=Path, help="a folder with stamps/ and newspapers/, as docs/methods/stamps.md says")
arguments = parser.parse_args()
PARTS[arguments.part](arguments.data)
