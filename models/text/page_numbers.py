"""Tells a page's printed number from its text."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace

import numpy as np

from ...core.results.text import TextLine
from .layout import Frame
from .orientation import PAGE_LINES

PAGE_NUMBER = re.compile(r"[-–—(\[ ]*\d{1,3}[-–—)\] ]*")  # four digits would more often be a year
PROSE_LENGTH = 25  # characters in a line of running text, at least


def with_page_number(lines: Sequence[TextLine], frame: Frame, in_tables: Set[int]) -> list[TextLine]:
    """Marks a bare number that stands in the top or bottom row of a page of prose, if there is just one."""
    if sum(len(line.text) >= PROSE_LENGTH for line in lines) < PAGE_LINES:
        return list(lines)
    outermost = np.minimum(frame.middle - frame.middle.min(), frame.middle.max() - frame.middle) < frame.height
    outermost[list(in_tables)] = False
    numbers = [line for line, outer in zip(lines, outermost, strict=True) if outer and PAGE_NUMBER.fullmatch(line.text)]
    return [replace(line, is_page_number=True) if [line] == numbers else line for line in lines]
