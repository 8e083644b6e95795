"""The engine `tesseract`: the system's own program, for the scripts that the others lack."""

import io
import math
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from statistics import median

import cv2
import numpy as np
from PIL import Image

from ...core.errors import FoliolineError, Unavailable
from ...core.images import Pixels
from ..runtime import cores, spread
from ..weights import fingerprint
from . import fraktur, hocr
from .arabic_digits import DIGIT_WEIGHTS, with_numbers
from .engine import Engine
from .ink.survey import Survey
from .lattice import Lattice
from .orientation import Scan, direction, merit
from .pixels import grey, resized
from .regions import Region

COLUMNS_MODE = 3  # Tesseract's page segmentation modes
SCATTERED_MODE = 11
RAW_LINE_MODE = 13
LINES_PER_CALL = 200  # starting takes as long as ten lines; the output of this many is some 10 MB
TALLEST_LINE = 96  # pixels; the network scales every line to 48 or less
BOX_MARGIN = 0.15  # of a line's height, added round Tesseract's tight boxes
WELL_READ = 0.85  # clarity at which a page is not tried in other directions
TOLERATED_SKEW = 1.5  # degrees; at 4, Tesseract loses a third of a page
NEIGHBOUR_REACH = 0.3  # of a crop's height; a blot at its edge that reaches no further in belongs to another line
SHOW_THROUGH = 0.5  # of the way from paper to ink; anything lighter is made white
SMOOTHING_RADIUS = 0.012  # of a crop's height


class Tesseract(Engine):
    """With PP-OCR as its helper it reads the lines which that finds."""

    name = "tesseract"

    def __init__(self, language: str | None = None, helper: Engine | None = None) -> None:
        super().__init__(language)
        self._pack, package = self.tag.pack
        if not shutil.which("tesseract"):
            raise Unavailable(f"Tesseract is not installed. Install the packages tesseract-ocr and {package}.")
        installed = {name.rpartition("/")[2]: name for name in _run("--list-langs").splitlines()[1:]}
        if self._pack not in installed:
            raise Unavailable(f"Tesseract has no data for {language or 'English'}. Install the package {package}.")
        self._pack, self._helper = installed[self._pack], helper
        digits = [fingerprint(DIGIT_WEIGHTS)[:6]] if self.tag.script == "Arab" else []
        self.version = "-".join([_version(), self._pack, *([helper.version] if helper else []), *digits])

    def detect(self, pixels: Pixels, *, text_height: float | None = None) -> list[Region]:
        if self._helper:
            return self._helper.detect(pixels, text_height=text_height)
        return list(self._scan_level(grey(pixels)).regions)

    def lattices(self, crops: Sequence[Pixels]) -> list[Lattice]:
        size = min(LINES_PER_CALL, max(LINES_PER_CALL // 10, math.ceil(len(crops) / cores())))
        chunks = spread(self._lattices, [crops[start : start + size] for start in range(0, len(crops), size)])
        return [lattice for chunk in chunks for lattice in chunk]

    def scan(self, pixels: Pixels, page: Survey, text_height: float | None) -> Scan:
        if self._helper:
            return super().scan(pixels, page, text_height)
        pixels, scans = grey(pixels), []
        guess = page.sheet.angle if abs(page.sheet.angle) > TOLERATED_SKEW else 0.0
        for angle in dict.fromkeys([guess, guess + 180, 0.0]):
            sheet = Region.covering(pixels, angle)
            scans.append(_placed(self._scan_level(sheet.crop(pixels)), sheet))
            if scans[-1].lattices and median(line.clarity for line in scans[-1].lattices) >= WELL_READ:
                return scans[-1]
        return max(scans, key=lambda scan: merit(scan.lattices))

    def _scan_level(self, page: Pixels) -> Scan:
        """Tesseract cannot find lines without reading them, so both come from one run."""
        lines: list[hocr.HocrLine] = []
        for mode in (COLUMNS_MODE, SCATTERED_MODE) if np.ptp(page) else ():
            lines = lines or [line for line in self._read([page], mode)[0] if line.words and line.is_level]
        regions = [_region(line) for line in lines]
        crops = [region.crop(page) for region in regions]
        lattices = self._scored([line.words for line in lines], crops, [r.x - r.length / 2 for r in regions])
        return Scan(regions, crops, lattices, direction(regions) if regions else 0.0)

    def _lattices(self, crops: Sequence[Pixels]) -> list[Lattice]:
        images = [_alone(crop) for crop in crops]
        inked = [_inked(image) for image in images]
        pages = self._read([image[:, columns] for image, columns in zip(images, inked, strict=True)], RAW_LINE_MODE)
        lines = [[word for line in page for word in line.words] for page in pages]
        uncleaned = [resized(grey(crop), *image.shape[::-1]) for crop, image in zip(crops, images, strict=True)]
        return self._scored(lines, uncleaned, [-columns.start for columns in inked])

    def _scored(self, lines: list[list[hocr.Word]], crops: Sequence[Pixels], lefts: Sequence[float]) -> list[Lattice]:
        if self.tag.script == "Arab":
            lines = with_numbers(lines, crops, lefts, self.tag.code)
        each = zip(lines, lefts, crops, strict=True)
        lattices = [hocr.lattice(words, left, crop.shape[1]) for words, left, crop in each]
        return list(map(fraktur.from_tesseract, lattices)) if self.tag.script == "Latf" else lattices

    def _read(self, images: Sequence[Pixels], mode: int) -> list[list[hocr.HocrLine]]:
        file = io.BytesIO()
        first, *others = map(Image.fromarray, images)
        first.save(file, "TIFF", save_all=True, append_images=others)
        options = ["-l", self._pack, "--psm", str(mode), "-c", "lstm_choice_mode=1", "-c", "tessedit_create_hocr=1"]
        if mode == RAW_LINE_MODE:
            options += ["-c", "tessedit_do_invert=0"]
        return hocr.pages(_run("-", "-", *options, stdin=file.getvalue()))


def _run(*arguments: str, stdin: bytes = b"") -> str:
    # Its own threads make it slower; whole calls are run side by side instead.
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(["tesseract", *arguments], input=stdin, capture_output=True, env=environment)
    if done.returncode:
        raise FoliolineError(
            f"Tesseract failed ({done.returncode}): {done.stderr.decode(errors='replace').strip()[-300:]}"
        )
    return done.stdout.decode(errors="replace")


@cache
def _version() -> str:
    return _run("--version").split()[1]


def _alone(crop: Pixels) -> Pixels:
    """Dark on light, without the pieces of its neighbours and of rules, which Tesseract would try to read."""
    line = grey(crop)
    if len(line) > TALLEST_LINE:
        line = resized(line, line.shape[1] * TALLEST_LINE / len(line), TALLEST_LINE)
    level = cv2.threshold(line, 0, 1, cv2.THRESH_OTSU)[0]
    if np.mean(np.concatenate([line[0], line[-1], line[:, 0], line[:, -1], line.ravel()[::16]]) <= level) > 0.5:
        line, level = 255 - line, 254 - level
    dark = (line <= level).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(dark)
    top, width, height = stats[:, 1:4].T
    rows = len(line)
    from_above = (top == 0) & (height < NEIGHBOUR_REACH * rows)
    from_below = (top + height == rows) & (height < NEIGHBOUR_REACH * rows)
    foreign = from_above | from_below | ((height == rows) & (width < rows / 4))
    foreign[0] = False
    if dark.all() or not dark.any():
        return np.full_like(line, 255)
    black, paper = np.median(line[dark == 1]), np.median(line[dark == 0])
    levels = (np.arange(256) - black) * 255 / ((1 - SHOW_THROUGH) * (paper - black))
    clean = cv2.LUT(cv2.GaussianBlur(line, (0, 0), SMOOTHING_RADIUS * rows), levels.clip(0, 255).astype(np.uint8))
    wiped = cv2.dilate(foreign[labels].view(np.uint8), np.ones((3, 3), np.uint8))
    return np.where(wiped, np.uint8(255), clean)


def _inked(line: Pixels) -> slice:
    """The columns with ink. In a wide margin Tesseract sees punctuation."""
    columns, margin = np.flatnonzero(line.min(0) < 128), round(BOX_MARGIN * len(line))
    return slice(max(0, columns[0] - margin), columns[-1] + margin + 1) if len(columns) else slice(0, None)


def _region(line: hocr.HocrLine) -> Region:
    height = max(line.box.height - abs(line.slope) * line.box.width, line.box.height / 3)
    margin = 2 * BOX_MARGIN * height
    return Region(*line.box.centre, line.box.width + margin, height + margin, math.degrees(math.atan(line.slope)))


def _placed(scan: Scan, sheet: Region) -> Scan:
    """What was found on the crop of a sheet, placed on the image."""
    return replace(scan, regions=[sheet.placed(region) for region in scan.regions], angle=scan.angle + sheet.angle)
