"""Rules that remember their answers, so that the tests of one check share one listing of a game.

The solvers never get these. They run the game itself, as they do for users.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from cgt.model.cases import PLAIN, Case
from cgt.model.rules import Rules
from cgt.protocol import Outcome, P
from cgt.runtime.limits import Limits

MOST_BYTES = 256 << 20
SHARE_OF_MEMORY = 0.2
# Rough sizes, which only decide when to stop remembering.
POSITION_BYTES = 500
MOVE_BYTES = 8
WIDEST = 2000  # options of a position that is remembered


class RememberedRules(Rules[P]):
    """The same answers as some other rules, with options and twins kept while there is room."""

    def __init__(self, rules: Rules[P], limits: Limits) -> None:
        super().__init__(rules.game, type(rules.cases))
        self.original = rules
        self.has_points, self.has_results = rules.has_points, rules.has_results
        self.has_parts = rules.has_parts
        self._options: dict[Case, dict[P, tuple[P, ...]]] = defaultdict(dict)
        self._twins: dict[P, P] = {}
        self._copies: dict[P, P] = {}  # the one that is kept of each position
        self._bytes_left = min(MOST_BYTES, SHARE_OF_MEMORY * limits.allowance())

    def options(self, position: P, case: Case | None = None) -> Iterator[P]:
        if self.is_editable(position):  # every call must be watched for an edit
            return self.original.options(position, case)
        if case is None and self.cases.several:
            cases = self.cases_at(position)
            return chain.from_iterable(self.options(position, each) for each in cases)
        case = case or PLAIN
        known = self._options[case].get(position)
        return self._listing(position, case) if known is None else iter(known)

    def _listing(self, position: P, case: Case) -> Iterator[P]:
        """Yield the options, and remember them if the caller takes them all."""
        found: list[P] = []
        for option in self.original.options(position, case):
            if len(found) <= WIDEST:
                found.append(option)
            yield option
        if len(found) > WIDEST or self._bytes_left <= 0:
            return
        if self.has_points:  # `points` may read a field that equal options do not share
            self._bytes_left -= POSITION_BYTES * len(found)
        else:
            self._bytes_left -= MOVE_BYTES * len(found)
            found = [self._shared(option) for option in found]
        self._options[case][self._shared(position)] = tuple(found)

    def normalize(self, position: P) -> P:
        if (twin := self._twins.get(position)) is None:
            twin = self.original.normalize(position)
            if self._bytes_left > 0 and not self.is_editable(position):
                twin = self._twins[self._shared(position)] = self._shared(twin)
        return twin

    def _shared(self, position: P) -> P:
        """Return the one copy of a position that is kept."""
        if (copy := self._copies.get(position)) is None:
            copy = self._copies[position] = position
            self._bytes_left -= POSITION_BYTES
        return copy

    def result(self, position: P) -> Outcome:
        return self.original.result(position)

    def points(self, position: P, option: P) -> int:
        return self.original.points(position, option)

    def score(self, position: P) -> int:
        return self.original.score(position)
