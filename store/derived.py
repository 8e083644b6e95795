"""Access copies and crops, kept by their hash so that review outlives the masters."""

import hashlib
import io
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ..core.errors import NotFound

if TYPE_CHECKING:
    from PIL.Image import Image

    from ..core.images import Picture, Pixels

Shelf = Literal["previews", "crops"]  # previews may be evicted; crops never are
KEY = re.compile(r"(previews|crops)/[0-9a-f]{2}/[0-9a-f]{38}\.\w+")
JPEG_QUALITY = 82
PREVIEW_PIXELS = 1600  # the longer side is decoded at least this long, and kept at up to twice that
THUMBNAIL_PIXELS = 320


@dataclass(frozen=True)
class Derived:
    root: Path

    def path(self, key: str) -> Path:
        if not KEY.fullmatch(key):
            raise NotFound(f"{key!r} is not the key of a derived file.")
        return self.root / key

    def put(self, data: bytes, shelf: Shelf, suffix: str) -> str:
        """Keep the bytes, whole or not at all, and return their key."""
        digest = hashlib.sha256(data).hexdigest()
        key = f"{shelf}/{digest[:2]}/{digest[2:40]}{suffix}"
        path = self.path(key)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
                draft = Path(scratch, path.name)
                with draft.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(path)
        return key

    def put_image(self, pixels: Pixels) -> str:
        """Keep a crop without loss."""
        from PIL.Image import fromarray

        return self.put(_encoded(fromarray(pixels), "PNG", compress_level=1), "crops", ".png")

    def put_previews(self, picture: Picture) -> tuple[str, str]:
        """Keep the access copy and the thumbnail of a page that was decoded with `at_least=PREVIEW_PIXELS`."""
        from PIL.Image import fromarray

        def put_within(side: int) -> str:
            image.thumbnail((side, side), reducing_gap=1)
            return self.put(_encoded(image, "JPEG", quality=JPEG_QUALITY), "previews", ".jpg")

        image = fromarray(picture.pixels)
        return put_within(2 * PREVIEW_PIXELS), put_within(THUMBNAIL_PIXELS)

    def pixels(self, key: str) -> Pixels:
        from ..core.images import decode

        return decode(self.path(key)).pixels


def _encoded(image: Image, kind: str, **options: int) -> bytes:
    data = io.BytesIO()
    image.save(data, kind, **options)
    return data.getvalue()
