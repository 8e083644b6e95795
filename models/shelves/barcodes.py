"""Item barcodes that show on spines."""

import re
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from zxingcpp import BarcodeFormat, barcode_formats_from_str, read_barcodes

from ...core.images import Pixels
from ...core.results.shelves import Label
from ..runtime import Array

ITEM_FORMATS = "Codabar,Code39,Code128"  # an ISBN's code names no copy
CODABAR_ENDS = re.compile(r"^[A-D](?=\d+[A-D]$)|(?<=\d)[A-D]$")  # its start and stop signs
SHORTEST_BARCODE = 6  # characters; stripes on a cover can decode as fewer
SPINE_REACH = (-1.5, 6.0)  # label heights above a label's centre within which its spine lies


def with_barcodes(pixels: Pixels, labels: Sequence[Label], corners: Sequence[Array]) -> list[Label]:
    """Each barcode goes to the label in line with it. A book that would get two gets none."""
    codes: dict[int, set[str]] = {}
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    formats = barcode_formats_from_str(ITEM_FORMATS)  # kept for good, it would be reported as a leak at exit
    for found in read_barcodes(grey, formats=formats, try_downscale=False, try_invert=False) if labels else ():
        text = CODABAR_ENDS.sub("", found.text) if found.format == BarcodeFormat.Codabar else found.text
        ends = found.position.top_left, found.position.bottom_right
        centre = np.mean([(point.x, point.y) for point in ends], 0)
        holders = [at for at, own in enumerate(corners) if _is_on_spine(centre, own)]
        if len(holders) == 1 and len(text) >= SHORTEST_BARCODE and text.isprintable():
            codes.setdefault(holders[0], set()).add(text)
    return [
        replace(label, barcode=min(codes[at])) if len(codes.get(at, ())) == 1 else label
        for at, label in enumerate(labels)
    ]


def _is_on_spine(point: Array, corners: Array) -> bool:
    axes = np.column_stack([corners[1] - corners[0], corners[0] - corners[3]])
    across, up = np.linalg.lstsq(axes, point - corners.mean(0))[0]
    return bool(abs(across) < 0.5 and SPINE_REACH[0] < up < SPINE_REACH[1])
