"""The one place that runs networks: compiled once for the CPU with OpenVINO, or on CUDA where there is a GPU."""

import os
import shutil
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from queue import LifoQueue
from typing import Any

import cv2
import numpy as np
import openvino as ov

from ..core.cores import usable_cores
from .conversion import Array as Array
from .conversion import Recipe as Recipe
from .conversion import converted

type Network = Callable[..., tuple[Array, ...]]  # input arrays in, output arrays out

MOST_STREAMS = 4  # calls of one network that run side by side; each keeps buffers of its own

_threads = 0  # 0 stands for every core that the process may use

# OpenVINO's bindings set up static values on first use, and let go of the GIL while they do. A second thread then takes
# the GIL and waits for those values for ever. So a network is loaded, and called for the first time, on one thread.
_first_use = threading.RLock()


def use_threads(count: int) -> None:
    """Limit this process, before it loads a network. Several workers on a host each take a share of the cores."""
    global _threads
    _threads = count
    cv2.setNumThreads(count)


def cores() -> int:
    return _threads or int(os.environ.get("FOLIOLINE_THREADS", 0)) or usable_cores()


def spread[T, R](work: Callable[[T], R], items: Sequence[T]) -> list[R]:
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

    used = threading.Event()

    def call(*inputs: Array) -> tuple[Array, ...]:
        stream = free.get()
        try:
            return stream(*inputs)
        finally:
            free.put(stream)

    def run(*inputs: Array) -> tuple[Array, ...]:
        if not used.is_set():
            with _first_use:
                if not used.is_set():
                    outputs = call(*inputs)
                    used.set()
                    return outputs
        return call(*inputs)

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
        "INFERENCE_NUM_THREADS": cores(),
        "NUM_STREAMS": streams,
        "ENABLE_CPU_PINNING": False,  # every worker would pin itself to the first core
    }
    if recipe.exact or os.environ.get("FOLIOLINE_FLOAT32"):
        config["INFERENCE_PRECISION_HINT"] = "f32"
    file = converted(recipe)
    with _first_use:
        compiled = _core().compile_model(file, "CPU", config)
        return [_calling(compiled.create_infer_request()) for _ in range(streams)]


def _calling(request: ov.InferRequest) -> Network:
    return lambda *inputs: tuple(request.infer(list(inputs), share_inputs=True).values())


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
