"""CPU time on one thread: a query against a large catalogue beside VGG16, and a page that has no stamp.

    python -m bench.stamps.speed [REFERENCES...]

The catalogue is the real references among invented ones, in a real store. A query is timed from the decoded crop to
the labelled candidates. VGG16 has random weights, which take as long as trained ones.
"""

import json
import random
import sys
import tempfile
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from statistics import mean

import cv2
import numpy as np
import torch
from sqlalchemy import insert

from bench.common import DATA, cpu_timed
from folioline.analysis.stamps.library import library_of
from folioline.analysis.stamps.lookup import identify
from folioline.core.images import decode
from folioline.core.settings import load_settings
from folioline.migrations import migrate
from folioline.models import runtime
from folioline.models.stamps.embedding import Embedding, to_bytes
from folioline.models.stamps.finding import PAGE_SIDE, find_stamps
from folioline.models.stamps.ink import INK_SIDE, packed, standard_pose, zoom
from folioline.models.stamps.measuring import Outcome, figures
from folioline.store import counters
from folioline.store.stamps.catalogue import CATALOGUE
from folioline.store.stamps.tables import Mark, Reference
from folioline.store.store import Store
from training.stamps.calibration import specimens
from training.stamps.material import face, labelled_pages

SYNTHETIC_FACES = 20_000  # faces; the rest are halves of two of these, since drawing takes longer than all else here
VGG16 = (64, 64, 0, 128, 128, 0, 256, 256, 256, 0, 512, 512, 512, 0, 512, 512, 512, 0)


def vgg16():
    """The convolutions up to the pooling layer that the paper takes its features from."""
    layers, inputs = [], 3
    for width in VGG16:
        layers += [torch.nn.Conv2d(inputs, width, 3, padding=1), torch.nn.ReLU()] if width else [torch.nn.MaxPool2d(2)]
        inputs = width or inputs
    return torch.nn.Sequential(*layers).eval().requires_grad_(False)


def synthetic_inks():
    made, rng = [], random.Random(0)
    for seed in range(10**6, 10**6 + SYNTHETIC_FACES):
        design = cv2.resize(face(seed), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        area = cv2.fillConvexPoly(np.zeros(design.shape, np.float32), cv2.convexHull(cv2.findNonZero(design)), 1)
        made.append(
            cv2.warpAffine(
                design, (zoom(1, (1, 1), (INK_SIDE, INK_SIDE)) @ standard_pose(area))[:2], (INK_SIDE, INK_SIDE)
            )
            // 17
            * 17
        )
        yield made[-1]
    while True:
        left, right = rng.sample(made, 2)
        yield np.hstack([left[:, : INK_SIDE // 2], right[:, INK_SIDE // 2 :]])


def enrol(store, first_id, inks, crops=None):
    """Synthetic references share one crop, which is only read to find that its lettering is another."""
    crops = crops or [store.derived.put_image(np.dstack([255 - inks[0]] * 3))] * len(inks)
    embedding, ids = Embedding(), range(first_id, first_id + len(inks))
    common = {"source": "", "version": embedding.version}
    blank = Mark(label="").model_dump()
    rows = [
        {"mark_id": mark, "crop": crop, "ink": packed(ink), "embedding": to_bytes(numbers), **common}
        for mark, crop, ink, numbers in zip(ids, crops, inks, embedding(inks), strict=True)
    ]
    with store.write() as session:
        session.connection().execute(insert(Mark), [{**blank, "id": mark, "label": str(mark)} for mark in ids])
        session.connection().execute(insert(Reference), rows)
        counters.revise(session, CATALOGUE)


def queries_against(store, references, queries, peers):
    loading, library = cpu_timed(library_of, store)
    times, found = {name: [] for name in ("query", *peers)}, []
    for number, query in enumerate(queries):
        own = [mark for mark, reference in enumerate(references, 1) if reference.family == query.family]
        seconds, result = cpu_timed(identify, store, decode(query.file).pixels)
        times["query"].append(seconds)
        place = next((n for n, candidate in enumerate(result.candidates, 1) if candidate.mark_id in own), None)
        found.append(
            Outcome(query.identity, place, bool(result.accepted), bool(library.identify(query.print, own).accepted))
        )
        for name, peer in peers.items() if number % 30 == 0 else ():
            times[name].append(cpu_timed(peer)[0])
    return {
        "references": len(library.gallery.ids),
        **{f"{name}_ms": round(1000 * mean(seconds[1:]), 1) for name, seconds in times.items()},
        "loading_s": round(loading, 2),
        "matrix_mb": round(library.gallery.embeddings.nbytes / 1e6),
        "database_mb": round(sum(file.stat().st_size for file in store.settings.home.glob("*.db")) / 1e6),
        **asdict(figures(found)),
    }


def clean_pages(least):
    pages = [decode(page.file, at_least=PAGE_SIDE).pixels for page in labelled_pages(DATA / "stamps") if not page.boxes]
    times = [cpu_timed(find_stamps, page, least)[0] for page in pages[:3] + pages][3:]
    return {"clean_pages": len(pages), "mean_s": round(mean(times), 3), "slowest_s": round(max(times), 3)}


def main():
    torch.set_num_threads(1)
    runtime.use_threads(1)
    image, network = np.zeros((1, 3, 224, 224), np.float32), vgg16()
    compiled = runtime.load(runtime.Recipe("bench-vgg16", vgg16, lambda: [image], [image.shape]))
    peers = {"vgg16_torch": lambda: network(torch.from_numpy(image)), "vgg16_openvino": lambda: compiled(image)}
    references, queries = specimens(DATA / "stamps")
    with tempfile.TemporaryDirectory() as home:
        store = Store(load_settings(Path(home)))
        migrate(store)
        print(json.dumps(clean_pages(store.settings.stamps.find)), flush=True)
        crops = [store.derived.put_image(decode(reference.file).pixels) for reference in references]
        enrol(store, 1, [reference.print.ink for reference in references], crops)
        count, more = len(references), synthetic_inks()
        for size in map(int, sys.argv[1:] or (20_000, 200_000)):
            while inks := list(islice(more, min(4096, size - count))):
                enrol(store, count + 1, inks)
                count += len(inks)
            print(json.dumps(queries_against(store, references, queries, peers)), flush=True)


if __name__ == "__main__":
    main()
