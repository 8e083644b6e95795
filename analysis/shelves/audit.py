"""A pass against the catalogue: the copies that it should have seen, and those that it should not have."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ...core.call_numbers import compact
from ...core.results.shelves import Absence, Holding, LabelVerdict
from ...models.shelves.recognising import ShelfPlace

type Shelves = Sequence[Sequence[LabelVerdict]]

# A catalogue location is one of the pass's own if it has this share of the books, or this many.
OWN_LOCATION_SHARE = 0.25
OWN_LOCATION_BOOKS = 5
LEAST_TO_CALL_STRAY = 3  # books of the pass's own location
OFF_THE_SHELF = ("on loan", "lost", "withdrawn")


def with_discrepancies(shelves: Shelves) -> list[list[LabelVerdict]]:
    """Each barcode on one book at most, and a remark on each book that the catalogue says should not be here."""
    own, met = _own_locations(shelves), Counter[str]()
    barcodes = Counter(verdict.barcode for shelf in shelves for verdict in shelf)

    def checked(verdict: LabelVerdict) -> LabelVerdict:
        if barcodes[verdict.barcode] > 1 and not verdict.barcode_read:
            verdict = replace(verdict, barcode="")
        if not (verdict.sure and verdict.copies):
            return verdict
        copies = [copy for copy in verdict.copies if copy.barcode == verdict.barcode != ""] or verdict.copies
        met[name := verdict.barcode or _listed_as(verdict)] += 1
        return replace(verdict, discrepancy=_discrepancy(copies, met[name], own))

    return [list(map(checked, shelf)) for shelf in shelves]


def _discrepancy(copies: Sequence[Holding], count: int, own: Counter[tuple[str, str]]) -> str:
    """`count` is how many of these copies the pass has met, with this one."""
    here = _in_order_of_presence([copy for copy in copies if _location(copy) in own or not copy.location])
    if not here:
        places = dict.fromkeys(", ".join(filter(None, (copy.library, copy.location))) for copy in copies)
        return f"belongs in {' or '.join(places)}" if own.total() >= LEAST_TO_CALL_STRAY else ""
    return (
        f"recorded as {here[count - 1].status}"
        if count <= len(here) and here[count - 1].status in OFF_THE_SHELF
        else ""
    )


def not_seen(
    shelves: Shelves,
    between: Callable[[str, str], list[tuple[Holding, ...]]],
    blurred: Collection[ShelfPlace] = (),
) -> list[tuple[Holding, Absence]]:
    """Holdings of the pass's own location that belong between two books which stand in order."""
    seen, own = defaultdict(list), _own_locations(shelves)
    for verdict in (verdict for shelf in shelves for verdict in shelf):
        seen[_listed_as(verdict)].append(verdict)
    expected: dict[str, tuple[Holding, ...]] = {}
    doubtful: set[str] = set()
    for number, shelf in enumerate(shelves):
        anchors = [at for at, verdict in enumerate(shelf) if verdict.sure and not verdict.misplaced]
        for left, right in pairwise(anchors):
            if any((number, at) in blurred for at in range(left, right + 1)):
                continue
            listed = {compact(c[0].call_number): c for c in between(_filed_as(shelf[left]), _filed_as(shelf[right]))}
            expected |= listed
            if not all(verdict.sure for verdict in shelf[left:right]):
                doubtful |= listed.keys()
        doubtful |= {_listed_as(shelf[at]) for at in anchors[:1] + anchors[-1:]}  # more copies may stand beyond them
    return [
        (copy, copy.status if copy.status in ("on loan", "lost", "away") else _absence(copy, number in doubtful))
        for number, copies in expected.items()
        for copy in _unseen([copy for copy in copies if _location(copy) in own], seen[number])
        if copy.status != "withdrawn"
    ]


def _absence(copy: Holding, doubtful: bool) -> Absence:
    """Missing is said only of a copy that the catalogue calls available, where every label was read."""
    return "missing" if copy.status == "available" and not doubtful else "not seen"


def _unseen(copies: Sequence[Holding], seen: Sequence[LabelVerdict]) -> Iterator[Holding]:
    """Where the labels do not say which copy was seen, the barcode of the one that was not is left out."""
    barcodes = {verdict.barcode for verdict in seen} & {copy.barcode for copy in copies} - {""}
    rest = _in_order_of_presence([copy for copy in copies if copy.barcode not in barcodes])
    present = {copy.status for copy in rest[: len(seen) - len(barcodes)]}
    return (replace(copy, barcode="") if copy.status in present else copy for copy in rest[len(seen) - len(barcodes) :])


def _in_order_of_presence(copies: Sequence[Holding]) -> list[Holding]:
    return sorted(copies, key=lambda copy: (copy.status in OFF_THE_SHELF, copy.status == "away"))


def _own_locations(shelves: Shelves) -> Counter[tuple[str, str]]:
    """With how many books each has. A call number held in several locations does not say which of them this is."""
    held = [set(map(_location, verdict.copies)) for shelf in shelves for verdict in shelf if verdict.copies]
    counts = Counter(place for places in [each for each in held if len(each) == 1] or held for place in places)
    least = min(OWN_LOCATION_BOOKS, max(2, OWN_LOCATION_SHARE * counts.total()), max(counts.values(), default=0))
    return Counter({place: count for place, count in counts.items() if count >= least})


def _location(copy: Holding) -> tuple[str, str]:
    return copy.library.casefold(), copy.location.casefold()


def _filed_as(verdict: LabelVerdict) -> str:
    return verdict.copies[0].call_number if verdict.copies else verdict.call_number


def _listed_as(verdict: LabelVerdict) -> str:
    return compact(_filed_as(verdict))
