"""Scores the characters of line crops with PP-OCR's recogniser.

The network is cut before its output layer. That layer has 18,710 classes, and we apply only those that are needed.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov
import yaml
from numpy.typing import NDArray

from ...core.errors import Unavailable
from ...core.images import Pixels
from ..runtime import Array, Network, Recipe, has_cuda, load, spread
from ..weights import fingerprint
from .calibration_lines import calibration_lines
from .lattice import BLANK, Floats, Lattice
from .pixels import bgr, resized

type Columns = NDArray[np.intp]

INPUT_HEIGHT = 48  # pixels
SLICE_PIXELS = 8  # the width that each output covers
END_PADDING = 16  # pixels of mid-grey after a line; the network was trained so, and ends a line badly without
# Lines are stretched to one of these, since each width costs a warm-up.
INPUT_WIDTHS = sorted({16 * round(4 * 1.2**step) for step in range(24)})
SIGN_AND_LINE_ASPECTS = (5, 14)  # length / height
SIGN_AND_LINE_STRETCHES = (0.9, 0.8)  # narrowed by this much, they read as well and cost less
BATCH_PIXELS = 640  # width of all the lines in one call; beyond it nothing is gained
SLICES_AT_ONCE = 128
CALIBRATION_LINES = 24
STEM_LAYERS = 5  # convolutions at the start, which lose most in int8
NEGLIGIBLE_CHANCE = 1e-6  # a character that never reaches this on a line is left out of its lattice
LATIN_ENDS = "\u0180"
COMMON_SIGNS = "ȘșȚț–—‘’“”†‡•…‰€™"
SURELY_LATIN = 15.0  # logit; 99% of slices of English signs pass it, and no Chinese character came above 13
FOREIGN_RIVALS = 3  # characters of other scripts that are kept for such a slice


class Recogniser:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "inference.onnx"
        self.version = fingerprint(self._file)
        # The base loader takes every entry as the text that it is, digits and spaces included.
        settings = yaml.load((folder / "inference.yml").read_bytes(), yaml.CBaseLoader)
        classes = ["", *settings["PostProcess"]["character_dict"], " "]
        self._alphabet = np.array(classes, dtype=object)
        self._latin = np.flatnonzero([c < LATIN_ENDS or c in COMMON_SIGNS for c in classes])

    def lattices(self, crops: Sequence[Pixels], *, latin_only: bool) -> list[Lattice]:
        if not crops:
            return []
        by_width = defaultdict(list)
        for place, crop in enumerate(crops):
            by_width[_width_for(crop.shape[1] / crop.shape[0])].append(place)
        network = self._whole if has_cuda() else self._quick

        def run(call: tuple[int, list[int]]) -> Iterator[tuple[int, Floats]]:
            width, batch = call
            return zip(batch, network(_tensor([crops[place] for place in batch], width))[0], strict=True)

        calls = [(w, batch) for w, places in by_width.items() for batch in _batches(places, max(1, BATCH_PIXELS // w))]
        outputs = dict(chain.from_iterable(spread(run, calls)))
        lines = [outputs[place] for place in range(len(crops))]
        logits = self._published if has_cuda() else self._logits
        return [self._lattice(*pair) for pair in logits(lines, latin_only)]

    def _lattice(self, columns: Columns, logits: Floats) -> Lattice:
        logits -= logits.max(1, keepdims=True)
        kept = logits.max(0) > math.log(NEGLIGIBLE_CHANCE)
        kept[BLANK] = True
        frames = np.exp(logits[:, kept])
        frames /= frames.sum(1, keepdims=True)
        reach = len(frames) / (len(frames) - END_PADDING / SLICE_PIXELS)
        return Lattice.even(self._alphabet[columns[kept]].tolist(), frames, reach)

    def _published(self, lines: Sequence[Floats], latin_only: bool) -> Iterator[tuple[Columns, Floats]]:
        """On a GPU the whole network runs, and gives probabilities."""
        columns = self._latin if latin_only else np.arange(len(self._alphabet))
        return ((columns, np.log(line[:, columns] + 1e-30)) for line in lines)

    def _logits(self, lines: Sequence[Floats], latin_only: bool) -> Iterator[tuple[Columns, Floats]]:
        """For each line's features, the classes that matter on it and their logits by slice."""
        weights, bias = self._output_layer
        latin = self._latin_layer
        logits = [line @ latin + bias[self._latin] for line in lines]
        odd = [
            line[:0] if latin_only else line[scores.max(1) < SURELY_LATIN]
            for line, scores in zip(lines, logits, strict=True)
        ]
        rivals = chain.from_iterable(map(self._rivals, _batches_of_rows(odd)))
        for line, scores, slices in zip(lines, logits, odd, strict=True):
            if len(slices):
                columns = np.union1d(self._latin, list(islice(rivals, len(slices))))
                yield columns, line @ weights[columns].T + bias[columns]
            else:
                yield self._latin, scores

    def _rivals(self, slices: Floats) -> Columns:
        """The likeliest few of all classes, for each slice."""
        weights, bias = self._output_layer
        every, best = slices @ weights.T + bias, []
        for _ in range(FOREIGN_RIVALS):
            best.append(every.argmax(1))
            every[np.arange(len(every)), best[-1]] = -np.inf
        return np.column_stack(best)

    @cached_property
    def _latin_layer(self) -> Floats:
        return np.ascontiguousarray(self._output_layer[0][self._latin].T)

    @cached_property
    def _whole(self) -> Network:
        return load(Recipe(f"ppocr-recogniser-{self.version}", lambda: self._file))

    @cached_property
    def _quick(self) -> Network:
        return load(
            Recipe(
                f"ppocr-body-int8-{self.version}",
                lambda: self._file,
                rewrite=_with_body_marked,
                shapes=[(-1, 3, INPUT_HEIGHT, -1)],
                calibration=lambda: ([_tensor([line], 192)] for line in calibration_lines(CALIBRATION_LINES)),
                quantise=_body_only,
                small_calls=True,
            )
        )

    @cached_property
    def _output_layer(self) -> tuple[Floats, Floats]:
        """Weights and bias, found by running the layer on zeros and on unit vectors."""
        layer = load(Recipe(f"ppocr-output-{self.version}", lambda: self._file, rewrite=_output_table, exact=True))
        table = layer()[0][0]
        if table.shape[1] != len(self._alphabet):
            raise Unavailable(f"{self._file.parent}: inference.yml and inference.onnx do not belong together.")
        return np.ascontiguousarray((table[1:] - table[0]).T), table[0]


def _width_for(aspect: float) -> int:
    natural = INPUT_HEIGHT * aspect * np.interp(aspect, SIGN_AND_LINE_ASPECTS, SIGN_AND_LINE_STRETCHES)
    return min(INPUT_WIDTHS, key=lambda width: abs(math.log((width - END_PADDING) / natural)))


def _batches(places: list[int], size: int) -> list[list[int]]:
    """Full batches, then the rest one by one, so that each width comes in two shapes only."""
    full = len(places) - len(places) % size
    return [places[start : start + size] for start in range(0, full, size)] + [[place] for place in places[full:]]


def _batches_of_rows(arrays: Sequence[Floats]) -> list[Floats]:
    """All lines' slices go through the full layer together, since fetching its 9 MB costs more than using them."""
    rows = np.concatenate(arrays)
    return [rows[start : start + SLICES_AT_ONCE] for start in range(0, len(rows), SLICES_AT_ONCE)]


def _tensor(crops: Sequence[Pixels], width: int) -> Array:
    images = np.zeros((len(crops), 3, INPUT_HEIGHT, width), np.float32)
    for image, crop in zip(images, crops, strict=True):
        image[..., :-END_PADDING] = bgr(resized(crop, width - END_PADDING, INPUT_HEIGHT)).transpose(2, 0, 1)
        image[..., :-END_PADDING] *= 1 / 127.5
        image[..., :-END_PADDING] -= 1
    return images


def _last(model: ov.Model, kind: str) -> ov.Node:
    """Exporters name nodes as they please, so nodes are found by kind and place."""
    return [node for node in model.get_ordered_ops() if node.get_type_name() == kind][-1]


def _without_output_layer(model: ov.Model) -> ov.Model:
    product = _last(model, "MatMul")
    features = product.input_value(0)
    if product.get_transpose_a():  # OpenVINO may have folded a transposition into the product
        features = ov.opset13.transpose(features, np.array([0, 2, 1])).output(0)
    return ov.Model([features], model.get_parameters())


def _output_table(model: ov.Model) -> ov.Model:
    """The output layer alone, fed a row of zeros and then each unit vector."""
    product, softmax = _last(model, "MatMul"), _last(model, "Softmax")
    size = product.get_input_partial_shape(1)[int(product.get_transpose_b())].get_length()
    probes = ov.opset13.constant(np.eye(size + 1, size, -1, dtype=np.float32)[None])
    product.set_transpose_a(False)
    product.input(0).replace_source_output(probes.output(0))
    table = ov.Model([softmax.input_value(0)], [])
    table.validate_nodes_and_infer_types()
    return table


def _with_body_marked(model: ov.Model) -> ov.Model:
    """Only the convolutions that do most of the work are quantised. With the rest too, a third of words are lost."""
    model = _without_output_layer(model)
    convolutions = [node for node in model.get_ordered_ops() if node.get_type_name() == "Convolution"]
    spatial = [node for node in convolutions if node.get_input_partial_shape(0)[2].get_max_length() > 1]
    for number, node in enumerate(spatial[STEM_LAYERS:]):
        node.set_friendly_name(f"body {number}")
    return model


def _body_only() -> dict[str, Any]:
    import nncf

    return {
        "preset": nncf.QuantizationPreset.MIXED,
        "ignored_scope": nncf.IgnoredScope(patterns=["^(?!body )"], validate=False),
        # Seven-bit weights cannot overflow on CPUs without VNNI, and read no worse.
        "advanced_parameters": nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.ENABLE),
    }
