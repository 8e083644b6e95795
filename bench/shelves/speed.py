"""CPU seconds a photo on one thread, decoding included, beside RapidOCR reading the same photo.

python -m bench.shelves.speed
"""

from statistics import mean

from bench.common import cpu_timed
from bench.shelves.common import engine, report, truth
from folioline.analysis.shelves.photos import analyse_photo, place_photo
from folioline.core.images import decode
from folioline.models.shelves.grader import Grader


def main():
    from rapidocr import RapidOCR  # after folioline.models, which turns usage reports off

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    rapid, grader = RapidOCR(params={**threads, "Global.log_level": "error"}), Grader()
    works = {
        "find and grade": lambda photo: analyse_photo(decode(photo).pixels, grader, None),
        "with reading": lambda photo: place_photo(analyse_photo(decode(photo).pixels, grader, engine()), None, None),
        "RapidOCR": lambda photo: rapid(str(photo)),
    }
    photos = [photo for photo, labels in truth().items() if labels]
    for work in works.values():
        work(photos[0])
    times = {name: [] for name in works}
    for photo in photos:  # in turns, so that a busy spell slows all alike
        for name, work in works.items():
            times[name].append(cpu_timed(work, photo)[0])
    for name, taken in times.items():
        report(name, {"mean": mean(taken), "slowest": max(taken)})
    report("RapidOCR over ours", {"ratio": sum(times["RapidOCR"]) / sum(times["with reading"])})


if __name__ == "__main__":
    main()
