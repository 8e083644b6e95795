"""How well two aligned inks agree. Frames agree between many stamps, so it is what lies within them that counts."""

import cv2
import numpy as np

from ...core.images import Pixels
from ..runtime import Array
from .alignment import laid_over, strokes
from .ink import INK_SIDE

BLUR = 0.8  # pixels
WINDOW = 5.0  # pixels; the deviation of the window in which agreement is local, about a letter or two
QUIET = 6.0**2  # the energy of strokes below which there is only noise


def interior(ink: Pixels) -> Array:
    """Weights that fall to 0 at the stamp's outline."""
    outline = np.zeros((INK_SIDE + 2, INK_SIDE + 2), np.uint8)
    cv2.fillConvexPoly(outline, cv2.convexHull(cv2.findNonZero((ink >= 0.4 * ink.max()).astype(np.uint8))) + 1, 1)
    outline[[0, -1]] = outline[:, [0, -1]] = 0
    depth = cv2.distanceTransform(outline, cv2.DIST_L2, 3)[1:-1, 1:-1]
    return np.asarray(np.clip((depth / max(1, depth.max()) - 0.09) / 0.08, 0, 1) + 1e-3)


def paired(left: Pixels, right: Pixels) -> Array:
    """Four layers for the comparer: both inks, and where their strokes agree and differ."""
    a, b = left * np.float32(1 / 255), right * np.float32(1 / 255)
    fine_a, fine_b = a - cv2.blur(a, (5, 5)), b - cv2.blur(b, (5, 5))
    return np.asarray(cv2.merge([a, b, 16 * fine_a * fine_b, 4 * np.abs(fine_a - fine_b)])).transpose(2, 0, 1)


def _local(image: Array) -> Array:
    small = cv2.resize(image, (INK_SIDE // 4, INK_SIDE // 4), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(small, (0, 0), WINDOW / 4))


def evidence(ink, references, poses):
    a = strokes(ink, 96, BLUR)
    w = interior(ink)
    out = []
    for r in laid_over([r.astype("f4") for r in references], poses):
        b = strokes(r, 96, BLUR)
        v = np.minimum(w, interior(r))
        aa, bb, ab = _local(a * a * v), _local(b * b * v), _local(a * b * v)
        n = ab.sum() / np.sqrt(aa.sum() * bb.sum() + 1)
        c = ab / np.sqrt((aa + QUIET) * (bb + QUIET))
        W = _local(v)
        sh = np.sqrt(np.sqrt(aa * bb)) * W
        A, B = aa / aa.mean(), bb / bb.mean()
        AB = ab / np.sqrt(aa.mean() * bb.mean())
        both = np.sqrt(A * B) - AB
        s = np.linalg.svd(poses[len(out)][:2, :2])[1]
        out.append(
            [
                (a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum()),
                n,
                (c * sh).sum() / sh.sum(),
                np.sqrt((both**2).mean()),
                both.max(),
                np.sqrt(((A + B - 2 * AB) ** 2).mean()),
                (A + B - 2 * AB).max(),
                np.log(aa.mean() + 1) + np.log(bb.mean() + 1),
                np.log(s[0] / s[1]),
                abs(np.log(s[0] * s[1])),
            ]
        )
    return np.array(out)
