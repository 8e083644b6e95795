"""The one place that runs networks: compiled once for the CPU with OpenVINO, or on CUDA where there is a GPU."""

import os
import shutil
import threading
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from queue import LifoQueue
from typing import TYPE_CHECKING, Any, TypeVar

import cv2
import numpy as np
import openvino as ov
from filelock import FileLock
from numpy.typing import NDArray

from .weights import cache_folder

if TYPE_CHECKING:
    import torch

Array = NDArray[Any]
Network = Callable[..., tuple[Array, ...]]  # input arrays in, output arrays out
T = TypeVar("T")
R = TypeVar("R")

MOST_STREAMS = 4  # calls of one network that run side by side; each keeps buffers of its own

_threads = 0  # 0 lets OpenVINO use every core
_converting = threading.RLock()  # converters swap the log level, warning filters and standard output while they work


@dataclass(frozen=True)
class Recipe:
    """How to make a network. Only `name` is looked at once it has been compiled, so torch is not imported then."""

    name: str  # must change whenever the weights or any other field would give another network
    source: Callable[[], "torch.nn.Module | Path"]  # a module in eval mode, or an ONNX file
    example: Callable[[], Sequence[Array]] | None = None  # inputs to trace a module with
    shapes: Sequence[Sequence[int]] | None = None  # of the inputs; -1 where a size varies
    rewrite: Callable[[ov.Model], ov.Model] | None = None  # changes to the graph before it is quantised
    calibration: Callable[[], Iterable[Sequence[Array]]] | None = None  # typical inputs; given, the CPU runs int8
    quantise: Callable[[], dict[str, Any]] = dict  # further arguments to nncf.quantize
    exact: bool = False  # keep float32 on CPUs that have bfloat16
    small_calls: bool = False  # too small for threads to share, so callers `spread` them


def use_threads(count: int) -> None:
    """Limit this process, before it loads a network. Several workers on a host each take a share of the cores."""
    global _threads
    _threads = count
    cv2.setNumThreads(count)


def threads() -> int:
    return _threads or int(os.environ.get("FOLIOLINE_THREADS", 0))


def cores() -> int:
    return threads() or os.cpu_count() or 1


def spread(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The results in order, worked out on this process's share of the cores."""
    if min(cores(), len(items)) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(work, items))


def load(recipe: Recipe) -> Network:
    """A network that is ready to call. Keep it: loading takes a moment, and the first time on a host much longer."""
    free: LifoQueue[Network] = LifoQueue()
    for stream in [on_gpu] if has_cuda() and (on_gpu := _on_cuda(recipe)) else _on_cpu(recipe):
        free.put(stream)

    def run(*inputs: Array) -> tuple[Array, ...]:
        stream = free.get()
        try:
            return stream(*inputs)
        finally:
            free.put(stream)

    return run


@cache
def has_cuda() -> bool:
    if not shutil.which("nvidia-smi"):  # spares every other host the import of torch
        return False
    import torch

    return torch.cuda.is_available()


@cache
def _core() -> ov.Core:
    return ov.Core()


def _on_cpu(recipe: Recipe) -> list[Network]:
    """One for each call that may run at the same time."""
    streams = min(cores(), MOST_STREAMS) if recipe.small_calls else 1
    config: dict[str, Any] = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads(),
        "NUM_STREAMS": streams,
        "ENABLE_CPU_PINNING": False,  # every worker would pin itself to the first core
    }
    if recipe.exact or os.environ.get("FOLIOLINE_FLOAT32"):
        config["INFERENCE_PRECISION_HINT"] = "f32"
    compiled = _core().compile_model(_converted(recipe), "CPU", config)
    return [_calling(compiled.create_infer_request()) for _ in range(streams)]


def _calling(request: ov.InferRequest) -> Network:
    return lambda *inputs: tuple(request.infer(list(inputs), share_inputs=True).values())


def _converted(recipe: Recipe) -> Path:
    """The network in OpenVINO's format, made by whichever process needs it first."""
    folder: Path = cache_folder() / "compiled" / ov.__version__.partition("-")[0] / recipe.name
    folder.parent.mkdir(parents=True, exist_ok=True)
    if not folder.exists():
        with _converting, FileLock(f"{folder}.lock"):
            if not folder.exists():
                draft = Path(f"{folder}.draft")
                ov.save_model(_convert(recipe), draft / "network.xml", compress_to_fp16=False)
                draft.rename(folder)
    return folder / "network.xml"


def _convert(recipe: Recipe) -> ov.Model:
    source = recipe.source()
    with warnings.catch_warnings(action="ignore"):  # the tracer warns of each shape that it takes as fixed
        if isinstance(source, Path):
            model = _core().read_model(source)
        else:
            model = ov.convert_model(source, example_input=tuple(recipe.example()) if recipe.example else None)
        if recipe.shapes:
            model.reshape({place: ov.PartialShape(list(shape)) for place, shape in enumerate(recipe.shapes)})
        if recipe.rewrite:
            model = recipe.rewrite(model)
        return _quantised(model, recipe.calibration(), recipe.quantise()) if recipe.calibration else model


def _quantised(model: ov.Model, samples: Iterable[Sequence[Array]], options: dict[str, Any]) -> ov.Model:
    import contextlib
    import logging
    import sys

    with contextlib.redirect_stdout(sys.stderr):  # NNCF draws progress bars where commands print their JSON
        import nncf

        logging.getLogger("nncf").setLevel(logging.ERROR)
        inputs = [list(sample) for sample in samples]
        return nncf.quantize(model, nncf.Dataset(inputs), subset_size=len(inputs), **options)


def _on_cuda(recipe: Recipe) -> Network | None:
    """None where the network can only run on the CPU."""
    import torch

    if recipe.rewrite:  # the rewritten graph exists only in OpenVINO's format
        return None
    source = recipe.source()
    if isinstance(source, Path):
        return _onnx_on_cuda(source)
    module = source.cuda()

    def run(*inputs: Array) -> tuple[Array, ...]:
        with torch.inference_mode():
            outputs = module(*(torch.from_numpy(np.array(array)).cuda() for array in inputs))
        return tuple(output.cpu().numpy() for output in (outputs if isinstance(outputs, tuple) else (outputs,)))

    return run


def _onnx_on_cuda(file: Path) -> Network | None:
    try:
        import onnxruntime
    except ImportError:  # the `cuda` extra is not installed
        return None
    if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        return None
    session = onnxruntime.InferenceSession(file, providers=["CUDAExecutionProvider"])
    names = [port.name for port in session.get_inputs()]
    return lambda *inputs: tuple(session.run(None, dict(zip(names, inputs, strict=True))))
