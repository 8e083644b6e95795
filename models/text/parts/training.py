"""Learns the part trees from words drawn in some fonts. Where each part lies is latent, and so is each letter."""

import string
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from safetensors.torch import save

from ....core.errors import BadInput
from ....core.images import Pixels
from ..lattice import Floats
from .features import features
from .trees import PartTrees

CHARACTERS = string.digits + string.ascii_letters
BATCH_WORDS = 24  # words
BATCHES_AT_ONCE = 8  # drawn together and sorted by width, so that little is padding
FONT_PIXELS = 32
LEARNING_RATE = 0.03


def train(
    files: Sequence[Path], characters: str, steps: int, progress: Callable[[range], Iterable[int]] = iter
) -> bytes:
    """The trees for these characters, as a safetensors file."""
    characters = "".join(dict.fromkeys("".join(characters.split())))
    if not characters:
        raise BadInput("There are no characters to learn. Name some, or leave the option out.")
    fonts = [_font(file) for file in files]
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    trees = PartTrees(len(characters))
    optimiser = torch.optim.AdamW(trees.parameters(), weight_decay=0.01)
    rounds = max(1, steps // BATCHES_AT_ONCE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, rounds * BATCHES_AT_ONCE, pct_start=0.05)
    for _ in progress(range(rounds)):
        texts = [_text(characters, random) for _ in range(BATCH_WORDS * BATCHES_AT_ONCE)]
        drawn = [(features(draw(text, fonts[random.integers(len(fonts))], random)), text) for text in texts]
        drawn.sort(key=lambda pair: pair[0].shape[2])
        for start in random.permutation(BATCHES_AT_ONCE) * BATCH_WORDS:
            optimiser.zero_grad()
            _loss(trees, drawn[start : start + BATCH_WORDS], characters).backward()
            optimiser.step()
            schedule.step()
    return save({name: value.half() for name, value in trees.state_dict().items()}, {"characters": characters})


def _font(file: Path) -> ImageFont.FreeTypeFont:
    try:
        return ImageFont.FreeTypeFont(file, FONT_PIXELS, layout_engine=ImageFont.Layout.BASIC)
    except OSError as error:
        raise BadInput(f"{file} cannot be read as a font ({error}). Name TrueType or OpenType files.") from error


def _loss(trees: PartTrees, batch: Sequence[tuple[Floats, str]], characters: str) -> torch.Tensor:
    widths = [cells.shape[2] for cells, _ in batch]
    padded = np.stack([np.pad(cells, ((0, 0), (0, 0), (0, max(widths) - cells.shape[2]))) for cells, _ in batch])
    targets = torch.tensor([1 + characters.index(character) for _, text in batch for character in text])
    lengths = torch.tensor([len(text) for _, text in batch])
    scores = trees(torch.from_numpy(padded)).transpose(0, 1)
    return torch.nn.functional.ctc_loss(scores, targets, torch.tensor(widths), lengths, zero_infinity=True)


def _text(characters: str, random: np.random.Generator) -> str:
    """Nonsense, so that the templates learn no language: in capitals, in small letters, or of anything."""
    kind = random.choice(3, p=(0.45, 0.4, 0.15))
    pool = [c for c in characters if (c.isupper(), c.islower(), not c.isalpha() or random.random() < 0.2)[kind]]
    text = "".join(random.choice(pool or list(characters), random.integers(3, 7)))
    capitalised = kind == 1 and random.random() < 0.6 and text[0].upper() in set(characters)
    return text[0].upper() + text[1:] if capitalised else text


def draw(text: str, font: ImageFont.FreeTypeFont, random: np.random.Generator) -> Pixels:
    """As a loose crop from a poor photograph."""
    spacing, bold = random.uniform(-1, 4), int(random.random() < 0.25)
    lefts = np.cumsum([FONT_PIXELS, *(font.getlength(character) + spacing + bold for character in text)])
    image = Image.new("L", (int(lefts[-1]) + FONT_PIXELS, 3 * FONT_PIXELS))
    for left, character in zip(lefts.tolist(), text, strict=False):
        ImageDraw.Draw(image).text((round(left), FONT_PIXELS), character, 255, font, stroke_width=bold)
    left, top, right, bottom = image.getbbox() or (0, 0, *image.size)
    margins = random.uniform(0.02, 0.35, 4) * (bottom - top)
    window = np.array([left, top, right, bottom]) + margins * (-1, -1, 1, 1)
    size = ((window[2:] - window[:2]) * (random.uniform(0.7, 1.2), 1)).astype(int) + 2
    linear = np.diag(size / (window[2:] - window[:2])) @ [[1, random.normal(0, 0.1)], [random.normal(0, 0.03), 1]]
    matrix = np.column_stack([linear, size / 2 - linear @ (window[:2] + window[2:]) / 2])
    word = cv2.warpAffine(np.asarray(image), matrix, size.tolist()).astype(np.float32) / 255
    if random.random() < 0.25:  # a shadow or a raised edge
        word -= random.uniform(-0.3, 0.6) * np.roll(word, random.integers(-2, 3, 2), (0, 1)) * (1 - word)
    if random.random() < 0.3:  # the edge of the sign
        word[: random.integers(1, 4)] = random.uniform(-1, 1)
    clutter = cv2.resize(
        random.normal(0, random.uniform(0, 0.15), (4, 12)), size.tolist(), interpolation=cv2.INTER_CUBIC
    )
    word = word + clutter + random.normal(0, random.uniform(0, 0.15), word.shape)
    return np.asarray((170 - 90 * cv2.GaussianBlur(word, (0, 0), random.uniform(0.4, 1.7))).clip(0, 255), np.uint8)
