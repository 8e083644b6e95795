import random

import cv2
import numpy as np
import pytest
from PIL import Image

from folioline.analysis.stamps import adaptation, lookup
from folioline.analysis.stamps.evaluation import evaluate_catalogue
from folioline.analysis.stamps.importing import import_catalogue
from folioline.analysis.stamps.library import library_of
from folioline.analysis.stamps.overlay import overlay
from folioline.core.errors import BadInput
from folioline.core.settings.stamps import StampSettings
from folioline.core.stamp_printing import BLACK, BLUE, RED, VIOLET, inked, posed, press, scribble
from folioline.demo.stamps.book import (
    ABBEY,
    CATALOGUED,
    GIFT,
    HARBOUR,
    PINE,
    UNKNOWN,
    SampleStamp,
    draw_crop,
    write_catalogue,
)
from folioline.models.stamps.crops import without_filled_corners
from folioline.models.stamps.embedding import Embedding
from folioline.models.stamps.gallery import Gallery, StampPrint
from folioline.models.stamps.matching import rank
from training.stamps.calibration import specimens

ACCEPT = StampSettings().accept


@pytest.fixture(scope="module")
def gallery():
    return Gallery.of([StampPrint.of(draw_crop(stamp), Embedding()) for stamp in CATALOGUED], range(len(CATALOGUED)))


@pytest.fixture
def catalogued(store, tmp_path):
    import_catalogue(store, write_catalogue(tmp_path / "catalogue"))
    return store


def best(crop, gallery):
    match = rank(StampPrint.of(crop, Embedding()), gallery)[0]
    return CATALOGUED[match.mark], match.score


@pytest.mark.parametrize("stamp", [HARBOUR, GIFT, ABBEY, PINE], ids=lambda stamp: stamp.kind)
@pytest.mark.parametrize(
    ("degrees", "colour", "side", "wear"), [(37, BLACK, 300, 0.3), (180, BLUE, 90, 0.2), (263, VIOLET, 160, 0.4)]
)
def test_a_stamp_is_accepted_at_any_angle_size_colour_and_inking(gallery, stamp, degrees, colour, side, wear):
    found, score = best(draw_crop(stamp, degrees, colour, side, wear), gallery)
    assert found == stamp
    assert score >= ACCEPT


def test_a_stamp_is_known_under_writing_and_another_stamp(gallery):
    rng, paper = random.Random(1), draw_crop(HARBOUR, 70, RED).astype(np.float32) / 255
    press(paper, posed(inked(rng, UNKNOWN.face(), 0.3), 170, 20), 95, 60, BLUE)
    scribble(rng, paper)
    assert best((255 * paper).astype(np.uint8), gallery)[0] == HARBOUR


SIBLINGS = [("MANUSCRITS", "IMPRIMES"), ("BRANCH 3", "BRANCH 8"), ("1887", "1897")]


def ring(seed, foot):
    return SampleStamp("", "", "ring", seed, (foot, "CITY LIBRARY", "C.L."))


@pytest.mark.parametrize("seed", [HARBOUR.seed, ABBEY.seed])
@pytest.mark.parametrize(("known", "other"), SIBLINGS)
def test_the_same_design_with_another_word_or_digit_goes_to_a_person(seed, known, other):
    gallery = Gallery.of([StampPrint.of(draw_crop(ring(seed, known)), Embedding())], [0])
    (match,) = rank(StampPrint.of(draw_crop(ring(seed, other), 20, BLUE, 170, 0.3), Embedding()), gallery)
    assert StampSettings().ask < match.score < ACCEPT


def test_of_two_siblings_in_the_catalogue_the_lettering_chooses_unless_it_is_hidden():
    family = [ring(HARBOUR.seed, foot) for foot in SIBLINGS[0]]
    gallery = Gallery.of([StampPrint.of(draw_crop(stamp), Embedding()) for stamp in family], [0, 1])
    crop = draw_crop(family[1], 0, BLUE, 170, 0.2)
    match = rank(StampPrint.of(crop, Embedding()), gallery)[0]
    assert (match.mark, match.score >= ACCEPT) == (1, True)
    first, second = (stamp.face() for stamp in family)
    differing = cv2.dilate(cv2.absdiff(first, second), np.ones((9, 9), np.uint8))
    paper = np.full((*first.shape, 3), 0.9, np.float32)
    press(paper, np.where(differing > 0, 0, second).astype(np.float32) / 255, 0, 0, BLUE)
    assert rank(StampPrint.of((255 * paper).astype(np.uint8), Embedding()), gallery)[0].score < ACCEPT


def test_a_picture_that_an_editor_has_turned_loses_its_plain_corners():
    crop = draw_crop(GIFT)
    turned = np.asarray(Image.fromarray(crop).rotate(35, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))
    assert sorted(without_filled_corners(turned).shape) == pytest.approx(sorted(crop.shape), abs=6)
    assert without_filled_corners(crop) is crop


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (300, 300)])
@pytest.mark.parametrize("shade", [0, 255])
def test_a_blank_picture_is_nobodys_stamp(gallery, shape, shade):
    blank = np.full((*shape, 3), shade, np.uint8)
    assert best(blank, gallery)[1] < StampSettings().ask


def test_ten_candidates_have_distinct_labels_however_many_pictures_one_stamp_has():
    prints = [StampPrint.of(draw_crop(stamp), Embedding()) for stamp in CATALOGUED]
    crowded = Gallery.of([prints[0]] * 200 + prints, [0] * 200 + list(range(len(prints))))
    matches = rank(prints[0], crowded)
    assert len({match.mark for match in matches}) == len(matches) == 10
    assert matches[0].mark == 0


def test_one_picture_under_two_labels_goes_to_a_person():
    twice = StampPrint.of(draw_crop(HARBOUR), Embedding())
    scores = [
        match.score
        for match in rank(StampPrint.of(draw_crop(HARBOUR, 30), Embedding()), Gallery.of([twice] * 2, [1, 2]))
    ]
    assert scores == pytest.approx([0.5, 0.5], abs=0.03)


def test_the_overlay_lays_a_turned_impression_on_its_reference(catalogued):
    crop = draw_crop(ABBEY, 115, RED, 130)
    candidates = lookup.identify(catalogued, crop).candidates

    def agreement(candidate):
        laid = overlay(catalogued, crop, candidate.reference_id)
        middles = [picture[90:-90, 90:-90, 1].ravel() for picture in (laid.impression, laid.reference)]
        return np.corrcoef(middles)[0, 1], (laid.both.max(2) < 110).mean()

    right, wrong = agreement(candidates[0]), agreement(candidates[1])
    assert right[0] > 0.8 > 0.6 > wrong[0]
    assert right[1] > wrong[1]


def test_training_adapts_the_embedding_and_can_be_taken_back(catalogued):
    shipped = library_of(catalogued).embedding.version
    done = adaptation.adapt(catalogued, 15, who="ann")
    assert done.kept
    assert done.after < done.before
    assert library_of(catalogued).embedding.version != shipped
    assert lookup.identify(catalogued, draw_crop(PINE, 200)).accepted == PINE.label
    assert evaluate_catalogue(catalogued)["distorted copies"].top1 >= 0.9
    adaptation.reset(catalogued, who="ann")
    assert library_of(catalogued).embedding.version == shipped


def test_an_empty_catalogue_cannot_be_trained_on_or_measured(store):
    with pytest.raises(BadInput, match="at least 8"):
        adaptation.adapt(store, 1, who="ann")
    with pytest.raises(BadInput, match="empty"):
        evaluate_catalogue(store)


def test_real_stamps_are_identified_from_one_reference_each(data):
    references, queries = specimens(data / "stamps")
    gallery = Gallery.of([reference.print for reference in references], range(len(references)))
    firsts = [(rank(query.print, gallery)[0], query) for query in queries]
    right = np.array([references[match.mark].family == query.family for match, query in firsts])
    accepted = np.array([match.score >= ACCEPT for match, _ in firsts])
    assert right.mean() >= 0.9
    assert accepted.mean() >= 0.6
    assert right[accepted].mean() >= 0.99
