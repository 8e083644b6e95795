import numpy as np
import pytest
from PIL import Image

from folioline.analysis.stamps import lookup
from folioline.analysis.stamps.importing import import_catalogue
from folioline.core.geometry import Box
from folioline.core.images import PageFile
from folioline.demo.stamps.book import BOOK, HARBOUR, PAGES, draw_crop, draw_page, write_catalogue, write_demo
from folioline.models.stamps.finding import find_stamps
from training.stamps.collection import FOLDS, collection
from training.stamps.material import labelled_pages


def test_the_demo_book_is_searched_and_matched_by_the_commands(folioline, tmp_path):
    table = write_demo(tmp_path, tmp_path / "catalogue")
    pages = sorted((tmp_path / BOOK).iterdir())
    assert "Pictures added: 12" in folioline("stamps", "import", table).stdout
    for number, result in enumerate(folioline.json("stamps", "find", *pages), 1):
        placed_stamps = PAGES[number - 1]
        assert [stamp["accepted"] for stamp in result["stamps"]] == [one.stamp.label or None for one in placed_stamps]
        for stamp, box in zip(result["stamps"], draw_page(placed_stamps, number)[1], strict=True):
            assert box.overlap(Box(*stamp["box"])) > 0.6
            assert len({candidate["label"] for candidate in stamp["candidates"]}) == 10


def test_matching_works_on_an_empty_catalogue_and_goes_on_after_a_bad_file(folioline, tmp_path):
    (tmp_path / "bad.png").write_text("no picture")
    Image.fromarray(draw_crop(HARBOUR)).save(tmp_path / "good.png")
    bad, good = folioline.json("stamps", "match", tmp_path / "bad.png", tmp_path / "good.png", check=False)
    assert "bad.png" in bad["error"]
    assert (good["candidates"], good["accepted"], good["verdict"]) == ([], None, "unknown")


def test_boxes_on_a_large_master_are_in_its_own_pixels(store, tmp_path):
    import_catalogue(store, write_catalogue(tmp_path / "catalogue", (HARBOUR,)))
    pixels, (box,) = draw_page(PAGES[0][:1])
    Image.fromarray(pixels).resize((3000, 4200)).save(tmp_path / "large.jpg")
    (stamp,) = lookup.stamps_on(store, PageFile(tmp_path / "large.jpg"))
    assert stamp.box.overlap(box.scaled(3)) > 0.6
    assert stamp.identification.accepted == HARBOUR.label


@pytest.mark.parametrize(("shape", "shade"), [((1, 1), 255), ((3, 5000), 200), ((1400, 1000), 255), ((1400, 1000), 0)])
def test_blank_and_odd_pages_have_no_stamps(shape, shade):
    assert find_stamps(np.full((*shape, 3), shade, np.uint8), 0.5) == []


def test_real_stamps_are_found_and_initials_and_woodcuts_are_not(data):
    pages = labelled_pages(data / "stamps")[::4]
    found = [[sighting.box for sighting in find_stamps(page.pixels, 0.5)] for page in pages]
    hits = [
        any(t.overlap(box) >= 0.3 for box in own) for page, own in zip(pages, found, strict=True) for t in page.boxes
    ]
    assert np.mean(hits) >= 0.9
    assert sum(hits) >= 0.9 * sum(map(len, found))
    assert sum(bool(own) for page, own in zip(pages, found, strict=True) if not page.boxes) <= 1


def test_no_stamp_is_on_both_sides_of_a_fold(data):
    for fold in range(FOLDS):
        material = collection(data, fold)
        unseen = {identity for page in material.held_out for identity in page.identities} - {""}
        assert unseen.isdisjoint(identity for page in material.pages for identity in page.identities)
        assert not [crop for crop in material.crops if crop.stem.rpartition("_")[0] in unseen]
