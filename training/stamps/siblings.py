"""Stamps that differ only in their lettering: synthetic families, and real impressions with some letters exchanged."""

import random
import re
import string

import cv2
import numpy as np

from folioline.core.images import Pixels, Shades
from folioline.demo.stamps.designs import LETTERS, Engraver
from folioline.models.runtime import Array

from .material import fonts

NUMBERED_SHARE = 0.4  # of the pieces of text, which then end in a year or a branch's number
PATCH_RADII = (0.09, 0.17)  # of a stamp's width: from one large letter to a short word
MOST_PATCH_LIKENESS = 0.35  # correlation; above it the exchange has brought much the same strokes, as on a plain frame


class FamilyEngraver(Engraver):
    """The members of a family share everything but one character or one word of one piece of text."""

    def __init__(self, seed: int, piece: int = 0, change: str = "character") -> None:
        super().__init__(seed, fonts())
        self.piece, self.change = piece, change

    def wording(self, letters: int) -> str:
        text = super().wording(letters)
        rng = random.Random(f"{self.seed} {self.pieces} number")
        if rng.random() < NUMBERED_SHARE:
            number = "".join(rng.choices(string.digits, k=rng.choice((1, 2, 4, 4))))[:letters]
            text = f"{text[: max(0, letters - len(number) - 1)]} {number}".strip()
        return _changed(rng, text, self.change) if self.pieces == self.piece else text


def _changed(rng: random.Random, text: str, change: str) -> str:
    numbers = list(re.finditer(r"\d" if change == "character" else r"\d+", text))
    parts = numbers or list(re.finditer(r"\w" if change == "character" else r"\w+", text))
    if not parts:
        return text
    part = rng.choice(parts)
    alphabet = string.digits if numbers else LETTERS
    other = "".join(rng.choice(alphabet.replace(old.upper(), "")) for old in part[0])
    return text[: part.start()] + (other if part[0][-1].isupper() else other.lower()) + text[part.end() :]


def family(seed: int, changes: tuple[str, ...] = ("character", "word")) -> list[Pixels]:
    """A face, and a sibling for each change. All have one size, and what they share lies in the same place."""
    rng, first = random.Random(f"family {seed}"), FamilyEngraver(seed)
    kind = rng.choices(("ring", "seal", "framed", "bare"), (62, 18, 13, 7))[0]
    faces = [first.face(kind)]
    for number, change in enumerate(changes, 1):
        piece = rng.randint(1, max(1, first.pieces))
        engraver = Engraver(seed, fonts(), number) if kind == "seal" else FamilyEngraver(seed, piece, change)
        faces.append(engraver.face(kind))
    height, width = np.max([face.shape for face in faces], axis=0) + 8
    gaps = [(height - face.shape[0], width - face.shape[1]) for face in faces]
    return [
        np.pad(face, ((down // 2, down - down // 2), (across // 2, across - across // 2)))
        for face, (down, across) in zip(faces, gaps, strict=True)
    ]


def lettered_patch(rng: random.Random, ink: Shades) -> tuple[Shades, list[Array]] | None:
    """A patch of the ink as weights, and two moves that each bring other strokes of the same stamp onto it.

    The moves turn about the stamp's middle, so the lettering of a ring slides along that ring.
    """
    strong = np.argwhere(ink > 0.5 * ink.max())[:, ::-1]
    if len(strong) < 50:
        return None
    hull = cv2.convexHull(strong.astype(np.int32))
    outline = cv2.moments(hull)
    if outline["m00"] < 200:
        return None
    middle = np.array([outline["m10"], outline["m01"]]) / outline["m00"]
    shape = np.linalg.cholesky(np.array([[outline["mu20"], outline["mu11"]], [outline["mu11"], outline["mu02"]]]))
    width, is_round = np.sqrt(outline["m00"] * 4 / np.pi), len(cv2.approxPolyDP(hull, 3, True)) > 7
    strokes = ink - cv2.GaussianBlur(ink, (0, 0), width / 40)
    for _ in range(6):
        x, y = strong[rng.randrange(len(strong))].tolist()
        if cv2.pointPolygonTest(hull, (x, y), True) < 0.06 * width:
            continue
        patch = cv2.circle(np.zeros(ink.shape, np.float32), (x, y), round(width * rng.uniform(*PATCH_RADII)), 1, -1)
        patch, moves = np.asarray(cv2.blur(patch, (3, 3))), []
        seen = [strokes * patch]
        for quarter in rng.sample((1, 2, 3), 3):
            angle = np.pi / 2 * (quarter + (rng.uniform(-0.6, 0.6) if is_round else 0))
            turn = shape @ [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]] @ np.linalg.inv(shape)
            move = np.column_stack([turn, middle - turn @ middle])
            brought = cv2.warpAffine(strokes, move, ink.shape[::-1]) * patch
            if all(_are_other_strokes(brought, other) for other in seen):
                moves.append(move)
                seen.append(brought)
            if len(moves) == 2:
                return patch, moves
    return None


def _are_other_strokes(left: Shades, right: Shades) -> bool:
    own, other = np.vdot(left, left), np.vdot(right, right)
    return bool(
        min(own, other) > 0.4 * max(own, other) and np.vdot(left, right) < MOST_PATCH_LIKENESS * np.sqrt(own * other)
    )


def exchanged(picture: Array, patch: Shades, move: Array) -> Array:
    """The picture, with what the move brings in place of the patch."""
    layers = picture.astype(np.float32)
    brought = cv2.warpAffine(layers, move, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(layers + patch[..., None] * (brought - layers)).astype(picture.dtype)
