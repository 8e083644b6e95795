"""The schedules of the shipped weights. The splitter is fitted on what the masthead head gives, so that comes first."""

from folioline.models.newspapers import evidence, weighing
from folioline.models.newspapers.teaching.corpus import load_titles

from ..schedule import Schedule, run
from . import combination, mastheads
from .synthetic.materials import Materials

FAMILIES = ("la-novela",)  # titles whose names begin alike look alike, and are left out together


def masthead_head(schedule: Schedule) -> None:
    periodicals = schedule.samples(mastheads.PERIODICALS, mastheads.PERIODICALS_PER_STEP)
    cards = schedule.samples(mastheads.CARDS, mastheads.CARDS_PER_STEP)
    lessons = mastheads.draw_lessons(Materials(schedule.materials), periodicals, cards)
    mastheads.train_head(lessons, schedule.steps(mastheads.STEPS), schedule.target(evidence.WEIGHTS))


def splitter(schedule: Schedule) -> None:
    count = schedule.samples(combination.SYNTHETIC_TITLES, 3)
    synthetic = combination.synthetic_titles(Materials(schedule.materials), count)
    trainer = combination.Trainer([*load_titles(schedule.data / "newspapers"), *synthetic], FAMILIES)
    schedule.target(weighing.WEIGHTS).write_bytes(trainer.fit().to_bytes())


run({"mastheads": masthead_head, "splitter": splitter})
