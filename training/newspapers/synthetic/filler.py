"""What fills a synthetic page below its head: columns, headlines, pictures and advertisements."""

from random import Random
from typing import Literal

from PIL import Image, ImageDraw

from folioline.core.geometry import Box

from .materials import (
    BLACK,
    HEIGHT,
    WHITE,
    WIDTH,
    Colour,
    Materials,
    colour,
    fill,
    font,
    frame,
    lettering,
    stamp,
    words,
)

Genre = Literal["old daily", "daily", "tabloid", "newsletter", "typescript", "magazine", "pamphlet"]

# Choices of column count, body size in pixels, largest headline in pixels, and the share of stories with a picture.
_GENRES: dict[Genre, tuple[tuple[int, ...], tuple[int, ...], int, float]] = {
    "old daily": ((2, 2, 3, 3, 4, 5, 6, 7), (4, 5, 6, 8), 15, 0.02),
    "daily": ((4, 5, 6, 7), (4, 5), 30, 0.25),
    "tabloid": ((3, 4, 5), (5, 6), 50, 0.55),
    "newsletter": ((1, 1, 2, 2, 3), (7, 8, 9, 10), 20, 0.25),
    "typescript": ((1, 1, 2), (7, 8, 9), 16, 0.15),
    "magazine": ((1, 2, 3, 3), (6, 7, 8), 34, 0.45),
    "pamphlet": ((1, 1, 2), (8, 9, 10), 16, 0.03),
}
_GUTTER = 6


class Filler:
    """One periodical's house style."""

    def __init__(self, materials: Materials, genre: Genre, random: Random) -> None:
        self.materials, self.genre = materials, genre
        columns, sizes, self.largest, self.illustrated = _GENRES[genre]
        self.columns, self.size = random.choice(columns), random.choice(sizes)
        typewriters = [face for face in materials.text_faces if "Mono" in face.name] if genre == "typescript" else []
        self.face = random.choice(typewriters or materials.text_faces)
        self.headline_faces = [self.face, *random.choices(materials.text_faces, k=2), random.choice(materials.faces)]
        self.coloured = random.random() < {"old daily": 0, "typescript": 0, "daily": 0.3}.get(genre, 0.7)
        self.accent = colour(random) if self.coloured else BLACK
        self.ruled = random.random() < (0.8 if "daily" in genre else 0.15)
        self.sparse = genre in ("newsletter", "typescript", "magazine", "pamphlet")
        self.leading = self.size + random.randint(0, 3 if self.sparse else 1)
        self._galley = self._set_galley(random)

    def _set_galley(self, random: Random) -> Image.Image:
        """Text is set once and cut up for every page, which is many times quicker than setting each."""
        strip = Image.new("L", (2 * WIDTH, 8 * self.leading))
        for row in range(8):
            line = words(random, 350 // self.size)
            ImageDraw.Draw(strip).text((0, row * self.leading), line, 255, font(self.face, self.size))
        galley = Image.new("L", (strip.width, HEIGHT))
        for y in range(0, HEIGHT, strip.height):
            galley.paste(strip, (-random.randint(0, WIDTH // 3), y))
        return galley

    def text(self, page: Image.Image, box: Box, random: Random) -> None:
        y = box.y
        while (room := (box.bottom - y) // self.leading) > 0 and box.width > 0:
            height = min(room, random.randint(2, 14)) * self.leading
            x = random.randint(0, WIDTH // 2)
            mask = self._galley.crop((x, 0, x + box.width, height))
            mask.paste(0, (random.randint(0, box.width), height - self.leading, box.width, height))
            if self.genre in ("typescript", "newsletter") and random.random() < 0.3:  # a list or a table
                for row in range(0, height, self.leading):
                    mask.paste(0, (random.randint(box.width // 6, box.width), row, box.width, row + self.leading))
            page.paste(BLACK, (box.x, y), mask)
            y += height + self.leading * self.sparse

    def small(self, text: str, larger: int = 1) -> Image.Image:
        return lettering(text, self.face, self.size + larger)

    def headline(self, page: Image.Image, box: Box, random: Random, size: int, ink: Colour | None = None) -> int:
        """Returns the height used."""
        text = words(random, max(1, int(box.width / size / random.uniform(2.6, 5))))
        text = text.upper() if random.random() < 0.35 else text.capitalize()
        ink = ink or random.choice((BLACK, BLACK, self.accent))
        mask = lettering(text, random.choice(self.headline_faces), size)
        stamp(page, mask, box._replace(height=size), ink, random.choice((0, 0.5)))
        return size + 3

    def picture(self, page: Image.Image, box: Box, random: Random) -> None:
        if min(box.width, box.height) < 8:
            return
        if self.genre in ("typescript", "old daily") and random.random() < 0.6:
            stamp(page, self.materials.emblem(random, box.width, box.height), box, BLACK)
        else:
            picture = self.materials.picture(random, box.width, box.height)
            page.paste(picture if self.coloured else picture.convert("L"), (box.x, box.y))

    def advertisement(self, page: Image.Image, box: Box, random: Random) -> None:
        ground = colour(random) if self.coloured else BLACK
        reverse = random.random() < 0.2
        if reverse:
            fill(page, box, ground)
        elif random.random() < 0.8:
            frame(page, box, ground, random.randint(1, 3))
        inner = box.grown(-4)
        while inner.height > 8 and inner.width > 8:
            height = min(inner.height, random.randint(6, max(7, min(45, box.width // 4))))
            if random.random() < 0.2:
                height = min(inner.height, 4 * height)
                random.choice((self.picture, self.text))(page, inner._replace(height=height), random)
            else:
                mask = lettering(
                    words(random, random.randint(1, 3)).title(), random.choice(self.materials.faces), height
                )
                stamp(page, mask, inner._replace(height=height), WHITE if reverse else ground)
            inner = _below(inner, height + random.randint(2, 10))

    def stories(self, page: Image.Image, box: Box, random: Random, adverts: float, columns: int = 0) -> None:
        """Divide a box at random into stories, of which a share are advertisements."""
        columns = columns or self.columns
        pitch = (box.width + _GUTTER) // columns
        if columns > 1 and random.random() < (0.93 if self.genre == "old daily" else 0.55):
            left = random.randint(1, columns - 1)
            self.stories(page, box._replace(width=left * pitch - _GUTTER), random, adverts, left)
            if self.ruled:
                fill(page, Box(box.x + left * pitch - _GUTTER // 2, box.y, 1, box.height), BLACK)
            rest = Box.from_edges(box.x + left * pitch, box.y, box.right, box.bottom)
            self.stories(page, rest, random, adverts, columns - left)
        elif box.height > 150 and random.random() < 0.7:
            upper = random.randint(60, box.height - 60)
            self._story(page, box._replace(height=upper), random, adverts, columns)
            self.stories(page, _below(box, upper + _GUTTER), random, adverts, columns)
        else:
            self._story(page, box, random, adverts, columns)

    def _story(self, page: Image.Image, box: Box, random: Random, adverts: float, columns: int) -> None:
        if random.random() < adverts:
            self.advertisement(page, box, random)
            return
        for _ in range(random.choice((0, 0, 1) if self.genre == "old daily" else (0, 1, 1, 1, 2))):
            size = random.randint(self.size + 2, max(self.size + 3, min(self.largest, box.width // 6)))
            box = _below(box, self.headline(page, box, random, size))
        pitch = (box.width + _GUTTER) // columns
        pictured, depth = 0, 0
        if random.random() < self.illustrated:
            pictured, depth = random.randint(1, columns), int(box.height * random.uniform(0.3, 1))
            self.picture(page, Box(box.x, box.y, pictured * pitch - _GUTTER, depth), random)
        for column in range(columns):
            strip = Box(box.x + column * pitch, box.y, pitch - _GUTTER, box.height)
            self.text(page, _below(strip, depth + 3) if column < pictured else strip, random)


def _below(box: Box, height: int) -> Box:
    return Box(box.x, box.y + height, box.width, max(0, box.height - height))
