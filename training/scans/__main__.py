"""Trains the shipped weights for scans anew."""

from ..schedule import run
from . import covering

run({"scan-covering": covering.train})
