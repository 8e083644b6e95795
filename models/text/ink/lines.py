"""Finds lines of print: blots make words, and words make lines."""

import math

import numpy as np

from ..regions import Region
from .blots import Blots, Flags, Numbers, Places, grouped, quantiles
from .gaps import THIN_STROKE, Gaps
from .survey import Survey

# In x-heights of the page's running text.
SMALLEST_LETTER = 0.45
SMALLEST_MARK = 0.15  # the side of a square with the ink of a full stop
SMALLEST_SURE_PRINT = 0.72  # the dots of a halftone stand in rows too
SMALLEST_LONE_LETTER = 0.85
LARGEST_LETTER = 40
SHORTEST_DIVIDER = 36
PAGE_SIDE = 40  # at least; anything smaller is a cutting, whose letters may touch its edge
SMALLEST_PICTURE = 8
PICTURE_FRINGE = 4  # where its lighter parts fall into dots
RULE_END = 25
RULE_BREAK = 10  # where a rule has printed badly

# In the size of a line's own letters.
WORD_SIZE_RATIO = 2.1
WORD_DRIFTS = (0.42, 0.55)  # from the middle of one word to that of the next
MARK_GAP = 0.9  # before a stop, a hyphen or a quotation mark at the line's end
END_MARGIN = 0.3
SIDEWAYS_SPACE = 1.0

SURELY_PRINT = 1.0  # the score of a line that has enough letters, even enough, to be nothing else
MAY_BE_PRINT = 0.4
TALLEST_IN_PITCHES = 1.3  # of a line's band, against the distance to the next
MOST_THIN_STROKES = 0.3  # of all letters. With more, the print is so faint that its letters fall apart
PICTURE_INK = 0.2  # of its box, at least. A frame or a scan's black border has less
LONG_LINE_LETTERS = 15
MOST_CRUMBS = 4  # blots in what may be only a part of another line
BEND_STEPS = 9
STIFFNESS = np.array([1e-6, 30.0, 600.0, 4000.0])  # against a line's slope and curves, for a length of one letter


def find_lines(page: Survey, blots: Blots | None = None) -> list[Region]:
    """Of all the page's blots, or of some."""
    blots, x_height = page.blots if blots is None else blots, page.x_height
    blots = blots[(blots.area >= (SMALLEST_MARK * x_height) ** 2) & (blots.height < LARGEST_LETTER * x_height)]
    blots = blots[~_are_rule_ends(blots, page)]
    is_letter = (blots.height >= SMALLEST_LETTER * x_height) & (blots.area > 0.08 * blots.width * blots.height)
    is_letter &= (blots.width < 25 * blots.height) & (blots.height < np.maximum(12 * blots.width, 3 * x_height))
    is_letter &= (
        (blots.height > 0.6 * x_height)
        | (blots.width < 2.2 * blots.height)
        | (blots.area < 0.75 * blots.width * blots.height)
    )
    letters, marks = blots[is_letter], blots[~is_letter & (blots.height < x_height)]
    if not len(letters):
        return []
    rows = _rows(letters, marks, page)
    is_alone = np.bincount(rows)[rows] <= 2
    sideways, is_sideways = _sideways(letters, is_alone & (letters.width < 2.5 * letters.height), page)
    letters, rows = letters[~is_sideways], _renumbered(rows[~is_sideways])
    return sideways + _lines(letters, rows, marks, page)


def find_dividers(page: Survey) -> list[Region]:
    """The long printed rules that run the way the text does, such as the one above a feuilleton."""
    pieces = page.level_rules
    apart = np.subtract.outer(pieces.left, pieces.right), np.subtract.outer(pieces.top, pieces.bottom)
    near = (apart[0] < RULE_BREAK * page.x_height) & (apart[1] < page.x_height / 2)
    rules = pieces.merged(grouped(len(pieces), *np.nonzero(near & near.T)))
    rules = rules[rules.width >= SHORTEST_DIVIDER * page.x_height]
    return [
        page.placed(Region(x, y, length, 1))
        for x, y, length in zip((rules.left + rules.right) / 2, rules.y, rules.width, strict=True)
    ]


def _are_rule_ends(blots: Blots, page: Survey) -> Flags:
    """The crumbs that carry on a column's rule where it has printed badly. They would tie two columns together."""
    slack, rules = page.x_height / 2, page.upright_rules
    thin = np.flatnonzero((blots.width < 0.45 * page.x_height) | (blots.height > 4 * blots.width))
    x, y, are_ends = blots.x[thin], blots.y[thin], np.zeros(len(blots), bool)
    for left, top, right, bottom in rules.table[:4, rules.width < 1.5 * page.x_height].T.tolist():
        in_line = abs(x - (left + right) / 2) < max(slack, (right - left) / 2)
        are_ends[thin[in_line & (y > top - RULE_END * page.x_height) & (y < bottom + RULE_END * page.x_height)]] = True
    return are_ends


def _rows(letters: Blots, marks: Blots, page: Survey) -> Places:
    """The line of each letter."""
    x_height = page.x_height
    a, b = letters.letter_pairs(x_height / 2)
    # A thin stroke may be a crumb of the faint rule in a narrow gutter, so it is tested as a word of its own.
    is_thin = letters.width <= THIN_STROKE * x_height
    is_thin &= is_thin.mean() < MOST_THIN_STROKES
    word_of = grouped(len(letters), *np.array([a, b])[:, ~(is_thin[a] | is_thin[b])])
    dashes = marks[(marks.width > 0.8 * x_height) & (marks.width < 5 * x_height) & (marks.width > 2.2 * marks.height)]
    dashes.size[:] = 1.2 * x_height
    words = Blots.together([letters.merged(word_of), dashes])
    row_of, gaps = np.arange(len(words)), Gaps(words, page.upright_rules, x_height)
    for drift in WORD_DRIFTS:  # the second round joins whole pieces, whose middle and size are surer than a word's
        pieces = words.merged(row_of)
        a, b = pieces.neighbours(x_height / 2)
        smaller, larger = np.minimum(pieces.size[a], pieces.size[b]), np.maximum(pieces.size[a], pieces.size[b])
        fits = (larger < WORD_SIZE_RATIO * smaller) & (abs(pieces.y[a] - pieces.y[b]) < drift * smaller)
        ends = np.cumsum(np.bincount(row_of))
        firsts, lasts = (
            np.lexsort((words.left, row_of))[np.append(0, ends[:-1])],
            np.lexsort((words.right, row_of))[ends - 1],
        )
        a, b = a[fits], b[fits]
        joined = gaps.are_spaces(lasts[a], firsts[b])
        row_of = grouped(len(pieces), a[joined], b[joined])[row_of]
    return _renumbered(row_of[word_of])


def _renumbered(groups: Places) -> Places:
    return np.unique(groups, return_inverse=True)[1]


def _sideways(letters: Blots, is_free: Flags, page: Survey) -> tuple[list[Region], Flags]:
    """The lines that run up or down the page, and which letters they take."""
    places = np.flatnonzero(is_free & (letters.width >= SMALLEST_LONE_LETTER * page.x_height))
    turned, taken = letters[places].transposed(), np.zeros(len(letters), bool)
    if len(turned) < 3:
        return [], taken
    a, b = turned.letter_pairs(page.x_height / 2)
    is_tight = turned.left[b] - turned.right[a] < 0.3 * turned.height[a]  # unlike the figures in a column
    word_of = grouped(len(turned), a[is_tight], b[is_tight])
    words = turned.merged(word_of)
    a, b = words.neighbours(page.x_height / 2)
    smaller = np.minimum(words.size[a], words.size[b])
    near = (words.left[b] - words.right[a] < SIDEWAYS_SPACE * smaller) & (abs(words.y[a] - words.y[b]) < smaller / 2)
    row_of_word = grouped(len(words), a[near], b[near])
    rows, found = turned.merged(row_of_word[word_of]), []
    for row in np.unique(row_of_word[np.bincount(word_of) >= 3]).tolist():
        own = places[row_of_word[word_of] == row]
        if rows.width[row] > 2 * rows.height[row]:
            taken[own] = True
            left, top, right, bottom = rows.table[:4, row].tolist()
            length, height = right - left + rows.size[row] / 2, 1.3 * (bottom - top)
            band = Region((top + bottom) / 2, (left + right) / 2, length, height, 90.0, MAY_BE_PRINT)
            found.append(page.placed(band))
    return found, taken


def _lines(letters: Blots, rows: Places, marks: Blots, page: Survey) -> list[Region]:
    if not len(letters):
        return []
    lines, counts = letters.merged(rows), np.bincount(rows)
    curves = _curves(letters, rows, lines)
    middle = _height_at(curves, lines, rows, letters.x)
    reach = quantiles(np.maximum(middle - letters.top, letters.bottom - middle), rows, 0.9)
    usual = quantiles(letters.height, rows, 0.4)
    heights = np.maximum(2.4 * reach, 1.55 * usual)
    is_body = (usual > 0.7 * page.x_height) & (usual < 1.2 * page.x_height)
    heights = np.where(is_body, np.maximum(heights, 2.5 * page.x_height), heights)
    heights = np.minimum(heights, np.maximum(TALLEST_IN_PITCHES * _pitches(lines, counts), 1.4 * usual))
    is_kept = ~(_are_parts(lines, counts, curves, heights) & (counts <= MOST_CRUMBS)) & (
        (counts > 2) | (lines.size > SMALLEST_LONE_LETTER * page.x_height)
    )
    in_picture = _are_in_pictures(lines, page)
    is_kept &= (counts > 2) | ~(in_picture | _are_blemishes(lines, page))
    loose = Blots.together([marks, letters[~is_kept[rows]]])
    lefts, rights = _ends(lines, curves, heights, loose, is_kept)
    is_print = (
        _are_print(letters, rows, lines, middle) & ~in_picture & (lines.size > SMALLEST_SURE_PRINT * page.x_height)
    )
    steps = lefts[:, None] + (rights - lefts)[:, None] * np.linspace(0, 1, BEND_STEPS)
    paths = _height_at(curves, lines, np.arange(len(lines))[:, None], steps)
    return [
        page.placed(_band(lefts[n], rights[n], paths[n], heights[n], SURELY_PRINT if is_print[n] else MAY_BE_PRINT))
        for n in np.flatnonzero(is_kept).tolist()
    ]


def _curves(letters: Blots, rows: Places, lines: Blots) -> Numbers:
    """For each line, a cubic through the middles of its letters. The shorter the line, the straighter it is kept."""
    powers = np.vander(_along(lines, rows, letters.x), 4, increasing=True)
    weights = letters.area / (lines.area / lines.width * lines.size)[rows]
    normal, moments = np.zeros((len(lines), 4, 4)), np.zeros((len(lines), 4))
    for i in range(4):
        moments[:, i] = np.bincount(rows, weights * powers[:, i] * (letters.y - lines.y[rows]))
        for j in range(i + 1):
            normal[:, i, j] = normal[:, j, i] = np.bincount(rows, weights * powers[:, i] * powers[:, j])
    normal += np.eye(4) * (STIFFNESS * (lines.size / lines.width)[:, None] ** np.array([0, 2, 2.3, 2.6]))[:, None]
    return np.asarray(np.linalg.solve(normal, moments[..., None])[..., 0])


def _along(lines: Blots, rows: Places, x: Numbers) -> Numbers:
    """From -1 at a line's left end to 1 at its right."""
    return np.asarray((2 * (x - lines.left[rows]) / lines.width[rows] - 1).clip(-1, 1))


def _height_at(curves: Numbers, lines: Blots, rows: Places, x: Numbers) -> Numbers:
    along, terms = _along(lines, rows, x), np.moveaxis(curves[rows], -1, 0)
    return np.asarray(lines.y[rows] + terms[0] + along * (terms[1] + along * (terms[2] + along * terms[3])))


def _near(lines: Blots, others: Blots, margins: Numbers) -> tuple[Places, Places]:
    """Pairs of a line and a blot whose middle lies in the rows that the line's box covers, with a margin."""
    order = others.y.argsort()
    starts, ends = others.y[order].searchsorted([lines.top - margins, lines.bottom + margins])
    owners = np.repeat(np.arange(len(lines)), ends - starts)
    return owners, order[np.arange(len(owners)) + (ends - (ends - starts).cumsum())[owners]]


def _pitches(lines: Blots, counts: Places) -> Numbers:
    """How far the nearest line above or below is. In small, close print it tells more than the letters, which merge."""
    line, other = _near(lines, lines, 2 * lines.size)
    shared = np.minimum(lines.right[line], lines.right[other]) - np.maximum(lines.left[line], lines.left[other])
    apart = abs(lines.y[line] - lines.y[other])
    is_next = (counts[other] > MOST_CRUMBS) & (shared > lines.width[line] / 3) & (apart > lines.size[line])
    pitches = np.full(len(lines), np.inf)
    np.minimum.at(pitches, line[is_next], apart[is_next])
    return pitches


def _are_parts(lines: Blots, counts: Places, curves: Numbers, heights: Numbers) -> Flags:
    """Which lines are only the dots, commas or broken pieces of a larger one."""
    host, part = _near(lines, lines, heights / 3)
    is_minor = (lines.width[part] < 2 * lines.size[part]) & (lines.size[part] < 0.7 * lines.size[host])
    margin = np.where(is_minor, MARK_GAP, 0) * lines.size[host]
    inside = (lines.right[part] > lines.left[host] - margin) & (lines.left[part] < lines.right[host] + margin)
    inside &= is_minor | ((lines.x[part] > lines.left[host]) & (lines.x[part] < lines.right[host]))
    inside &= (counts[host] > 2) | (counts[part] == 1)
    # A picture or a large initial is no host to the lines of text beside it.
    inside &= (lines.area[part] < lines.area[host]) & (
        lines.width[part] < np.maximum(3 * lines.size[part], lines.size[host])
    )
    host, part = host[inside], part[inside]
    is_part = np.zeros(len(lines), bool)
    is_part[part[abs(lines.y[part] - _height_at(curves, lines, host, lines.x[part])) < 0.55 * heights[host]]] = True
    return is_part


def _are_in_pictures(lines: Blots, page: Survey) -> Flags:
    """A photograph or a woodcut is mostly one large, dense blot. What lies in its box is read, but not missed."""
    blots = page.blots
    pictures = blots[(np.minimum(blots.width, blots.height) > SMALLEST_PICTURE * page.x_height)]
    pictures = pictures[pictures.area > PICTURE_INK * pictures.width * pictures.height]
    left, top, right, bottom = (pictures.table[:4].T + PICTURE_FRINGE * page.x_height * np.array([-1, -1, 1, 1])).T[
        ..., None
    ]
    is_within = (lines.x > left) & (lines.x < right) & (lines.y > top) & (lines.y < bottom)
    return np.asarray((is_within & (lines.height < pictures.height[:, None] / 2)).any(0))


def _are_blemishes(lines: Blots, page: Survey) -> Flags:
    """Of lone blots: holes and spots, which are solid, and the crumbs along the edges of a scanned leaf."""
    is_solid = (lines.area > 0.68 * lines.width * lines.height) & (lines.width > 0.6 * lines.height)
    margin = np.min([lines.left, lines.top, page.shape[1] - lines.right, page.shape[0] - lines.bottom], axis=0)
    is_page = min(page.shape) > PAGE_SIDE * page.x_height
    return np.asarray(is_solid | (is_page & (margin < 1.5 * page.x_height)))


def _ends(lines: Blots, curves: Numbers, heights: Numbers, marks: Blots, is_kept: Flags) -> tuple[Numbers, Numbers]:
    """With the stops, hyphens and quotation marks that stand there, and a margin."""
    line, mark = _near(lines, marks, heights / 4)
    size = lines.size[line]
    outside = np.maximum(lines.left[line] - marks.left[mark], marks.right[mark] - lines.right[line])
    fits = is_kept[line] & (outside > 0) & (outside < 4 * size) & (marks.area[mark] > (0.1 * size) ** 2)
    line, mark = line[fits], mark[fits]
    fits = abs(marks.y[mark] - _height_at(curves, lines, line, marks.x[mark])) < 0.42 * heights[line]
    line, mark = line[fits], mark[fits]
    lefts, rights = lines.left.copy(), lines.right.copy()
    for share in (1.0, 0.5, 0.5):
        gap = share * MARK_GAP * lines.size[line]
        near = (marks.right[mark] > lefts[line] - gap) & (marks.left[mark] < rights[line] + gap)
        np.minimum.at(lefts, line[near], marks.left[mark[near]])
        np.maximum.at(rights, line[near], marks.right[mark[near]])
    return lefts - END_MARGIN * lines.size, rights + END_MARGIN * lines.size


def _are_print(letters: Blots, rows: Places, lines: Blots, middle: Numbers) -> Flags:
    """Several letters, close together and on one baseline or in a long row: pictures, ornaments and dirt seldom are."""
    base = letters.bottom - middle
    on_base = abs(base - quantiles(base, rows, 0.4)[rows]) <= np.maximum(1, 0.12 * lines.size[rows])
    counts, widths = np.bincount(rows), np.bincount(rows, letters.width)
    is_long = (counts >= LONG_LINE_LETTERS) & (lines.width > LONG_LINE_LETTERS * lines.size)
    is_even = (is_long | (np.bincount(rows, on_base) >= 0.55 * counts)) & (widths > 0.45 * lines.width)
    is_lettered = lines.area < 0.7 * np.bincount(rows, letters.width * letters.height)
    return np.asarray(is_even & is_lettered & (counts >= 6) & (lines.width > 5 * lines.size))


def _band(left: float, right: float, path: Numbers, height: float, score: float) -> Region:
    """Along a path that is given at even steps."""
    rise = float(path[-1] - path[0])
    sag = path - np.linspace(path[0], path[-1], len(path))
    bends = (sag - sag.mean()) / height
    return Region(
        float(left + right) / 2,
        float(path.mean()),
        math.hypot(right - left, rise),
        float(height),
        math.degrees(math.atan2(rise, right - left)),
        score,
        bends=tuple(bends.tolist()) if np.ptp(bends) > 0.06 else (),
    )
