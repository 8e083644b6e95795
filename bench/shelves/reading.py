"""Call numbers read exactly, alone and with a catalogue, and misplaced books on synthetic shelves.

python -m bench.shelves.reading
"""

import re
from collections import Counter
from random import Random
from string import ascii_uppercase, digits
from tempfile import TemporaryDirectory

from bench.shelves.common import engine, pairs, photos, report, store_in, truth
from folioline.analysis.shelves.catalogue import catalogue_of as stored_catalogue
from folioline.analysis.shelves.catalogue import import_holdings
from folioline.analysis.shelves.photos import analyse_photo, place_photo
from folioline.analysis.shelves.training.truth import library_of, paired
from folioline.core.call_numbers import compact, guess_scheme, shelf_key
from folioline.core.results.shelves import Holding
from folioline.demo.shelves.camera import any_lamp, photograph
from folioline.demo.shelves.numbers import SCHEMES
from folioline.demo.shelves.stack import any_legible_style, any_volumes, draw_stack
from folioline.models.shelves import placing
from folioline.models.shelves.grader import Grader

CATALOGUE = 10_000
SYNTHETIC_SHELVES = 30
BOOKS = 16


def similar(random, number):
    """Another book of the same class: after its start, half the letters and digits change. A year stays a year."""
    number, year = re.fullmatch(r"(.*?)( (?:19|20)\d\d)?", number).groups()
    kept = random.randrange(2, len(number))

    def changed(found):
        letters = digits if found[0].isdigit() else ascii_uppercase
        return random.choice(letters.lower() if found[0].islower() else letters) if random.random() < 0.5 else found[0]

    other = number[:kept] + re.sub(r"[A-Za-z\d]", changed, number[kept:])
    return other + (f" {random.randint(1980, 2020)}" if year and other != number else year or "")


def catalogue_of(store, library, size):
    """The library's true call numbers among `size` made from them, many of which differ by one character."""
    true = [t.text for photo, labels in truth().items() if library_of(photo) == library for t in labels if t.text]
    random, numbers = Random(library), {compact(number): number for number in true}
    size, pool = len(numbers) + size, list(true)
    while len(numbers) < size:
        other = similar(random, random.choice(random.choice([true, pool])))
        pool.append(numbers.setdefault(compact(other), other))
    import_holdings(store, "all", list(map(Holding, numbers.values())))
    return stored_catalogue(store, guess_scheme(true))


def real(store, read):
    """`read` holds each photo's labels as found and read."""
    counts, catalogues = Counter(), {}
    for path, labels in read.items():
        scored = [(t, found) for t, found in pairs(truth()[path], labels) if t.text and t.text.isascii()]
        if not scored:
            continue
        if (library := library_of(path)) not in catalogues:
            catalogues[library] = catalogue_of(store, library, CATALOGUE)
        alone, matched = (
            dict(zip(labels, place_photo(labels, None, catalogue), strict=True))
            for catalogue in (None, catalogues[library].near(labels))
        )
        for true, label in scored:
            counts["labels"] += 1
            for name, verdict in (("alone", alone.get(label)), ("with a catalogue", matched.get(label))):
                right = bool(verdict) and compact(verdict.call_number) == compact(true.text)
                counts[name] += right
                counts[name, "sure", right] += bool(verdict and verdict.sure)
                counts[name, "accused"] += bool(verdict and verdict.misplaced)
    for name in ("alone", "with a catalogue"):
        sure = {"sure_and_right": counts[name, "sure", True], "sure_and_wrong": counts[name, "sure", False]}
        figures = {"read_exact": counts[name] / counts["labels"], **sure, "called_misplaced": counts[name, "accused"]}
        report(f"real, {counts['labels']} labels, {name}", figures)


def moved_on_real_shelves(read):
    """Each book in turn is moved to the far end of its row, if that takes it past three other call numbers."""
    counts = Counter()
    for path, labels in read.items():
        true = {found: t.text for t, found in pairs(truth()[path], labels) if found and t.text and t.text.isascii()}
        for at, label in enumerate(labels):
            rest = [other for other in labels if other.row == label.row and other is not label]
            to_front = 2 * at > len(labels)
            passed = {true.get(other) for other in rest if (labels.index(other) < at) == to_front}
            if label in true and len(passed - {None, true[label]}) >= 3:
                verdict = placing.place([label, *rest] if to_front else [*rest, label])[0 if to_front else -1]
                counts.update(moved=1, found=verdict.misplaced, surely_read=verdict.sure)
    report("real, books moved, no catalogue", counts)


def shuffled_shelf(random, scheme):
    """Two books are moved, each past at least three others: were it one, either could be blamed."""
    volumes = any_volumes(random, scheme, BOOKS)
    keys = [shelf_key(" ".join(volume.lines), scheme) for volume in volumes]
    while True:
        moved = random.sample(range(BOOKS), 2)
        order = [place for place in range(BOOKS) if place not in moved]
        for place in moved:
            order.insert(random.randrange(len(order) + 1), place)
        stayed = [(at, keys[place]) for at, place in enumerate(order) if place not in moved]
        passed = [sum(key != keys[m] and (at < order.index(m)) == (key > keys[m]) for at, key in stayed) for m in moved]
        if min(passed) >= 3:
            return [volumes[place] for place in order], [place in moved for place in order]


def synthetic():
    counts = Counter()
    for random in map(Random, range(SYNTHETIC_SHELVES)):
        volumes, moved = shuffled_shelf(random, random.choice(SCHEMES))
        scene, truths = draw_stack(volumes, any_legible_style(random))
        labels = analyse_photo(photograph(random, scene, any_lamp(random)), Grader(), engine())
        verdicts = dict(zip(labels, place_photo(labels, None, None), strict=True))
        for is_moved, label in zip(moved, paired([each.box for each in truths], labels), strict=True):
            counts[is_moved, bool(label and verdicts[label].misplaced)] += 1
    found, accused = (counts[true, True] / (counts[true, True] + counts[true, False]) for true in (True, False))
    report(f"synthetic, {counts.total()} books, no catalogue", {"misplaced_found": found, "others_accused": accused})


if __name__ == "__main__":
    analysed = {path: analyse_photo(pixels, Grader(), engine()) for path, pixels, _ in photos()}
    with TemporaryDirectory() as home:
        real(store_in(home), analysed)
    moved_on_real_shelves(analysed)
    synthetic()
