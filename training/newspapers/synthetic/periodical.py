"""A synthetic periodical: its issues, page by page, as a scanner would give them."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import get_args

import cv2
import numpy as np
from PIL import Image

from folioline.core.geometry import Box
from folioline.core.images import Pixels

from .filler import Filler, Genre
from .heads import SyntheticMasthead, SyntheticRunningHead
from .materials import BLACK, HEIGHT, WHITE, WIDTH, Materials, fill, lettering, stamp, words

_GENRES: tuple[Genre, ...] = (*get_args(Genre), "daily", "newsletter", "newsletter", "magazine")
_REDESIGNS = 0.1  # share of issues that bring a new masthead; about as in the real runs used for training


@dataclass(frozen=True)
class SyntheticPage:
    pixels: Pixels
    masthead: Pixels  # 255 where it lies
    design: int  # which of the periodical's mastheads a front bears; -1 on other pages


class Periodical:
    def __init__(self, materials: Materials, seed: int) -> None:
        self._random = random = Random(seed)
        self.filler = Filler(materials, random.choice(_GENRES), random)
        margin = random.randint(22, 55) if self.filler.sparse else random.randint(8, 28)
        self._area = Box(0, 0, WIDTH, HEIGHT).grown(-margin)
        self._name = (random.choice(("", "", "The ", "Der ", "La ")) + words(random, random.randint(1, 3))).title()
        self._mastheads = [SyntheticMasthead(self.filler, self._name, self._area, random)]
        self._head = SyntheticRunningHead(self.filler, self._name, self._area, random)
        self._standing = {place: random.random() for place in (2, 3, 5, -1) if random.random() < 0.35}
        self._back = random.choice(("news", "news", "adverts", "poster" if self.filler.sparse else "adverts", "mailer"))
        if self._mastheads[0].cover and random.random() < 0.6:
            self._back = random.choice(("poster", "picture"))
        self._opening = {2: random.choice(("poster", "imprint")), 3: "title"} if random.random() < 0.3 else {}
        self._scanner = random.random()

    def lengths(self, issues: int) -> list[int]:
        random = self._random
        usual = random.choice((2, 4, 4, 4, 6, 8, 8, 12, 16))
        if self.filler.genre in ("newsletter", "typescript") and random.random() < 0.5:
            return [max(1, round(usual * random.lognormvariate(0, 0.4))) for _ in range(issues)]
        steady, step = random.choice((1, 0.7, 0.4)), random.choice((2, 4))
        changes = [0 if random.random() < steady else random.choice((-step, step, step)) for _ in range(issues)]
        return [max(2, usual + change) for change in changes]

    def issue(self, length: int) -> Iterator[SyntheticPage]:
        random = self._random
        if random.random() < _REDESIGNS:
            self._mastheads.append(SyntheticMasthead(self.filler, self._name, self._area, random))
        if random.random() < 0.2:
            self._scanner = random.random()
        for number in range(1, length + 1):
            page, mask = Image.new("RGB", (WIDTH, HEIGHT), WHITE), np.zeros((HEIGHT, WIDTH), np.uint8)
            if number == 1:
                mask[self._front(page).slices] = 255
            else:
                self._inner(page, number, number == length)
            design = len(self._mastheads) - 1 if number == 1 else -1
            yield SyntheticPage(*scanned(np.asarray(page), mask, Random(self._scanner), random), design)

    def _below(self, y: int) -> Box:
        return Box.from_edges(self._area.x, y, self._area.right, self._area.bottom)

    def _front(self, page: Image.Image) -> Box:
        masthead, filler, random = self._mastheads[-1], self.filler, self._random
        recurring, y = masthead.draw(page, random)
        if masthead.cover:
            if not masthead.bleeds:
                random.choice((filler.picture, filler.text))(
                    page, self._below(y + 20).grown(-random.randint(0, 50)), random
                )
            for _ in range(random.randint(0, 4)):
                line = Box(self._area.x, random.randint(y + 10, HEIGHT - 60), random.randint(120, 300), 0)
                filler.headline(page, line, random, random.randint(12, 30), WHITE if masthead.bleeds else None)
        else:
            filler.stories(page, self._below(y), random, random.choice((0, 0, 0, 0.1, 0.6 * (not filler.sparse))))
        return recurring

    def _inner(self, page: Image.Image, number: int, last: bool) -> None:
        filler, random = self.filler, self._random
        standing = self._standing.get(-1 if last else number)
        kinds = ("news", "banner", "adverts", "poster", "picture", "short")
        kind = self._back if last else random.choices(kinds, (12, 2, 1.5, 0.8, 0.7, 2 * filler.sparse))[0]
        if self.filler.sparse and not last:
            kind = self._opening.get(number, kind)
        if kind == "poster":
            filler.advertisement(page, self._area, Random(standing) if standing else random)
        elif kind == "picture":
            filler.picture(page, random.choice((self._area, Box(0, 0, WIDTH, HEIGHT))), random)
        elif kind == "mailer" and filler.sparse:
            panel = Random(self._name)
            filler.advertisement(page, Box(self._area.x, panel.choice((40, 330)), 130, 60), panel)
            filler.text(page, Box(200, 440, 110, 40), random)
        else:
            y = self._head.draw(page, number, random)
            if standing or kind == "banner":
                y = self._section_head(page, y, Random(standing) if standing else random)
            if kind == "imprint":
                self._mastheads[-1].imprint(page, Box(self._area.x, y, self._area.width // 2, 22))
                y += 30
            if kind == "title":
                y = self._section_head(page, y + random.randint(20, 90), random) + random.randint(10, 80)
            box = self._below(y)
            if kind == "short":
                box = box._replace(height=random.randint(30, box.height))
            filler.stories(page, box, random, 0.9 if kind == "adverts" else 0.07)

    def _section_head(self, page: Image.Image, y: int, random: Random) -> int:
        """A wide heading, such as a supplement's or the sports page's: the likeliest thing to pass for a masthead."""
        filler = self.filler
        box = Box(self._area.x, y, self._area.width, random.randint(14, max(24, filler.largest)))
        banded = filler.genre != "old daily" and random.random() < 0.25
        if banded:
            fill(page, box, filler.accent)
        mask = lettering(words(random, random.randint(1, 5)).title(), random.choice(filler.headline_faces), box.height)
        stamp(page, mask, box, WHITE if banded else BLACK, random.choice((0, 0.5)))
        if random.random() < 0.4:
            fill(page, Box(box.x, box.bottom + 2, box.width, 1), BLACK)
        return box.bottom + 6


def scanned(page: Pixels, mask: Pixels, scanner: Random, random: Random) -> tuple[Pixels, Pixels]:
    """Skew, borders, aged paper, thick or faded ink. `scanner` replays what holds for a whole issue."""
    shake = scanner.choice((0, 0.4, 1, 1))
    scale = scanner.uniform(0.86, 1.02) if shake else 1
    turn = cv2.getRotationMatrix2D(
        (WIDTH / 2, HEIGHT / 2), random.gauss(0, 0.7 * shake), scale + random.gauss(0, 0.012 * shake)
    )
    turn[:, 2] += np.array((random.gauss(0, 7 * shake), random.gauss(0, 7 * shake)))
    border = scanner.choice((255, 255, 255, 20, 20, 140))
    pixels = cv2.warpAffine(page, turn, (WIDTH, HEIGHT), borderValue=(border,) * 3)
    if shake:
        pixels = cv2.GaussianBlur(pixels, (3, 3), scanner.uniform(0.2, 0.8))
        aged, light, faded = scanner.choice((0, 0, 0.4, 1)), scanner.uniform(0.6, 1.1), scanner.choice((0, 0.1, 0.45))
        ink = np.linspace(0, 1, 256) ** (scanner.uniform(0.7, 2.6) * random.uniform(0.85, 1.15))
        paper = 255 * light * (1 - aged * np.array((0, 0.09, 0.25)))
        table = (faded + (1 - faded) * ink[:, None]) * paper
        pixels = cv2.LUT(pixels, table.clip(0, 255).astype(np.uint8)[None])
    return np.asarray(pixels, np.uint8), np.asarray(cv2.warpAffine(mask, turn, (WIDTH, HEIGHT)), np.uint8)
