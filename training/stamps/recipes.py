"""The schedules that made the shipped weights. Each writes over the files that it is named for."""

import json
from dataclasses import asdict
from pathlib import Path

import torch

from folioline.models.stamps.embedder_training import train_embedder
from folioline.models.stamps.matching import CALIBRATION
from folioline.models.stamps.networks import Embedder, Proposer, Separator, save
from folioline.models.stamps.trained import EMBEDDER, JUDGE, PROPOSER, SEPARATOR

from .calibration import calibrate, specimens, trials
from .collection import Collection, collection
from .embedder import invented_stamps
from .judge import described, examples, fit_judge
from .material import labelled_pages
from .proposer import ProposerLessons, pretrained_proposer, train_proposer
from .separator import train_separator

SEPARATOR_STEPS = 4500
EMBEDDER_STEPS = 1200
FIRST_STEPS, FIRST_RATE = 5000, 2e-3  # of the proposer's two rounds
SECOND_STEPS = 1800
SECOND_RATE = 8e-4
FAMILIES = 1500  # of invented stamps


def matcher(data: Path) -> None:
    """The separator and the embedder, on invented stamps alone, and then the calibration."""
    torch.manual_seed(0)
    pages, separator, embedder = labelled_pages(data / "stamps"), Separator(), Embedder()
    train_separator(separator, pages, SEPARATOR_STEPS)
    save(separator, SEPARATOR)
    stamps = invented_stamps(pages, FAMILIES)
    train_embedder(embedder, stamps, EMBEDDER_STEPS)
    save(embedder, EMBEDDER)
    calibration(data)


def calibration(data: Path) -> None:
    CALIBRATION.write_text(json.dumps(asdict(calibrate(trials(*specimens(data / "stamps"))))) + "\n")


def finder(data: Path) -> None:
    """The first round leaves fold 0 out, for the judge's sake. The second sees everything."""
    everything = collection(data)
    network = train_finder(collection(data, 0), everything, FIRST_STEPS, PROPOSER, JUDGE)
    train_proposer(network, ProposerLessons(everything, seed=1), SECOND_STEPS, SECOND_RATE)
    save(network, PROPOSER)


def train_finder(for_proposer: Collection, for_judge: Collection, steps: int, proposer: Path, judge: Path) -> Proposer:
    """The judge learns most from pages that the proposer has not seen, where its mistakes are honest."""
    torch.manual_seed(0)
    network = pretrained_proposer()
    train_proposer(network, ProposerLessons(for_proposer, seed=0), steps, FIRST_RATE)
    save(network, proposer)
    fit_judge(*described(examples(for_judge, proposer)), judge)
    return network
