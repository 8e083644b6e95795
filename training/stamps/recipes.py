"""The schedules that made the shipped weights. Each writes over the files that it is named for."""

import json
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import torch

from folioline.models.stamps.embedder_training import train_embedder
from folioline.models.stamps.matching import CALIBRATION
from folioline.models.stamps.networks import Embedder, Proposer, Separator, save
from folioline.models.stamps.trained import EMBEDDER, JUDGE, PROPOSER, SEPARATOR

from ..schedule import Schedule
from .calibration import calibrate, specimens, trials
from .collection import Collection, collection
from .embedder import invented_stamps
from .judge import described, examples, fit_judge
from .material import labelled_pages
from .proposer import ProposerLessons, pretrained_proposer, train_proposer
from .separator import train_separator

SEPARATOR_STEPS = 4500
EMBEDDER_STEPS = 1200
FIRST_STEPS = 5000  # of the proposer's two rounds
FIRST_RATE = 2e-3
SECOND_STEPS = 1800
SECOND_RATE = 8e-4
FAMILIES = 1500  # of invented stamps


def matcher(schedule: Schedule) -> None:
    """The separator and the embedder, on invented stamps alone, and then the calibration."""
    torch.manual_seed(0)
    pages, separator, embedder = labelled_pages(schedule.data / "stamps"), Separator(), Embedder()
    train_separator(separator, pages, schedule.steps(SEPARATOR_STEPS))
    save(separator, schedule.target(SEPARATOR))
    stamps = invented_stamps(pages, schedule.samples(FAMILIES, 4))
    train_embedder(embedder, stamps, schedule.steps(EMBEDDER_STEPS))
    save(embedder, schedule.target(EMBEDDER))
    calibration(schedule)


def calibration(schedule: Schedule) -> None:
    references, queries = specimens(schedule.data / "stamps")
    fitted = calibrate(trials(references, queries[: schedule.samples(len(queries), 10)]))
    schedule.target(CALIBRATION).write_text(json.dumps(asdict(fitted)) + "\n")


def finder(schedule: Schedule) -> None:
    """The first round leaves fold 0 out, for the judge's sake. The second sees everything."""
    everything, proposer = collection(schedule.data), schedule.target(PROPOSER)
    judged = 100 if schedule.trial_steps else None
    network = train_finder(
        collection(schedule.data, 0), everything, schedule.steps(FIRST_STEPS), proposer, schedule.target(JUDGE), judged
    )
    train_proposer(network, ProposerLessons(everything, seed=1), schedule.steps(SECOND_STEPS), SECOND_RATE)
    save(network, proposer)


def train_finder(
    for_proposer: Collection,
    for_judge: Collection,
    steps: int,
    proposer: Path,
    judge: Path,
    most_judged: int | None = None,
) -> Proposer:
    """The judge learns most from pages that the proposer has not seen, where its mistakes are honest."""
    torch.manual_seed(0)
    network = pretrained_proposer()
    train_proposer(network, ProposerLessons(for_proposer, seed=0), steps, FIRST_RATE)
    save(network, proposer)
    fit_judge(*described(islice(examples(for_judge, proposer), most_judged)), judge)
    return network
