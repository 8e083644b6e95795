"""Gives each page its number from the runs, and tells what is missing, misplaced or misprinted."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from ...core.results.scans import Finding, Numeral
from .numerals import ROMAN_VALUES
from .runs import Run, Series, find_runs

LONGEST_GAP = 32  # pages, a large gathering: after a longer leap another part begins
PAGES_BEFORE = 12  # unnumbered ones that a run is counted back over: preliminaries
PAGES_AFTER = 2  # and on over, if they hold text
SURE = 0.75  # certainty from which a numeral that contradicts its run is believed
VERY_SURE = 0.96
LIKELY = 0.5
CLEARLY_LIKELIER = 0.08
CLEAR_SHARE = 0.85  # of its pages that a well-read run is sure of


@dataclass
class CountedPage:
    """One page, as pagination sees it and leaves it."""

    numerals: Sequence[Numeral]
    lines: int  # of text
    said: str | None = None  # a person's number
    number: str | None = None
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class _Sequence:
    """Runs that count on from one another."""

    runs: list[Run]
    ordinals: dict[int, int] = field(default_factory=dict)  # by place

    def label(self, ordinal: int) -> str:
        return self.runs[0].series.label(ordinal, capitals=self.capitals)

    def __post_init__(self) -> None:
        self.capitals = self.runs[0].capitals


def paginate(pages: Sequence[CountedPage]) -> None:
    runs = find_runs([page.numerals for page in pages])
    sequences = _sequences(runs, pages)
    _extend(sequences, pages)
    for sequence, following in zip(sequences, [*sequences[1:], None], strict=False):
        _adopt_strays(sequence, pages, min(following.ordinals) if following else len(pages))
        for place, ordinal in sequence.ordinals.items():
            pages[place].number = sequence.label(ordinal)
        _find_disorder(sequence, pages)
    _renumber(pages, {run.start for run in runs} | {min(sequence.ordinals) for sequence in sequences})


def _sequences(runs: Sequence[Run], pages: Sequence[CountedPage]) -> list[_Sequence]:
    sequences: list[_Sequence] = []
    for run in runs:
        own = {place: place + run.offset for place in range(run.start, run.end + 1)}
        if sequences and _continues(sequences[-1], run, own):
            _number_between(sequences[-1], run, pages)
            sequences[-1].runs.append(run)
        else:
            if sequences and run.series == sequences[-1].runs[-1].series and own[run.start] > PAGES_BEFORE:
                last = sequences[-1].label(max(sequences[-1].ordinals.values()))
                pages[run.start].notes.append(f"The numbering leaps here, after page {last}.")
            sequences.append(_Sequence([run]))
        sequences[-1].ordinals |= own
    return sequences


def _continues(sequence: _Sequence, run: Run, own: dict[int, int]) -> bool:
    taken, last = set(sequence.ordinals.values()), sequence.runs[-1]
    if run.series != last.series or not taken.isdisjoint(own.values()):
        return False
    if own[run.start] < min(taken):  # misplaced pages lead up to those before them; a new issue does not
        return own[run.end] + 1 == min(taken) and run.start == last.end + 1 and own[run.start] > run.series.first + 1
    return own[run.start] - max(taken) - (run.start - last.end) <= LONGEST_GAP


def _number_between(sequence: _Sequence, run: Run, pages: Sequence[CountedPage]) -> None:
    """Where there are more pages than numbers, those with least text are plates."""
    last = sequence.runs[-1]
    places, free = range(last.end + 1, run.start), range(last.end + last.offset + 1, run.start + run.offset)
    if len(free) <= len(places):
        chosen = sorted(sorted(places, key=lambda place: -pages[place].lines)[: len(free)])
        sequence.ordinals |= dict(zip(chosen, free, strict=True))
    else:  # it cannot be told on which side of these the gap lies, but a missed leaf ends before a recto
        first = next((place for place in places if (place + run.offset) % 2 != run.series.by_leaf), run.start)
        sequence.ordinals |= {place: place + (last if place < first else run).offset for place in places}


def _extend(sequences: Sequence[_Sequence], pages: Sequence[CountedPage]) -> None:
    """A run is counted back towards 1 first, since the page before it may open an issue or a chapter."""
    for before, sequence in pairwise([None, *sequences]):
        assert sequence is not None
        run, taken = sequence.runs[0], set(sequence.ordinals.values())
        earliest = max(
            run.start - PAGES_BEFORE, run.series.first - run.offset, before.runs[-1].end + 1 if before else 0
        )
        places = range(earliest, run.start)
        sequence.ordinals |= {place: place + run.offset for place in places if place + run.offset not in taken}
    for sequence, after in zip(sequences, [*sequences[1:], None], strict=False):
        run, taken = sequence.runs[-1], set(sequence.ordinals.values())
        for place in range(run.end + 1, min(run.end + 1 + PAGES_AFTER, min(after.ordinals) if after else len(pages))):
            if not pages[place].lines or place + run.offset in taken:
                break
            sequence.ordinals[place] = place + run.offset


def _strays(sequence: _Sequence, pages: Sequence[CountedPage], end: int) -> dict[int, tuple[int, float]]:
    """By place, the ordinal and certainty of a number that stands where page numbers do and contradicts the run."""
    series, model = sequence.runs[0].series, max(sequence.runs, key=lambda run: len(run.read))

    @cache
    def read(place: int) -> dict[int, float]:
        numerals = sorted(pages[place].numerals, key=lambda numeral: numeral.certainty)
        return {ordinal: n.certainty for n in numerals if (ordinal := series.ordinal(n)) and model.usual(n) >= 2}

    strays = {}
    for place in range(min(sequence.ordinals), end):
        own = read(place).get(sequence.ordinals.get(place, 0), 0)
        near = [read(other) for other in range(max(0, place - 3), min(end, place + 4)) if other != place]
        for ordinal, certainty in read(place).items():
            is_constant = sum(others.get(ordinal, 0) > LIKELY for others in near) >= 2  # such as the number
            if certainty > max(LIKELY, own + CLEARLY_LIKELIER) and not is_constant:
                strays[place] = ordinal, certainty
    return strays


def _adopt_strays(sequence: _Sequence, pages: Sequence[CountedPage], end: int) -> None:
    """A page keeps a number that contradicts the run if no other page shows it. Else it is the printer's mistake."""
    given, strays = dict(sequence.ordinals), _strays(sequence, pages, end)
    owners = {ordinal: place for place, ordinal in given.items()}
    span = range(min(owners), max(owners))
    shown = {place for run in sequence.runs for place in run.read}
    is_clear = sum(run.certainty * len(run.read) for run in sequence.runs) >= CLEAR_SHARE * (len(given) - 3)
    for place, (ordinal, certainty) in strays.items():
        other = owners.get(ordinal)
        if other is None and ordinal in span and certainty >= (VERY_SURE if place in given else SURE):
            sequence.ordinals[place], owners[ordinal] = ordinal, place
        elif _comes_round(place, owners, strays):
            sequence.ordinals[place] = ordinal
        elif place in given and certainty >= VERY_SURE and is_clear:
            if other in (place - 1, place + 1) and other not in shown and place not in shown:
                sequence.ordinals |= {place: ordinal, other: given[place]}  # changed with a page that shows none
            else:
                pages[place].notes.append(f"It reads {sequence.label(ordinal)}, which the run of numbers outvotes.")


def _comes_round(start: int, owners: dict[int, int], strays: dict[int, tuple[int, float]]) -> bool:
    """Whether going from each page to the one that should bear its number leads back to the start."""
    place, surest = start, 0.0
    for _ in range(LONGEST_GAP):
        if place not in strays:
            return False
        place, surest = owners.get(strays[place][0], -1), max(surest, strays[place][1])
        if place == start:
            return surest >= SURE
    return False


def _find_disorder(sequence: _Sequence, pages: Sequence[CountedPage]) -> None:
    ordinals = dict(sorted(sequence.ordinals.items()))
    in_order = _longest_rise(ordinals)
    owners = {ordinal: place for place, ordinal in ordinals.items()}
    for place, ordinal in ordinals.items():
        if place not in in_order:
            where = f"after page {sequence.label(ordinal - 1)}" if ordinal > min(owners) else "before the others"
            pages[place].findings.append(Finding("out_of_order", f"is out of order: it belongs {where}"))
    for before, after in pairwise(sorted(owners)):
        if after > before + 1:
            first, last = sequence.label(before + 1), sequence.label(after - 1)
            missing = f"page {first} is" if first == last else f"pages {first} to {last} are"
            pages[owners[after]].findings.append(Finding("gap_before", f"follows a gap: {missing} missing"))


def _longest_rise(ordinals: dict[int, int]) -> set[int]:
    """The most places that are in order among themselves."""
    ends: list[int] = []
    before: dict[int, int | None] = {}
    for place, ordinal in ordinals.items():
        length = bisect_left(ends, ordinal, key=ordinals.__getitem__)
        before[place] = ends[length - 1] if length else None
        ends[length : length + 1] = [place]
    rise: set[int] = set()
    last = ends[-1] if ends else None
    while last is not None:
        rise.add(last)
        last = before[last]
    return rise


def _renumber(pages: Sequence[CountedPage], starts: set[int]) -> None:
    """A person's number is counted on until the printed numbers break off or begin anew."""
    counting: tuple[Series, int, bool] | None = None
    for place, page in enumerate(pages):
        if page.said is not None:
            page.number, page.findings, page.notes = page.said or None, [], []
            counting = _counted(page.said) if page.said else counting
        elif counting and place not in starts:
            series, ordinal, capitals = counting
            counting, page.number = (series, ordinal + 1, capitals), series.label(ordinal + 1, capitals=capitals)
        else:
            counting = None


def _counted(number: str) -> tuple[Series, int, bool] | None:
    """None for a name such as "Plate 3", which nothing follows from."""
    by_leaf = number[-1] in "rv" and (number[:-1].isdecimal() or number[-2:-1] == " ")
    text = number[:-1].strip() if by_leaf else number
    if not (value := int(text) if text.isdecimal() else ROMAN_VALUES.get(text.lower().replace("j", "i"))):
        return None
    ordinal = 2 * value + (number[-1] == "v") if by_leaf else value
    return Series(not text.isdecimal(), by_leaf), ordinal, text.isupper()
