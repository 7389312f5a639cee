"""Memoised depth-first search, with its own stack, for any hashable position.

Both forms take the options in order, mark what is on the stack, and combine scores by
`scores.improve`. `interpreted` keeps a dict and a stack of generators; `kernel` keeps packed
records in a hash table and a stack of arrays, which `compiled` owns.
"""

from typing import Any

from cgt.compiler.rules import COMPILE_SECONDS, PRELUDE, compiled_if_long, may_compile
from cgt.model.job import Job
from cgt.model.solution import Solution
from cgt.protocol import P
from cgt.solvers.dfs.interpreted import Searched
from cgt.solvers.solver import Solver, times
from cgt.spaces import Partitions

SECONDS_EACH, COMPILED_SECONDS_EACH = 50e-6, 1e-6
SECONDS_TO_UNRANK = 15e-6  # in Python, even for the compiled search
LARGE = 10**8  # positions; in such a box, a thin shape is better searched than swept


class DepthFirst(Solver):
    name = "dfs"
    _counts_moves = True
    _saves = "records"

    def cost(self, job: Job[Any]) -> float:
        if job.space is None:
            return 1.0
        size = job.space.size
        if isinstance(job.space, Partitions) and size > LARGE and not job.all:
            size = max(job.space._count_within(job.position), LARGE // 100)
        compiled = PRELUDE + COMPILE_SECONDS + times(size, COMPILED_SECONDS_EACH)
        compiled += times(size, SECONDS_TO_UNRANK) if job.all else 0
        interpreted = times(size, SECONDS_EACH)
        return min(compiled, interpreted) if may_compile(job) else interpreted

    def solve(self, job: Job[P]) -> Solution[P]:
        def compiled() -> Solution[P]:
            from cgt.solvers.dfs.compiled import search

            return search(job)

        return compiled_if_long(job, compiled, Searched(job).settle)
