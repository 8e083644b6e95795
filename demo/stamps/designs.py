"""Invented stamp faces: ring stamps, framed and bare lines of type, and carved seals."""

import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...core.images import Pixels
from .seal_script import carved_character

FACE_SIDE = 192  # pixels along a face's longer side
WORDS = (
    "BIBLIOTHEQUE BIBLIOTHECA LIBRARY ARCHIVES UNIVERSITY COLLEGE MUSEUM STADTBIBLIOTHEK BIBLIOTECA INSTITUT "
    "SEMINARIUM PUBLIC ROYAL NATIONAL KLOSTER SOCIETY ACADEMIA MUNICIPALE EX-LIBRIS COLLECTION DEPOT LEGAT"
)
LETTERS = "AAABCCDDEEEEFGHIIIKLLMMNNOOOPQRRSSTTUUVWXYZ"
EMBLEMS = "♔♕♚♛⚜⚜⚜☘⚓⚔⚖⚕✠✤✥❀❁❦☙♞♜☩★❖✾☸⚘"


class Engraver:
    """Draws the face that a seed stands for.

    Siblings differ in one part, as one owner's stamps often do: 1 in the first piece of text, 2 in the second or in
    a ring's centre.
    """

    def __init__(self, seed: int, fonts: Sequence[Path] = (), sibling: int = 0, words: Sequence[str] = ()) -> None:
        self.rng = random.Random(seed)
        self.seed, self.changed, self.pieces = seed, sibling, 0
        self.fonts, self.words = fonts, words
        self.font = self.rng.choice(fonts) if fonts else None

    def face(self, kind: str | None = None) -> Pixels:
        """Ink as 255 on 0, cut to its bounds."""
        shapes = {"ring": self.ring, "seal": self.seal, "framed": self.framed, "bare": self.bare}
        return _trimmed(shapes[kind or self.rng.choices(list(shapes), (50, 31, 11, 8))[0]]())

    def ring(self) -> Pixels:
        rng, face = self.rng, np.zeros((FACE_SIDE, FACE_SIDE), np.uint8)
        other_centre, self.changed = self.changed == 2, self.changed % 2
        squeezed = rng.choice((FACE_SIDE, FACE_SIDE, round(FACE_SIDE * rng.uniform(0.55, 0.85))))
        shape, carved = (FACE_SIDE, squeezed) if rng.random() < 0.75 else (squeezed, FACE_SIDE), rng.random() < 0.06
        stroke, outer = rng.choice((2, 2, 2, 3, 3, 4, 6)), FACE_SIDE // 2 - 4
        for _ in range(rng.choices((0, 1, 2), (1, 14, 4))[0]):
            _circle(face, outer, stroke)
            outer -= stroke + rng.randint(2, 5)
        lettered = rng.random() < 0.82 or not face.any()
        inner = outer - rng.randint(15, 30) if lettered else outer
        if lettered:
            foot = rng.choice((0, rng.uniform(0.12, 0.35), rng.uniform(0.12, 0.35)))
            self._along(face, outer - 2, inner, foot, upright=False)
            self._along(face, outer - 2, inner, 0.92 - foot, upright=True)
            if rng.random() < 0.35:
                _circle(face, inner - 4, max(2, stroke - 1))
        if other_centre:
            rng.seed(f"{self.seed} centre")
            self.pieces += 10
        self._centre(face, round(inner * rng.uniform(1.0, 1.45)), may_be_empty=lettered)
        return _sized(_carved(face, _circle(np.zeros_like(face), FACE_SIDE // 2 - 1, -1)) if carved else face, *shape)

    def framed(self) -> Pixels:
        rng = self.rng
        height, stroke = rng.randint(60, 150), rng.randint(2, 5)
        corner = rng.choice((0, 0, 12, height // 2))
        face = _frame(FACE_SIDE, height, stroke, corner if rng.random() < 0.6 else None)
        width = round(FACE_SIDE * rng.uniform(0.68, 0.82))
        _put(face, self._lines(rng.randint(1, 3), width, round(height * rng.uniform(0.5, 0.68))))
        return face

    def bare(self) -> Pixels:
        lines, letters = self.rng.choice((1, 1, 2, 3)), self.rng.randint(9, 28)
        pitch = round(FACE_SIDE / letters * self.rng.uniform(1.5, 2.2))
        return self._lines(lines, FACE_SIDE, lines * pitch, letters=(letters - 2, letters))

    def seal(self) -> Pixels:
        rng = self.rng
        columns, rows = rng.choice(((2, 2), (2, 2), (2, 2), (2, 3), (3, 3), (3, 2), (1, 2), (1, 3), (2, 1), (1, 1)))
        width = round(FACE_SIDE * rng.uniform(0.4, 0.8)) if rows > columns else FACE_SIDE
        carved, round_ = rng.random() < 0.4, rng.random() < 0.13
        stroke = round(rng.uniform(*((8, 18) if carved else (5, 13))) / max(2, rows, columns))
        border = rng.choice((stroke, stroke, stroke + 2, rng.randint(6, 16)))
        inset = 7 if carved else border + 4
        cell = (width - 2 * inset) // columns, (FACE_SIDE - 2 * inset) // rows
        characters = [[self._character(*cell, stroke) for _ in range(columns)] for _ in range(rows)]
        face = np.zeros((FACE_SIDE, width), np.uint8)
        _put(face, np.block(characters))
        corner = None if round_ else rng.choice((2, 6, 12, 30))
        body = _frame(width, FACE_SIDE, FACE_SIDE, corner)
        if carved:
            return _carved(face, body)
        return np.maximum(np.minimum(face, body), _frame(width, FACE_SIDE, border, corner))

    def _writer(self) -> random.Random:
        """Each piece of text has its own dice, so that changing one leaves the others as they were."""
        self.pieces += 1
        return random.Random(f"{self.seed} {self.pieces} {self.pieces == self.changed}")

    def text(self, letters: int) -> Pixels:
        return _set(self.wording(letters), self.font)

    def wording(self, letters: int) -> str:
        rng, text = self._writer(), ""
        if self.words:
            return self.words[(self.pieces - 1) % len(self.words)]
        while len(text) < letters:
            invented = "".join(rng.choices(LETTERS, k=rng.randint(1, 8))) + rng.choice(("", "", "."))
            text += (rng.choice(WORDS.split()) if letters > 8 and rng.random() < 0.5 else invented) + " "
        text = text[:letters].strip()
        return text.title() if self.rng.random() < 0.15 else text

    def _character(self, width: int, height: int, stroke: int) -> Pixels:
        rng = self._writer()
        brushes = [font for font in self.fonts if "CJK" in font.name or "kai" in font.name]
        if brushes and self.seed % 4 == 0:
            typeset = _set(chr(rng.randint(0x4E00, 0x9FA0)), rng.choice(brushes))
            return np.pad(_sized(typeset, width - 4, height - 4), 2)
        return carved_character(rng, width, height, stroke)

    def _lines(self, count: int, width: int, height: int, letters: tuple[int, int] = (2, 11)) -> Pixels:
        block, pitch = np.zeros((height, width), np.uint8), height // count
        for row in range(count):
            length = self.rng.randint(*letters)
            natural = round(length * pitch * self.rng.uniform(0.55, 0.8))
            line = _sized(self.text(length), min(width, natural), round(pitch * 0.78))
            _put(block[row * pitch : (row + 1) * pitch], line)
        return block

    def _along(self, face: Pixels, outer: int, inner: int, share: float, *, upright: bool) -> None:
        """Set text on `share` of the ring: over the top, or else along the foot."""
        if not share:
            return
        strip = self.text(max(3, round(share * 2 * np.pi * inner / (outer - inner) * self.rng.uniform(1.3, 2.2))))
        strip = _sized(strip, round(share * 2 * np.pi * outer), outer - inner)
        y, x = np.mgrid[:FACE_SIDE, :FACE_SIDE].astype(np.float32) - FACE_SIDE / 2
        turn, radius = np.arctan2(x, -y if upright else y) / (2 * np.pi), np.hypot(x, y)
        across = (turn / share + 0.5) * strip.shape[1]
        np.maximum(face, cv2.remap(strip, across, outer - radius if upright else radius - inner, 1), out=face)

    def _centre(self, face: Pixels, side: int, *, may_be_empty: bool) -> None:
        rng = self.rng
        symbols = [font for font in self.fonts if font.name == "DejaVuSans.ttf"]
        kind = rng.random()
        if kind < 0.45:
            count = rng.choice((1, 1, 2, 3))
            letters = (2, 5) if count == 1 else (3, 8)
            _put(face, self._lines(count, side, side // 2 if count == 1 else side, letters))
        elif kind < 0.65 and symbols:
            _put(face, _sized(_set(rng.choice(EMBLEMS), symbols[0]), side, side))
        elif kind < 0.9 or not may_be_empty:
            _put(face, _arms(rng, side))


def _arms(rng: random.Random, side: int) -> Pixels:
    """A symmetrical tangle, which is what an eagle or a coat of arms comes to at this size."""
    noise = np.random.default_rng(rng.getrandbits(32))

    def field(cells: int) -> np.ndarray:
        half = noise.standard_normal((cells, cells), np.float32)
        return cv2.resize(half + half[:, ::-1], (side, side), interpolation=cv2.INTER_CUBIC)

    y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    body = 0.8 - np.hypot(x, y) + 0.2 * field(7)
    ink = (body > 0) & ((body < 0.07) | (field(rng.randint(10, 26)) > rng.uniform(-1, 1)))
    return np.where(ink, 255, 0).astype(np.uint8)


@cache
def _font(file: Path | None) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.truetype(file, 44) if file else ImageFont.load_default(44)


def _set(text: str, font: Path | None) -> Pixels:
    image = Image.new("L", (56 * len(text) + 20, 80))
    ImageDraw.Draw(image).text((8, 4), text, 255, _font(font))
    return _trimmed(np.asarray(image))


def _trimmed(face: Pixels) -> Pixels:
    x, y, width, height = cv2.boundingRect(face)
    return face[y : y + height, x : x + width] if width else face


def _sized(face: Pixels, width: int, height: int) -> Pixels:
    return np.asarray(cv2.resize(face, (max(1, width), max(1, height)), interpolation=cv2.INTER_AREA))


def _put(face: Pixels, part: Pixels) -> None:
    top, left = (face.shape[0] - part.shape[0]) // 2, (face.shape[1] - part.shape[1]) // 2
    window = face[top : top + part.shape[0], left : left + part.shape[1]]
    np.maximum(window, part, out=window)


def _circle(face: Pixels, radius: int, stroke: int) -> Pixels:
    cv2.circle(face, (FACE_SIDE // 2, FACE_SIDE // 2), radius, 255, max(-1, stroke - 1), cv2.LINE_AA)
    return face


def _frame(width: int, height: int, stroke: int, corner: int | None) -> Pixels:
    """A rectangle with corners of this radius, or else an oval."""
    image, bounds = Image.new("L", (width, height)), (0, 0, width - 1, height - 1)
    fill = 255 if 2 * stroke >= min(width, height) else None
    if corner is None:
        ImageDraw.Draw(image).ellipse(bounds, fill, 255, 1 if fill else stroke)
    else:
        ImageDraw.Draw(image).rounded_rectangle(bounds, corner, fill, 255, 1 if fill else stroke)
    return np.array(image)


def _carved(face: Pixels, body: Pixels) -> Pixels:
    return np.minimum(body, 255 - face)
