"""The misère values of sums whose terms are given: the heaps of Nim, and the games of a sum."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

from cgt.games.sums import Sum, Terms
from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.promises import Promises
from cgt.model.theories import MisereGrundyValues
from cgt.protocol import P
from cgt.protocol.twins import Likeness
from cgt.solvers.tuned.formula import balancing
from cgt.solving import runner
from cgt.solving.misere import arithmetic_within
from cgt.solving.moves import Candidates
from cgt.solving.solution import Solution
from cgt.solving.solver import Solver
from cgt.values import Genus, MisereForm
from cgt.values.misere.form import LARGEST_HEAP, ZERO, followers, nim_heap
from cgt.values.misere.genus import add_tame, genus_of_nim_heap

MOST_MOVES = 1_000_000  # in a sum of two forms that has not been asked for by name


class OfTerms(Solution[P]):
    """Adds the genera of tame terms by their rule, and otherwise adds the terms' forms."""

    def __init__(self, job: Job[P]) -> None:
        super().__init__(job, MisereGrundyValues(job.rules))

    def genera_of_terms(self, position: P, is_bounded: bool) -> Iterator[Genus | None]:
        raise NotImplementedError

    def forms_of_terms(self, position: P, is_bounded: bool) -> Iterator[MisereForm | None]:
        raise NotImplementedError

    def stored_value(self, position: P) -> int:
        genus = self.stored_genus(position, is_bounded=False)
        assert genus is not None
        return genus.misere

    def stored_genus(self, position: P, is_bounded: bool) -> Genus | None:
        genera = list(self.genera_of_terms(position, is_bounded))
        if all(genus and genus.is_tame for genus in genera):
            return reduce(add_tame, filter(None, genera), genus_of_nim_heap(0))
        form = self.stored_misere_form(position, is_bounded)
        with arithmetic_within(self.job.limits):
            return form.genus if form else None

    def stored_misere_form(self, position: P, is_bounded: bool) -> MisereForm | None:
        total = ZERO
        with arithmetic_within(self.job.limits):
            for form in self.forms_of_terms(position, is_bounded):
                if form is None or (is_bounded and _moves_in_sum(total, form) > MOST_MOVES):
                    return None
                total += form
        return total


def _moves_in_sum(a: MisereForm, b: MisereForm) -> int:
    """Count the moves that adding two forms may have to look at."""
    if ZERO in (a, b):
        return 0
    first, second = ([len(each.options) for each in followers(form)] for form in (a, b))
    return len(first) * sum(second) + sum(first) * len(second)


class OfNim(OfTerms[tuple[int, ...]]):
    def genera_of_terms(self, position: tuple[int, ...], is_bounded: bool) -> Iterator[Genus]:
        return map(genus_of_nim_heap, position)

    def forms_of_terms(
        self, position: tuple[int, ...], is_bounded: bool
    ) -> Iterator[MisereForm | None]:
        return (None if is_bounded and size > LARGEST_HEAP else nim_heap(size) for size in position)

    def candidate_options(self, position: Any, case: Case) -> Candidates[tuple[int, ...]]:
        return Candidates(balancing(position, misere=True))


class OfSum(OfTerms[Terms]):
    """One solution for each game of a sum, which is left in its own convention of play."""

    def __init__(self, job: Job[Terms], solver: Solver) -> None:
        assert isinstance(job.game, Sum)
        super().__init__(job)
        self._solver = solver
        self._solutions = list(map(self._solved, job.game.games, job.position))
        self.compiled = any(solution.compiled for solution in self._solutions)
        self.stored_value(job.position)

    def _solved(self, game: Any, term: Any) -> Solution[Any]:
        job = replace(self.job.about_term(game, term, self.stored_theory), winner=False)
        job.probe_once()
        has_twins = job.symmetry and job.rules.has_twins
        job = replace(job, stored_by_twins=has_twins and job.twins_agree(Likeness.PLAY, term))
        Promises(job).test_play(term)
        return runner.run(self._solver, job)

    def _sources(self, position: Terms) -> Iterator[tuple[Solution[Any], Any]]:
        """Yield each term with a solution for it: a new one, if twins are unproven from there."""
        for index, term in enumerate(position):
            solution = self._solutions[index]
            if solution.merges_twins and not solution.job.twins_agree(Likeness.PLAY, term):
                solution = self._solutions[index] = self._solved(solution.game, term)
            yield solution, term

    def genera_of_terms(self, position: Terms, is_bounded: bool) -> Iterator[Genus | None]:
        return (source.stored_genus(term, is_bounded) for source, term in self._sources(position))

    def forms_of_terms(self, position: Terms, is_bounded: bool) -> Iterator[MisereForm | None]:
        sources = self._sources(position)
        return (source.stored_misere_form(term, is_bounded) for source, term in sources)
