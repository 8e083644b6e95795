"""Looks at one scan, and keeps the measures by which it is judged beside the others."""

from dataclasses import replace

import cv2
import numpy as np

from ...core.corrections import Correction
from ...core.images import Picture, Pixels
from ...core.results.scans import ScanLook
from ..text.pixels import grey, resized, scaled
from ..weights import fingerprint
from .covering import TEXTURE_SIDE, WEIGHTS, cover_odds
from .edges import cut_lines, find_gutter, find_sheet, text_margins
from .likeness import SKETCH_PIXELS, sketch_of
from .measures import Cells, has_streak
from .numerals import read_numerals
from .targets import is_colour_chart, is_film_card
from .upright import LineReader, find_pose, has_light_print

MEASURES = 1  # goes up when a look would come out otherwise
WORKING_PIXELS = 2400  # on the longer side, at most: a broadsheet's body text is just legible
SMALLEST_SIDE = 64  # pixels; anything smaller is enlarged, so that every measure has something to work on
NEGATIVE_LINES = 6  # of light text; a cover or a card has fewer
COLOUR_STEP = 45  # levels between two channels, beyond the tint of the paper
COLOURED_SHARE = 0.01
PAPER_TINTS = (-12, 90)  # red less blue: from bluish white to brown


def version() -> str:
    return f"{MEASURES}-{fingerprint(WEIGHTS)}"


def look_at(picture: Picture, read: LineReader) -> ScanLook:
    source, square = grey(picture.pixels), resized(picture.pixels, TEXTURE_SIDE, TEXTURE_SIDE)
    shrink = min(1.0, WORKING_PIXELS / max(source.shape))
    working = resized(source, *(max(SMALLEST_SIDE, length * shrink) for length in source.shape[::-1]))
    if min(source.shape) * shrink < SMALLEST_SIDE:
        source = working
    if is_light := has_light_print(working):
        source, working, square = ~source, ~working, ~square
    pose = find_pose(working, read)
    found, cells = pose.print, Cells(pose.print)
    paper, ink = cells.tone()
    negative = is_light and len(found.lines) >= NEGATIVE_LINES and _could_be_paper(square)
    small = scaled(working, min(1.0, 2 * SKETCH_PIXELS / max(working.shape)))
    turn = Correction(rotation=pose.rotation, mirrored=pose.mirrored)
    upright = replace(turn, skew=found.skew if abs(found.skew) > 1 else 0).apply(small)
    gutter, has_fold = find_gutter(found, upright)
    return ScanLook(
        width=picture.width,
        height=picture.height,
        dpi=picture.dpi,
        rotation=pose.rotation,
        skew=found.skew if len(found.lines) >= 2 else 0.0,
        mirrored=pose.mirrored,
        negative=negative,
        legible=pose.legible,
        lines=len(found.lines),
        paper=paper,
        ink=ink,
        inked=cells.inked(),
        softness=cells.softness(),
        soft_part=cells.soft_part(),
        margins=text_margins(found),
        cut_lines=cut_lines(found),
        cover_odds=round(cover_odds(square if negative or not is_light else ~square), 2),
        streak=has_streak(found),
        is_target=is_colour_chart(square, found) or is_film_card(found, read),
        gutter=gutter,
        has_fold=has_fold,
        sheet=find_sheet(small, found, paper),
        numerals=tuple(read_numerals(found, source, read, gutter)),
        sketch=sketch_of(_sketch(upright)),
        has_colours=_has_colours(square),
    )


def _could_be_paper(positive: Pixels) -> bool:
    """White print on a coloured ground is a design, not a negative."""
    red, green, blue = np.median(positive[::8, ::8], axis=(0, 1)).tolist()
    return bool(PAPER_TINTS[0] <= red - blue <= PAPER_TINTS[1] and blue - 12 <= green <= red + 12 and green > 90)


def _has_colours(square: Pixels) -> bool:
    tints = np.diff(square[::8, ::8].astype(int), axis=2)
    return bool((abs(tints - np.median(tints, axis=(0, 1))).max(2) > COLOUR_STEP).mean() > COLOURED_SHARE)


def _sketch(upright: Pixels) -> Pixels:
    size = [max(1, round(length * SKETCH_PIXELS / max(upright.shape))) for length in upright.shape[::-1]]
    return np.asarray(cv2.resize(upright, size, interpolation=cv2.INTER_AREA))
