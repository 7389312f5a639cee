"""Memoised depth-first search, in any theory.

    value(position) = the sum of value(part) over its parts
    value(part)     = what the theory makes of the values of its moves

`interpreted` keeps a dict and a stack of generators. `kernel` keeps packed records in a hash table
and a stack of arrays, which `compiled` owns. For partizan games, `partizan` and `terms` work on a
numbered graph instead, and `loopy` takes over at a cycle.
The solvers here differ in the theory that they pick.
"""

from typing import Any

from cgt.errors import CycleError
from cgt.model.job import Job
from cgt.model.theories import CanonicalForms, GrundyValues, Outcomes, Remoteness
from cgt.protocol import P
from cgt.protocol.overrides import is_built_in
from cgt.runtime.units import times
from cgt.solvers.extension import Extension
from cgt.solvers.graph import ExtendedGraph
from cgt.solvers.listing import ListingSolver
from cgt.solvers.search.interpreted import ExtendedSearch, Search
from cgt.solving.solution import Solution
from cgt.solving.solver import COMPILE_SECONDS, CompilingSolver, Run, Saves, Traits
from cgt.spaces import Partitions
from cgt.spaces.partitions import count_within

SECONDS_EACH, COMPILED_SECONDS_EACH = 50e-6, 1e-6
SECONDS_TO_UNRANK = 15e-6  # in Python, even for the compiled search
LARGE = 10**8  # positions; in such a box, a thin shape is better searched than swept
# With no space to go by, these costs only put the solvers in order.
BY_PARTS, TO_A_WINNING_MOVE, TO_EVERY_MOVE = 0.5, 1.0, 1.5


class DepthFirst(ListingSolver):
    """The solver `dfs`: a search of whole positions, in the theory that the job asks for."""

    name = "dfs"
    declared_traits = Traits(
        (Outcomes, Remoteness), Saves.RECORDS, stops_at_cycles=True, takes_roots=True, generic=True
    )

    def refusal(self, job: Job[P]) -> str | None:
        if job.table is None:
            return None
        if job.theory.packed_fold is None:
            return f"a table holds packed values, and a {job.theory.noun} has no packing"
        if is_built_in(type(job.theory)):
            return None
        from cgt.solvers.search.compiled import why_fold_fails

        return why_fold_fails(job)

    def compiles(self, job: Job[P]) -> bool:
        return job.theory.packed_fold is not None

    def cost(self, job: Job[Any]) -> float:
        if job.space is None:
            return TO_A_WINNING_MOVE
        size = job.space.size
        if isinstance(job.space, Partitions) and size > LARGE and not job.all:
            size = max(count_within(job.space, job.position), LARGE // 100)
        interpreted = times(size, SECONDS_EACH)
        if not self.may_compile(job):
            return interpreted
        seconds_each = COMPILED_SECONDS_EACH + (SECONDS_TO_UNRANK if job.all else 0)
        trial_and_compiling = 1.5 * COMPILE_SECONDS
        return min(interpreted, trial_and_compiling + times(size, seconds_each))

    def lists_positions(self, job: Job[P]) -> bool:
        return not job.spaced

    def extension_type(self, job: Job[P]) -> type[Extension[P]]:
        """Extend by a graph where the theory allows cycles, as new positions may have them."""
        return ExtendedSearch if job.theory.needs_an_end else ExtendedGraph

    def begin_in_memory(self, job: Job[P]) -> Run[P]:
        search = Search(job, job.theory)

        def run(compiled: bool) -> Solution[P]:
            if not compiled:
                return search.finish()
            search.glance()
            from cgt.solvers.search.compiled import search_by_fold

            return search_by_fold(job)

        return run


class Grundy(CompilingSolver):
    """The solver `grundy`: a search for Grundy values, by parts if the game has them."""

    name = "grundy"
    declared_traits = Traits((GrundyValues,), stops_at_cycles=True)

    def refusal(self, job: Job[P]) -> str | None:
        return "it does not count positions" if job.all else job.lacks(GrundyValues)

    def cost(self, job: Job[P]) -> float:
        if job.rules.has_parts:
            return BY_PARTS
        if job.space is None:
            return TO_EVERY_MOVE
        return TO_EVERY_MOVE + times(job.space.size, 1.2 * SECONDS_EACH)

    def lists_positions(self, job: Job[P]) -> bool:
        return True

    def begin(self, job: Job[P]) -> Run[P]:
        search = Search(job, job.require(GrundyValues), by_parts=job.rules.has_parts)

        def run(compiled: bool) -> Solution[P]:
            if not compiled:
                return search.finish()
            from cgt.solvers.search.compiled import search_grundy

            return search_grundy(job)

        return run


class Canonical(CompilingSolver):
    """The solver `canonical`: a search by parts for the canonical forms of a partizan game."""

    name = "canonical"
    declared_traits = Traits((CanonicalForms,), takes_roots=True)

    def refusal(self, job: Job[P]) -> str | None:
        if reason := job.lacks(CanonicalForms):
            return f"it gives canonical forms, and {reason}"
        return "no value can be had" if job.has_no_value else None

    def cost(self, job: Job[P]) -> float:
        return BY_PARTS

    def lists_positions(self, job: Job[P]) -> bool:
        return True

    def compile_seconds(self, job: Job[P]) -> float:
        # For one position, compiling spares less: the arithmetic on values stays in Python.
        return COMPILE_SECONDS if job.all else 1.5 * COMPILE_SECONDS

    def begin(self, job: Job[P]) -> Run[P]:
        search = Search(job, job.require(CanonicalForms), by_parts=True, keeps_sums=True)

        def by_search(compiled: bool) -> Solution[P]:
            if not job.all and (search.takes_cycles or not compiled):
                return search.finish()
            from cgt.solvers.search.partizan import compiled_forms, count_all

            if job.all:
                return count_all(search, compiled)
            return compiled_forms(job) or search.finish()  # which meets the cycle, if there is one

        def run(compiled: bool) -> Solution[P]:
            nonlocal search
            try:
                return by_search(compiled)
            except CycleError:
                job.require_real_cycles()
            from cgt.solvers.search.loopy import LoopySearch

            job.history.cyclic, settled = True, search.values
            search = LoopySearch(job)
            search.build_on(settled)
            return by_search(compiled)

        return run
