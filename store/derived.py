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
    from ..core.images import Pixels

Shelf = Literal["previews", "crops"]  # previews may be evicted; crops never are
KEY = re.compile(r"(previews|crops)/[0-9a-f]{2}/[0-9a-f]{38}\.\w+")
JPEG_QUALITY = 82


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

    def put_image(self, pixels: "Pixels", shelf: Shelf = "crops") -> str:
        """Keep a crop without loss, or a preview as JPEG."""
        from PIL import Image

        data = io.BytesIO()
        if shelf == "crops":
            Image.fromarray(pixels).save(data, "PNG", compress_level=1)
        else:
            Image.fromarray(pixels).save(data, "JPEG", quality=JPEG_QUALITY)
        return self.put(data.getvalue(), shelf, ".png" if shelf == "crops" else ".jpg")

    def pixels(self, key: str) -> "Pixels":
        from ..core.images import decode

        return decode(self.path(key)).pixels
