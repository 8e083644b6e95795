"""One photo through the real models."""

from dataclasses import replace
from random import Random

import cv2
import numpy as np
import pytest
import zxingcpp
from PIL import Image

from folioline.analysis.shelves.photos import analyse_photo, calibrated, measure_spots
from folioline.analysis.shelves.training.truth import paired, read_truth
from folioline.analysis.text import engine_for
from folioline.core.call_numbers import compact
from folioline.core.geometry import Box
from folioline.core.images import decode
from folioline.demo.shelves.camera import lamp, photograph
from folioline.demo.shelves.frames import VOLUMES
from folioline.demo.shelves.stack import PLAIN, Volume, draw_stack
from folioline.models.shelves.finder import Spot
from folioline.models.shelves.grader import Grader, Sample
from folioline.models.shelves.paper import GRADING_HEIGHT, separate

FRESH = [replace(volume, age="none") for volume in VOLUMES[:6]]


def photo(volumes, warmth=0.0, style=PLAIN):
    return photograph(Random(0), draw_stack(volumes, style)[0], lamp(warmth, brightness=0.9))


def graded(pixels, **options):
    return analyse_photo(pixels, Grader(), None, **options)


@pytest.mark.parametrize("warmth", [-0.1, 0.35])
def test_the_lamp_does_not_change_the_grades(warmth):
    assert [label.age for label in graded(photo(VOLUMES[:6], warmth))] == [volume.age for volume in VOLUMES[:6]]


def test_a_shelf_on_which_every_label_is_brown_is_severe():
    assert [label.age for label in graded(photo([replace(v, age="severe") for v in FRESH]))] == ["severe"] * 6


def test_a_calibrated_camera_sees_ageing_where_the_scene_has_no_white():
    camera = calibrated("robot", [photo(FRESH, 0.2)])
    all_brown = photo(FRESH, 0.5)  # as if labels, spines and shelf had all yellowed
    assert {label.age for label in graded(all_brown, light=np.array([camera.yellowness, camera.redness]))} == {"severe"}


@pytest.mark.parametrize(
    ("obstacle", "spoil"),
    [
        ("glare", lambda part: cv2.convertScaleAbs(part, alpha=1.0, beta=140)),
        ("darkness", lambda part: part // 5),
        ("blur", lambda part: cv2.GaussianBlur(part, (0, 0), 7)),
        ("coloured stock", lambda part: (part * (0.65, 0.9, 1.0)).astype(np.uint8)),
    ],
)
def test_what_hides_the_colour_gives_unknown(obstacle, spoil):
    pixels, box = photo(FRESH), draw_stack(FRESH)[1][2].box
    area = box.grown(0 if obstacle == "coloured stock" else 8).slices
    pixels[area] = spoil(pixels[area])
    (label,) = paired([box], graded(pixels))
    assert (label.age, label.obstacle, label.defects) == ("unknown", obstacle, ())


def test_a_grey_photo_is_not_graded():
    grey = np.repeat(photo(VOLUMES[:6])[..., 1:2], 3, axis=2)
    assert [(label.age, label.obstacle) for label in graded(grey)] == [("unknown", "grey photo")] * 6


def test_torn_faded_and_missing_labels_are_told_apart():
    volumes = [FRESH[0], replace(FRESH[1], torn=True), FRESH[2], replace(FRESH[3], faded=True), Volume(()), *FRESH[4:]]
    assert [label.defects for label in graded(photo(volumes))] == [(), ("torn",), (), ("faded",), ("no label",), (), ()]


def test_paper_is_told_from_print_and_border():
    label = np.full((GRADING_HEIGHT, 60, 3), 230, np.uint8)
    label[10:14], label[30:33, 20:40] = (220, 40, 40), 20
    surface = separate(label)
    assert set(map(tuple, surface.pixels[surface.paper])) == {(230, 230, 230)}
    assert set(map(tuple, surface.pixels[surface.ink])) == {(20, 20, 20)}


def test_one_confirmed_sample_changes_the_grade_of_its_like():
    label = graded(photo(VOLUMES[:6]))[3]
    assert (label.age, Grader([Sample(label.features, "none")]).graded(label).age) == ("slight", "none")


@pytest.mark.parametrize("turns", [1, 3])
def test_sideways_labels_on_leaning_books_are_read(settings, turns):
    pixels = photo(FRESH[:4], style=replace(PLAIN, turns=turns, border="frame"))
    leaning = np.asarray(Image.fromarray(pixels).rotate(9, Image.Resampling.BICUBIC, expand=True))
    read = [compact(label.text) for label in analyse_photo(leaning, Grader(), engine_for(settings))]
    assert read == [compact(" ".join(volume.lines)) for volume in FRESH[:4]]


def test_real_labels_whose_hangul_is_passed_over_are_not_sure(data, settings):
    pixels = decode(data / "shelves/photos/kr_pub_17.jpg").pixels
    labels = analyse_photo(pixels, Grader(), engine_for(settings))
    confidences = [label.confidence for label in labels if label.text == "166.8 875"]
    assert confidences and max(confidences) <= 0.5


def test_several_shelves_come_top_down_and_left_to_right():
    shelves = [photo(VOLUMES[start : start + 12])[:, :1500] for start in (0, 1, 2)]
    labels = graded(np.vstack(shelves))
    assert labels == sorted(labels, key=lambda label: (label.row, label.box.x))
    assert {(label.row, label.box.y // len(shelves[0]) + 1) for label in labels} == {(1, 1), (2, 2), (3, 3)}
    assert len(labels) >= 27


@pytest.mark.parametrize("shape", [(1, 1), (3, 4000), (600, 800)])
def test_a_photo_of_nothing_has_no_labels(shape):
    assert graded(np.full((*shape, 3), 200, np.uint8)) == []


def test_fresh_labels_under_real_warm_light_are_found_and_not_flagged(data):
    truth = read_truth(data / "shelves")
    for name in ("cn_box_11.jpg", "kr_pub_01.jpg"):
        path = data / "shelves" / "photos" / name
        found = paired([label.box for label in truth[path] if label.age == "none"], graded(decode(path).pixels))
        assert sum(bool(label) and label.age != "severe" for label in found) >= 0.9 * len(found) > 0


def test_the_command_reads_matches_and_goes_on_after_a_bad_file(folioline, tmp_path):
    Image.fromarray(photo(VOLUMES[3:9])).save(tmp_path / "a.jpg", quality=92)
    (tmp_path / "bad.jpg").write_bytes(b"no")
    (tmp_path / "items.csv").write_text("Call number,Title\nPR4034 .P7 1995,Pride and prejudice\n")
    arguments = tmp_path / "bad.jpg", tmp_path / "a.jpg", "--catalogue", tmp_path / "items.csv"
    bad, good = folioline.json("shelf", *arguments, check=False)
    assert "bad.jpg" in bad["error"]
    assert [label["age"] for label in good["labels"]] == [volume.age for volume in VOLUMES[3:9]]
    misplaced = [(label["text"], label["title"]) for label in good["labels"] if label["misplaced"]]
    assert misplaced == [("PR4034 .P7 1995", "Pride and prejudice")]


def test_a_camera_is_refused_until_it_is_calibrated(folioline, tmp_path):
    Image.fromarray(photo(FRESH, 0.3)).save(path := tmp_path / "new.jpg", quality=92)
    assert "not calibrated" in folioline("shelf", path, "--camera", "robot", check=False).stderr
    assert "6 labels" in folioline("shelves", "calibrate", "robot", path).stdout
    (result,) = folioline.json("shelf", path, "--camera", "robot")
    assert {label["age"] for label in result["labels"]} == {"none"}


def test_a_shelf_on_which_all_print_has_faded_is_flagged():
    labels = graded(photo([replace(volume, faded=True) for volume in FRESH]))
    assert [(label.defects, label.age != "none") for label in labels] == [(("faded",), True)] * 6


def test_two_labels_that_were_found_as_one_are_parted(data):
    path = data / "shelves/photos/cn_red_11.jpg"
    one, other = sorted(label.box for label in read_truth(data / "shelves")[path])[10:12]
    both = Box.from_edges(one.x, min(one.y, other.y), other.right, one.y + one.height)
    parts = [each.spot.box for each in measure_spots(decode(path).pixels, [[Spot(both, 1.0)]])]
    assert [part.overlap(true) > 0.6 for part, true in zip(parts, (one, other), strict=True)] == [True, True]


def test_a_barcode_on_a_spine_goes_to_its_book():
    pixels, box = photo(FRESH), draw_stack(FRESH)[1][2].box
    code = np.rot90(zxingcpp.create_barcode("A39871004B", zxingcpp.BarcodeFormat.Codabar).to_image(scale=2))[:, :60]
    pixels[box.y - 20 - len(code) : box.y - 20, box.x + 30 : box.x + 90] = code[..., None]
    assert [label.barcode for label in graded(pixels)] == ["", "", "39871004", "", "", ""]
