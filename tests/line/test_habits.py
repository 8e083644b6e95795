from collections import Counter

from tests.line.habits import HABITS, play
from tests.support import on_both_databases

SEEDS = (*range(8), 23)  # between them, they have every habit


@on_both_databases
def test_the_outbox_holds_what_the_operator_means_whatever_they_do(department):
    seen = sum((play(department, seed, steps=12) for seed in SEEDS), Counter())
    assert seen.keys() >= {*HABITS, "held"}
