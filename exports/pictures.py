"""The pictures of a page that viewers show: access copy, thumbnail, and a large one for PDF and IIIF."""

import hashlib
import shutil
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PIL import ExifTags, Image, ImageChops

from ..core.colour import is_srgb
from ..core.corrections import WHOLE_WIDTH
from ..core.images import PageFile, has_square_pixels, shrunk
from ..store.derived import JPEG_QUALITY, PREVIEW_PIXELS, Derived
from .masters import Masters
from .package import Leaf


class Pictures:
    def __init__(self, derived: Derived, masters: Masters, folder: Path, pixels: int, made: Callable[[], None]) -> None:
        """Large pictures are kept in `folder`, and `made` is called after each new one."""
        self.derived, self.masters, self.folder, self.pixels, self.made = derived, masters, folder, pixels, made
        self._remade: dict[str, tuple[str, str]] = {}

    def small(self, leaf: Leaf) -> tuple[Path, Path]:
        """The access copy and the thumbnail, made anew if they were evicted or the leaf is half of a scan."""
        is_whole = leaf.correction.part == WHOLE_WIDTH
        keys = self._remade.get(_key(leaf)) or (is_whole and (leaf.preview, leaf.thumbnail))
        if not keys or not all(self.derived.path(key).exists() for key in keys):
            keys = self._remade[_key(leaf)] = self.derived.put_previews(
                self._source(leaf).decode(at_least=PREVIEW_PIXELS)
            )
        return self.derived.path(keys[0]), self.derived.path(keys[1])

    def large(self, leaf: Leaf) -> Path:
        """A JPEG, or a PNG for a page in pure black and white."""
        if max(leaf.width, leaf.height) <= min(self.pixels, PREVIEW_PIXELS):
            return self.small(leaf)[0]
        kept = self.folder / f"{_key(leaf)}-{self.pixels}"
        for path in (kept.with_suffix(".jpg"), kept.with_suffix(".png")):
            if path.exists():
                return path
        draft = self.folder / uuid.uuid4().hex
        path = draft.replace(kept.with_suffix(self._draw(leaf, draft)))
        self.made()
        return path

    def _source(self, leaf: Leaf) -> PageFile:
        return replace(self.masters.locate(leaf), correction=leaf.correction)

    def _draw(self, leaf: Leaf, target: Path) -> str:
        master = self._source(leaf)
        if (
            not leaf.correction
            and leaf.master.suffix in (".jpg", ".jpeg")
            and max(leaf.width, leaf.height) <= self.pixels
            and _is_plain(master)
        ):
            shutil.copyfile(master.path, target)
            return ".jpg"
        pixels = master.decode(at_least=self.pixels, mode="L" if _is_grey(self.small(leaf)[1]) else "RGB").pixels
        image = Image.fromarray(pixels)
        if {tone for _, tone in image.getcolors(2) or [(0, None)]} <= {0, 255}:
            image.convert("1", dither=Image.Dither.NONE).save(target, "PNG")
            return ".png"
        Image.fromarray(shrunk(pixels, self.pixels)).save(target, "JPEG", quality=JPEG_QUALITY)
        return ".jpg"


def _key(leaf: Leaf) -> str:
    """Names the leaf's pixels."""
    return f"{leaf.master.sha256}-{leaf.index}-{hashlib.sha256(repr(leaf.correction).encode()).hexdigest()[:12]}"


def _is_plain(master: PageFile) -> bool:
    """Whether the file is a JPEG that browsers and PDF readers all show as the decoder does."""
    with master.path.open("rb") as file:
        if file.read(2) != b"\xff\xd8":
            return False
        with Image.open(file) as image:
            upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
            as_decoded = upright and is_srgb(image) and has_square_pixels(image)
            return image.format == "JPEG" and image.mode in ("L", "RGB") and as_decoded


def _is_grey(thumbnail: Path) -> bool:
    with Image.open(thumbnail) as image:
        return ImageChops.difference(image.convert("RGB"), image.convert("L").convert("RGB")).getbbox() is None
