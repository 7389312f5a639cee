"""The solution of a proof: it finds values and best moves by putting questions to a prover."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Generic, Self, TypeVar

from cgt.compiler.source import KeyOverflow, NotCompiled
from cgt.errors import CycleError
from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.theories import GrundyValues, Scores, Theory, V
from cgt.model.walk import watched
from cgt.protocol import Outcome, P
from cgt.runtime.units import format_count, plural
from cgt.solvers.proof.alphabeta import PRIORITY_MASK, AlphaBeta
from cgt.solvers.proof.kernel import Method
from cgt.solvers.proof.lookahead import Splitter, highest_score
from cgt.solvers.proof.nimbers import Nimbers
from cgt.solvers.proof.ordering import MoveOrdering, ordering_in_python
from cgt.solvers.proof.prover import Prover, PythonProver
from cgt.solving.moves import Candidates
from cgt.solving.solution import Solution

T = TypeVar("T")

MOST_KEPT = 100_000  # values
STEPS = 4  # questions that creep up on a score, before the steps start to double
NOT_ZERO = -1  # stands for a Grundy value of which no more is known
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

    def _search_order(self, position: P, option: P) -> int:
        """Return a key that sorts options as the search would without history or other threads."""
        raise NotImplementedError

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
        """Settle the job's own position."""
        self.settle(self.job.position, with_moves=True)
        return self

    def settle(self, position: P, with_moves: bool) -> None:
        """Search for a position's value, and for its best moves if they are wanted."""
        if len(self._values) > MOST_KEPT:
            self._values, self._best = {}, {}
        with self._searching(position) as search:
            if position not in self._values:
                value = self._value(position, search)
                assert value is not None  # a search settles what it is asked
                self._values[position] = value
            if with_moves and position not in self._best:
                self._best[position] = self._best_moves(position, search)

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
        self._try(position, with_moves=self.job.winner)

    def stored_value(self, position: P) -> int | None:
        if position in self._values or self._prover is None:
            return self._values.get(position)
        return self._value(position, self._look_up)

    def candidate_options(self, position: P, case: Case) -> Candidates[P] | None:
        # Finding all the best moves can take far longer than the solve did. So a proof in Python
        # offers none, and the solution asks for each option, which may have the rules compiled.
        may_take_long = self.could_compile and not self.job.winner
        if position not in self._best and not may_take_long:
            self._try(position, with_moves=True)
        return Candidates(self._best[position]) if position in self._best else None


class AlphaBetaSolution(ProofSolution[P]):
    """Finds an outcome or a score by a series of null-window searches, in the manner of MTD."""

    def __init__(self, job: Job[P], prover: Prover[P]) -> None:
        theory: Any = job.theory
        super().__init__(job, theory, prover)
        # A position's value is that of a finished one with the same score.
        self._as_value: Callable[[int], int] = theory.finished
        self._most = highest_score(job) or prover.infinite // 2
        self._hopeless = -self._most

    def __getstate__(self) -> dict[str, object]:
        return {**super().__getstate__(), "_ordering": None}

    @functools.cached_property
    def _ordering(self) -> MoveOrdering[P] | None:
        return ordering_in_python(self.job)

    def _search_order(self, position: P, option: P) -> int:
        rules = self.job.rules
        if rules.is_over(option):
            return -PRIORITY_MASK  # before any other move
        if self._ordering is None:
            return 0
        side = -1 if rules.passes_turn(position, option) else 1
        return -self._ordering.in_python(option, side, rules.points(position, option))

    def _value(self, position: P, ask: Ask[P]) -> int | None:
        low, high, asked = -self._most, self._most, 0
        while low < high:
            goal = self._goal(low, high, asked)
            lower, upper = ask(position, goal)
            if lower < goal <= upper:
                return None
            low, high, asked = max(low, lower), min(high, upper), asked + 1
        return self._as_value(low)

    def _goal(self, low: int, high: int, asked: int) -> int:
        """Choose the next goal: a win first, then steps from the bound found, then bisection."""
        step = 1 << max(0, asked - STEPS)
        if low == -self._most:
            return 1 if high == self._most else max(high + 1 - step, low + 1)
        return low + step if high == self._most else (low + high + 1) // 2

    def _value_if_best(self, position: P, option: P, ask: Ask[P]) -> int | None:
        rules = self.job.rules
        points, passes_turn = rules.points(position, option), rules.passes_turn(position, option)
        needed = Scores.before_move(self._values[position], points, passes_turn)
        goal = needed + 1 if passes_turn else needed
        if rules.is_over(option):
            low = high = rules.score(option)
        else:
            low, high = ask(option, goal)
        is_best = high < goal if passes_turn else low >= goal
        return self._as_value(needed) if is_best else None


class NimberSolution(ProofSolution[P]):
    """Finds a Grundy value, or an outcome, which does not need the value of the largest part."""

    def __init__(self, job: Job[P], prover: Prover[P]) -> None:
        super().__init__(job, job.require(GrundyValues) if job.grundy else job.theory, prover)
        self._splitter = Splitter(job, job.rules)
        self._hopeless = 0 if job.grundy else Outcome.LOSS

    def _search_order(self, position: P, option: P) -> int:
        return max((size for size, _ in self._splitter.by_size(option)), default=0)

    def _grundy(self, position: P, ask: Ask[P], is_exact: bool) -> int | None:
        """Return a Grundy value, or None if unsettled. Unless `is_exact`, it may be NOT_ZERO."""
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


class ProofRunner(Generic[P]):
    """Chooses a job's method of search, and sets up a solution with a prover for it."""

    def __init__(self, job: Job[P]) -> None:
        self.job = job
        sums_hold = job.grundy or (job.rules.has_parts and not job.lacks(GrundyValues))
        self._method: Method = Nimbers if sums_hold else AlphaBeta
        self._solution_class = NimberSolution if sums_hold else AlphaBetaSolution
        self._in_python: ProofSolution[P] | None = None

    def run(self, compiled: bool, work: Callable[[ProofSolution[P]], T]) -> T:
        """Call `work` with a solution whose prover is compiled, or is in Python."""
        job = self.job
        if not compiled:
            # Work that the clock has cut short is resumed, unless that would change a count.
            if self._in_python is None or job.limits.has_budget:
                self._in_python = self._solution_class(job, PythonProver(job, self._method))
            return work(self._in_python)
        from cgt.solvers.proof.compiled import with_prover

        return with_prover(
            job, self._method, lambda prover: work(self._solution_class(job, prover))
        )
