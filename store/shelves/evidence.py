"""What all the sightings of a book say about its label, so that one odd frame changes nothing."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...core.results.shelves import Age

WEIGHED_PASSES = 12  # the newest; by then older ones no longer count
# In clear views: each counts 1 for or against a new label, and a pass counts 1.5 at most.
DECISIVE_EVIDENCE = 1.5
MOST_EVIDENCE = 3.0  # so that a long history can still be outweighed within a week
CLEARLY_FRESH = -0.9  # the evidence of a view that leaves no doubt


class Observation(NamedTuple):
    """The columns of a sighting that speak of its label."""

    id: int
    batch_id: int
    evidence: float  # the models' alone: above 0 for a new label, below 0 against
    confirmed: bool  # a person gave the age, and the reasons follow it
    age: Age
    defects: list[str]
    reasons: list[str]

    @property
    def fresh(self) -> bool:
        return self.age == "none" and not self.defects and (self.confirmed or self.evidence <= CLEARLY_FRESH)


def needs_new_label(observations: Sequence[Observation], flagged: bool) -> bool:
    """They are given oldest first. While the evidence is undecided, the book stays as it is."""
    score, fresh = 0.0, 0.0
    weighed = _after_people(observations)
    for each in weighed:
        score = max(-MOST_EVIDENCE, min(MOST_EVIDENCE, score + each.evidence))
        fresh = fresh + each.evidence if each.fresh else fresh * (not each.evidence)
        if fresh <= -DECISIVE_EVIDENCE * -CLEARLY_FRESH:  # someone has put a new label on it
            score = min(score, -DECISIVE_EVIDENCE)
    if not any(each.reasons for each in weighed):
        return False
    if not any(each.evidence < 0 for each in weighed):
        return True
    return score > -DECISIVE_EVIDENCE if flagged else score >= DECISIVE_EVIDENCE


def reasons_for_new_label(observations: Sequence[Observation]) -> Observation | None:
    """The newest that calls for one."""
    return next((each for each in reversed(_after_people(observations)) if each.reasons), None)


def overall_age(observations: Sequence[Observation]) -> Age:
    """The commonest since the label was last replaced or graded by a person; of equals, the one seen first."""
    ages = [each.age for each in _after_people(observations) if each.age != "unknown"]
    if len(observations) > 1 and all(each.fresh for each in observations[-2:]) and ages[-1] == "none":
        return "none"
    return Counter(ages).most_common(1)[0][0] if ages else "unknown"


def _after_people(observations: Sequence[Observation]) -> list[Observation]:
    """A person's grade ends what went before. Where it overruled the models, they would only repeat their mistake."""
    start = max((at for at, each in enumerate(observations) if each.confirmed), default=None)
    if start is None:
        return list(observations)
    said, later = observations[start], list(observations[start + 1 :])
    if bool(said.reasons) != (said.evidence > 0):
        later = [_overruled(each, said) for each in later]
    return [said._replace(evidence=MOST_EVIDENCE if said.reasons else -MOST_EVIDENCE), *later]


def _overruled(seen: Observation, said: Observation) -> Observation:
    reasons = said.reasons or [reason for reason in seen.reasons if reason in seen.defects]
    return seen._replace(age=said.age, reasons=reasons, evidence=1.0 if reasons else -1.0)
