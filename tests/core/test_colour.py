import struct

import numpy as np
import pytest
from PIL import ExifTags, Image

from folioline.core.colour import ADOBE_RGB_GAMMA, ADOBE_RGB_PRIMARIES, matrix_profile, srgb_profile
from folioline.core.images import decode

ADOBE_RGB = matrix_profile(ADOBE_RGB_PRIMARIES, ADOBE_RGB_GAMMA)
LEAF = (120, 180, 80)
# From Adobe RGB to sRGB in linear light. The two share their red, their blue and their white.
TO_SRGB = np.array([[1.39836, -0.39836, 0], [0, 1, 0], [0, -0.04293, 1.04293]])
LEAF_IN_SRGB = 255 * (1.055 * (TO_SRGB @ (np.array(LEAF) / 255) ** ADOBE_RGB_GAMMA) ** (1 / 2.4) - 0.055)


def with_profile_box(path):
    """Pillow writes no profile into JPEG 2000, so the box that names sRGB is replaced."""
    data = path.read_bytes()
    header, colour = data.index(b"jp2h") - 4, data.index(b"colr") - 4
    (length,), (old,) = struct.unpack_from(">I", data, header), struct.unpack_from(">I", data, colour)
    box = struct.pack(">I4s3B", 11 + len(ADOBE_RGB), b"colr", 2, 0, 0) + ADOBE_RGB
    grown = struct.pack(">I", length + len(box) - old)
    path.write_bytes(data[:header] + grown + data[header + 4 : colour] + box + data[colour + old :])


@pytest.mark.parametrize("name", ["a.tif", "a.png", "a.jpg", "a.jp2", "camera.jpg"])
@pytest.mark.parametrize("at_least", [None, 16])
def test_a_wider_colour_space_is_decoded_to_srgb(tmp_path, name, at_least):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.IFD.Interop] = {ExifTags.Interop.InteropIndex: "R03"}
    said = {"exif": exif} if name == "camera.jpg" else {"icc_profile": ADOBE_RGB}
    Image.new("RGB", (64, 64), LEAF).save(path := tmp_path / name, **said)
    if name == "a.jp2":
        with_profile_box(path)
    assert decode(path, at_least=at_least).pixels[5, 5] == pytest.approx(LEAF_IN_SRGB, abs=3)
    assert abs(LEAF_IN_SRGB[0] - LEAF[0]) > 30


@pytest.mark.parametrize("profile", [srgb_profile(), b"damaged", ADOBE_RGB[:150]], ids=["sRGB", "junk", "cut"])
def test_srgb_and_a_damaged_profile_leave_the_pixels_alone(tmp_path, profile):
    pixels = np.random.default_rng(1).integers(0, 256, (8, 8, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.tif", icc_profile=profile)
    assert np.array_equal(decode(tmp_path / "a.tif").pixels, pixels)


def test_grey_follows_its_profiles_gamma(tmp_path):
    profile = matrix_profile(ADOBE_RGB_PRIMARIES, 1.0).replace(b"RGB XYZ ", b"GRAYXYZ ").replace(b"gTRC", b"kTRC")
    Image.new("L", (8, 8), 55).save(tmp_path / "a.tif", icc_profile=profile)
    assert decode(tmp_path / "a.tif", mode="L").pixels[0, 0] == pytest.approx(128, abs=1)


@pytest.mark.parametrize("name", ["a.tif", "a.jpg"])
@pytest.mark.parametrize(("orientation", "size"), [(1, (400, 600)), (6, (600, 400))])
def test_a_page_with_half_the_vertical_resolution_keeps_its_shape(tmp_path, name, orientation, size):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.new("L", (400, 300)).save(tmp_path / name, dpi=(200, 100), exif=exif)
    whole, reduced = decode(tmp_path / name), decode(tmp_path / name, at_least=100)
    assert (whole.width, whole.height) == (reduced.width, reduced.height) == whole.pixels.shape[1::-1] == size
    assert (whole.dpi, reduced.pixels.shape[1] / reduced.pixels.shape[0]) == (
        200,
        pytest.approx(size[0] / size[1], 0.01),
    )
