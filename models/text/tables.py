"""Finds the rows of tables and contents pages, which are read across and not down."""

import re
from collections.abc import Sequence

import numpy as np

from .ink.blots import grouped
from .layout import Frame

FIGURE = re.compile(r"[\W_]*(?:[^\W\d]{1,3}\W*)?[\d½¼¾⅓⅔⅛][\d\W½¼¾⅓⅔⅛]*(?:[^\W\d]{1,3}\W*)?|\W*(?:[ivxl]+|[IVXL]+)\W*")
ITEM_NUMBER = re.compile(r"\w+[.)]")
FEWEST_ROWS = 3
LONGEST_CELL = 20  # characters
COLUMN_LINE_LENGTH = 30  # characters in a line that may belong to another column

# In line heights.
ROW_DRIFT = 0.4
ROW_REACH = 4.5  # from one figure of a column to the next
GUTTER_WIDTH = 2.5


def table_rows(frame: Frame, texts: Sequence[str]) -> list[list[int]]:
    """The places of all lines, with the cells of a row together and from left to right.

    A table is known by a column of figures. Each is joined to what stands before it, and a row's number to what
    follows.
    """
    is_figure = [bool(level and FIGURE.fullmatch(text)) for text, level in zip(texts, frame.level, strict=True)]
    links = []
    for figure in _in_columns(frame, np.flatnonzero(is_figure).tolist()):
        before, after = _beside(frame, figure, -1), _beside(frame, figure, 1)
        if after is not None and (before is None or _opens_row(frame, texts, figure, before)):
            links.append((figure, after))
            continue
        cell = figure
        while before is not None:
            links.append((before, cell))
            cell, before = before, _beside(frame, before, -1)
            if before is None or is_figure[cell] or is_figure[before] or _is_prose(frame, texts, before, cell):
                break
            if len(texts[cell]) > LONGEST_CELL:
                break
    rows: dict[int, list[int]] = {}
    row_of = grouped(len(texts), *np.array(links, np.intp).reshape(-1, 2).T)
    for place in frame.left[: len(texts)].argsort().tolist():
        rows.setdefault(int(row_of[place]), []).append(place)
    return list(rows.values())


def _in_columns(frame: Frame, figures: list[int]) -> list[int]:
    """Those that stand one under another."""
    if len(figures) < FEWEST_ROWS:
        return []
    above, below = frame[figures].pairs(
        lambda overlap, drop, smaller, larger: (overlap > -smaller) & (drop > smaller / 2) & (drop < ROW_REACH * larger)
    )
    columns = grouped(len(figures), above, below)
    return [figure for figure, size in zip(figures, np.bincount(columns)[columns], strict=True) if size >= FEWEST_ROWS]


def _beside(frame: Frame, cell: int, side: int) -> int | None:
    """The nearest line in the same row, to the left (-1) or the right (1)."""
    gaps = frame.left - frame.right[cell] if side > 0 else frame.left[cell] - frame.right
    in_row = frame.level & (gaps > 0) & (abs(frame.middle - frame.middle[cell]) < ROW_DRIFT * frame.height[cell])
    return int(np.where(in_row, gaps, np.inf).argmin()) if in_row.any() else None


def _opens_row(frame: Frame, texts: Sequence[str], figure: int, before: int) -> bool:
    is_near = frame.left[figure] - frame.right[before] < GUTTER_WIDTH * frame.height[figure]
    return bool(is_near and ITEM_NUMBER.fullmatch(texts[figure])) or _is_prose(frame, texts, before, figure)


def _is_prose(frame: Frame, texts: Sequence[str], line: int, cell: int) -> bool:
    """Whether a line just before a cell belongs to the next column of the page."""
    gap = frame.left[cell] - frame.right[line]
    return len(texts[line]) >= COLUMN_LINE_LENGTH and bool(gap < GUTTER_WIDTH * frame.height[cell])
