"""The steps of the line, what each can do, and which of them each kind of line runs."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["newspapers", "books", "shelves", "scenes"]

SHORT_PASS_PHOTOS = 10  # ordering takes 20 ms for each, and the next pass's photos must not wait for a long one


@dataclass(frozen=True)
class Step:
    name: str
    scope: Literal["file", "page", "batch"]  # what one job of it works on
    after: tuple[str, ...] = ()  # a batch step starts once these have finished for the whole batch
    fed_by: str | None = None  # a line that skips that step skips this one too
    report: str | None = None  # the feature whose `store.<feature>.report` shows this step's results
    needs_every_page: bool = False  # a damaged file holds the step back
    needs_text: bool = False  # it reads, so its line needs an engine for its language
    delivers: bool = False  # it waits until the batch is complete and needs no review
    slow: bool = False  # may take many seconds, so it must leave a worker free for the quick steps
    tracks_versions: bool = False  # its module has `outdated`, which finds the results of older models
    has_confidence: bool = False  # its results' confidence is a metric
    robot_waits: bool = False  # the shelf worker takes it
    warms_up: bool = False  # its module has `warm_up`; the shelf worker calls it, and so gets a head start on its jobs
    urgent_up_to: int | None = None  # pages; for a larger batch, even a robot's job waits its turn


# In order of urgency: a worker takes the earliest that has work.
STEPS = {
    step.name: step
    for step in (
        Step(
            "labels",
            "page",
            report="shelves",
            needs_text=True,
            tracks_versions=True,
            has_confidence=True,
            robot_waits=True,
            warms_up=True,
        ),
        Step("intake", "file", robot_waits=True),
        Step("arrange", "batch", after=("intake",), robot_waits=True),
        Step(
            "order",
            "batch",
            after=("arrange", "labels"),
            fed_by="labels",
            robot_waits=True,
            urgent_up_to=SHORT_PASS_PHOTOS,
        ),
        Step("preview", "page"),
        Step("check", "batch", after=("arrange", "preview"), report="scans", needs_every_page=True),
        Step(
            "split",
            "batch",
            after=("arrange", "check", "classify"),
            fed_by="classify",
            report="newspapers",
            needs_every_page=True,
            needs_text=True,
            tracks_versions=True,
            has_confidence=True,
        ),
        Step("classify", "page", tracks_versions=True),
        Step("match", "batch", after=("arrange", "stamps"), fed_by="stamps", tracks_versions=True, has_confidence=True),
        Step("stamps", "page", report="stamps", tracks_versions=True),
        Step(
            "date",
            "batch",
            after=("split",),
            fed_by="split",
            needs_every_page=True,
            needs_text=True,
            slow=True,
            tracks_versions=True,
        ),
        Step(
            "deliver",
            "batch",
            after=("arrange", "preview", "check", "split", "date", "read", "stamps", "match"),
            needs_every_page=True,
            delivers=True,
            slow=True,
        ),
        Step("read", "page", report="text", needs_text=True, slow=True, tracks_versions=True, has_confidence=True),
    )
}

ALWAYS = ("intake", "arrange", "preview")
BY_KIND: dict[Kind, tuple[str, ...]] = {
    "newspapers": ("check", "classify", "split", "date", "read", "stamps", "match", "deliver"),
    "books": ("check", "read", "stamps", "match", "deliver"),
    "shelves": ("labels", "order"),
    "scenes": ("read",),
}
BOUND_KINDS = ("newspapers", "books")  # their batches are the pages of one object, however they were saved
SHELF_STEPS = tuple(name for name, step in STEPS.items() if step.robot_waits)


def plan(kind: Kind, skip: tuple[str, ...] = ()) -> list[str]:
    """The steps that a batch goes through."""
    steps = list(ALWAYS)
    for name in BY_KIND[kind]:
        if name not in skip and STEPS[name].fed_by in (None, *steps):
            steps.append(name)
    return steps


def with_followers(names: tuple[str, ...]) -> set[str]:
    """These steps and every batch step that builds on them."""
    found = set(names)
    while more := {step.name for step in STEPS.values() if found.intersection(step.after)} - found:
        found |= more
    return found
