"""What every solver offers."""

from typing import Any

from cgt.model.job import Job
from cgt.model.solution import Solution


class Solver:
    """A method of solving. Register one under the entry point group `cgt.solvers`."""

    name: str
    _counts_moves = False  # whether its solutions know remoteness
    _chance = False  # whether it is for games of chance, and only those
    _partizan = False  # likewise
    _gives_grundy = False
    _exact = True
    _saves = ""  # "shards" as it goes, or sorted "records" at the end

    def refusal(self, job: Job[Any]) -> str | None:
        """Why this solver cannot take the job, or None if it can."""
        return None

    def cost(self, job: Job[Any]) -> float:
        """Roughly how many seconds the job would take. `auto` picks the cheapest solver."""
        raise NotImplementedError

    def solve(self, job: Job[Any]) -> Solution[Any]:
        raise NotImplementedError


def times(count: int, seconds: float) -> float:
    """The cost of so many steps, where the count may be past the range of floats."""
    return min(count, 10**100) * seconds
