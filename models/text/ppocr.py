"""The engine `ppocr`: PP-OCRv6's detector and recogniser."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import yaml

from ...core.images import Pixels
from ..pretrained import PPOCR_DETECTOR, PPOCR_RECOGNISER
from ..runtime import Network, Recipe, load
from ..weights import fingerprint
from .engine import Engine
from .lattice import Lattice
from .regions import Region


class PPOCR(Engine):
    name = "ppocr"

    def __init__(self, model_dir: Path | None = None, language: str | None = None) -> None:
        self.language = language
        self._det = PPOCR_DETECTOR.folder(model_dir) / "inference.onnx"
        self._rec = PPOCR_RECOGNISER.folder(model_dir) / "inference.onnx"
        self.version = fingerprint(self._det, self._rec)
        settings = yaml.load(self._rec.with_suffix(".yml").read_bytes(), yaml.CBaseLoader)
        self._alphabet = ["", *settings["PostProcess"]["character_dict"], " "]

    @cached_property
    def _detector(self) -> Network:
        return load(Recipe(f"ppocr-det-{self.version}", lambda: self._det))

    @cached_property
    def _recogniser(self) -> Network:
        return load(Recipe(f"ppocr-rec-{self.version}", lambda: self._rec))

    def detect(self, pixels: Pixels, *, text_height: float | None = None) -> list[Region]:
        scale = min(1.0, 20 / text_height if text_height else 1280 / max(pixels.shape))
        small = cv2.resize(_bgr(pixels), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        small = cv2.copyMakeBorder(small, 0, -small.shape[0] % 32, 0, -small.shape[1] % 32, cv2.BORDER_REPLICATE)
        image = ((small / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)).astype(np.float32)
        heat = self._detector(np.ascontiguousarray(image.transpose(2, 0, 1)[None]))[0][0, 0]
        regions = []
        for contour in cv2.findContours((heat > 0.3).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            (x, y), (length, height), angle = cv2.minAreaRect(contour)
            length, height = length + 1, height + 1
            if min(length, height) >= 3:
                grow = 1.6 * length * height / (length + height)
                region = Region(x + 0.5, y + 0.5, length + grow, height + grow, angle).turned(-round(angle / 90))
                regions.append(region.scaled(1 / scale))
        return regions

    def lattices(self, crops: Sequence[Pixels]) -> list[Lattice]:
        found = []
        for crop in crops:
            width = max(32, round(6 * crop.shape[1] / crop.shape[0]) * 8)
            image = cv2.resize(_bgr(crop), (width, 48)).astype(np.float32) / 127.5 - 1
            frames = self._recogniser(np.ascontiguousarray(image.transpose(2, 0, 1)[None]))[0][0]
            keep = np.union1d([0], np.flatnonzero(frames.max(0) > 1e-6))
            found.append(Lattice.even([self._alphabet[column] for column in keep], frames[:, keep]))
        return found


def _bgr(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR if pixels.ndim == 2 else cv2.COLOR_RGB2BGR))
