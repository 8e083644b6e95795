"""Boxes to maps for training, and a network's maps back to boxes. Boxes here are rows of left, top, right, bottom."""

from typing import NamedTuple

import cv2
import numpy as np

from ..runtime import Array

SPREAD = 0.22  # a centre's deviation as a share of its box's side; at the edge the heat is under a tenth
PLATEAU = 1.2  # the cells next to the centre count as centres too, which gives more to learn from
VOTERS = 0.6  # cells with this share of a peak's heat, and this overlap with its box, help to place the box


class Targets(NamedTuple):
    heat: Array  # rows × columns, 1 at centres
    distances: Array  # 4 × rows × columns, to the box's left, top, right and bottom, in cells
    weight: Array  # rows × columns; sums to 1 over each box, so that small boxes count as much as large ones
    owner: Array  # rows × columns, the index of the cell's box or -1


class Peak(NamedTuple):
    edges: Array
    score: float
    row: int
    column: int


def targets(boxes: Array, rows: int, columns: int, stride: int) -> Targets:
    heat, weight = np.zeros((2, rows, columns), np.float32)
    distances, owner = np.ones((4, rows, columns), np.float32), np.full((rows, columns), -1)
    y, x = np.mgrid[:rows, :columns].astype(np.float32) + 0.5
    for index, (left, top, right, bottom) in enumerate(np.reshape(boxes, (-1, 4)) / stride):
        area = np.s_[max(0, int(top)) : max(0, int(bottom) + 1), max(0, int(left)) : max(0, int(right) + 1)]
        across = (x[area] - (left + right) / 2) / max(0.5, SPREAD * (right - left))
        down = (y[area] - (top + bottom) / 2) / max(0.5, SPREAD * (bottom - top))
        bell = np.exp(-(across**2 + down**2) / 2)
        if not bell.size:
            continue
        level = np.minimum(1, PLATEAU * bell / bell.max())
        own = level > heat[area]
        heat[area][own], weight[area][own], owner[area][own] = level[own], (bell**2 / (bell**2).sum())[own], index
        edges = np.stack([x[area] - left, y[area] - top, right - x[area], bottom - y[area]])
        distances[:, *area][:, own] = edges[:, own].clip(0.05)
    return Targets(heat, distances, weight, owner)


def peaks(heat: Array, distances: Array, stride: int, least: float, most_overlap: float = 0.4) -> list[Peak]:
    """The boxes whose heat (a probability) reaches `least`, best first."""
    rows, columns = np.nonzero(heat >= least * VOTERS)
    scores = heat[rows, columns]
    centres = np.stack([columns, rows, columns, rows], 1) + 0.5
    boxes = (centres + distances[:, rows, columns].T * [-1, -1, 1, 1]) * stride
    summits = np.flatnonzero((scores >= least) & (scores == cv2.dilate(heat, np.ones((3, 3)))[rows, columns]))
    found: list[Peak] = []
    for cell in summits[np.argsort(-scores[summits], kind="stable")]:
        votes = scores * ((overlaps(boxes[cell], boxes) > VOTERS) & (scores > VOTERS * scores[cell]))
        edges = votes @ boxes / votes.sum()
        if not found or overlaps(edges, np.array([peak.edges for peak in found])).max() <= most_overlap:
            found.append(Peak(edges, float(scores[cell]), int(rows[cell]), int(columns[cell])))
    return found


def overlaps(box: Array, boxes: Array) -> Array:
    """Intersection over union of one box with each of several."""
    common = (np.minimum(box[2:], boxes[:, 2:]) - np.maximum(box[:2], boxes[:, :2])).clip(0).prod(1)
    return np.asarray(common / ((box[2:] - box[:2]).prod() + (boxes[:, 2:] - boxes[:, :2]).prod(1) - common))
