"""The interface of every solver, built in or not, and the policy for when to compile."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from cgt.compiler.source import NotCompiled
from cgt.errors import OutOfMemory
from cgt.model.job import Job
from cgt.model.theories import Minimax, Outcomes, Theory, V
from cgt.protocol import P

if TYPE_CHECKING:
    from cgt.solving.solution import Solution

COMPILE_SECONDS = 0.5  # roughly
SECONDS_BEFORE_RECOMPILING = 0.05  # in Python, for rules that have been compiled before


class Run(Protocol[P]):
    """Does a job, compiled or not. After an interruption, another call resumes if it can."""

    def __call__(self, compiled: bool, /) -> "Solution[P]": ...


class Saves(Enum):
    """How a solver writes a table."""

    NOTHING = auto()
    SHARDS = auto()  # runs of a space, each as soon as it is solved
    RECORDS = auto()  # the positions that it has met, sorted


@dataclass(frozen=True)
class Traits:
    """What a solver declares of itself. A plugin's solver has these defaults."""

    theories: tuple[type[Theory[Any]], ...] = (Outcomes,)
    saves: Saves = Saves.NOTHING
    stops_at_cycles: bool = False  # whether it raises CycleError on meeting one
    proves: bool = False  # whether it says who wins in any memory, by listing nothing
    takes_roots: bool = False  # whether it settles what several starts reach
    makes_tablebases: bool = False  # and nothing else
    generic: bool = False  # whether it also gives any `Minimax` theory, by its fold
    deepening: "Solver | None" = None  # a variant that finds forced wins in a game with cycles
    # Whether play from a position is known to reach most of its space.
    fills_space: Callable[[Any], bool] = lambda position: False

    def supports(self, wanted: Theory[V]) -> bool:
        """Return whether the solver's values are in that theory, or determine those that are."""
        if self.generic and isinstance(wanted, Minimax):
            return True
        return any(theory.determines(wanted) for theory in self.theories)

    @property
    def exact(self) -> bool:
        return all(theory.exact for theory in self.theories)


class Solver:
    """The base class of a method of solving. Define `name`, `refusal`, `cost` and `solve`.

    Give an instance to `cgt.solve`, or register the class in the entry point group "cgt.solvers".

    >>> game = cgt.games.Subtraction(takes=(1,), heap=7)
    >>> class Parities(cgt.Solution):
    ...     def outcome(self, heaps):
    ...         return cgt.Outcome.WIN if sum(heaps) % 2 else cgt.Outcome.LOSS
    >>> class Parity(cgt.Solver):
    ...     name = "parity"
    ...     def refusal(self, job):
    ...         return None if job.game == game else "it knows one game"
    ...     def cost(self, job):
    ...         return 0.0
    ...     def solve(self, job):
    ...         return Parities(job)
    >>> cgt.solve(game, solver=Parity()).outcome()
    Outcome.WIN
    """

    declared_traits = Traits()

    @cached_property
    def name(self) -> str:
        """What `--solver` and `Solution.solver` call it. By default, the name of its class."""
        return type(self).__name__

    def refusal(self, job: Job[Any]) -> str | None:
        """Say why this solver cannot take the job, or return None if it can."""
        return None

    def cost(self, job: Job[Any]) -> float:
        """Estimate how many seconds the job would take. By default, the cheapest solver runs."""
        raise NotImplementedError

    def solve(self, job: Job[Any]) -> "Solution[Any]":
        """Do the job, and return a `cgt.Solution`."""
        raise NotImplementedError

    def can_work_from_disk(self, job: Job[Any]) -> bool:
        """Return whether, given a table, it could finish a job that does not fit in memory."""
        return self.declared_traits.saves is Saves.SHARDS


class CompilingSolver(Solver):
    """A solver that can run the game's rules compiled. A subclass supplies `begin`.

    Unless the job says which, it starts in Python and compiles once that looks like paying. This is
    the one choice that the clock makes, and it changes no answer.
    """

    def begin(self, job: Job[P]) -> Run[P]:
        """Set up for a job, doing none of it yet. A compiled run may raise NotCompiled."""
        raise NotImplementedError

    def compiles(self, job: Job[P]) -> bool:
        """Return False for a job that it can only do in Python, whatever the rules."""
        return True

    def may_compile(self, job: Job[P]) -> bool:
        return job.compile is not False and self.compiles(job)

    def compile_seconds(self, job: Job[P]) -> float:
        return COMPILE_SECONDS

    def starts_in_python(self, job: Job[P]) -> bool:
        """Return False for a job that is known to be long."""
        return not job.cluster

    def lists_positions(self, job: Job[P]) -> bool:
        """Return whether it would store every position that it meets, however many those are."""
        return False

    def solve(self, job: Job[P]) -> "Solution[P]":
        run = self.begin(job)
        if not self.may_compile(job):
            return run(False)
        solution = None
        if job.compile is None and self.starts_in_python(job):
            solution = _try_in_python(run, job, self.compile_seconds(job))
        if solution is None:
            try:
                solution = run(True)
            except NotCompiled as reason:
                note_fallback(job, reason)
        if solution is None:
            solution = run(False)
        solution.could_compile = not solution.compiled
        return solution


def _try_in_python(run: Run[P], job: Job[P], compile_seconds: float) -> "Solution[P] | None":
    """Give Python a short trial, unless earlier jobs have spent more in it than compiling costs."""
    history, limits = job.history, job.limits
    if not history.compiled and history.seconds_in_python > compile_seconds:
        history.seconds_in_python = 0.0  # so that rules which do not compile get further trials
        return None
    seconds = SECONDS_BEFORE_RECOMPILING if history.compiled else compile_seconds / 2
    started = limits.now()
    with suppress(OutOfMemory), limits.trial(seconds, most_left=compile_seconds):
        solution = run(False)  # compiled, it would take less memory too
        history.seconds_in_python += limits.now() - started
        return solution
    return None


def note_fallback(job: Job[P], reason: object) -> None:
    job.note("compiling", f"The rules of {job.rules.name} run in Python, which is slower: {reason}")


class Reduction(Solver):
    """A solver that turns a job into one on another kind of game, for another solver to do."""

    def reduce(self, job: Job[P]) -> Job[Any]:
        """Return the job on that other game."""
        raise NotImplementedError

    def by(self, solver: Solver, is_named: bool) -> Solver:
        """Return a solver that hands the reduced job to `solver`, and goes by its name.

        If the user has named that solver, it is to answer later questions too.
        """
        raise NotImplementedError


class SpeculativeSolver(Solver):
    """A solver that is quick for some games and never ends for others. A plan bounds its work."""

    def cost(self, job: Job[Any]) -> float:
        return math.inf

    def budget(self, job: Job[Any]) -> int:
        """Return how many positions it may try before a search takes over; 0 for none."""
        raise NotImplementedError
