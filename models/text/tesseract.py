"""The engine `tesseract`: the system's own program."""

import io
import os
import re
import shutil
import subprocess
from collections.abc import Sequence

import numpy as np
from PIL import Image

from ...core.errors import Unavailable
from ...core.geometry import Box
from ...core.images import Pixels
from .engine import Engine
from .lattice import Lattice
from .regions import Region


class Tesseract(Engine):
    name = "tesseract"

    def __init__(self, language: str | None = None) -> None:
        if not shutil.which("tesseract"):
            raise Unavailable("Tesseract is not installed. Install the package tesseract-ocr.")
        self.language = language
        self.version = "eng"

    def _run(self, images: Sequence[Pixels], *options: str) -> str:
        file = io.BytesIO()
        first, *others = map(Image.fromarray, images)
        first.save(file, "TIFF", save_all=True, append_images=others)
        env = {**os.environ, "OMP_THREAD_LIMIT": "1"}
        command = ["tesseract", "-", "-", *options]
        return subprocess.run(command, input=file.getvalue(), capture_output=True, env=env, check=True).stdout.decode()

    def detect(self, pixels: Pixels, *, text_height: float | None = None) -> list[Region]:
        rows = [row.split("\t") for row in self._run([pixels], "--psm", "3", "tsv").splitlines()]
        return [Region.of(Box(*map(int, row[6:10])).grown(4)) for row in rows if row[0] == "4"]

    def lattices(self, crops: Sequence[Pixels]) -> list[Lattice]:
        import html

        if not crops:
            return []
        found = []
        for page in self._run(crops, "--psm", "13", "-c", "lstm_choice_mode=1", "hocr").split("class='ocr_page'")[1:]:
            steps = [re.findall(r"x_confs (\d+)'>([^<]*)<", step) for step in page.split("id='timestep")[1:]]
            alphabet = list(dict.fromkeys(["", *(c for step in steps for _, c in step)]))
            frames = np.zeros((len(steps), len(alphabet)), np.float32)
            for frame, step in zip(frames, steps, strict=True):
                for percent, character in step:
                    frame[alphabet.index(character)] += (int(percent) + 0.5) / 100
            found.append(Lattice.even([html.unescape(c) for c in alphabet], frames))
        return found
