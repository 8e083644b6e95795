"""A film of a shelf as photos: its sharpest frames that still overlap."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from .errors import DamagedFile
from .limits import MAX_PIXELS

LONGEST_FILM = 20 * 60  # seconds; every frame is decoded to choose among them
TRACKED_SIDE = 320  # pixels to which a frame's longer side is reduced to follow the camera
SHORTEST_STEP = 0.25  # of the picture's width or height, from one chosen frame to the next
LONGEST_STEP = 0.5  # so that every label is whole in some frame
AT_THE_ENDS = 0.04  # of the picture: the first and last frames are chosen among those this near to the film's ends
CUT_RESPONSE = 0.05  # of the phase correlation; below it two frames have nothing in common


class _Frame(NamedTuple):
    time: int  # in the stream's own unit
    travelled: float  # in pictures, since the start
    sharpness: float


def chosen_frames(path: Path) -> tuple[int, ...]:
    """Their times. They are chosen once in each process."""
    status = path.stat()
    return _chosen(path, status.st_size, status.st_mtime_ns)


def film_frame(path: Path, index: int) -> NDArray[np.uint8]:
    """One of the chosen frames, upright, in RGB."""
    time = chosen_frames(path)[index]
    with _opened(path) as film:
        film.seek(time, stream=film.streams.video[0])
        frame = next(frame for frame in film.decode(video=0) if frame.pts is not None and frame.pts >= time)
        return np.ascontiguousarray(np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90)), np.uint8)


def _opened(path: Path) -> av.container.InputContainer:
    """The format is named, so that a playlist with a film's name cannot have other files or addresses read."""
    return av.open(str(path.absolute()), mode="r", format="mov")


@lru_cache(16)
def _chosen(path: Path, _size: int, _modified: int) -> tuple[int, ...]:
    frames = list(_followed(path))
    if not frames:
        raise DamagedFile(f"{path.name} holds no pictures.")
    chosen = [_sharpest([frame for frame in frames if frame.travelled <= AT_THE_ENDS])]
    end = frames[-1].travelled
    while end - chosen[-1].travelled > LONGEST_STEP:
        ahead = [frame for frame in frames if frame.travelled >= chosen[-1].travelled + SHORTEST_STEP]
        near = [frame for frame in ahead if frame.travelled <= chosen[-1].travelled + LONGEST_STEP]
        chosen.append(_sharpest(near or ahead[:1]))
    if end - chosen[-1].travelled > AT_THE_ENDS:
        chosen.append(_sharpest([frame for frame in frames if frame.travelled >= end - AT_THE_ENDS]))
    return tuple(frame.time for frame in chosen)


def _sharpest(frames: list[_Frame]) -> _Frame:
    return max(frames, key=lambda frame: frame.sharpness)


def _followed(path: Path) -> Iterator[_Frame]:
    with _opened(path) as film:
        if not film.streams.video:
            return
        stream = film.streams.video[0]
        if (film.duration or 0) > LONGEST_FILM * av.time_base or stream.cctx.width * stream.cctx.height > MAX_PIXELS:
            raise DamagedFile(f"{path.name} is longer than {LONGEST_FILM // 60} minutes, or too large. Divide it.")
        scale = min(1.0, TRACKED_SIDE / max(stream.cctx.width, stream.cctx.height))
        size = max(2, round(scale * stream.cctx.width)), max(2, round(scale * stream.cctx.height))
        window, last, travelled, count = cv2.createHanningWindow(size, cv2.CV_32F), None, 0.0, 0
        for packet in film.demux(stream):
            count += packet.pts is not None
            for frame in packet.decode():
                grey = frame.to_ndarray(width=size[0], height=size[1], format="gray").astype(np.float32)
                windowed = (grey - grey.mean()) * window
                travelled += 0.0 if last is None else _step(last, windowed)
                last = windowed
                yield _Frame(frame.pts or 0, travelled, float(cv2.Laplacian(grey, cv2.CV_32F).var()))
        if count < stream.frames:
            raise DamagedFile(f"{path.name} ends early ({count} of {stream.frames} frames). Copy it again.")


def _step(last: NDArray[np.float32], this: NDArray[np.float32]) -> float:
    """How far the camera has moved, as a share of the picture. Less than half a pixel is noise."""
    (across, down), response = cv2.phaseCorrelate(last, this)
    if response < CUT_RESPONSE:
        return SHORTEST_STEP
    return max(abs(across) / this.shape[1], abs(down) / this.shape[0]) if max(abs(across), abs(down)) > 0.5 else 0.0
