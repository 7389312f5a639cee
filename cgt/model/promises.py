"""Try to refute what a plugin's `normalize` and `parts` promise.

The tests are bounded, so passing them proves nothing: an answer still rests on the promise.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from typing import Any, Generic

from cgt.errors import RulesError, ValueTooLarge
from cgt.games.sums import Sum
from cgt.model.job import Job
from cgt.model.playouts import Playouts
from cgt.model.theories import CanonicalForms, GrundyValues, Outcomes, Theory, V
from cgt.model.twins import WIDEST, differs_from_twin, require_symmetry
from cgt.protocol import P
from cgt.protocol.game import owner
from cgt.protocol.overrides import is_built_in
from cgt.protocol.twins import Likeness

# Budgets, in moves.
PLAYED = 2500  # in random games
COMPARED = 300  # of their positions, with those of their twins and parts
SEARCHED = 1500  # from the positions that are then in doubt
SEARCHED_EACH = 150
DEEPEST = 50
THOROUGH = 5  # times those budgets


class Promises(Generic[P]):
    """Those that a job may rely on. What the built-in games promise is left to their own tests."""

    def __init__(self, job: Job[P]) -> None:
        self.job, self.rules = job, job.rules
        has_twins = job.symmetry and self.rules.has_twins and self._is_plugins("normalize")
        self.likeness = self.rules.likeness if has_twins else Likeness.NOTHING
        additive = [each for each in (GrundyValues, CanonicalForms) if not job.lacks(each)]
        self.has_parts = bool(additive) and self.rules.has_parts and self._is_plugins("parts")
        self.has_valued_twins = self.likeness in (Likeness.WINNER, Likeness.VALUE)
        self.theory: Theory[Any] | None = None  # in which twins and parts keep their worth
        if additive and (self.has_parts or self.likeness is Likeness.VALUE):
            self.theory = job.require(additive[0])
        elif self.has_valued_twins and not job.lacks(Outcomes):
            self.theory = job.require(Outcomes)

    def _is_plugins(self, method: str) -> bool:
        game = self.job.game
        return isinstance(game, Sum) or not is_built_in(owner(game, method))

    @property
    def exist(self) -> bool:
        return self.theory is not None or self.likeness is Likeness.PLAY

    def test_once(self) -> None:
        """Raise RulesError if a promise fails in some random games."""
        if not self.exist or self.job.history.has_tested_promises:
            return
        try:
            if self.likeness is Likeness.PLAY:
                require_symmetry(self.rules, self.job.position)
            if self._test(effort=1) and not self.has_parts:
                self._test(effort=THOROUGH)  # twins that are no mirror images deserve a longer look
        finally:
            if probe := self.job.history.probe:
                probe.test_caches()  # a used-up iterator would look like a false promise
        self.job.history.has_tested_promises = True

    def _test(self, effort: int) -> bool:
        """Test the positions of some random games. Returns whether any of them was in doubt."""
        playouts = Playouts(self.rules, self.job.position, effort * PLAYED)
        search = SmallSearch(self, self.theory, effort * SEARCHED) if self.theory else None
        moves_left, has_doubts = effort * COMPARED, False
        for position in playouts.from_the_end():  # since endings are cheap to search
            if moves_left <= 0:
                break
            moves_left -= len(playouts.options[position]) + 1
            if self.likeness is Likeness.PLAY:
                require_symmetry(self.rules, position)
            if search and not search.is_spent and self._is_in_doubt(position):
                has_doubts = True
                with search.attempt():
                    self._require_consistent(position, search.theory, search.worth)
        return has_doubts

    # One position

    def stand_ins(self, position: P) -> list[P]:
        """The positions whose worths add up to this one's, if the promises hold."""
        parts = self.rules.parts(position) if self.has_parts else [position]
        return list(map(self.rules.normalize, parts)) if self.has_valued_twins else parts

    def hold_to_options(self, position: P, theory: Theory[V], worth: Callable[[P], V]) -> None:
        """Raise RulesError if a solver's answer rests on a promise, and its options refute that."""
        if self.likeness is Likeness.PLAY:
            require_symmetry(self.rules, position)
        if self.theory and self._is_in_doubt(position):
            self._require_consistent(position, theory, worth)

    def _is_in_doubt(self, position: P) -> bool:
        """Whether its options could contradict it. They cannot if its twin has the same moves."""
        if self.has_parts and self.rules.parts(position) != [position]:
            return not self.rules.has_more_options(position, WIDEST)
        return self.has_valued_twins and differs_from_twin(self.rules, position)

    def _require_consistent(self, position: P, theory: Theory[V], worth: Callable[[P], V]) -> None:
        """Raise RulesError if a worth that rests on the promises is not what the options make."""
        if (stand_ins := self.stand_ins(position)) == [position]:
            return
        claimed, expected = worth(position), theory.expected(position, worth)
        if theory.agree(claimed, expected):
            return
        rules, shown = self.rules, " and ".join(map(self.rules.show, stand_ins))
        advice = []
        if self.has_parts:
            advice.append("Are its parts() independent?")
        if self.has_valued_twins:
            advice.append(f"Does normalize() keep the {theory.noun}?")
        source = f"its parts ({shown or 'none'})" if self.has_parts else f"its twin {shown}"
        raise RulesError(
            f"In {rules.name}, position {rules.show(position)} is {theory.phrase(claimed)} by "
            f"{source}, but {theory.phrase(expected)} by its options. {' '.join(advice)}"
        )


class TooLarge(Exception):
    """A small search has passed its limit, or met a cycle."""


class SmallSearch(Generic[P, V]):
    """A memoised search that relies on the promises as the solvers do, within a budget of moves."""

    def __init__(self, promises: Promises[P], theory: Theory[V], moves: int) -> None:
        self._promises, self.theory, self._budget = promises, theory, moves
        self._worths: dict[P, V] = {}
        self._open: set[P] = set()
        self._spent = self._limit = 0

    @property
    def is_spent(self) -> bool:
        return self._spent >= self._budget

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Allow the moves for one more position, and leave the block if they are too few."""
        self._limit = self._spent + SEARCHED_EACH
        self._open.clear()
        arithmetic = self.theory.working(lambda: self._spend(SEARCHED_EACH // 3))
        with suppress(TooLarge, ValueTooLarge), arithmetic:
            yield

    def worth(self, position: P) -> V:
        self._spend(1)
        worths = [self._searched(key) for key in self._promises.stand_ins(position)]
        if self._promises.has_parts:
            return reduce(self.theory.add, worths, self.theory.zero())
        return worths[0]

    def _searched(self, key: P) -> V:
        if key not in self._worths:
            if key in self._open or len(self._open) == DEEPEST:
                raise TooLarge
            self._open.add(key)
            self._worths[key] = self.theory.expected(key, self.worth)
            self._open.remove(key)
        return self._worths[key]

    def _spend(self, moves: int) -> None:
        self._spent += moves
        if self._spent > self._limit:
            raise TooLarge
