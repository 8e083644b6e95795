"""Which way a page and its lines run. The detector cannot tell up from down, but the recogniser can."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from ...core.images import Pixels
from .lattice import Lattice
from .layout import ASKEW_DEGREES, joined
from .regions import Region

type Scorer = Callable[[Sequence[Pixels]], list[Lattice]]

AGREEING_SHARE = 0.7  # the share of all line length that must agree on a direction
SIDEWAYS_SHARE = 0.85  # and of the lines themselves, before an image is taken to lie on its side
PAGE_LINES = 8  # with so many parallel lines an image is a page, and its short lines follow the long ones
SHORT_LINE_ASPECT = 4.0  # length / height below which a line's own angle is not trusted on a page
PROBE_LINES = 3  # lines that are read first, to tell which way is up
UPRIGHT_CLARITY = 0.92  # clarity at which a level line is not tried the other way up
READABLE_CLARITY = 0.8  # clarity; upside-down print and foreign scripts stay below it
FLIP_GAIN = 1.15  # how much better a line must read upside down to be taken so


@dataclass(frozen=True)
class Scan:
    """The lines of an image, each the right way up, with their character scores."""

    regions: Sequence[Region]
    crops: Sequence[Pixels]
    lattices: Sequence[Lattice]
    angle: float  # in which most lines run, in degrees clockwise
    is_in_columns: bool = False  # of upright characters, so that the page is not turned by that angle


def scan(pixels: Pixels, regions: Sequence[Region], score: Scorer, *, mend: bool = True) -> Scan:
    """`mend` is for a detector that breaks lines at wide spaces."""
    if not regions:
        return Scan([], [], [], 0.0)
    angle = direction(regions)
    regions = [along(region, angle) for region in regions]
    long = [_follows(region, angle) for region in regions if not _is_short(region)]
    is_page = sum(long) >= max(PAGE_LINES, SIDEWAYS_SHARE * len(long), len(regions) / 2)
    if is_page:
        regions = [_levelled(region, angle) if _is_short(region) else region for region in regions]
    regions = joined(regions, angle) if mend else regions
    crops = [region.crop(pixels) for region in regions]
    probes = _probes(regions, angle)
    read = score([crops[place] for place in probes])
    if flipped_read := _upside_down([crops[place] for place in probes], read, angle, score):
        regions, angle = [region.turned(2) for region in regions], (angle + 360) % 360 - 180
        crops, read = list(map(_flipped, crops)), flipped_read
    others = iter(score([crop for place, crop in enumerate(crops) if place not in probes]))
    lattices = [read[probes.index(place)] if place in probes else next(others) for place in range(len(crops))]

    unsure = [
        place
        for place, (region, lattice) in enumerate(zip(regions, lattices, strict=True))
        if lattice.clarity < READABLE_CLARITY
        and not _is_squat(region)
        and not (_follows(region, angle) and (is_page or abs(angle) < 45))
    ]
    flipped = [_flipped(crops[place]) for place in unsure]
    for place, crop, lattice in zip(unsure, flipped, score(flipped), strict=True):
        if merit([lattice]) > merit([lattices[place]]):
            regions[place], crops[place], lattices[place] = regions[place].turned(2), crop, lattice
    return Scan(regions, crops, lattices, angle)


def word_region(pixels: Pixels, score: Scorer) -> Region:
    """All of an image that holds one word. In a tall one the word may run up or down."""
    level = Region.covering(pixels, 0)
    if not _is_squat(level.turned(1)):
        ways = [level, level.turned(1), level.turned(-1)]
        merits = [merit([lattice]) for lattice in score([way.crop(pixels) for way in ways])]
        return ways[int(np.argmax(np.array(merits) * (2, 1, 1)))]  # one narrow letter is likelier
    return level


def direction(regions: Sequence[Region]) -> float:
    """The angle that most lines share, up to a half turn; 0 where they share none."""
    angles, lengths = np.array([(region.angle, region.length**2 / region.height) for region in regions]).T
    votes = np.array([not _is_squat(region) for region in regions])
    mean = np.degrees(np.angle((lengths * np.exp(2j * np.radians(angles))).sum())) / 2
    mean += 180 * (mean < -45)
    offsets = (angles - mean + 90) % 180 - 90
    agree = abs(offsets) < ASKEW_DEGREES
    # By number as well as by length, or the titles on a shelf would turn all its labels on their side.
    if lengths[agree].sum() < AGREEING_SHARE * lengths.sum() or (
        abs(mean) > 45 and agree[votes].sum() < SIDEWAYS_SHARE * votes.sum()
    ):
        return 0.0
    return float(mean + np.quantile(offsets, 0.5, weights=lengths, method="inverted_cdf"))


def along(region: Region, angle: float) -> Region:
    """Turned round if it points against the page."""
    return region.turned(2) if abs((region.angle - angle + 180) % 360 - 180) > 135 else region


def _follows(region: Region, angle: float) -> bool:
    return abs((region.angle - angle + 180) % 360 - 180) < ASKEW_DEGREES


def _is_squat(region: Region) -> bool:
    return region.length < 1.5 * region.height


def _is_short(region: Region) -> bool:
    return region.length < SHORT_LINE_ASPECT * region.height


def _levelled(region: Region, angle: float) -> Region:
    quarters = round((angle - region.angle) / 90)
    if quarters % 2 and region.length > SHORT_LINE_ASPECT / 2 * region.height:  # too long for a single narrow letter
        return region
    return replace(region.turned(quarters), angle=angle, bends=())


def _flipped(crop: Pixels) -> Pixels:
    return np.ascontiguousarray(crop[::-1, ::-1])


def _probes(regions: Sequence[Region], angle: float) -> list[int]:
    """The places of a few of the longer lines that follow the page."""
    places = [place for place, region in enumerate(regions) if _follows(region, angle)]
    longest = sorted(places, key=lambda place: regions[place].height / regions[place].length)[: (len(places) + 1) // 2]
    return longest[:: max(1, len(longest) // PROBE_LINES)][:PROBE_LINES]


def _upside_down(crops: Sequence[Pixels], as_found: Sequence[Lattice], angle: float, score: Scorer) -> list[Lattice]:
    """The lines as they read the other way up, if that is the right way."""
    if not crops or (abs(angle) < 45 and median(line.clarity for line in as_found) >= UPRIGHT_CLARITY):
        return []
    flipped = score(list(map(_flipped, crops)))
    if abs(angle) >= 45:
        return flipped if merit(flipped) > merit(as_found) else []
    # A script that the engine does not know reads badly either way, and is left as it lies.
    clearer = (
        merit(flipped) > FLIP_GAIN * merit(as_found) and median(line.clarity for line in flipped) >= READABLE_CLARITY
    )
    return flipped if clearer else []


def merit(lattices: Sequence[Lattice]) -> float:
    """Many letters, clearly read."""
    return sum(sum(map(str.isalnum, lattice.greedy)) * lattice.clarity**3 for lattice in lattices)
