"""The schedules that made the shipped weights. Each writes over the files that it is named for."""

import json
from dataclasses import asdict
from pathlib import Path

import torch

from ..matching import CALIBRATION
from ..networks import Comparer, Embedder, Separator, save
from ..trained import COMPARER, EMBEDDER, JUDGE, PROPOSER, SEPARATOR
from .calibration import calibrate, specimens, trials
from .collection import Collection, collection
from .comparer import aligned_pairs, train_comparer
from .embedder import invented_stamps, train_embedder
from .judge import described, examples, fit_judge
from .material import labelled_pages
from .proposer import Lessons, pretrained_proposer, train_proposer
from .separator import train_separator

# Steps and learning rate of each round.
SEPARATOR_ROUNDS = ((4500, 4e-3), (3000, 2.5e-3))
EMBEDDER_ROUNDS = ((1200, 4e-3), (600, 2e-3))
COMPARER_STEPS = 1800
PROPOSER_ROUNDS = ((5000, 2e-3), (3000, 1e-3))
FAMILIES = 1500  # of invented stamps


def matcher(data: Path) -> None:
    """The separator, embedder and comparer, on invented stamps alone, and then the calibration."""
    torch.manual_seed(0)
    pages, separator, embedder, comparer = labelled_pages(data / "stamps"), Separator(), Embedder(), Comparer()
    for steps, rate in SEPARATOR_ROUNDS:
        train_separator(separator, pages, steps, rate)
    save(separator, SEPARATOR)
    stamps = invented_stamps(pages, FAMILIES)
    for steps, rate in EMBEDDER_ROUNDS:
        train_embedder(embedder, stamps, steps, rate)
    save(embedder, EMBEDDER)
    train_comparer(comparer, aligned_pairs(stamps), COMPARER_STEPS)
    save(comparer, COMPARER)
    calibration(data)


def calibration(data: Path) -> None:
    CALIBRATION.write_text(json.dumps(asdict(calibrate(trials(*specimens(data / "stamps"))))) + "\n")


def finder(data: Path) -> None:
    """The first round leaves fold 0 out, which is what its figures are measured on. The second sees everything."""
    train_finder([collection(data, 0), collection(data)], PROPOSER, JUDGE)


def train_finder(rounds: list[Collection], proposer: Path, judge: Path) -> None:
    torch.manual_seed(0)
    network = pretrained_proposer()
    for seed, (material, (steps, rate)) in enumerate(zip(rounds, PROPOSER_ROUNDS, strict=False)):
        train_proposer(network, Lessons(material.pages, material.printed, material.cutouts, seed), steps, rate)
    save(network, proposer)
    fit_judge(*described(examples(rounds[-1], proposer)), judge)
