"""Hold the solvers of a game of chance against each other, and against the rules."""

import dataclasses
import math
from collections.abc import Collection, Iterator

from cgt.errors import RulesError
from cgt.model.job import Job
from cgt.model.kinds import ChanceRules
from cgt.model.solution import Solution
from cgt.protocol import P
from cgt.solving import registry
from cgt.study.check.solvers import AFFORDABLE, CrossCheck, smallest

AGREEMENT = 1e-4  # two values may each be 5e-5 off, as stored
RESIDUALS = 5000  # positions


def largest_residual(solution: Solution[P], positions: Collection[P]) -> tuple[float, P]:
    """By how much, at most, a value differs from what its throws and options make it, and where."""
    rules, value = solution.job.rules, solution.win_probability
    assert isinstance(rules, ChanceRules)
    with solution.job.limits.meter(len(positions)) as meter:
        residuals = [(abs(value(p) - rules.expected(p, value)), p) for p in meter.each(positions)]
    return max(residuals, key=lambda pair: pair[0])


def hold_to_chances(name: str, solution: Solution[P], positions: Collection[P]) -> None:
    residual, position = largest_residual(solution, positions)
    if residual > max(AGREEMENT, 3 * solution.job.tolerance):
        raise RulesError(
            f"By {name}, position {solution.job.rules.show(position)} differs by {residual:.1e} "
            "from what its throws and options make it."
        )


class ChanceCheck(CrossCheck[P]):
    ending_size = (30_000, 150_000)

    def _solve(self, job: Job[P], affordable_only: bool = False) -> dict[str, Solution[P]]:
        solutions = {}
        for name, solver in self.solvers.items():
            cost = solver.cost(job)
            affordable = cost <= AFFORDABLE or (cost == math.inf and not affordable_only)
            if affordable and not registry.refusal(solver, job):
                small = dataclasses.replace(job, compile=True if self.compiles else job.compile)
                solutions[name] = registry.solve_job(small, solver)
        self.unheard -= set(solutions)
        return solutions

    def _run_large(self) -> Iterator[str]:
        large = self._solve(self.job, affordable_only=True)
        for name, solution in large.items():
            hold_to_chances(name, solution, self.sample.positions)
        yield from self._run_sample(large, list(self.sample.positions) if large else [])

    def _compare_whole(
        self, job: Job[P], positions: list[P], large: dict[str, Solution[P]]
    ) -> list[str]:
        solutions = self._solve(job)
        everyone = solutions | {f"{name} on the whole game": each for name, each in large.items()}
        if job.merges_twins:
            apart = registry.solve_job(dataclasses.replace(job, symmetry=False))
            everyone["the same without normalize()"] = apart

        def values(position: P) -> dict[str, float]:
            return {name: each.win_probability(position) for name, each in everyone.items()}

        with job.limits.meter(len(positions)) as meter:
            rated = ((position, values(position).values()) for position in meter.each(positions))
            disputed = {p for p, found in rated if max(found) - min(found) > AGREEMENT}
        if disputed:
            position = smallest(job, disputed)
            said = "; ".join(f"{name} says {value:.5f}" for name, value in values(position).items())
            raise RulesError(f"The solvers differ on position {job.rules.show(position)}: {said}.")
        spots = self.sample.random.sample(positions, min(len(positions), RESIDUALS))
        for name, solution in solutions.items():
            hold_to_chances(name, solution, spots)
        return list(solutions)
