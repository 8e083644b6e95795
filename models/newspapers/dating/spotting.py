"""Finds a sequence of known words in a line's character scores, whatever stands before and after it.

This works where the single best reading is garbled, because it weighs every way of spelling each word.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase, digits

import numpy as np

from ....core.dates import plain
from ...runtime import Array
from ...text.lattice import Lattice

ALPHABET = f"_ {digits}{ascii_lowercase}?"  # the blank, any gap or punctuation, and last any other letter
_BLANK = 0
_GAP = 1
_DIGITS = slice(2, 12)
_LETTERS = slice(12, None)
_LETTER_CHANCE = 1 / 18  # the probability of a given letter in running text
_DIGIT_CHANCE = 1 / 35  # and of a given digit
_MISREAD = 1e-3  # that a character which the engine saw is another, or that it missed one
_SURELY_BLANK = 0.98
_RUN_ON = 0.003  # that a digit or a letter touches a date of which it is no part


@dataclass(frozen=True)
class Slot:
    """One place in a date, and the spellings that may fill it."""

    spellings: tuple[str, ...]
    values: tuple[int, ...]  # what each stands for, from 0
    priors: tuple[float, ...]
    absent: float = 0.0  # the probability that nothing fills it

    @classmethod
    def of(cls, groups: Sequence[str], absent: float = 0.0) -> Slot:
        """Each group holds the spellings of one value."""
        filled = [(word, value) for value, group in enumerate(groups) for word in group.split()]
        spellings, values = zip(*filled, strict=True)
        return cls(spellings, values, ((1 - absent) / len(filled),) * len(filled), absent)

    @cached_property
    def states(self) -> tuple[Array, Array]:
        """The letters of each spelling as columns of ALPHABET: forwards, and backwards."""
        longest = max(map(len, self.spellings))
        forwards, backwards = (
            np.array(
                [[ALPHABET.index(letter) for letter in word[::way].ljust(longest, "_")] for word in self.spellings]
            )
            for way in (1, -1)
        )
        return forwards, backwards


@dataclass(frozen=True)
class Spotted:
    odds: float  # the log-odds of the sequence against ordinary text
    chances: tuple[Array, ...]  # for each slot, of each value; they sum to less than 1 where it may be absent
    share: float  # of the line's characters that it covers


class MastheadLine:
    def __init__(self, lattice: Lattice) -> None:
        pooled = lattice.mapped(_symbol)
        frames = np.zeros((len(pooled.frames), len(ALPHABET)))
        frames[:, [ALPHABET.index(symbol or "_") for symbol in pooled.alphabet]] = pooled.frames
        is_empty = frames[:, _BLANK] > _SURELY_BLANK
        frames = frames[~(is_empty & np.append(False, is_empty[:-1]))]  # one such frame says as much as many
        self.digits = float(frames[:, _DIGITS].sum())  # about how many the line has
        seen = frames[:, 2:].sum(1, keepdims=True)
        frames += _MISREAD * (seen + 0.1)
        self._frames = frames / frames.max(1, keepdims=True)
        self._characters = np.append(0, seen.cumsum())
        self._endings: dict[tuple[int, ...], Array] = {}  # by the slots so far, which many sequences share
        self._before, self._total = _ordinary(self._frames)
        self._after = _lingering(_ordinary(self._frames[::-1])[0], self._frames[::-1, :2].sum(1))

    def spot(self, slots: Sequence[Slot], least: float = 0.0) -> Spotted | None:
        """None where the log-odds are under `least`."""
        reached, endings = self._before, []
        for count, slot in enumerate(slots, 1):
            if (begun := tuple(map(id, slots[:count]))) not in self._endings:
                self._endings[begun] = _advance(self._frames, reached, slot, 0)
            endings.append(self._endings[begun])
            reached = endings[-1].sum(0) + slot.absent * reached
        ends = reached * self._after[::-1]
        odds = float(np.log(ends.sum() / self._total + 1e-300))
        if odds < least:
            return None
        rest, chances = self._after, []
        for slot, ending in zip(slots[::-1], endings[::-1], strict=True):
            chances.append(np.bincount(slot.values, ending @ rest[::-1]) / ends.sum())
            rest = _advance(self._frames[::-1], rest, slot, 1).sum(0) + slot.absent * rest
        covered = (ends - self._before * rest[::-1]) @ self._characters / ends.sum()
        return Spotted(odds, tuple(chances[::-1]), float(covered / max(1, self._characters[-1])))


def _symbol(character: str) -> str:
    letter = plain(character)[:1]
    return letter if not letter or letter in ALPHABET[2:-1] else "?" if letter.isalnum() else " "


def _ordinary(frames: Array) -> tuple[Array, float]:
    """The likelihood of any text up to each frame, where it ends with a word; and that of the whole line."""
    cost = np.full(len(ALPHABET), _LETTER_CHANCE)
    cost[_GAP], cost[_DIGITS] = 1, _DIGIT_CHANCE
    held = np.zeros(len(ALPHABET))  # by the last character, while its frames last
    done = np.eye(len(ALPHABET))[_GAP]  # and after a blank
    ends = [1.0]
    for frame in frames:
        every = held.sum() + done.sum()
        held, done = frame * (held + cost * (every - held)), (held + done) * frame[_BLANK]
        held[_BLANK] = 0
        last = held + done
        ends.append(held[_GAP] + _RUN_ON * (last[_DIGITS].sum() + 30 * last[_LETTERS].sum()))
    return np.array(ends), float(held.sum() + done.sum())


def _advance(frames: Array, starts: Array, slot: Slot, way: int) -> Array:
    """The forward algorithm for every spelling at once: the likelihood of having just finished each, at each frame.

    Backwards, the gap before a word becomes the gap after it, so both ways sum over the same paths.
    """
    letters = slot.states[way]
    rows, last = np.arange(len(letters)), (letters > 0).sum(1) - 1
    differs = letters[:, 1:] != letters[:, :-1]
    quiet = frames[:, _BLANK] + frames[:, _GAP]
    parting = np.where(letters < _DIGITS.stop, 0.02, 0.3)  # a gap within a word, and much more rarely within a number
    if not way:
        starts = _lingering(starts, quiet)
    held, done = np.zeros(letters.shape), np.zeros(letters.shape)
    ends = np.zeros((len(frames) + 1, len(letters)))
    for time, frame in enumerate(frames):
        entering = held.copy()
        entering[:, 0] += starts[time]
        entering[:, 1:] += done[:, :-1] + held[:, :-1] * differs
        held, done = entering * frame[letters], (held + done) * (frame[_BLANK] + parting * frame[_GAP])
        ends[time + 1] = held[rows, last]
    ends *= slot.priors
    return (_lingering(ends, quiet) if way else ends).T


def _lingering(mass: Array, quiet: Array) -> Array:
    """Carry it on through blanks and gaps."""
    carried = mass.copy()
    for time, chance in enumerate(quiet):
        carried[time + 1] += carried[time] * chance
    return carried
