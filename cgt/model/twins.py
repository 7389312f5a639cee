"""Test whether twins may be merged where a game has not promised enough of them.

A plugin promises only that twins have the same value. They have the same remoteness and the same
cycles too if, all through play, a position and its twin end alike and have the same options, up to
twins.
"""

from enum import IntEnum
from itertools import islice
from random import Random
from typing import Generic

from cgt.model.rules import Rules
from cgt.protocol import P
from cgt.runtime.limits import Limits

MOST_MOVES = 50_000  # that are followed in the hope of testing every position
MOST_OPTIONS = 2000  # of one position; with more, it cannot be tested
SAMPLED = 500  # further positions, from random games
LEAST_SHARE = 0.05  # of positions that have another twin; with fewer, merging gains nothing


class Evidence(IntEnum):
    """That twins play alike."""

    REFUTED = 0
    THIN = 1  # a sample with too few twins, or too many options
    SAMPLED = 2
    PROVEN = 3


class TwinTest(Generic[P]):
    def __init__(self, rules: Rules[P], limits: Limits) -> None:
        self.rules, self.limits = rules, limits
        self._proven: set[P] = set()
        self._keys: dict[P, P] = {}
        self._plays: dict[P, object] = {}  # by key

    def has_proven(self, position: P) -> bool:
        return position in self._proven

    def from_root(self, root: P) -> Evidence:
        """For all the play from a position."""
        if self.has_proven(root):
            return Evidence.PROVEN
        queue, seen, moves = [root], {root}, 0
        for position in queue:
            options = self._options(position)
            if (evidence := self._compare(position, options)) is Evidence.REFUTED:
                return evidence
            if evidence is Evidence.THIN or moves > MOST_MOVES:
                return self._by_sample(root)
            moves += len(options)
            queue += [to for to in dict.fromkeys(options) if not (to in seen or to in self._proven)]
            seen.update(options)
        self._proven |= seen
        return Evidence.PROVEN

    def _by_sample(self, root: P) -> Evidence:
        games = self.rules.random_play(root, Random(0), MOST_OPTIONS)
        sample = {position for position, _ in islice(games, SAMPLED)}
        merged = [position for position in sample if self.rules.normalize(position) != position]
        enough = Evidence.SAMPLED if len(merged) >= LEAST_SHARE * len(sample) else Evidence.THIN
        return min([enough, *map(self.at, merged)])

    def at(self, position: P) -> Evidence:
        """For one position alone."""
        return self._compare(position, self._options(position))

    def _options(self, position: P) -> list[P]:
        self.limits.check_time()
        return list(islice(self.rules.options(position), MOST_OPTIONS + 1))

    def _key(self, position: P) -> P:
        if len(self._keys) > MOST_MOVES:
            self._keys, self._plays = {}, {}
        if position not in self._keys:
            self._keys[position] = self.rules.normalize(position)
        return self._keys[position]

    def _compare(self, position: P, options: list[P]) -> Evidence:
        if len(options) > MOST_OPTIONS:
            return Evidence.THIN
        if (key := self._key(position)) == position:
            return Evidence.PROVEN
        if (expected := self._plays.get(key)) is None:
            expected = self._plays[key] = self._play(key, self._options(key))
        return Evidence.PROVEN if self._play(position, options) == expected else Evidence.REFUTED

    def _play(self, position: P, options: list[P]) -> object:
        if not options:
            return self.rules.result(position)
        if self.rules.cases.players:  # it matters whose each option is
            rules = self.rules
            return [{*map(self._key, rules.options(position, c))} for c in rules.cases_at(position)]
        return {(self._key(to), self.rules.passes_turn(position, to)) for to in options}
