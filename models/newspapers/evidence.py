"""What one look at a page gives. It depends on that page alone."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from pydantic import TypeAdapter
from safetensors.numpy import load, save

from ...core.images import PageFile, Pixels
from .. import runtime
from ..runtime import Array
from ..text.print.engine import Print
from ..weights import fingerprint
from .recipe import recipe
from .running_heads import HEAD_PIXELS, RunningHead, read_running_head
from .views import resized, views

type Progress = Callable[[Sequence[PageFile]], Iterable[PageFile]]  # may show how far the pages have got

MODEL = "dinov2-small+mastheads"
WEIGHTS = Path(__file__).with_name("mastheads.safetensors")
SIGNATURE_STEP = 1 / 160  # what 1 stands for in a signature, which is kept as bytes
PLAIN_STEP = 1 / 24  # and in the looks of the top and of the whole page

_HEAD = TypeAdapter(RunningHead)
_INK_SIZE = (320, 224)  # pixels: a line of small type still shows
_INK_CONTRAST = 18  # grey levels below the paper round it; show-through and grain stay under this


@dataclass(frozen=True)
class Evidence:
    kinds: Array  # the log-odds of a front and of a target, as learnt from synthetic pages
    signature: Array  # of the masthead, patch by patch over the top; near 0 where there is none
    top: Array  # the look of the top, patch by patch, whatever is there
    layout: Array  # the look of the whole page, coarsely
    summary: Array  # what page classes are told from
    ink: Array  # the share of the page that is printed on
    head: RunningHead = field(default_factory=RunningHead)  # empty where it was not read

    def to_bytes(self) -> bytes:
        return save(vars(self) | {"head": np.frombuffer(_HEAD.dump_json(self.head), np.uint8)})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = load(data)
        head = _HEAD.validate_json(arrays.pop("head").tobytes()) if "head" in arrays else RunningHead()
        return cls(**arrays, head=head)


def version() -> str:
    return fingerprint(WEIGHTS)


def examine(page: PageFile) -> Evidence:
    return with_head(page.decode(at_least=HEAD_PIXELS).pixels)


def with_head(pixels: Pixels) -> Evidence:
    """The head is read by the shipped recogniser, whatever reads the line's text: figures look alike everywhere."""
    return replace(evidence_of(pixels), head=read_running_head(pixels, _reader().lattices))


def evidence_of(pixels: Pixels) -> Evidence:
    outputs = _network()(*(view[None] for view in views(pixels)))
    kinds, signature, top, layout, summary = (output[0] for output in outputs)
    return Evidence(
        kinds=kinds.astype(np.float32),
        signature=_as_bytes(signature / SIGNATURE_STEP),
        top=_as_bytes(top / PLAIN_STEP),
        layout=_as_bytes(layout / PLAIN_STEP),
        summary=summary.astype(np.float16),
        ink=np.array([_ink_share(pixels)], np.float32),
    )


def _as_bytes(values: Array) -> Array:
    return np.ascontiguousarray(values.round().clip(-127, 127), np.int8)


def _ink_share(pixels: Pixels) -> float:
    grey = cv2.cvtColor(resized(pixels, _INK_SIZE), cv2.COLOR_RGB2GRAY)[24:-24, 20:-20]  # without the scanner's borders
    return float((cv2.absdiff(grey, cv2.blur(grey, (9, 9))) > _INK_CONTRAST).mean())


_reader = cache(Print)


@cache
def _network() -> runtime.Network:
    return runtime.load(recipe(WEIGHTS, version()))
