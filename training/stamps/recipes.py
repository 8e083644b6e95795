"""The schedules that made the shipped weights. Each writes over the files that it is named for."""

import json
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path

import torch

from folioline.models.stamps.embedder_training import train_embedder
from folioline.models.stamps.matching import CALIBRATION
from folioline.models.stamps.networks import Embedder, Proofreader, Proposer, Separator, save
from folioline.models.stamps.trained import EMBEDDER, JUDGE, PROOFREADER, PROPOSER, SEPARATOR

from ..schedule import Schedule
from .calibration import calibrate, specimens, trials
from .collection import Collection, collection
from .embedder import invented_stamps
from .judge import described, examples, fit_judge
from .lettering import SAME, real_pairs, synthetic_pairs, with_lettering
from .material import labelled_pages
from .proofreader import real_lessons, synthetic_families, train_proofreader
from .proposer import ProposerLessons, pretrained_proposer, train_proposer
from .separator import train_separator

SEPARATOR_STEPS = 4500
EMBEDDER_STEPS = 1200
FIRST_STEPS = 5000  # of the proposer's two rounds
FIRST_RATE = 2e-3
SECOND_STEPS = 1800
SECOND_RATE = 8e-4
FAMILIES = 1500  # of invented stamps
PROOFREADER_FIRST_STEPS = 4500
PROOFREADER_SECOND_STEPS = 2000
WORN_FAMILIES = 1400  # on real paper
CLEAR_FAMILIES = 700
CALIBRATION_FAMILIES = 200
TRIAL_CROP_STRIDE = 10  # a trial takes every tenth crop


def matcher(schedule: Schedule) -> None:
    """The separator and the embedder, on invented stamps alone, and then all that builds on them."""
    torch.manual_seed(0)
    pages, separator, embedder = labelled_pages(schedule.data / "stamps"), Separator(), Embedder()
    train_separator(separator, pages, schedule.steps(SEPARATOR_STEPS))
    save(separator, schedule.target(SEPARATOR))
    stamps = invented_stamps(pages, schedule.samples(FAMILIES, 4))
    train_embedder(embedder, stamps, schedule.steps(EMBEDDER_STEPS))
    save(embedder, schedule.target(EMBEDDER))
    lettering(schedule)


def lettering(schedule: Schedule) -> None:
    """The proofreader, and then the calibration. Its second round dwells on single characters of clear impressions."""
    torch.manual_seed(0)
    pages, network = labelled_pages(schedule.data / "stamps")[::2], Proofreader()
    references, queries = specimens(schedule.data / "stamps", schedule.samples(1, TRIAL_CROP_STRIDE))
    real = list(real_lessons(references, queries))
    worn = list(synthetic_families(pages, range(100_000, 100_000 + schedule.samples(WORN_FAMILIES, 2))))
    clear = list(synthetic_families([], range(110_000, 110_000 + schedule.samples(CLEAR_FAMILIES, 2))))
    train_proofreader(network, worn, real, schedule.steps(PROOFREADER_FIRST_STEPS), 5e-3)
    train_proofreader(network, worn + 3 * clear, real, schedule.steps(PROOFREADER_SECOND_STEPS), 3e-3)
    save(network, schedule.target(PROOFREADER))
    calibration(schedule)


def calibration(schedule: Schedule) -> None:
    references, queries = specimens(schedule.data / "stamps", schedule.samples(1, TRIAL_CROP_STRIDE))
    firsts, pages = {one.identity: one.print for one in references}, labelled_pages(schedule.data / "stamps")[::6]
    pairs = chain(
        synthetic_pairs(pages, range(200_000, 200_000 + schedule.samples(CALIBRATION_FAMILIES, 2))),
        (pair for pair in real_pairs(references, queries, 1) if not pair[0].endswith(SAME)),
        ((f"real, {SAME}", firsts[query.identity], query.print) for query in queries),
    )
    fitted = with_lettering(calibrate(trials(references, queries)), pairs)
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
