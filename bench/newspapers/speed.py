"""Pages per second beside Norway's recipe, on one thread by CPU time; and the cost of a very long bundle.

    python -m bench.newspapers.speed [recipe|scale]

Ours is the whole of `split` on a bundle, with decoding, reading and checking, after a warm-up. Classifying is the
page network alone, with its decoding.
"""

import json
import resource
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

from bench.common import DATA, cpu_timed
from folioline.analysis.newspapers.folders import split_folder
from folioline.analysis.newspapers.pictures import BundlePictures
from folioline.core.images import PageFile, decode
from folioline.core.settings import load_settings
from folioline.migrations import migrate
from folioline.models import runtime
from folioline.models.newspapers.evidence import evidence_of
from folioline.models.newspapers.views import DECODE_SIZE
from folioline.store.store import Store

MASTERS = sorted((DATA / "masters").glob("*.jp2"))


def norways_recipe():
    """A full decode, then ViT-B/16 at 384 px on the page and on its top. Its speed does not depend on the weights."""
    import torch
    from transformers import ViTConfig, ViTForImageClassification

    torch.set_num_threads(1)
    model = ViTForImageClassification(ViTConfig(image_size=384, num_labels=3)).eval()

    def classify(file):
        page = Image.open(file).convert("RGB")
        for view in (page, page.crop((0, 0, page.width, page.height // 4))):
            pixels = np.asarray(view.resize((384, 384), Image.Resampling.BILINEAR), np.float32) / 127.5 - 1
            with torch.inference_mode():
                model(torch.from_numpy(pixels).permute(2, 0, 1)[None])

    return classify


def classify_pages(files):
    return [evidence_of(decode(file, at_least=DECODE_SIZE).pixels) for file in files]


def bundle(folder, files):
    folder.mkdir()
    for number, file in enumerate(files):
        (folder / f"{number:05}{file.suffix}").symlink_to(file)
    return folder


def small_bundles(scratch):
    """The first four issues of each title that has them."""
    titles = [sorted(title.iterdir()) for title in sorted((DATA / "newspapers").iterdir()) if title.is_dir()]
    runs = [[page for issue in issues[:4] for page in sorted(issue.iterdir())] for issues in titles if len(issues) > 3]
    return [bundle(scratch / run[0].parts[-3], run) for run in runs]


def as_tiffs(scratch):
    """The masters, uncompressed."""
    files = []
    for master in MASTERS:
        with Image.open(master) as image:
            files.append(scratch / f"{master.stem}.tif")
            image.save(files[-1])
    return files


def beside_recipe(store, scratch):
    classify = norways_recipe()
    kinds = {
        **{f"{folder.name}, 640 px": [folder] for folder in small_bundles(scratch)},
        "JPEG 2000 masters": [bundle(scratch / "jp2", MASTERS * 4)],
        "TIFF masters": [bundle(scratch / "tiff", as_tiffs(scratch) * 4)],
    }
    first = min((scratch / "viper").iterdir())
    classify(first)
    BundlePictures.of_files(store.settings, None, [PageFile(first)]).heading(0)
    BundlePictures.of_files(store.settings, None, [PageFile(first)]).close_heading(0)
    for kind, bundles in kinds.items():
        ours, theirs, pages = 0, [], 0
        for folder in bundles:
            files = sorted(folder.iterdir())
            ours, pages = ours + cpu_timed(split_folder, store, folder)[0], pages + len(files)
            theirs += [cpu_timed(classify, file)[0] for file in files[: 1 if "640" in kind else len(MASTERS)]]
        ours, theirs = ours / pages, np.mean(theirs)
        yield {
            "input": kind,
            "pages": pages,
            "classifying_ms": round(1000 * cpu_timed(classify_pages, files[:6])[0] / 6),
            "ms": round(1000 * ours),
            "recipe_ms": round(1000 * theirs),
            "times": round(theirs / ours, 1),
        }


def at_scale(store, scratch):
    pages = sorted((DATA / "newspapers/viper").glob("*/*.jpg"))
    for count in (400, 4000):
        taken, _ = cpu_timed(split_folder, store, bundle(scratch / str(count), islice(cycle(pages), count)))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        yield {"pages": count, "seconds": round(taken, 1), "peak_mb": peak}


def main():
    runtime.use_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(load_settings(Path(scratch)))
        migrate(store)
        split_folder(store, DATA / "newspapers/topaz-times/sample")
        for figures in {"recipe": beside_recipe, "scale": at_scale}[(*sys.argv[1:], "recipe")[0]](store, Path(scratch)):
            print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
