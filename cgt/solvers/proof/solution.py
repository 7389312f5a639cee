"""The solution of a proof: it finds values and best moves by putting questions to a prover."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

from cgt.compiler.source import KeyOverflow, NotCompiled
from cgt.errors import CycleError
from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.theorems import UNKNOWN
from cgt.model.theories import GrundyValues, Theory, V
from cgt.model.walk import watched
from cgt.protocol import Outcome, P
from cgt.runtime.units import format_count, plural
from cgt.solvers.proof.alphabeta import AlphaBeta
from cgt.solvers.proof.lookahead import Lookahead, WatchedRules
from cgt.solvers.proof.ordering import MoveOrdering, ordering_in_python
from cgt.solvers.proof.prover import Prover
from cgt.solvers.proof.splitter import Splitter
from cgt.solving.moves import Candidates
from cgt.solving.solution import Solution

MOST_KEPT = 100_000  # values
STEPS = 4  # questions that creep up on a score, before the steps start to double
NOT_ZERO = -1  # stands for a Grundy value of which no more is known
NO_SEARCH = -1  # the rank of an option that is known, below that of any other
FEW_NODES = 20
MOST_COUNTED = 10_000  # first moves, for the sake of the progress shown

Ask = Callable[[P, int], tuple[int, int]]
"""Returns bounds on a position, given a goal: by a search, or from the transposition table."""


class ProofSolution(Solution[P]):
    """Holds the values found so far. Its prover's transposition table makes further ones cheap."""

    _hopeless: int  # the value of a position in which no move counts as best

    def __init__(self, job: Job[P], theory: Theory[V], prover: Prover[P]) -> None:
        super().__init__(job, theory)
        self.compiled, self.merges_twins = prover.compiled, job.merges_twins
        self._prover: Prover[P] | None = prover  # which a pickle leaves behind
        self._infinite = prover.infinite
        self._values: dict[P, int] = {}
        self._best: dict[P, list[P]] = {}
        self._left: int | None = None  # moves that are still to be tested for being best

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_prover": None}

    # What each method supplies

    def _value(self, position: P, ask: Ask[P]) -> int | None:
        """Return a position's value, or None if the bounds from `ask` do not settle it."""
        raise NotImplementedError

    def _value_if_best(self, position: P, option: P, ask: Ask[P]) -> int | None:
        """Return an option's value if the bounds from `ask` make it best, or else None."""
        raise NotImplementedError

    def _search_order(self, position: P, option: P) -> tuple[int, ...]:
        """Return a key that sorts options as the search would without history or other threads."""
        raise NotImplementedError

    def _in_theory(self, position: P, value: int) -> object:
        """Turn a value of the search into one of the `stored_theory`."""
        return value

    # Asking

    def _look_up(self, position: P, goal: int) -> tuple[int, int]:
        assert self._prover is not None
        return self._prover.bounds(self.job.key(position))

    @contextmanager
    def _searching(self, root: P) -> Iterator[Ask[P]]:
        """Provide a function that searches, under one meter that reports the progress."""
        job, prover = self.job, self._prover
        self._left = None
        assert prover is not None
        moves = functools.cache(lambda: len(job.rules.some_options(root, MOST_COUNTED)))

        def describe(nodes: int) -> str:
            left = self._left or prover.open_moves() or moves()
            settled = f"{max(0, moves() - left)} of {plural(moves(), 'first move')} settled"
            return f"{format_count(nodes)} nodes, {settled}"

        with job.limits.meter() as meter:
            meter.describe = describe
            yield lambda position, goal: prover.ask(job.key(position), goal, meter)

    def finish(self) -> Self:
        """Do the job."""
        self.settle(self.job.position, with_moves=True)
        return self

    def settle(self, position: P, with_moves: bool) -> None:
        """Search for a position's value, and for its best moves if they are wanted.

        Only a search of limited depth can leave it unsettled.
        """
        if len(self._values) > MOST_KEPT:
            self._values, self._best = {}, {}
        with self._searching(position) as search:
            needs_moves = with_moves and position not in self._best
            # The moves are held against the value that they make, not one that is merely known.
            if needs_moves or position not in self._values:
                if (value := self._value(position, search)) is None:
                    return
                self._values[position] = value
            if needs_moves:
                best = self._best_moves(position, search)
                # A twin may win sooner than any move here does. Then each is valued by itself.
                if best or self._values[position] == self._hopeless:
                    self._best[position] = best

    def _best_moves(self, position: P, search: Ask[P]) -> list[P]:
        job, best = self.job, []
        if self._values[position] == self._hopeless:
            return []
        options = list(dict.fromkeys(watched(job.rules.options(position), job.limits)))
        if job.winner:
            # The move that the search came to first depends on its threads and its history. So
            # take the first best move in a fixed order. Usually the table has settled it already.
            options.sort(key=lambda option: self._search_order(position, option))
        for index, option in enumerate(options):
            self._left = None if job.winner else len(options) - index
            job.limits.check_time()
            if (value := self._value_if_best(position, option, search)) is not None:
                self._values[option] = value
                best.append(option)
                if job.winner:
                    break
        return best

    def _try(self, position: P, with_moves: bool) -> None:
        """Settle a position if this prover can. If not, a new solve will be made for it."""
        if self._prover:
            with suppress(KeyOverflow, NotCompiled, CycleError):
                self.settle(position, with_moves)

    def store_also(self, position: P) -> None:
        limits = self.job.limits
        counted = limits.positions_counted
        self._try(position, with_moves=False)
        # After a real search the best move may take another, which the same budget must cover.
        if self.job.winner and limits.positions_counted > counted + FEW_NODES:
            self._try(position, with_moves=True)

    def stored_value(self, position: P) -> object:
        value = self._values.get(position)
        if value is None and self._prover:
            value = self._value(position, self._look_up)
        return None if value is None else self._in_theory(position, value)

    def candidate_options(self, position: P, case: Case) -> Candidates[P] | None:
        # Finding all the best moves can take far longer than the solve did. So a proof in Python
        # gives none, and the solution asks for each option, which may have the rules compiled.
        may_take_long = self.could_compile and not self.job.winner
        if position not in self._best and not may_take_long:
            self._try(position, with_moves=True)
        return Candidates(self._best[position]) if position in self._best else None


class AlphaBetaSolution(ProofSolution[P]):
    """Finds an outcome or a score by a series of null-window searches, in the manner of MTD."""

    def __init__(self, job: Job[P], prover: Prover[P]) -> None:
        theory: Any = job.theory
        super().__init__(job, theory, prover)
        assert isinstance(prover.method, AlphaBeta)
        self._method = prover.method
        self._most = prover.infinite // 2 if job.rules.has_points else self._method.win
        self._hopeless = -self._most

    def __getstate__(self) -> dict[str, object]:
        return {**super().__getstate__(), "_ordering": None, "_lookahead": None}

    @functools.cached_property
    def _ordering(self) -> MoveOrdering[P] | None:
        return ordering_in_python(self.job)

    @functools.cached_property
    def _lookahead(self) -> Lookahead[P]:
        return Lookahead(self.job, WatchedRules(self.job), self._method)

    def _in_theory(self, position: P, value: int) -> object:
        theory: Any = self.stored_theory
        return theory.finished(value)  # as for a finished position with the same score

    def _search_order(self, position: P, option: P) -> tuple[int, ...]:
        assert self._prover is not None
        rules, priority = self.job.rules, 0
        if rules.is_over(option):
            return ()  # before any other move
        if self._known_score(option) is not None:
            return (NO_SEARCH,)
        if self._ordering is not None:
            side = -1 if rules.passes_turn(position, option) else 1
            priority = self._ordering.in_python(option, side, rules.points(position, option))
        return self._prover.rank(option), -priority

    def _known_score(self, position: P) -> int | None:
        """Return a position's score, if that needs no search."""
        low, high = self._lookahead.bounds(position)
        return low if low == high else None

    def _value(self, position: P, ask: Ask[P]) -> int | None:
        if (score := self._known_score(position)) is not None:
            return score
        low, high, asked = -self._most, self._most, 0
        while low < high:
            goal = self._goal(low, high, asked)
            lower, upper = ask(position, goal)
            if lower < goal <= upper:
                return None
            low = max(low, lower)
            high = min(high, upper)
            asked += 1
        return low

    def _goal(self, low: int, high: int, asked: int) -> int:
        """Choose the next goal: a win first, then steps from the bound found, then bisection."""
        step = 1 << max(0, asked - STEPS)
        if low == -self._most:
            return 1 if high == self._most else max(high + 1 - step, low + 1)
        return low + step if high == self._most else (low + high + 1) // 2

    def _value_if_best(self, position: P, option: P, ask: Ask[P]) -> int | None:
        rules = self.job.rules
        points, passes_turn = rules.points(position, option), rules.passes_turn(position, option)
        goal = self._method.goal_of_option(self._values[position], points, passes_turn)
        score = self._known_score(option)
        low, high = ask(option, goal) if score is None else (score, score)
        # No move does better than the position, so the bound that reaches the goal is exact.
        if passes_turn:
            return high if high < goal else None
        return low if low >= goal else None


class NimberSolution(ProofSolution[P]):
    """Finds a Grundy value, or an outcome, which does not need the value of the largest part."""

    def __init__(self, job: Job[P], prover: Prover[P]) -> None:
        super().__init__(job, job.require(GrundyValues) if job.grundy else job.theory, prover)
        self._splitter = Splitter(job, job.rules)
        self._hopeless = 0 if job.grundy else Outcome.LOSS

    def __getstate__(self) -> dict[str, object]:
        return {**super().__getstate__(), "_splitter": None}

    def _search_order(self, position: P, option: P) -> tuple[int, ...]:
        if self._splitter.known_value(option) != UNKNOWN:
            return (NO_SEARCH,)
        return (max((size for size, _ in self._splitter.by_size(option)), default=0),)

    def _grundy(self, position: P, ask: Ask[P], is_exact: bool) -> int | None:
        """Return a Grundy value, or None if unsettled. Unless `is_exact`, it may be NOT_ZERO."""
        if (value := self._splitter.known_value(position)) != UNKNOWN:
            return value
        if not is_exact and self._splitter.is_known_to_be_won(position):
            return NOT_ZERO
        total, parts = 0, self._splitter.by_size(position)
        for index, (_, part) in enumerate(parts, 1):
            goal = total if index == len(parts) and not is_exact else self._infinite
            low, high = ask(part, goal)
            if low != high:
                return NOT_ZERO if low > goal else None
            total ^= low
        return total

    def _value(self, position: P, ask: Ask[P]) -> int | None:
        value = self._grundy(position, ask, self.job.grundy)
        if value is None or self.job.grundy:
            return value
        return Outcome.WIN if value else Outcome.LOSS

    def _value_if_best(self, position: P, option: P, ask: Ask[P]) -> int | None:
        return self._hopeless if self._grundy(option, ask, False) == 0 else None
