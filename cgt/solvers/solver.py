"""What every solver offers, and what it may declare."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, TypeAlias

from cgt.compiler.policy import COMPILE_SECONDS
from cgt.model.answers import Answers
from cgt.model.job import Job
from cgt.model.theories import Outcomes, Theory, V
from cgt.protocol import P

Work: TypeAlias = Callable[[bool], Answers[P, Any]]
"""Does a job, compiled or not. If that is cut short, another call goes on where it can."""


class Saves(Enum):
    NOTHING = auto()
    SHARDS = auto()  # as it goes, and on a cluster too
    RECORDS = auto()  # sorted; a large job goes by buckets, and on a cluster too


@dataclass(frozen=True)
class Abilities:
    """The jobs that a solver is offered. The defaults are those of the first release."""

    theories: tuple[type[Theory[Any]], ...] = (Outcomes,)
    saves: Saves = Saves.NOTHING
    stops_at_cycles: bool = False
    proves: bool = False  # whether it says who wins in any memory, by listing nothing
    takes_roots: bool = False  # whether it settles what several starts reach
    generic: bool = False  # whether it also gives any theory that has no solvers of its own
    # Whether play from a position is known to reach most of its space.
    fills_space: Callable[[Any], bool] = lambda position: False

    def gives(self, wanted: Theory[V]) -> bool:
        if self.generic and not wanted.has_own_solvers:
            return True
        return any(theory.tells(wanted) for theory in self.theories)

    @property
    def exact(self) -> bool:
        return all(theory.exact for theory in self.theories)


class Solver:
    """A method of solving. Register one under the entry point group `cgt.solvers`."""

    name: str

    def refusal(self, job: Job[Any]) -> str | None:
        """Why this solver cannot take the job, or None if it can."""
        return None

    def cost(self, job: Job[Any]) -> float:
        """Roughly how many seconds the job would take. `auto` picks the cheapest solver."""
        raise NotImplementedError

    def solve(self, job: Job[Any]) -> object:
        """A `cgt.Solution`; or, from a built-in solver, `Answers`."""
        raise NotImplementedError


class CompilingSolver(Solver):
    """One that can run the game's rules compiled. The planner says when."""

    starts_in_python = True  # False for one that is called on only once a job has proved long

    def compiles(self, job: Job[P]) -> bool:
        """False for a job that it can only do in Python, whatever the rules."""
        return True

    def may_compile(self, job: Job[P]) -> bool:
        return job.compile is not False and self.compiles(job)

    def lists_positions(self, job: Job[P]) -> bool:
        """Whether it would keep all that it meets, with no telling how many. A proof need not."""
        return False

    def compile_seconds(self, job: Job[P]) -> float:
        return COMPILE_SECONDS

    def begin(self, job: Job[P]) -> Work[P]:
        """The work, none of which is yet done. Compiled, it may raise NotCompiled."""
        raise NotImplementedError


class Reduction(Solver):
    """One that turns a job into one on a game of another kind, for some other solver."""

    def by(self, solver: Solver) -> Solver:
        """The same, but leaving the new job to this solver."""
        raise NotImplementedError


class Gamble(Solver):
    """One that is quick for some games, and never ends for others. It takes turns with a search."""

    def cost(self, job: Job[Any]) -> float:
        return math.inf

    def patience(self, job: Job[Any]) -> float:
        """The longest turn that it is worth, in seconds."""
        raise NotImplementedError


def abilities_of(solver: Solver) -> Abilities:
    """What it declares as `abilities`. A member of that name that is something else is its own."""
    declared = getattr(solver, "abilities", None)
    return declared if isinstance(declared, Abilities) else Abilities()


def name_of(solver: Solver) -> str:
    return getattr(solver, "name", type(solver).__name__)
