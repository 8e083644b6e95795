"""The steps of the line, and which of them each kind of line runs."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["newspapers", "books", "shelves", "scenes"]


@dataclass(frozen=True)
class Step:
    name: str
    scope: Literal["file", "page", "batch"]  # what one job of it works on
    after: tuple[str, ...] = ()  # a batch step starts once these have finished for the whole batch
    needs_every_page: bool = False  # a damaged file holds the step back
    slow: bool = False  # may take many seconds, so it must leave a worker free for the quick steps


# In order of urgency: a worker takes the earliest that has work.
STEPS = {
    step.name: step
    for step in (
        Step("labels", "page"),
        Step("intake", "file"),
        Step("arrange", "batch", after=("intake",)),
        Step("order", "batch", after=("arrange", "labels")),
        Step("split", "batch", after=("arrange", "classify"), needs_every_page=True),
        Step("classify", "page"),
        Step("preview", "page"),
        Step("match", "batch", after=("arrange", "stamps")),
        Step("stamps", "page"),
        Step("date", "batch", after=("split",), needs_every_page=True, slow=True),
        Step(
            "deliver",
            "batch",
            after=("arrange", "preview", "split", "date", "read", "stamps", "match"),
            needs_every_page=True,
            slow=True,
        ),
        Step("read", "page", slow=True),
    )
}

ALWAYS = ("intake", "arrange", "preview")
BY_KIND: dict[Kind, tuple[str, ...]] = {
    "newspapers": ("classify", "split", "date", "read", "stamps", "match", "deliver"),
    "books": ("read", "stamps", "match", "deliver"),
    "shelves": ("labels", "order"),
    "scenes": ("read",),
}
SHELF_STEPS = ("intake", "labels", "arrange", "order")  # what a robot waits for
# A step is pointless without the one that feeds it.
FED_BY = {"split": "classify", "date": "split", "match": "stamps", "order": "labels"}


def plan(kind: Kind, skip: tuple[str, ...] = ()) -> list[str]:
    """The steps that a batch goes through."""
    steps = list(ALWAYS)
    for name in BY_KIND[kind]:
        if name not in skip and FED_BY.get(name, "intake") in steps:
            steps.append(name)
    return steps


def with_followers(names: tuple[str, ...]) -> set[str]:
    """These steps and every batch step that builds on them."""
    found = set(names)
    while more := {step.name for step in STEPS.values() if found.intersection(step.after)} - found:
        found |= more
    return found
