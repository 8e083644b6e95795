"""Ages and defects, beside the plain method of Otsu's threshold and five colour features.

python -m bench.shelves.grading
"""

from collections import Counter
from random import Random

import cv2
import numpy as np

from bench.shelves.common import SHELVES, age_figures, pairs, report
from folioline.analysis.shelves.photos import analyse_photo
from folioline.analysis.shelves.training.grades import photo_samples, synthetic_samples
from folioline.analysis.shelves.training.truth import library_of, paired, read_truth
from folioline.core.images import decode
from folioline.core.results.shelves import GRADES
from folioline.demo.shelves.camera import any_lamp, photograph
from folioline.demo.shelves.stack import Volume, any_aged_shelf, any_legible_style, any_volumes, draw_stack
from folioline.models.shelves.grader import Grader
from training.shelves import MORE_GRADES

UNSEEN_SEEDS = range(1000, 1040)  # the shipped samples come from the first few
PLAIN_WIDTHS = (0.1, 0.2, 0.3, 0.5, 1.0)  # in deviations; the plain method is reported at the best of these


def plain_features(crop):
    """Mean, median and variance of blue, and mean and median of HSI saturation, over what Otsu's threshold keeps."""
    _, mask = cv2.threshold(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), 0, 1, cv2.THRESH_OTSU)
    paper = crop[cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((5, 5))) > 0].astype(float)
    blue, saturation = paper[:, 2], 1 - paper.min(1) / (paper.mean(1) + 1e-6)
    return blue.mean(), np.median(blue), blue.var(), saturation.mean(), np.median(saturation)


def plain_method(labels):
    """Each label is graded by those of the other photos. `labels` are (photo, grade, crop at the true box)."""
    photo, grade = (np.array([label[field] for label in labels]) for field in (0, 1))
    features = np.array([plain_features(crop) for *_, crop in labels])
    distances = (((features[:, None] - features) / features.std(0)) ** 2).sum(-1)
    distances[photo[:, None] == photo] = np.inf
    distances -= distances.min(1, keepdims=True)

    def figures(width):
        kernels = np.exp(-distances / (2 * width**2))
        given = np.array([kernels[:, grade == each].mean(1) for each in GRADES]).argmax(0)
        return age_figures([(true, GRADES[best]) for true, best in zip(grade, given, strict=True)])

    return max(map(figures, PLAIN_WIDTHS), key=lambda found: found["age_balanced"])


def left_out(found, samples, group, synthetic):
    """The figures of each photo's labels, graded without the samples of its group."""
    grades = []
    for photo, own in found.items():
        others = [sample for other, theirs in samples.items() if group(other) != group(photo) for sample in theirs]
        grader = Grader(shipped=[*synthetic, *others])
        grades += [(true.age, grader.graded(label).age if label else "missed") for true, label in own]
    return age_figures(grades)


def real():
    scored = read_truth(SHELVES)
    found, samples, crops = {"scored": {}, "further": {}}, {}, []
    for path, labels in read_truth(SHELVES, [MORE_GRADES]).items():
        if labels:
            pixels, kind = decode(path).pixels, "scored" if path in scored else "further"
            found[kind][path] = pairs(labels, [each for each in analyse_photo(pixels, Grader(), None) if not each.bare])
            samples[path] = photo_samples(path, labels, faded_only=kind == "further")
            crops += [(path, each.age, pixels[each.box.slices]) for each in labels if each.age and kind == "scored"]
    synthetic = list(synthetic_samples())
    groups = {"photo": lambda photo: photo, "library": lambda photo: library_of(photo).replace("us_fic", "us_ddc")}
    for kind, own in found.items():
        for name, group in groups.items():
            report(f"{kind} photos, each {name} left out", left_out(own, samples, group, synthetic))
        labels = [pair for pairs_of_photo in own.values() for pair in pairs_of_photo]
        marks = [("faded" in true.note, bool(label and "faded" in label.defects)) for true, label in labels]
        report(f"{kind} photos, faded (noted, flagged)", Counter(marks))
        report(f"{kind} photos, torn", {"flagged": sum("torn" in label.defects for _, label in labels if label)})
    report("scored photos, plain method on the true boxes", plain_method(crops))


def synthetic():
    grades, crops = [], []
    for seed in UNSEEN_SEEDS:
        pixels, truths, volumes = any_aged_shelf(Random(seed))
        labels = paired([truth.box for truth in truths], analyse_photo(pixels, Grader(), None))
        for truth, volume, label in zip(truths, volumes, labels, strict=True):
            grades.append((volume.age, label.age if label else "missed"))
            crops.append((seed, volume.age, pixels[truth.box.slices].copy()))
    report(f"synthetic, {len(grades)} labels", age_figures(grades))
    report("synthetic, plain method on the true boxes", plain_method(crops))


def defects():
    counts = {"torn": Counter(), "faded": Counter(), "no label": Counter()}
    for random in map(Random, UNSEEN_SEEDS[:30]):
        volumes, kinds = any_volumes(random, "lc", 11), random.sample([*counts, *[None] * 8], 11)
        volumes = [
            Volume(() if kind == "no label" else v.lines, torn=kind == "torn", faded=kind == "faded", seed=v.seed)
            for v, kind in zip(volumes, kinds, strict=True)
        ]
        scene, truths = draw_stack(volumes, any_legible_style(random))
        labels = analyse_photo(photograph(random, scene, any_lamp(random)), Grader(), None)
        for kind, label in zip(kinds, paired([truth.box for truth in truths], labels), strict=True):
            for defect, count in counts.items():
                count[kind == defect, bool(label and defect in label.defects)] += 1
    for defect, count in counts.items():
        found, alarms = (count[true, True] / (count[true, True] + count[true, False]) for true in (True, False))
        report(f"synthetic, {defect}", {"found": found, "others_flagged": alarms})


if __name__ == "__main__":
    real()
    synthetic()
    defects()
