import csv
import struct
from contextlib import suppress

import cv2
import numpy as np
import pytest
import tifftools
from PIL import Image

from folioline.core.errors import DamagedFile, Unavailable
from folioline.core.images import decode, pages_of

TURNED = {"jpeg_exif_orientation5.jpg", "jpeg_exif_orientation6.jpg", "jpeg_exif_orientation8.jpg"}
TURNED.add("tiff_g4_orientation6.tif")


def listed(table):
    with table.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def difference(a, b):
    return np.abs(a.astype(int) - b).mean()


def noise(seed=0, size=(300, 200)):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 255, (*size, 3), np.uint8))


def test_every_format_gives_its_page_count_and_upright_size(data):
    for row in listed(data / "formats/SOURCES.csv"):
        pages = pages_of(data / "formats" / row["file"])
        assert len(pages) == int(row["pages"]), row["file"]
        picture = pages[0].decode(at_least=200)
        width, height = int(row["width"]), int(row["height"])
        if row["file"].endswith(".pdf"):
            assert picture.width / picture.height == pytest.approx(width / height, rel=0.01)
        else:
            assert (picture.width, picture.height) == ((height, width) if row["file"] in TURNED else (width, height))
        rows, columns, channels = picture.pixels.shape
        assert channels == 3
        assert columns / rows == pytest.approx(picture.width / picture.height, rel=0.03), row["file"]
        assert picture.pixels.std() > 1, f"{row['file']} is blank"


@pytest.mark.parametrize(
    ("name", "same"),
    [
        ("tiff_grey16.tif", "tiff_grey8.tif"),
        ("tiff_rgb16.tif", "tiff_cmyk8.tif"),
        ("tiff_palette8.tif", "tiff_rgb16.tif"),
        ("tiff_overviews.tif", "tiff_tiled_planar_lzw.tif"),
        ("jp2_grey16.jp2", "tiff_grey16_lowrange.tif"),
        *((f"jpeg_exif_orientation{n}.jpg", "jpeg_exif_orientation1.jpg") for n in (3, 5, 6, 8)),
    ],
)
def test_two_encodings_of_one_picture_agree(data, name, same):
    assert difference(decode(data / "formats" / name).pixels, decode(data / "formats" / same).pixels) < 8


def test_low_range_sensor_values_are_not_black(data):
    assert 50 < decode(data / "formats/tiff_grey16_lowrange.tif").pixels.mean() < 200


@pytest.mark.parametrize("at_least", [200, 400, 700, 1500])
def test_masters_decode_reduced_at_every_level(data, at_least):
    for row in listed(data / "masters/sources.csv"):
        picture = decode(data / "masters" / row["file"], at_least=at_least, mode="L")
        assert (picture.width, picture.height) == (int(row["width"]), int(row["height"]))
        assert at_least <= max(picture.pixels.shape) < 2 * at_least + 2


def test_a_jpeg_2000_with_few_levels_is_still_reduced(tmp_path):
    noise(size=(800, 600)).save(tmp_path / "flat.jp2", num_resolutions=1)
    assert decode(tmp_path / "flat.jp2", at_least=100).pixels.shape == (100, 75, 3)


@pytest.mark.parametrize("mode", ["L", "P", "RGB", "RGBA", "CMYK"])
def test_an_uncompressed_tiff_is_turned_as_its_tag_says(tmp_path, mode):
    upright = noise().convert(mode)
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.tif", tiffinfo={274: 6})
    assert np.array_equal(decode(tmp_path / "turned.tif").pixels, upright.convert("RGB"))


@pytest.mark.parametrize("bits", [10, 12, 14])
@pytest.mark.parametrize(
    ("name", "options"),
    [("raw.tif", [cv2.IMWRITE_TIFF_COMPRESSION, 1]), ("lzw.tif", [cv2.IMWRITE_TIFF_COMPRESSION, 5]), ("a.png", [])],
)
def test_sensor_values_in_48_bit_colour_keep_every_level(tmp_path, name, options, bits):
    levels = np.asarray(noise())
    cv2.imwrite(tmp_path / name, np.round(levels[..., ::-1] / 255 * (2**bits - 1)).astype(np.uint16), options)
    assert np.array_equal(decode(tmp_path / name).pixels, levels)


def test_a_later_turned_page_of_48_bit_colour_keeps_every_level(tmp_path):
    pages = [np.asarray(noise(seed)) for seed in range(2)]
    cv2.imwritemulti(tmp_path / "a.tif", [np.round(p[..., ::-1] / 255 * 4095).astype(np.uint16) for p in pages])
    tifftools.tiff_set(tmp_path / "a.tif", tmp_path / "turned.tif", setlist=[("Orientation,1", 6)])
    assert np.array_equal(pages_of(tmp_path / "turned.tif")[1].decode().pixels, np.rot90(pages[1], -1))


@pytest.mark.parametrize("white", [4095, 65535])
@pytest.mark.parametrize(("mark", "order"), [(b"II", "<"), (b"MM", ">")])
def test_48_bit_colour_stored_plane_by_plane_is_not_scrambled(tmp_path, mark, order, white):
    levels = np.asarray(noise(size=(6, 5)))
    planes = np.round(levels.transpose(2, 0, 1) / 255 * white).astype(f"{order}u2").tobytes()
    lists = struct.pack(f"{order}9I", 16, 16, 16, 44, 104, 164, 60, 60, 60)  # bits, offsets and lengths
    tags = [(256, 1, 5), (257, 1, 6), (258, 3, 8), (262, 1, 2), (273, 3, 20), (277, 1, 3), (279, 3, 32), (284, 1, 2)]
    directory = struct.pack(f"{order}H", 8) + b"".join(struct.pack(f"{order}HHII", t, 4, n, v) for t, n, v in tags)
    (tmp_path / "a.tif").write_bytes(mark + struct.pack(f"{order}HI", 42, 224) + lists + planes + directory + bytes(4))
    assert np.array_equal(decode(tmp_path / "a.tif").pixels, levels)


def test_16_bit_white_is_zero_is_not_a_negative(tmp_path):
    Image.fromarray(np.array([[0, 65535]], np.uint16)).save(tmp_path / "a.tif", tiffinfo={262: 0})
    assert decode(tmp_path / "a.tif", mode="L").pixels.tolist() == [[255, 0]]


def test_a_multi_page_tiff_never_loses_pages_silently_wherever_it_is_cut(tmp_path):
    file, page = tmp_path / "a.tif", noise(size=(6, 6))
    page.save(file, save_all=True, append_images=[page, page], compression="tiff_lzw")
    whole = file.read_bytes()
    for length in range(0, len(whole), 3):
        file.write_bytes(whole[:length])
        with suppress(DamagedFile):
            assert len([page.decode() for page in pages_of(file)]) == 3, length


def test_transparency_is_laid_on_white(tmp_path):
    Image.new("RGBA", (8, 8), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    assert decode(tmp_path / "clear.png").pixels.min() == 255


@pytest.mark.parametrize("kept", [0, 0.001, 0.4, 0.7, 0.95])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.tif", {}),
        ("a.tif", {"compression": "tiff_lzw"}),
        ("a.tif", {"save_all": True, "append_images": [noise(1), noise(2)]}),
        ("a.tif", {"save_all": True, "append_images": [noise(1), noise(2)], "compression": "tiff_lzw"}),
        ("a.jpg", {}),
        ("a.jpg", {"progressive": True}),
        ("a.png", {}),
        ("a.jp2", {}),
        ("a.pdf", {"save_all": True, "append_images": [noise(1), noise(2)]}),
    ],
)
def test_a_file_that_is_cut_short_is_refused_by_name(tmp_path, name, options, kept):
    file = tmp_path / name
    noise().save(file, **options)
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * kept)])
    with pytest.raises(DamagedFile, match=rf"^{name} .*Copy it again"):
        for page in pages_of(file):
            page.decode(at_least=60)


def test_a_file_goes_by_its_content_not_its_extension(tmp_path):
    noise().save(tmp_path / "really-a.tif", "PNG")
    assert decode(tmp_path / "really-a.tif").width == 200


def test_a_missing_file_is_not_called_damaged(tmp_path):
    with pytest.raises(Unavailable, match="No such file"):
        decode(tmp_path / "gone.tif")
