"""The one decoder: picture files and PDF in, upright 8-bit pixels out."""

import errno
import math
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pillow_heif
import pypdfium2 as pdfium
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION, TiffImageFile

from .colour import in_srgb, profile_of
from .corrections import Correction
from .errors import BadInput, DamagedFile, FoliolineError, Unavailable
from .folders import FORMAT_NAMES, is_film, is_unreadable
from .limits import MAX_PAGES_PER_FILE, MAX_PIXELS
from .pdf_resolution import pdf_resolution

type Pixels = NDArray[np.uint8]
type Shades = NDArray[Any]  # float32, from 0 to 1
Mode = Literal["RGB", "L"]

FORMATS = ("TIFF", "JPEG2000", "JPEG", "PNG", "BMP", "WEBP", "AVIF", "HEIF")
PDF_HEADER_WITHIN = 1024  # bytes, as readers allow
JPEG2000_LEVELS = 5  # halvings that encoders store by default
NEW_SUBFILE_TYPE = 254  # a TIFF tag
NOT_A_PAGE = 0b101  # its bits for overviews and masks
WHITE_IS_ZERO = 0  # Pillow honours it only up to 8 bits
TIFF_EXTENTS = ((273, 279), (324, 325))  # tags with the offsets and lengths of strips, and of tiles
OPPOSITE_ORDER = {"L": "B", "B": "L", "N": "B" if sys.byteorder == "little" else "L"}  # in Pillow's raw modes
JPEG_END = b"\xff\xd9"  # of JPEG 2000 too
BLOCK_BYTES = 4096  # copying programs write in multiples of this
UNWRITTEN_SHARE = 0.02  # of a file. A sensor gives no exact zeros, but straightening leaves a few black rows
UNEQUAL_DPI = (1.02, 4.5)  # a smaller ratio is rounding, and a larger one a wrong tag; a fax has 2.08
SIDEWAYS = (5, 6, 7, 8)  # orientations
COPY_AGAIN = "Copy it again and it will be picked up."

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # MAX_PIXELS is checked instead, with a message of our own
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")  # it warns of damage that is reported below
pdfium_lock = threading.Lock()  # PDFium allows one caller at a time


@dataclass(frozen=True)
class Picture:
    """Decoded pixels, and the full upright size of the page that they show."""

    pixels: Pixels  # height × width × 3 in RGB, or height × width in grey; read-only
    width: int
    height: int
    dpi: float | None = None  # at full size, where the file states it

    @property
    def scale(self) -> float:
        """Multiply a position in `pixels` by this to get its position on the full page."""
        return max(self.width, self.height) / int(max(self.pixels.shape[:2]))

    def corrected(self, correction: Correction) -> Picture:
        if not correction:
            return self
        return Picture(correction.apply(self.pixels), *correction.size(self.width, self.height), self.dpi)


@dataclass(frozen=True)
class PageFile:
    """Where a page is: a file, and which of that file's pages, counted from 0."""

    path: Path
    index: int = 0
    correction: Correction = field(default_factory=Correction)

    def decode(self, *, at_least: int | None = None, mode: Mode = "RGB") -> Picture:
        """Decode the page. With `at_least`, any reduction that keeps the longer side that long may be used."""
        with _explained(self.path):
            if is_film(self.path.name):
                return _film_frame(self, mode)
            if _is_pdf(self.path):
                return _render_pdf(self, at_least, mode).corrected(self.correction)
            return _decode_image(self, at_least, mode).corrected(self.correction)


def decode(path: Path, *, at_least: int | None = None, mode: Mode = "RGB") -> Picture:
    """Decode a file's first page."""
    return PageFile(path).decode(at_least=at_least, mode=mode)


def _film_frame(page: PageFile, mode: Mode) -> Picture:
    from .films import film_frame

    image = Image.fromarray(film_frame(page.path, page.index)).convert(mode)
    return Picture(np.asarray(image), *image.size)


def pages_of(path: Path, *, films: bool = False) -> list[PageFile]:
    """The pages that a file holds. Overviews and camera previews are not pages."""
    if films and is_film(path.name):
        from .films import chosen_frames

        with _explained(path):
            return [PageFile(path, index) for index in range(len(chosen_frames(path)))]
    if is_unreadable(path.name):
        raise DamagedFile(f"{path.name} is in a format that Folioline does not read. Put pictures in its place.")
    with _explained(path):
        if _is_pdf(path):
            with pdfium_lock, closing(pdfium.PdfDocument(path)) as document:
                length = len(document)
        else:
            with _opened(path) as image:
                length = sum(1 for _ in islice(_frames(image, path), MAX_PAGES_PER_FILE + 1))
    if length > MAX_PAGES_PER_FILE:
        raise DamagedFile(f"{path.name} has more than {MAX_PAGES_PER_FILE:,} pages. Divide it into smaller files.")
    return [PageFile(path, index) for index in range(length)]


def ends_in_zeros(path: Path) -> bool:
    """Whether it looks like a file whose space was allocated in advance and never filled. It may decode well."""
    if is_film(path.name) or _is_pdf(path):
        return False
    with _explained(path), _opened(path) as image:
        is_jpeg, size = image.format in ("JPEG", "MPO", "JPEG2000"), path.stat().st_size
        data_end = max(_end_of_shades(image, size) for _ in _frames(image, path))
    with path.open("rb") as file:
        end, written = size, b""
        while end and not written:
            start = file.seek(max(0, end - BLOCK_BYTES))
            written = file.read(end - start).rstrip(b"\0")
            end = start + len(written)
    least = min(UNWRITTEN_SHARE * size, BLOCK_BYTES)
    if is_jpeg:
        return size - end > least and not written.endswith(JPEG_END[-len(written) :])
    return data_end - end > (least if end % BLOCK_BYTES == 0 else UNWRITTEN_SHARE * size)


def _end_of_shades(image: Image.Image, size: int) -> int:
    """The place in the file up to which zeros would be black. The last tile may rightly be padded with them."""
    tags = getattr(image, "tag_v2", {})
    if tags.get(PHOTOMETRIC_INTERPRETATION) == WHITE_IS_ZERO or image.mode in ("1", "P", "CMYK"):
        return 0
    (strips, lengths), (tiles, _) = TIFF_EXTENTS
    ends = map(sum, zip(tags.get(strips, ()), tags.get(lengths, ()), strict=False))
    return int(max([*ends, *tags.get(tiles, ())], default=size))


def shrunk(pixels: Pixels, longest: int) -> Pixels:
    """The picture with its longer side at most this long."""
    if max(pixels.shape[:2]) <= longest:
        return pixels
    image = Image.fromarray(pixels)
    image.thumbnail((longest, longest))
    return np.asarray(image)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Tell a file that is damaged from one that cannot be reached."""
    try:
        yield
    except FoliolineError, MemoryError:
        raise
    except UnidentifiedImageError as error:
        raise DamagedFile(f"{path.name} is cut short, or is not a {FORMAT_NAMES} file. {COPY_AGAIN}") from error
    except IsADirectoryError as error:
        raise BadInput(f"{path} is a folder. Name an image or PDF file.") from error
    except Exception as error:  # decoders signal bad bytes with a dozen unrelated types
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise Unavailable(f"{path} cannot be read: {error.strerror}.") from error
        raise DamagedFile(f"{path.name} cannot be decoded: {str(error).rstrip('.')}. {COPY_AGAIN}") from error


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    # Given a path, Pillow maps an uncompressed TIFF into memory, and scrambles it if it has an orientation tag.
    with path.open("rb") as file, Image.open(file, formats=FORMATS) as image:
        yield image


def _is_pdf(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(PDF_HEADER_WITHIN)
    if not start:
        raise DamagedFile(f"{path.name} is empty. {COPY_AGAIN}")
    return start.startswith(b"%PDF-") or (path.suffix.lower() == ".pdf" and b"%PDF-" in start)


def _frames(image: Image.Image, path: Path) -> Iterator[int]:
    """Seek to each frame that is a page."""
    if not isinstance(image, TiffImageFile):
        yield 0
        return
    pages = 0
    for frame in count():
        try:
            image.seek(frame)
        except EOFError:
            break
        _check_length(image, path)
        if not image.tag_v2.get(NEW_SUBFILE_TYPE, 0) & NOT_A_PAGE:
            pages += 1
            yield frame
    if getattr(image.tag_v2, "next", None) != 0:  # Pillow takes a directory that is cut off for the last one
        raise DamagedFile(f"{path.name} ends early, in the middle of its list of pages. {COPY_AGAIN}")
    if not pages:  # a reduced copy saved on its own
        image.seek(0)
        yield 0


def _check_length(image: TiffImageFile, path: Path) -> None:
    size = path.stat().st_size
    for offsets, lengths in TIFF_EXTENTS:
        end = max(map(sum, zip(image.tag_v2.get(offsets, ()), image.tag_v2.get(lengths, ()), strict=False)), default=0)
        if end > size:
            raise DamagedFile(f"{path.name} ends early ({size:,} of {end:,} bytes). {COPY_AGAIN}")


def _check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise DamagedFile(
            f"{path.name} has {width:,} × {height:,} pixels, over the limit of {MAX_PIXELS:,}. "
            "Scan it at a lower resolution."
        )


def _decode_image(page: PageFile, at_least: int | None, mode: Mode, levels: int = JPEG2000_LEVELS) -> Picture:
    with _opened(page.path) as image:
        if not any(index == page.index for index, _ in enumerate(_frames(image, page.path))):
            raise DamagedFile(f"{page.path.name} has no page {page.index + 1}. {COPY_AGAIN}")
        width, height = image.size
        _check_size(page.path, width, height)
        profile, (dpi, stretch) = profile_of(image), _resolution(image)
        factor = max(1, max(width, height) // at_least) if at_least else 1
        if isinstance(image, Jpeg2KImageFile) and (level := min(levels, factor.bit_length() - 1)):
            try:
                _load_reduced(image, level)
            except OSError:  # the file holds fewer levels than that
                return _decode_image(page, at_least, mode, level - 1)
        else:
            image.draft(None, (math.ceil(width / factor), math.ceil(height / factor)))
        _widen_planes(image)
        stored, deep_colour = image.size, _is_deep_colour(image)
        ImageOps.exif_transpose(image, in_place=True)
        if image.size != stored:
            width, height = height, width
        dim = deep_colour and np.max(image.getextrema()) < 128  # the top bit is not in use
        plain = _with_lower_bytes(image, page.path) if dim else _eight_bit(image, profile)
        if at_least and (rest := max(plain.size) // at_least) > 1:
            plain = Image.Image.reduce(plain, rest)
        plain = in_srgb(plain, profile)
        if stretch != (1, 1):
            width, height = round(width * stretch[0]), round(height * stretch[1])
            _check_size(page.path, width, height)
            plain = plain.resize((round(plain.width * stretch[0]), round(plain.height * stretch[1])))
        pixels = np.asarray(plain if plain.mode == mode else plain.convert(mode))
    return Picture(pixels, width, height, dpi if dpi > 1 else None)


def _resolution(image: Image.Image) -> tuple[float, tuple[float, float]]:
    """The finer of the two resolutions, and by how much the upright page must grow each way to have it in both."""
    across, down = (float(dpi) for dpi in image.info.get("dpi", (0, 0)))
    if not (min(across, down) > 1 and UNEQUAL_DPI[0] < max(across, down) / min(across, down) < UNEQUAL_DPI[1]):
        return across, (1, 1)
    if image.getexif().get(ExifTags.Base.Orientation) in SIDEWAYS:
        across, down = down, across
    return (finer := max(across, down)), (finer / across, finer / down)


def has_square_pixels(image: Image.Image) -> bool:
    return _resolution(image)[1] == (1, 1)


def _load_reduced(image: Jpeg2KImageFile, level: int) -> None:
    # OpenJPEG rounds a reduced size up and Pillow rounds it to the nearest, then fails where they differ.
    step = 1 << level
    image._size = (math.ceil(image.width / step) * step, math.ceil(image.height / step) * step)
    image.reduce = level
    image.load()


def _levels(values: NDArray[np.number]) -> Pixels:
    """Sensors put 10 to 14 bits in a 16-bit container, so white is the top of the bits in use."""
    white = 2 ** max(1, math.ceil(float(values.max())).bit_length()) - 1
    return (values * np.float32(255 / white) + np.float32(0.5)).clip(0, 255).astype(np.uint8)


def _widen_planes(image: ImageFile.ImageFile) -> None:
    """Where an uncompressed TIFF stores each colour apart, Pillow takes 16 bits for two pixels unless it is told."""
    if isinstance(image, TiffImageFile) and 16 in image.tag_v2.get(BITSPERSAMPLE, ()):
        depth = ";16B" if image.tag_v2.prefix == b"MM" else ";16L"
        for place, tile in enumerate(image.tile):
            if isinstance(tile.args, tuple) and tile.args[0] in ("R", "G", "B", "A"):
                image.tile[place] = tile._replace(args=(tile.args[0] + depth, *tile.args[1:]))


def _is_deep_colour(image: ImageFile.ImageFile) -> bool:
    """Whether it has 16 bits to a colour. Ask before it is loaded."""
    return image.mode == "RGB" and any(";16" in str(tile.args) for tile in image.tile)


def _with_lower_bytes(upper: Image.Image, path: Path) -> Image.Image:
    """Pillow keeps the upper byte of each colour. Told the opposite byte order, it gives the lower one."""

    def swapped(args: Any) -> Any:
        """A decoder's arguments are its raw mode, or start with it."""
        return args[:-1] + OPPOSITE_ORDER[args[-1]] if isinstance(args, str) else (swapped(args[0]), *args[1:])

    with _opened(path) as lower:
        lower.seek(upper.tell())
        _widen_planes(lower)
        lower.tile = [tile._replace(args=swapped(tile.args)) for tile in lower.tile]
        ImageOps.exif_transpose(lower, in_place=True)
        return Image.fromarray(_levels(np.asarray(upper, np.uint16) << 8 | np.asarray(lower)))


def _eight_bit(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Grey or RGB, with transparency laid on white."""
    tags = getattr(image, "tag_v2", {})
    if image.mode.startswith(("I", "F")):
        levels = _levels(np.asarray(image))
        return Image.fromarray(~levels if tags.get(PHOTOMETRIC_INTERPRETATION) == WHITE_IS_ZERO else levels)
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    if image.mode in ("L", "RGB"):
        return image
    return (in_srgb(image, profile) if image.mode == "CMYK" else image).convert("L" if image.mode == "1" else "RGB")


def _render_pdf(page: PageFile, at_least: int | None, mode: Mode) -> Picture:
    with pdfium_lock, closing(pdfium.PdfDocument(page.path)) as document:
        sheet = document[page.index]
        dpi = pdf_resolution(sheet, partial(_check_size, page.path))
        width, height = (math.ceil(points * dpi / 72) for points in sheet.get_size())
        _check_size(page.path, width, height)
        share = min(1.0, at_least / max(width, height)) if at_least else 1.0
        image = sheet.render(scale=share * dpi / 72).to_pil().convert(mode)
    return Picture(np.asarray(image), width, height, dpi)
