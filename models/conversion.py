"""Turns a network into OpenVINO's format once, and keeps it until anything that went into it changes."""

import contextlib
import hashlib
import logging
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import openvino as ov
from filelock import FileLock
from numpy.typing import NDArray

from .weights import cache_folder

if TYPE_CHECKING:
    import torch

type Array = NDArray[Any]

CONVERTERS = ("openvino", "nncf", "torch", "transformers")
_RELATIVE_IMPORT = re.compile(r"^ *from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

_converting = threading.RLock()  # converters swap the log level, warning filters and standard output while they work


@dataclass(frozen=True)
class Recipe:
    """How to make a network. None of its functions is called once it has been converted, so torch is not imported."""

    name: str  # must change with the weights; a change to the code is noticed by `converted`
    source: Callable[[], torch.nn.Module | Path]  # a module in eval mode, or an ONNX file
    example: Callable[[], Sequence[Array]] = tuple  # inputs to export a module with
    shapes: Sequence[Sequence[int]] = ()  # of the inputs; -1 where a size varies
    rewrite: Callable[[ov.Model], ov.Model] | None = None  # changes to the graph before it is quantised
    calibration: Callable[[], Iterable[Sequence[Array]]] | None = None  # typical inputs; given, the CPU runs int8
    quantise: Callable[[], dict[str, Any]] = dict  # further arguments to nncf.quantize
    exact: bool = False  # keep float32 on CPUs that have bfloat16
    small_calls: bool = False  # too small for threads to share, so callers `spread` them


def converted(recipe: Recipe) -> Path:
    """The network's file, made by whichever process needs it first."""
    folder = cache_folder() / "compiled" / f"{recipe.name}-{_key(Path(recipe.source.__code__.co_filename))}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    if not folder.exists():
        with _converting, FileLock(f"{folder}.lock"):
            if not folder.exists():
                draft = Path(f"{folder}.draft")
                ov.save_model(_convert(recipe), draft / "network.xml", compress_to_fp16=False)
                draft.rename(folder)
    return folder / "network.xml"


@cache
def _key(recipe_file: Path) -> str:
    """A hash of the converters' versions, this module, the recipe's module and the modules that it imports."""
    digest = hashlib.sha256(" ".join(map(version, CONVERTERS)).encode())
    for code in sorted(file.read_bytes() for file in {Path(__file__), *_with_imports(recipe_file)}):
        digest.update(code)
    return digest.hexdigest()[:12]


def _with_imports(start: Path) -> set[Path]:
    """Read from the text, since importing them would import torch. Nothing in `core` shapes a network."""
    found, waiting = set(), [start]
    while waiting:
        file = waiting.pop()
        if file in found or not file.is_file():
            continue
        found.add(file)
        for dots, module, names in _RELATIVE_IMPORT.findall(file.read_text(encoding="utf-8")):
            place = file.parents[len(dots) - 1].joinpath(*module.split("."))
            if not module.startswith("core."):
                waiting += [place.with_suffix(".py"), *(place / f"{name}.py" for name in re.findall(r"\w+", names))]
    return found


def _convert(recipe: Recipe) -> ov.Model:
    source = recipe.source()
    with warnings.catch_warnings(action="ignore"):  # the converters warn of their own deprecated calls
        model = ov.Core().read_model(source) if isinstance(source, Path) else _exported(source, recipe)
        if recipe.shapes:
            model.reshape({place: ov.PartialShape(list(shape)) for place, shape in enumerate(recipe.shapes)})
        if recipe.rewrite:
            model = recipe.rewrite(model)
        return _quantised(model, recipe.calibration(), recipe.quantise()) if recipe.calibration else model


def _exported(module: torch.nn.Module, recipe: Recipe) -> ov.Model:
    import torch
    from torch.fx.experimental import _config as tracing

    example = tuple(torch.tensor(array) for array in recipe.example())
    varying = [{axis: torch.export.Dim.AUTO for axis, size in enumerate(shape) if size < 0} for shape in recipe.shapes]
    tracing.backed_size_oblivious = True  # or an example's size of 1 is taken as fixed
    with torch.no_grad():
        return ov.convert_model(torch.export.export(module, example, dynamic_shapes=tuple(varying) or None))


def _quantised(model: ov.Model, samples: Iterable[Sequence[Array]], options: dict[str, Any]) -> ov.Model:
    with contextlib.redirect_stdout(sys.stderr):  # NNCF draws progress bars where commands print their JSON
        import nncf

        logging.getLogger("nncf").setLevel(logging.ERROR)
        inputs = [list(sample) for sample in samples]
        return nncf.quantize(model, nncf.Dataset(inputs), subset_size=len(inputs), **options)
