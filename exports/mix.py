"""A master's technical metadata as MIX 2.0, from the header of the file that is delivered."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

from lxml import etree
from PIL import ExifTags, Image, ImageSequence
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION, TiffImageFile

from ..core.colour import jpeg2000_box, profile_name, profile_of
from ..core.images import NEW_SUBFILE_TYPE, NOT_A_PAGE
from .contents import ContentsEntry
from .markup import Element, add, add_known

MIX = "http://www.loc.gov/mix/v20"
TIFF_SPACES = {0: "WhiteIsZero", 1: "BlackIsZero", 2: "RGB", 3: "PaletteColor", 5: "CMYK", 6: "YCbCr", 8: "CIELab"}
OTHER_SPACES = {"P": "PaletteColor", "RGB": "RGB", "RGBA": "RGB", "CMYK": "CMYK"}
COMPRESSIONS = {
    "raw": "Uncompressed",
    "tiff_lzw": "LZW",
    "group3": "CCITT Group 3",
    "group4": "CCITT Group 4",
    "packbits": "PackBits",
    "JPEG2000": "JPEG 2000",
    **dict.fromkeys(("jpeg", "tiff_jpeg", "MPO"), "JPEG"),
    **dict.fromkeys(("tiff_deflate", "tiff_adobe_deflate", "PNG"), "Deflate"),
}
ORIENTATIONS = (
    "normal*",
    "normal, image flipped",
    "normal, rotated 180°",
    "normal, image flipped, rotated 180°",
    "normal, image flipped, rotated cw 90°",
    "normal, rotated ccw 90°",
    "normal, image flipped, rotated ccw 90°",
    "normal, rotated cw 90°",
)
JPEG2000_DEPTH_AT = 10  # in the image header box


def mix_records(path: Path, entry: ContentsEntry) -> Iterator[Element]:
    """One for each page of the file. MIX describes pixels, so a PDF has only its size and checksum."""
    if entry.media_type == "application/pdf":
        yield _begun(entry)
        return
    with Image.open(path) as image:
        if not isinstance(image, TiffImageFile):
            yield _described(image, entry)
            return
        for frame in ImageSequence.Iterator(image):
            if not (image.is_animated and image.tag_v2.get(NEW_SUBFILE_TYPE, 0) & NOT_A_PAGE):
                yield _described(frame, entry)


def _begun(entry: ContentsEntry, compression: str | None = None) -> Element:
    mix = etree.Element(f"{{{MIX}}}mix", nsmap={"mix": MIX})
    basic = add(mix, "BasicDigitalObjectInformation")
    add(basic, "fileSize", entry.size)
    add(basic, "FormatDesignation/formatName", entry.media_type)
    add_known(basic, "Compression/compressionScheme", compression)
    fixity = add(basic, "Fixity")
    add(fixity, "messageDigestAlgorithm", "SHA-256")
    add(fixity, "messageDigest", entry.sha256)
    return mix


def _described(image: Image.Image, entry: ContentsEntry) -> Element:
    tiff = getattr(image, "tag_v2", None)
    tags: Any = tiff or (image.getexif() if "exif" in image.info else {})  # without, a PNG would be decoded
    compression = str(image.info.get("compression") if tiff else image.format)
    mix = _begun(entry, COMPRESSIONS.get(compression, compression))
    basic = add(mix, "BasicImageInformation/BasicImageCharacteristics")
    add(basic, "imageWidth", tags[ExifTags.Base.ImageWidth] if tiff else image.width)  # Pillow's is of the upright TIFF
    add(basic, "imageHeight", tags[ExifTags.Base.ImageLength] if tiff else image.height)
    colour = add(basic, "PhotometricInterpretation")
    space = (
        TIFF_SPACES.get(tags.get(PHOTOMETRIC_INTERPRETATION)) if tiff else OTHER_SPACES.get(image.mode, "BlackIsZero")
    )
    add_known(colour, "colorSpace", space)
    add_known(colour, "ColorProfile/IccProfile/iccProfileName", profile_name(profile_of(image)))
    _add_capture(mix, tags)
    assessment = add(mix, "ImageAssessmentMetadata")
    _add_resolution(assessment, image.info.get("dpi") or (0, 0))
    _add_depth(add(assessment, "ImageColorEncoding"), image, tiff)
    return mix


def _add_capture(mix: Element, tags: Any) -> None:
    make, model, software = (
        _said(tags, tag) for tag in (ExifTags.Base.Make, ExifTags.Base.Model, ExifTags.Base.Software)
    )
    turn = dict(enumerate(ORIENTATIONS, 1)).get(tags.get(ExifTags.Base.Orientation))
    if make or model or software or turn:
        capture = add(mix, "ImageCaptureMetadata")
        if make or model or software:
            scanner = add(capture, "ScannerCapture")
            add_known(scanner, "scannerManufacturer", make)
            add_known(scanner, "ScannerModel/scannerModelName", model)
            add_known(scanner, "ScanningSystemSoftware/scanningSoftwareName", software)
        add_known(capture, "orientation", turn)


def _said(tags: Any, tag: int) -> str:
    return str(tags.get(tag) or "").strip("\0 ")


def _add_resolution(assessment: Element, dpi: tuple[float, float]) -> None:
    if all(float(value) > 1 for value in dpi):
        spatial = add(assessment, "SpatialMetrics")
        add(spatial, "samplingFrequencyUnit", "in.")
        for axis, value in zip("xy", dpi, strict=True):
            frequency, exact = add(spatial, f"{axis}SamplingFrequency"), Fraction(f"{float(value):.2f}")
            add(frequency, "numerator", exact.numerator)
            add(frequency, "denominator", exact.denominator)


def _add_depth(encoding: Element, image: Image.Image, tiff: Any) -> None:
    samples = len(image.getbands())
    if tiff:
        depths = list(tiff.get(BITSPERSAMPLE, (1,)))
    elif header := jpeg2000_box(image, b"ihdr"):
        depths = [(header[JPEG2000_DEPTH_AT] & 0x7F) + 1] * samples
    else:
        stored = f"{image.mode} {[tile.args for tile in getattr(image, 'tile', ())]}"
        depths = [1 if image.mode == "1" else 16 if ";16" in stored else 8] * samples
    bits = add(encoding, "BitsPerSample")
    for depth in depths:
        add(bits, "bitsPerSampleValue", depth)
    add(bits, "bitsPerSampleUnit", "floating point" if image.mode == "F" else "integer")
    add(encoding, "samplesPerPixel", max(samples, len(depths)))
