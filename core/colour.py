"""Brings a picture into sRGB, whatever colour profile its file has."""

import io
import struct
from contextlib import suppress
from functools import cache, lru_cache

from PIL import ExifTags, Image, ImageChops, ImageCms

ICC_HEADER_BYTES = 128
ICC_DATE = slice(24, 36)
FIXED_DATE = struct.pack(">6H", 2000, 1, 1, 0, 0, 0)
D50 = (0.9642, 1.0, 0.8249)
# The primaries under D50 and the gamma, from the Adobe RGB (1998) specification.
ADOBE_RGB_PRIMARIES = ((0.60974, 0.31111, 0.01947), (0.20528, 0.62567, 0.06087), (0.14919, 0.06322, 0.74457))
ADOBE_RGB_GAMMA = 563 / 256
ADOBE_RGB_IN_EXIF = "R03"  # cameras name this colour space instead of embedding it
JPEG2000_HEADER_WITHIN = 1 << 21  # bytes
JPEG2000_PROFILE_METHODS = (2, 3)
SAME_WITHIN = 1  # levels: the many profiles that call themselves sRGB differ by this much
PROBE_LEVELS = (0, 40, 110, 180, 255)


def profile_of(image: Image.Image) -> bytes | None:
    """Ask before the picture is loaded."""
    if profile := image.info.get("icc_profile"):
        return profile if isinstance(profile, bytes) else None
    if (box := jpeg2000_box(image, b"colr")) and box[0] in JPEG2000_PROFILE_METHODS:  # which Pillow does not read
        return box[3:]
    if image.format in ("JPEG", "MPO"):
        with suppress(KeyError, OSError, TypeError, ValueError):  # no such tags, or damaged ones
            if image.getexif().get_ifd(ExifTags.IFD.Interop)[ExifTags.Interop.InteropIndex] == ADOBE_RGB_IN_EXIF:
                return matrix_profile(ADOBE_RGB_PRIMARIES, ADOBE_RGB_GAMMA)
    return None


def in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Grey stays grey. A profile that is damaged, or is for another kind of picture, changes nothing."""
    if not profile or not (transform := _transform(profile, image.mode)):
        return image
    if image.mode == "L":
        return image.point(list(transform.apply(_probe("L")).getchannel("G").tobytes()))
    return transform.apply(image)


def is_srgb(image: Image.Image) -> bool:
    """Whether the file's values can be shown as they are."""
    return not (profile := profile_of(image)) or not _transform(profile, image.mode)


def profile_name(profile: bytes | None) -> str | None:
    opened = _opened(profile) if profile else None
    return opened.profile.profile_description if opened else None


@lru_cache(maxsize=8)
def _opened(profile: bytes) -> ImageCms.ImageCmsProfile | None:
    try:
        return ImageCms.ImageCmsProfile(io.BytesIO(profile))
    except OSError:
        return None


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where there is nothing to do."""
    if mode not in ("L", "RGB", "CMYK") or not (source := _opened(profile)):
        return None
    # As pictures are shown: colours that sRGB has stay as they are. Without its cache, threads can share a transform.
    flags = ImageCms.Flags.BLACKPOINTCOMPENSATION | ImageCms.Flags.NOCACHE
    try:
        transform = ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", ImageCms.Intent.RELATIVE_COLORIMETRIC, flags
        )
    except ImageCms.PyCMSError:
        return None
    probe = _probe(mode)
    change = ImageChops.difference(transform.apply(probe), probe.convert("RGB"))
    return transform if max(change.tobytes()) > SAME_WITHIN else None


def _probe(mode: str) -> Image.Image:
    if mode == "L":
        return Image.frombytes("L", (256, 1), bytes(range(256)))
    colours = [bytes((red, green, blue)) for red in PROBE_LEVELS for green in PROBE_LEVELS for blue in PROBE_LEVELS]
    return Image.frombytes("RGB", (len(colours), 1), b"".join(colours)).convert(mode)


def jpeg2000_box(image: Image.Image, kind: bytes) -> bytes | None:
    """The contents of a box in the header of a JPEG 2000 file that is still open."""
    if image.format != "JPEG2000" or not (file := getattr(image, "fp", None)):
        return None
    place = file.tell()
    try:
        file.seek(0)
        while len(head := file.read(8)) == 8 and file.tell() < JPEG2000_HEADER_WITHIN:
            length, name = struct.unpack(">I4s", head)
            if not 8 <= length < JPEG2000_HEADER_WITHIN or name == b"jp2c":
                return None
            if name == kind:
                return bytes(file.read(length - 8))
            if name != b"jp2h":  # which holds the boxes that are wanted
                file.seek(length - 8, io.SEEK_CUR)
        return None
    finally:
        file.seek(place)


@cache
def srgb_profile() -> bytes:
    """With the same bytes each time."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    profile[ICC_DATE] = FIXED_DATE
    return bytes(profile)


@cache
def matrix_profile(primaries: tuple[tuple[float, ...], ...], gamma: float) -> bytes:
    """An ICC profile of an RGB space, from the XYZ of its red, green and blue."""

    def xyz(colour: tuple[float, ...]) -> bytes:
        return struct.pack(">3i", *(round(part * 65536) for part in colour))

    curve = struct.pack(">4s4xIH2x", b"curv", 1, round(gamma * 256))
    tags = {b"wtpt": b"XYZ \0\0\0\0" + xyz(D50)}
    for channel, primary in zip((b"r", b"g", b"b"), primaries, strict=True):
        tags |= {channel + b"XYZ": b"XYZ \0\0\0\0" + xyz(primary), channel + b"TRC": curve}
    table, offset = struct.pack(">I", len(tags)), ICC_HEADER_BYTES + 4 + 12 * len(tags)
    for name, data in tags.items():
        table += struct.pack(">4sII", name, offset, len(data))
        offset += len(data)
    header = struct.pack(">I4xI12s12s4s28x", offset, 0x02100000, b"mntrRGB XYZ ", FIXED_DATE, b"acsp") + xyz(D50)
    return header.ljust(ICC_HEADER_BYTES, b"\0") + table + b"".join(tags.values())
