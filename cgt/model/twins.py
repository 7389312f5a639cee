"""Test whether twins may be merged where a game has not promised enough of them.

A plugin promises only that twins have the same value. They have the same remoteness too if, all
through play, a position and its twin end alike and have the same options, up to twins.
"""

from itertools import islice
from random import Random
from typing import Generic

from cgt.model.rules import Rules
from cgt.protocol import P
from cgt.runtime.limits import Limits

MOST_MOVES = 100_000  # that are followed in the hope of testing every position
MOST_OPTIONS = 2000  # of one position; with more, it cannot be tested
SAMPLED = 500  # further positions, from random games
LEAST_SHARE = 0.05  # of positions that have another twin; with fewer, merging gains nothing


class TwinTest(Generic[P]):
    def __init__(self, rules: Rules[P], limits: Limits) -> None:
        self.rules, self.limits = rules, limits
        self.sampled = False  # whether it has had to go by a sample
        self.convincing = True  # False if the sample has too few twins, or too many options
        self._failed = False
        self._passed: set[P] = set()
        self._moves_left = MOST_MOVES

    def passes(self, root: P) -> bool:
        """Whether no twins are found to differ from here on. A failure holds for good."""
        if not self._failed and root not in self._passed:
            self._failed = not self._test_from(root)
        return not self._failed

    def _test_from(self, root: P) -> bool:
        if self.sampled:
            return self._test(root)
        queue, seen = [root], {root}
        for position in queue:
            if self._moves_left < 0:
                return self._test_sample(root)
            if not self._test(position):
                return False
            options = set(self._options(position))
            self._moves_left -= len(options)
            queue += options - seen - self._passed
            seen |= options
        self._passed |= seen  # only now, as a limit may have cut the test short
        return True

    def _test_sample(self, root: P) -> bool:
        games = self.rules.random_play(root, Random(0), MOST_OPTIONS)
        sample = {position for position, _ in islice(games, SAMPLED)}
        merged = [position for position in sample if self.rules.normalize(position) != position]
        self.sampled = True
        if len(merged) < LEAST_SHARE * len(sample):
            self.convincing = False
        return all(map(self._test, merged))

    def _test(self, position: P) -> bool:
        self.limits.check_time()
        if self.rules.has_more_options(position, MOST_OPTIONS):
            self.sampled, self.convincing = True, False
            return True
        twin = self.rules.normalize(position)
        return twin == position or self._play_from(position) == self._play_from(twin)

    def _options(self, position: P) -> list[P]:
        return list(islice(self.rules.options(position), MOST_OPTIONS + 1))

    def _play_from(self, position: P) -> object:
        rules = self.rules
        if options := self._options(position):
            return {(rules.normalize(to), rules.passes_turn(position, to)) for to in options}
        return rules.result(position)
