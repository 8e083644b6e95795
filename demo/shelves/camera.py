"""What a lamp and a camera do to a shelf."""

from random import Random

import cv2
import numpy as np

from ...core.images import Pixels
from .lettering import clouds, lit, noise

FILAMENT_LAMP_SHIFT = np.array([0.4, 0.0, -0.6])  # the change of log R, G, B from daylight towards a filament lamp
FLUORESCENT_LAMP_SHIFT = np.array([-0.33, 0.67, -0.33])  # and towards the green of a fluorescent tube


def lamp(warmth: float, tint: float = 0.0, brightness: float = 1.0) -> np.ndarray:
    """Gains for R, G and B. At a warmth of 0.35 fresh paper looks as brown as a severely aged label."""
    gains = np.exp(warmth * FILAMENT_LAMP_SHIFT + tint * FLUORESCENT_LAMP_SHIFT)
    return np.asarray(brightness * gains / gains.max())


def any_lamp(random: Random) -> np.ndarray:
    return lamp(random.uniform(-0.12, 0.4), random.gauss(0, 0.015), random.uniform(0.6, 1.05))


def photograph(random: Random, scene: Pixels, gains: np.ndarray, blur: float = 0.6, uneven: float = 0.06) -> Pixels:
    """The scene under a lamp, through a lens that blurs by `blur` pixels, as a JPEG."""
    height, width = scene.shape[:2]
    light = np.exp(clouds(random, height, width, width / 2) * uneven) * gains.astype(np.float32)
    soft = cv2.GaussianBlur(lit(scene, light), (0, 0), blur)
    grainy = cv2.add(soft, np.repeat(noise(random).integers(0, 5, (height, width, 1), np.uint8), 3, 2))
    _, jpeg = cv2.imencode(".jpg", grainy, [cv2.IMWRITE_JPEG_QUALITY, random.randint(70, 92)])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)
