"""The schedules of the shipped weights, over the code that `folioline train label-…` runs."""

from pathlib import Path
from tempfile import TemporaryDirectory

from folioline.analysis.shelves.training.finder import train_finder
from folioline.analysis.shelves.training.grades import write_samples
from folioline.analysis.shelves.training.lines import train_lines
from folioline.analysis.shelves.training.truth import library_of, read_truth
from folioline.models.shelves import finder, grader, lines

from ..schedule import Schedule, run
from . import MORE_GRADES, MORE_LABELS

FONT_NAMES = (
    "Liberation*-Regular.ttf",
    "Liberation*-Bold.ttf",
    "DejaVuSans.ttf",
    "DejaVuSansMono.ttf",
    "DejaVuSerif-Bold.ttf",
    "DejaVuSansCondensed-Bold.ttf",
    "Noto*CJK-Regular.ttc",
    "Noto*CJK-Bold.ttc",
)
LAST_LIBRARIES = ("kr_pub", "lc_uni", "lc_close")  # their photos join in the last stage


def _faces(schedule: Schedule) -> list[Path | None]:
    return [None, *sorted(file for name in FONT_NAMES for file in schedule.materials.rglob(name))]


def label_finder(schedule: Schedule) -> None:
    """On synthetic shelves alone, then among most of the real photos, then among all."""
    photos, faces = read_truth(schedule.data / "shelves", [MORE_LABELS]), _faces(schedule)
    most = {photo: labels for photo, labels in photos.items() if library_of(photo) not in LAST_LIBRARIES}
    with TemporaryDirectory() as scratch:
        first, second = Path(scratch, "first"), Path(scratch, "second")
        train_finder(first, schedule.steps(2200), {}, faces)
        train_finder(second, schedule.steps(900), most, faces, first)
        train_finder(schedule.target(finder.WEIGHTS), schedule.steps(1300), photos, faces, second)


def label_lines(schedule: Schedule) -> None:
    train_lines(schedule.target(lines.WEIGHTS), schedule.steps(3000), _faces(schedule))


def label_grades(schedule: Schedule) -> None:
    photos = list(read_truth(schedule.data / "shelves").items())
    more = [each for each in read_truth(schedule.data / "shelves", [MORE_GRADES]).items() if each not in photos]
    chosen = dict(photos[: schedule.samples(len(photos), 1)])
    write_samples(schedule.target(grader.SAMPLES), chosen, dict(more[: schedule.samples(len(more), 1)]))


run({"label-finder": label_finder, "label-lines": label_lines, "label-grades": label_grades})
