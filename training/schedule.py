"""What the training commands share: `python -m training.<feature> MODEL --data DATA`."""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from folioline.core.errors import FoliolineError

SYSTEM_FONTS = Path("/usr/share/fonts")


@dataclass(frozen=True)
class Schedule:
    data: Path  # the labelled sets, a folder for each
    materials: Path  # fonts and pictures for synthetic samples
    to: Path | None
    trial_steps: int | None

    def steps(self, full: int) -> int:
        return self.trial_steps or full

    def samples(self, full: int, in_a_trial: int) -> int:
        return in_a_trial if self.trial_steps else full

    def target(self, shipped: Path) -> Path:
        """Where to write what the package has as `shipped`."""
        return self.to / shipped.name if self.to else shipped


def run(models: Mapping[str, Callable[[Schedule], None]]) -> None:
    parser = argparse.ArgumentParser(description="Train a shipped model anew.")
    parser.add_argument("model", choices=models)
    parser.add_argument("--data", type=Path, required=True, help="the labelled data, as docs/methods describes it")
    parser.add_argument("--materials", type=Path, default=SYSTEM_FONTS, help="a folder with fonts and pictures")
    parser.add_argument("--to", type=Path, help="a folder to write to, and not over the shipped files")
    parser.add_argument("--steps", type=int, help="a trial with so many steps and few samples; needs --to")
    given = parser.parse_args()
    if given.steps is not None and not given.to:
        parser.error("a trial must not replace the shipped weights: name a folder with --to")
    if not given.data.is_dir():
        parser.error(f"{given.data} is not a folder")
    if given.to:
        given.to.mkdir(parents=True, exist_ok=True)
    try:
        models[given.model](Schedule(given.data, given.materials, given.to, given.steps))
    except FoliolineError as error:
        parser.exit(error.exit_code, f"{error}\n")
