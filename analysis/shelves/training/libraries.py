"""Photos of libraries that do not exist, as varied as can be: what the finder learns from first."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from ....core.images import Pixels
from ....demo.shelves.camera import any_lamp, photograph
from ....demo.shelves.label import Wear, any_style, draw_label
from ....demo.shelves.lettering import Face, RgbBytes, any_colour, clouds, has_han, lit, paint, scaled, set_text
from ....demo.shelves.numbers import SCHEMES, call_numbers, word
from ....demo.shelves.shelf import Sticker, Truth, shelve, stick
from ....demo.shelves.spine import curved, draw_spine, with_top

LABEL_HEIGHTS = (30, 170)  # pixels; the range that the finder is good at
# Shares of the books. Both are far above life, so that there are enough to learn from.
FALLEN_OFF_SHARE = 0.05
TORN_SHARE = 0.06


def any_photo(random: Random, width: int, height: int, faces: Sequence[Face]) -> tuple[Pixels, list[Truth]]:
    label_height = round(math.exp(random.triangular(*np.log(LABEL_HEIGHTS))))
    book_height = round(label_height * random.uniform(3.5, 8))
    wall = any_colour(random, (0, 0.5), (0.03, random.choice([0.2, 0.9])))
    scene = lit(np.full((height, width, 3), wall, np.uint8), 1 + 0.15 * clouds(random, height, width, 90))
    sticker = any_sticker(random, label_height, faces)
    floor, truths = height * random.uniform(0.55, 1.1) + sticker.above_foot / 2, []
    while floor > label_height:
        _board(random, scene, round(floor), label_height, faces)
        truths += _row(random, scene, floor, book_height, sticker, faces)
        floor -= book_height * 1.15 + label_height
    frame = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    seen = frame + np.sign(frame - 1) * [[random.uniform(0, 0.12) * side for side in (width, height)] for _ in frame]
    view = cv2.getPerspectiveTransform(frame, seen.astype(np.float32))
    scene = np.asarray(cv2.warpPerspective(scene, view, (width, height)), np.uint8)
    photo = photograph(random, scene, any_lamp(random), blur=random.uniform(0.3, 1.0), uneven=0.15)
    return photo, [truth.moved(view) for truth in truths]


def any_sticker(random: Random, height: int, faces: Sequence[Face]) -> Sticker:
    """A library's habit of labelling."""
    return Sticker(
        lines=(),
        height=height,
        above_foot=round(height * random.choice([0.05, random.uniform(0.05, 0.6), random.uniform(0.3, 2.0)])),
        style=any_style(random, faces),
        wear=Wear(yellowing=random.choice([0, 0, 0.3, 0.9])),
        band=any_colour(random, (0.7, 1), (0.5, 0.95)) if random.random() < 0.25 else None,
        band_below=random.random() < 0.3,
    )


def varied(random: Random, habit: Sticker, lines: tuple[str, ...], disorder: float, faces: Sequence[Face]) -> Sticker:
    """One book's label. `disorder` is the chance that it was made in another decade."""
    sticker = habit
    if random.random() < disorder:
        sticker = any_sticker(random, round(habit.height * random.uniform(0.7, 1.3)), faces)
        sticker = replace(sticker, above_foot=round(habit.above_foot * random.uniform(0.4, 1.6)), band=habit.band)
    if lines and has_han(sticker.style.face):
        lines = (
            lines[0],
            chr(random.randrange(0xAC00, 0xAD00)) + lines[1][-2:] + chr(random.randrange(0x30A2, 0x30F0)),
        )
    wear = Wear(
        yellowing=abs(sticker.wear.yellowing + random.gauss(0, 0.12)),
        ink=random.choice([0.95, 0.9, random.uniform(0.5, 0.9), random.uniform(0.2, 0.7)]),
        torn=random.random() < TORN_SHARE,
        written=random.random() < 0.2 * disorder,
    )
    foot = abs(round(sticker.above_foot + random.gauss(0, habit.height * (0.03 + disorder))))
    return replace(sticker, lines=lines, wear=wear, above_foot=foot, opacity=random.choice([1, 1, 0.96, 0.88]))


def _board(random: Random, scene: Pixels, floor: int, depth: int, faces: Sequence[Face]) -> None:
    board = scene[max(0, floor - depth // 3) : floor + round(depth * random.uniform(0.4, 3))]
    board[:] = any_colour(random, (0, random.choice([0.1, 0.6])), (0.3, 0.95))
    lip = board[random.randint(depth // 3, depth) :]
    lip[:] = lip * random.uniform(0.6, 0.95)
    if random.random() < 0.25:  # the range sign on the shelf's edge is not a book's label
        ink = set_text([f" {word(random)[:2].upper()}{random.randint(1, 999)} - {word(random)} "], random.choice(faces))
        ink, x = scaled(ink, depth / 130, depth / 130), random.randrange(scene.shape[1])
        paint(lip, np.full_like(ink, 255), x, 2, (235, 235, 235))
        paint(lip, ink, x, 2, (20, 20, 20))


def _row(random: Random, scene: Pixels, floor: float, tall: int, habit: Sticker, faces: Sequence[Face]) -> list[Truth]:
    thickness = max(13, habit.height * math.exp(random.uniform(math.log(0.25), math.log(1.7))))
    pale, disorder = random.choice([0.15, 0.35, 0.8]), random.choice([0, 0.05, 0.3, 0.9])
    roundness = random.uniform(0.08, 0.45)
    notices, notice_colour = random.choice([0.03, 0.03, 0.03, 0.7]), any_colour(random, (0.5, 1), (0.6, 1))
    lean = random.choice([0, 0, random.gauss(0, 3), random.gauss(0, 9)])
    x = random.choice([-1.0, -1.0, -1.0, random.uniform(0, 4)]) * thickness
    end, truths = scene.shape[1] * random.choice([1.2, 1.2, random.uniform(0.6, 1)]), []
    spine, copies, tops = None, random.choice([0.1, 0.1, 0.8]), random.choice([0, 0, random.uniform(0.3, 1.5)])
    for lines in call_numbers(random, random.choice(SCHEMES), 80):
        if spine is None or random.random() > copies:
            width = max(10, round(thickness * math.exp(random.gauss(0, 0.35))))
            spine = draw_spine(random, width, round(tall * random.uniform(0.8, 1.1)), faces, pale)
            spine = with_top(random, spine, round(tops * habit.height))
        sticker = varied(random, habit, () if random.random() < FALLEN_OFF_SHARE else lines, disorder, faces)
        if spine.shape[1] < 0.4 * sticker.height and not sticker.style.turns and random.random() < 0.6:
            sticker = replace(sticker, style=replace(sticker.style, turns=random.choice([1, 3]), one_line=True))
        book = spine.copy()
        truth = stick(random, book, replace(sticker, above_foot=min(sticker.above_foot, len(book) - sticker.height)))
        if random.random() < notices:
            _notice(random, book, truth, notice_colour, faces)
        _trappings(random, book, truth)
        place = shelve(scene, curved(random, book, roundness), x, floor + random.gauss(0, tall / 150), lean)
        truths.append(truth.moved(place))
        x += book.shape[1] / math.cos(math.radians(lean)) + random.choice([-0.5, 0, 0, 1, thickness / 10])
        if random.random() < 0.04:
            x, lean = x + thickness * random.uniform(0.3, 2.5), lean + random.gauss(0, 3)
        if x > end:
            break
    return truths


def _notice(random: Random, book: Pixels, truth: Truth, colour: RgbBytes, faces: Sequence[Face]) -> None:
    """A loan or genre sticker, which has a label's size and shape and is not one."""
    box = truth.box
    lines = random.choice([[word(random).upper()], [str(random.randint(1, 7)), word(random)[:4]], [word(random)] * 2])
    style = replace(any_style(random, faces), paper=colour, align="center", em=0.35, border="none", turns=0)
    width, height = min(book.shape[1], box.height), round(box.height * random.uniform(0.5, 0.9))
    paper, cover = draw_label(
        random, lines, width, height, replace(style, rounded=random.choice([0, 0.1, 0.5])), Wear()
    )
    gap = box.height * random.uniform(0.05, 0.5)
    paint(
        book, cover, (book.shape[1] - width) / 2, random.choice([box.y - gap - height] * 3 + [box.bottom + gap]), paper
    )


def _trappings(random: Random, book: Pixels, truth: Truth) -> None:
    """Coloured dots, tape and its glare."""
    box = truth.box
    if random.random() < 0.15:
        centre = int(box.centre[0]), box.y - round(box.height * random.uniform(-0.05, 0.4))
        cv2.circle(
            book, centre, round(box.height * random.uniform(0.1, 0.25)), any_colour(random, (0.6, 1), (0.6, 1)), -1
        )
    if truth.sticker.lines and random.random() < 0.2:
        tape = book[box.grown(box.height * 0.2).slices[0]]
        tape[:] = lit(tape, np.array([0.97, 0.94, random.uniform(0.8, 0.95)]))
    if random.random() < 0.15:
        streak = clouds(random, len(book), 1, 30)[..., 0] * np.hanning(max(3, book.shape[1] // 5)) * 200
        paint(book, streak.clip(0, 255).astype(np.uint8), random.uniform(0, book.shape[1]), 0, (255, 255, 255))
