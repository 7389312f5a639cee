"""Memoised depth-first search, in any theory.

    worth(position) = the sum of worth(part) over its parts
    worth(part)     = what the theory makes of the worths of its options

`interpreted` keeps a dict and a stack of generators. `kernel` keeps packed records in a hash table
and a stack of arrays, which `compiled` owns. The solvers here differ in the theory that they pick.
"""

from contextlib import suppress
from typing import Any

from cgt.compiler.policy import COMPILE_SECONDS
from cgt.errors import OutOfMemory
from cgt.model.answers import Answers
from cgt.model.job import Job
from cgt.model.theories import CanonicalForms, GrundyValues, Outcomes, Remoteness, Scores
from cgt.protocol import P
from cgt.runtime.units import times
from cgt.solvers.search.interpreted import Search
from cgt.solvers.solver import Abilities, CompilingSolver, Saves, Work
from cgt.spaces import Partitions
from cgt.spaces.partitions import count_within

SECONDS_EACH, COMPILED_SECONDS_EACH = 50e-6, 1e-6
SECONDS_TO_UNRANK = 15e-6  # in Python, even for the compiled search
GLANCE = 0.005  # seconds in Python, before even a search that must be compiled
LARGE = 10**8  # positions; in such a box, a thin shape is better searched than swept
# With no space to go by, these costs only put the solvers in order.
BY_PARTS, TO_A_WINNING_MOVE, TO_EVERY_MOVE = 0.5, 1.0, 1.5


class DepthFirst(CompilingSolver):
    name = "dfs"
    abilities = Abilities(
        (Outcomes, Remoteness), Saves.RECORDS, stops_at_cycles=True, takes_roots=True, generic=True
    )

    def refusal(self, job: Job[P]) -> str | None:
        return "it saves only grades" if job.table and not self.compiles(job) else None

    def compiles(self, job: Job[P]) -> bool:
        return isinstance(job.theory, Outcomes | Remoteness | Scores)  # each has a fold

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

    def begin(self, job: Job[P]) -> Work[P]:
        search = Search(job, job.theory)

        def work(compiled: bool) -> Answers[P, Any]:
            if not compiled:
                return search.finish()
            with suppress(OutOfMemory), job.limits.trial(GLANCE):
                search.finish()  # which soon meets a cycle, if the game is full of them
            from cgt.solvers.search.compiled import search_grades

            return search_grades(job)

        return work


class Grundy(CompilingSolver):
    name = "grundy"
    abilities = Abilities((GrundyValues,), stops_at_cycles=True)

    def refusal(self, job: Job[P]) -> str | None:
        return "it does not count positions" if job.all else job.lacks(GrundyValues)

    def cost(self, job: Job[P]) -> float:
        if job.rules.has_parts:
            return BY_PARTS
        return TO_EVERY_MOVE + (
            0 if job.space is None else times(job.space.size, 1.2 * SECONDS_EACH)
        )

    def lists_positions(self, job: Job[P]) -> bool:
        return True

    def begin(self, job: Job[P]) -> Work[P]:
        search = Search(job, job.require(GrundyValues), by_parts=job.rules.has_parts)

        def work(compiled: bool) -> Answers[P, Any]:
            if not compiled:
                return search.finish()
            from cgt.solvers.search.compiled import search_grundy

            return search_grundy(job)

        return work


class Canonical(CompilingSolver):
    name = "canonical"
    abilities = Abilities((CanonicalForms,), stops_at_cycles=True, takes_roots=True)

    def refusal(self, job: Job[P]) -> str | None:
        if reason := job.lacks(CanonicalForms):
            return f"it gives canonical forms, and {reason}"
        return "no value can be had" if job.has_no_value else None

    def cost(self, job: Job[P]) -> float:
        return BY_PARTS

    def lists_positions(self, job: Job[P]) -> bool:
        return True

    def compile_seconds(self, job: Job[P]) -> float:
        return 1.5 * COMPILE_SECONDS  # it spares only the part of the work that the rules do

    def begin(self, job: Job[P]) -> Work[P]:
        search = Search(job, job.require(CanonicalForms), by_parts=True, keeps_sums=True)

        def work(compiled: bool) -> Answers[P, Any]:
            if compiled:
                from cgt.solvers.search.partizan import compiled_forms

                if forms := compiled_forms(job):  # or else the search will name the cycle
                    if not job.all:
                        return forms
                    search.compiled = True
                    search.worths.update(forms.by_part())
            return search.finish()

        return work
