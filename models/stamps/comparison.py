import numpy as np
from .alignment import *


def evidence(ink, references, poses):
    q = unit(strokes(ink, 96, 0.9)[None])[0]
    return unit(laid_over([strokes(r, 96, 0.9) for r in references], poses)) @ q
