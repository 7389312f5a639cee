"""A tier's entries. Each is a *code*: the number of its packed value in a *palette*.

There are seldom more than 255 different values, however long the wins, so a code is a byte.
"""

import threading

import numpy as np
from numpy.typing import NDArray

from cgt.model.arrays import Ints
from cgt.model.packed_values import DRAWN, ENDING, ENDING_BITS, ENDLESS, LOST, MOVE
from cgt.model.theories import Remoteness
from cgt.model.theories.outcomes import PREFERENCE
from cgt.solvers.tablebase.index import Index

Codes = NDArray[np.unsignedinteger]

FOLD = Remoteness.packed_fold
EMPTY = 0  # the code of an entry that stands for no position
LONGEST = (1 << 40) - 1  # remoteness


def preference(packed: int) -> int:
    """Return a number that is greater for a value that `FOLD.better` prefers.

    So the best of many values is a maximum, which NumPy can take.
    """
    ending, moves = packed & ENDING, packed >> ENDING_BITS
    if ending == ENDLESS:
        moves = 0
    return PREFERENCE[ending] * (LONGEST + 1) + (moves if ending == LOST else LONGEST - moves)


def packed_of(number: int) -> int:
    """Invert `preference`."""
    of_ending, rest = divmod(number, LONGEST + 1)
    ending = PREFERENCE.index(of_ending)
    return MOVE * (rest if ending == LOST else LONGEST - rest) + ending


OPEN = preference(ENDLESS)  # of an entry that is not settled, and at the end of one that never is
REFUSED = len(PREFERENCE) * (LONGEST + 1)  # of an empty entry; no maximum can hide it


def code_type(values: int) -> type[np.unsignedinteger]:
    """Return the narrowest type that has a code for each of some values."""
    return next(each for each in (np.uint8, np.uint16, np.uint32) if values <= np.iinfo(each).max)


class Palette:
    """The packed values that some entries have had, by code from 1. Threads may add to it."""

    def __init__(self, values: list[int]) -> None:
        self.values: list[int] = []
        # By code: its preference, and then that of a move to it for each case of `after_move`.
        self._table = np.full((5, 1 + len(values)), REFUSED, np.int64)
        self._sorted = np.array([REFUSED]), np.array([EMPTY])  # the preferences, and their codes
        self._lock = threading.Lock()
        self._add(values)

    def __reduce__(self) -> tuple[object, ...]:
        return Palette, (self.values,)

    def preferences(self, codes: Codes) -> Ints:
        preferences: Ints = self._table[0].take(codes)
        return preferences

    def after_move(self, codes: Codes, passes_turn: bool, hides_draws: bool) -> Ints:
        """Return the preference of a move to each entry. A hidden draw counts as open."""
        preferences: Ints = self._table[1 + 2 * hides_draws + passes_turn].take(codes)
        return preferences

    def codes(self, preferences: Ints) -> Ints:
        """Return the code of each of some preferences, adding the values that are new."""
        known, codes = self._sorted
        places = known.searchsorted(preferences)
        is_new = known.take(places) != preferences
        if not is_new.any():
            return codes.take(places)
        with self._lock:
            new = np.setdiff1d(preferences[is_new], self._sorted[0])
            self._add(list(map(packed_of, new.tolist())))
        return self.codes(preferences)

    def _add(self, values: list[int]) -> None:
        first = 1 + len(self.values)
        last = first + len(values)
        if last > self._table.shape[1]:
            self._table = np.pad(self._table, ((0, 0), (0, last)))
        for code, packed in enumerate(values, first):
            unless_drawn = ENDLESS if packed & ENDING == DRAWN else packed
            moves = [
                FOLD.after_move(each, 0, passes_turn)
                for each in (packed, unless_drawn)
                for passes_turn in (False, True)
            ]
            self._table[:, code] = list(map(preference, (packed, *moves)))
        self.values += values
        # This comes last, as it lets other threads use the new codes.
        preferences = self._table[0, :last]
        codes = preferences.argsort(kind="stable")
        self._sorted = preferences.take(codes), codes


class Entries:
    """The codes of all the entries of a tier, by their index."""

    def __init__(self, index: Index, codes: Codes, palette: Palette) -> None:
        self.index, self.codes, self.palette = index, codes, palette
