"""An impression and a reference in one frame, from their crops' own pixels, close enough to make out single letters."""

import cv2
import numpy as np

from ...core.images import Shades
from ..runtime import Array
from .crops import LOGARITHMS, OPPONENTS
from .ink import GYRATION, SeparatedCrop, solid

CLOSE_UP_ZOOM = 1.5  # of a round stamp against its standard ink; the letters of a ring are then 12 to 20 pixels high
MOST_CLOSE_UP_ZOOM = 4.0  # a line of thirty letters is magnified this much
CLOSE_UP_MARGIN = 6  # pixels round the stamps
CLOSE_UP_CELL = 8  # pixels; a close-up's sides are multiples of this
PAPER_BLUR = 12  # pixels; what changes more slowly than this is paper or stain
COLOUR_NOISE = 0.004  # in the logarithm of a colour; keeps a JPEG's colour fringes from being taken for the ink
LAYER_SHADES = 40  # steps of a close-up's bytes for the full strength of ink

type CloseUp = Array  # int8, height × width × (separated ink, the ink's own colour, all else that is dark)


def close_ups(impression: SeparatedCrop, reference: SeparatedCrop, pose: Array) -> tuple[CloseUp, CloseUp]:
    """The pose leads from the impression's standard coordinates to the reference's."""
    back = np.linalg.inv(pose)
    frame, size = _frame(impression, np.vstack([_outline(impression, np.eye(3)), _outline(reference, back)]))
    return close_up(impression, frame, size), close_up(reference, frame @ back, size)


def _outline(stamp: SeparatedCrop, move: Array) -> Array:
    hull = cv2.convexHull(cv2.findNonZero((stamp.area >= stamp.area.max() / 2).astype(np.uint8)))
    return np.asarray(cv2.transform(hull.astype(np.float32).reshape(-1, 1, 2), (move @ stamp.to_standard)[:2])[:, 0])


def _frame(stamp: SeparatedCrop, outline: Array) -> tuple[Array, tuple[int, int]]:
    """The stamp lies along the frame. A long one is magnified more, so that every stamp gets about as many pixels."""
    moments = cv2.moments(solid(stamp.area))
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / moments["m00"]
    (across, along), axes = np.linalg.eigh(spread * np.linalg.det(stamp.to_standard) + 0.1 * np.eye(2))
    scale = min(MOST_CLOSE_UP_ZOOM, CLOSE_UP_ZOOM * GYRATION / np.sqrt(2 * np.sqrt(across * along)))
    x, y = axes[:, 1] if along > 1.5 * across else (1, 0)
    turn = scale * np.array([[x, y], [-y, x]])
    points = np.clip(outline, -2.5 * GYRATION, 2.5 * GYRATION) @ turn.T
    least, most = points.min(0), points.max(0)
    width, height = (np.ceil((most - least + 2 * CLOSE_UP_MARGIN) / CLOSE_UP_CELL) * CLOSE_UP_CELL).astype(int).tolist()
    frame = np.eye(3)
    frame[:2] = np.column_stack([turn, (np.array([width, height]) - 1 - least - most) / 2])
    return frame, (width, height)


def close_up(stamp: SeparatedCrop, frame: Array, size: tuple[int, int]) -> CloseUp:
    """`frame` leads from the stamp's standard coordinates to the close-up's pixels."""
    ink = np.clip(cv2.warpAffine(stamp.ink, (frame @ stamp.to_standard)[:2], size, flags=cv2.INTER_CUBIC), 0, 1)
    colours, shown = _colours(stamp, frame, size)
    colours = _against_paper(colours) * shown[..., None]
    own = _like_the_ink(colours, _against_paper(ink) * shown)
    darkness = colours[..., 0]
    strength = np.vdot(darkness, own) / (np.vdot(own, own) + 1e-3)
    other = np.where(shown, (darkness - strength * own) / max(0.3, abs(strength)), 2)
    layers = np.dstack([2 * ink, np.arcsinh(2 * own), np.arcsinh(2 * other)])
    return np.asarray(np.clip(np.rint(LAYER_SHADES * layers), -127, 127), np.int8)


def _colours(stamp: SeparatedCrop, frame: Array, size: tuple[int, int]) -> tuple[Shades, Shades]:
    """The crop in the frame as darkness and two hues, and where in the frame the crop has pixels."""
    move, crop = frame @ stamp.crop_to_standard, stamp.crop
    if (scale := np.sqrt(abs(np.linalg.det(move)))) < 0.8:
        crop = np.asarray(cv2.GaussianBlur(crop, (0, 0), 0.35 / scale))
    moved = cv2.warpAffine(crop, move[:2], size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    shown = cv2.warpAffine(np.ones(crop.shape[:2], np.uint8), move[:2], size, flags=cv2.INTER_NEAREST)
    return np.asarray(cv2.transform(cv2.LUT(moved, LOGARITHMS), OPPONENTS)), shown.astype(np.float32)


def _against_paper(layers: Shades) -> Shades:
    coarse = cv2.resize(layers, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return np.asarray(layers - cv2.resize(cv2.GaussianBlur(coarse, (0, 0), PAPER_BLUR / 4), layers.shape[1::-1]))


def _like_the_ink(colours: Shades, ink: Shades) -> Shades:
    """The mixture of the colours that comes nearest to the separated ink: sharper, and with nothing guessed."""
    rows = colours.reshape(-1, 3)
    mixture = np.linalg.solve(rows.T @ rows + len(rows) * COLOUR_NOISE**2 * np.eye(3), rows.T @ ink.ravel())
    own = colours @ mixture.astype(np.float32)
    return np.asarray(own * np.vdot(ink, ink) / (np.vdot(own, ink) + 1e-3))
