"""The type, pictures and words that synthetic pages are made of."""

from functools import lru_cache
from pathlib import Path
from random import Random

from PIL import Image, ImageDraw, ImageFont, ImageOps

from folioline.core.errors import BadInput
from folioline.core.geometry import Box

type Colour = tuple[int, int, int]
BLACK = (15, 15, 15)
WHITE = (255, 255, 255)
WIDTH = 420  # of a page, in pixels: half as much again as the networks see
HEIGHT = 600

_TEXT_FACES = ("Liberation", "Nimbus", "C059", "P052", "OldStandard", "EBGaramond", "Blankenburg")
_SYMBOL_FACES = ("D050000L", "StandardSymbols", "LinBiolinum_K", "LinLibertine_I")
_ONSETS = ["b", "c", "d", "f", "g", "h", "l", "m", "n", "p", "r", "s", "t", "v", "w", "st", "ch", "th", "tr", "k", "z"]
_RHYMES = ["a", "e", "i", "o", "u", "en", "er", "an", "on", "el", "ing", "es", "is", "or", "ad", "ei", "ou", "y"]
_SMALLEST_PICTURE = 12_000  # bytes; smaller files are icons


class Materials:
    """Every font and JPEG picture below a folder."""

    def __init__(self, folder: Path) -> None:
        self.faces = [f for f in sorted(folder.rglob("*.[ot]tf")) if not f.name.startswith(_SYMBOL_FACES)]
        self.text_faces = [face for face in self.faces if face.name.startswith(_TEXT_FACES)] or self.faces
        self.pictures = [f for f in sorted(folder.rglob("*.jpg")) if f.stat().st_size > _SMALLEST_PICTURE]
        self._weights = [file.stat().st_size ** 0.6 for file in self.pictures]  # large files are photographs
        if not self.faces or not self.pictures:
            raise BadInput(f"{folder} must hold fonts (.ttf or .otf) and pictures (.jpg) to draw with.")

    def picture(self, random: Random, width: int, height: int) -> Image.Image:
        source = _opened(random.choices(self.pictures, self._weights)[0])
        scale = min(source.width / width, source.height / height) * random.uniform(0.45, 0.99)
        x, y = random.uniform(0, source.width - width * scale), random.uniform(0, source.height - height * scale)
        crop = (x, y, x + width * scale, y + height * scale)
        return source.resize((width, height), Image.Resampling.BILINEAR, crop)

    def emblem(self, random: Random, width: int, height: int) -> Image.Image:
        """A mask that passes for a logo, a crest or a line drawing."""
        grey = ImageOps.equalize(self.picture(random, width, height).convert("L"))
        outline = Image.new("L", grey.size)
        draw, edges = ImageDraw.Draw(outline), (0, 0, width - 1, height - 1)
        shape = random.choice((draw.ellipse, draw.ellipse, draw.rectangle))
        shape(edges, fill=255)
        mask = Image.composite(grey.point(lambda level: 255 * (level < 120)), outline, outline)
        if random.random() < 0.5:
            ImageDraw.Draw(mask).ellipse(edges, outline=255, width=random.randint(1, 3))
        return mask


@lru_cache(maxsize=1024)
def _opened(file: Path) -> Image.Image:
    with Image.open(file) as image:
        image.thumbnail((HEIGHT, HEIGHT))
        return image.convert("RGB")


@lru_cache(maxsize=2048)
def font(face: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(face, size, layout_engine=ImageFont.Layout.BASIC)


def words(random: Random, count: int) -> str:
    def word() -> str:
        return "".join(random.choice(_ONSETS) + random.choice(_RHYMES) for _ in range(random.choice((1, 1, 2, 2, 3))))

    return " ".join(word() for _ in range(count))


def colour(random: Random) -> Colour:
    channels = [random.randint(0, 70), random.randint(20, 170), random.randint(90, 230)]
    red, green, blue = random.sample(channels, 3)
    return red, green, blue


def lettering(text: str, face: Path, size: int, outlined: bool = False) -> Image.Image:
    """A mask of one line of type, cut to its ink."""
    typeface = font(face, max(4, size))
    left, top, right, bottom = (int(edge) for edge in typeface.getbbox(text, stroke_width=2 * outlined))
    mask = Image.new("L", (max(1, right - left), max(1, bottom - top)))
    ink = 0 if outlined else 255
    ImageDraw.Draw(mask).text((-left, -top), text, ink, typeface, stroke_width=2 * outlined, stroke_fill=255)
    return mask


def stamp(page: Image.Image, mask: Image.Image, box: Box, ink: Colour, align: float = 0.5) -> Box:
    """Print a mask in a box, narrowed if it must be. `align` runs from 0 (left) to 1 (right)."""
    size = (max(1, min(mask.width, box.width)), max(1, min(mask.height, box.height)))
    x, y = box.x + int((box.width - size[0]) * align), box.y + (box.height - size[1]) // 2
    page.paste(ink, (x, y), mask.resize(size, Image.Resampling.BILINEAR))
    return Box(x, y, *size)


def fill(page: Image.Image, box: Box, ink: Colour) -> None:
    page.paste(ink, (box.x, box.y, box.right, box.bottom))


def frame(page: Image.Image, box: Box, ink: Colour, weight: int = 1) -> None:
    ImageDraw.Draw(page).rectangle((box.x, box.y, box.right, box.bottom), outline=ink, width=weight)
