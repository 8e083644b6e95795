"""Commands that reproduce the label models' weights."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import BadInput
from .groups import train
from .output import progress, say

if TYPE_CHECKING:
    from ..demo.shelves.lettering import Face

Out = Annotated[Path, typer.Argument(help="The file to write.", dir_okay=False)]
TrainingSteps = Annotated[int, typer.Option(min=1)]
FontFiles = Annotated[
    list[Path] | None,
    typer.Option("--font", exists=True, help="A font, or a folder of them, for the synthetic shelves."),
]
LABELLED = "A folder with photos/ and labels.csv (file, x, y, w, h, age)."


@train.command("label-finder")
def label_finder(
    out: Out,
    data: Annotated[Path | None, typer.Option(help=f"{LABELLED} Default: synthetic shelves alone.")] = None,
    more: Annotated[list[Path] | None, typer.Option(help="Another table like labels.csv.")] = None,
    leave_out: Annotated[list[str] | None, typer.Option(help="A library, as in <library>_<number>.jpg.")] = None,
    start: Annotated[Path | None, typer.Option(exists=True, help="Weights to go on from. Default: ImageNet's.")] = None,
    steps: TrainingSteps = 2200,
    fonts: FontFiles = None,
) -> None:
    """Train the network that finds labels on shelf photos."""
    from ..analysis.shelves.training.finder import train_finder
    from ..analysis.shelves.training.truth import library_of, read_truth

    labelled = read_truth(data, more or ()) if data else {}
    photos = {photo: labels for photo, labels in labelled.items() if library_of(photo) not in (leave_out or ())}
    with _training(out, steps) as report:
        train_finder(out, steps, photos, _faces(fonts), start, report)


@train.command("label-lines")
def label_lines(out: Out, steps: TrainingSteps = 3000, fonts: FontFiles = None) -> None:
    """Train the network that finds the lines of print on a label."""
    from ..analysis.shelves.training.lines import train_lines

    with _training(out, steps) as report:
        train_lines(out, steps, _faces(fonts), report)


@train.command("label-grades")
def label_grades(out: Out, data: Annotated[Path, typer.Option(help=LABELLED)]) -> None:
    """Measure the graded samples that the grader starts from."""
    from ..analysis.shelves.training.grades import write_samples
    from ..analysis.shelves.training.truth import read_truth

    with _training(out, 1):
        write_samples(out, read_truth(data))


@contextmanager
def _training(out: Path, steps: int) -> Iterator[Callable[[float], object]]:
    if not out.parent.is_dir():  # better now than after the training
        raise BadInput(f"{out} cannot be written, since its folder does not exist.")
    ticks = progress(range(steps), "Training")
    yield lambda _loss: next(ticks)
    next(ticks, None)
    say(f"Wrote {out}")


def _faces(fonts: list[Path] | None) -> list[Face]:
    files = (file for font in fonts or () for file in (font.glob("*.[ot]t[fc]") if font.is_dir() else [font]))
    return [None, *sorted(files)]
