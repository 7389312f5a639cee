"""Grundy values by memoised search, each independent part solved once.

G(position) = XOR of G(part) over its parts
G(part)     = the least number that is no G(option)
"""

import sys
from collections.abc import Generator
from dataclasses import replace
from functools import cached_property, reduce
from operator import xor
from typing import Any

from cgt.compiler.rules import compiled_if_long
from cgt.games.sums import Sum, Terms
from cgt.model.job import History, Job
from cgt.model.solution import GrundySolution, Solution
from cgt.protocol import P, defines, has_rules_of
from cgt.solvers.dfs.interpreted import cycle_error
from cgt.solvers.solver import Solver, times

OPEN = -1  # in place of a value, while a part is on the stack


class Grundy(Solver):
    name = "grundy"
    _gives_grundy = True

    def refusal(self, job: Job[Any]) -> str | None:
        return "it does not count positions" if job.all else job.no_grundy

    def cost(self, job: Job[Any]) -> float:
        # Without parts it is `dfs` that never stops at a winning move.
        if defines(job.game, "parts") or has_rules_of(job.game, Sum):
            return 0.5
        return 1.5 if job.space is None else 1.5 + times(job.space.size, 60e-6)

    def solve(self, job: Job[P]) -> GrundySolution[P]:
        if has_rules_of(job.game, Sum):
            return Termwise(job)  # type: ignore[arg-type, return-value]

        def compiled() -> GrundySolution[P]:
            from cgt.solvers.grundy.compiled import search

            return search(job)

        searched = Searched(job)
        return compiled_if_long(job, compiled, searched.settle)


class Termwise(GrundySolution[Terms]):
    """Each game of a sum is solved, on demand, by whichever solver suits it."""

    @cached_property
    def _terms(self) -> list[Solution[Any]]:
        assert isinstance(self.game, Sum)
        job = self.job.aside(self.position, remoteness=False, grundy=True)
        return [
            self._solve(replace(job, game=game, position=term, history=History()))
            for game, term in self.game._terms(self.position)
        ]

    def _grundy(self, position: Terms) -> int:
        values = (
            solution.grundy(term) for solution, term in zip(self._terms, position, strict=True)
        )
        return reduce(xor, values, 0)


class Searched(GrundySolution[P]):
    def __init__(self, job: Job[P]) -> None:
        super().__init__(job)
        self._values: dict[P, int] = {}

    def settle(self) -> "Searched[P]":
        self._grundy(self.position)
        return self

    def _grundy(self, position: P) -> int:
        total = 0
        for part in self.job.keyed_parts(position):
            total ^= self._values[part] if part in self._values else self._search(part)
        return total

    def _mex(self, part: P) -> Generator[P | None, None, None]:
        """Settle one part. Yields each that must be settled first, and None as a sign of life."""
        values, seen = self._values, set()
        values[part] = OPEN
        for option in self.job.game.options(part):
            total = 0
            for key in self.job.keyed_parts(option):
                if values.get(key, OPEN) == OPEN:
                    yield key
                total ^= values[key]
            seen.add(total)
            yield None
        values[part] = next(value for value in range(len(seen) + 1) if value not in seen)

    def _search(self, root: P) -> int:
        values, stack = self._values, [(root, self._mex(root))]
        with self.job.limits.meter() as meter:
            work, reported = meter.stride, len(values)
            try:
                while stack:
                    for needed in stack[-1][1]:
                        if not (work := work - 1):
                            meter.advance(len(values) - reported)
                            meter.watch_memory(reserve=2 * sys.getsizeof(values))
                            work, reported = meter.stride, len(values)
                        if needed in values:
                            raise cycle_error(self.job, [part for part, _ in stack], needed)
                        if needed is not None:
                            stack.append((needed, self._mex(needed)))
                            break
                    else:
                        stack.pop()
            except Exception as error:
                raise self.job.rules.diagnose(error, stack[-1][0]) from error
            finally:
                for unfinished, _ in stack:
                    values.pop(unfinished, None)
        return values[root]
