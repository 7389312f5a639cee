"""Hold the solvers against each other and against the rules, in every theory that a game has."""

import dataclasses
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeAlias

from cgt.compiler.source import NotCompiled
from cgt.errors import CycleError, InputError, LimitError, OutOfMemory, RulesError
from cgt.model.consistency import hold_to_rules, smallest
from cgt.model.job import Job
from cgt.model.theories import CanonicalForms, Probabilities, Theory, V
from cgt.model.twins import require_symmetry
from cgt.model.walk import MOST_OPTIONS
from cgt.protocol import Outcome, P
from cgt.protocol.twins import Likeness
from cgt.runtime.units import format_count, plural
from cgt.solvers.proof import Proof
from cgt.solving import census, selection
from cgt.solving.cache import first_of, solved, value_of
from cgt.solving.moves import best_moves
from cgt.solving.solution import Solution
from cgt.solving.solver import CompilingSolver, Solver, SpeculativeSolver
from cgt.study.check.rules import require_an_end
from cgt.study.check.sample import Sample, Size, explore

ENDINGS = 8
SPECULATION = 200_000  # positions, for a solver that may never end
AFFORDABLE = 20.0  # seconds for one solver on a large board
LISTABLE = 20_000_000  # positions
MOST_COMPILED, MOST_INTERPRETED = 10_000_000, 1_000_000  # positions of a game with no small part
SPOT_CHECKS = 1500
MOVE_CHECKS = 20
PROOF_CHECKS = 200

Solutions: TypeAlias = dict[str, Solution[P]]  # by the name of the solver


class Effort(NamedTuple):
    """How much is checked, so that it takes seconds."""

    whole: Size = Size(200_000, 2_000_000)  # of a game that is checked whole
    ending: Size = Size(3000, 30_000)  # of one sampled ending
    held_to_rules: int = 200_000  # positions of either
    in_python: bool = True  # whether rules that compile are also solved uncompiled


EFFORTS: dict[type, Effort] = {
    CanonicalForms: Effort(whole=Size(20_000, 200_000)),
    Probabilities: Effort(ending=Size(30_000, 150_000), held_to_rules=5000, in_python=False),
}


class CrossCheck(Generic[P]):
    def __init__(self, job: Job[P], sample: Sample[P], more: list[Solver], seed: int) -> None:
        self.job = _with_values(dataclasses.replace(job.for_all(), quiet=True), sample)
        self.rules, self.sample, self.seed = job.rules, sample, seed
        self.effort = EFFORTS.get(type(self.job.theory), Effort())
        self.compiles = False
        selection.ranked_choices(self.job)  # which says why, if no solver can take the game
        self.solvers = {solver.name: solver for _, solver in selection.choices(self.job)}
        self.unheard: set[str] = set()  # solvers that were asked for, and have yet to take part
        self.heard: dict[str, dict[str, None]] = {}  # the names, by the noun of a further theory
        self.provers: dict[str, None] = {}  # the names of the proofs that have taken part
        self.proven = 0  # positions
        for solver in more:
            self._add(solver)

    def _add(self, solver: Solver) -> None:
        name = solver.name
        if reason := selection.refusal(solver, self.job):
            raise InputError(f"The solver {name} cannot take this game: {reason}.")
        if type(self.solvers.get(name)) is not type(solver):
            while name in self.solvers:
                name += "'"
        self.solvers[name] = solver
        self.unheard.add(name)

    def run(self) -> Iterator[str]:
        could_compile = any(
            isinstance(each, CompilingSolver) and each.compiles(self.job)
            for each in self.solvers.values()
        )
        if self.job.compile is not False and could_compile:
            yield self._check_compiling()
        if positions := self._if_small(self.job, self.effort.whole):
            names = self._check_whole(self.job, positions, {})
            yield from self._further_theories()
            yield f"{_agree(names)} with the rules on all {plural(len(positions), 'position')}."
        else:
            yield from self._check_large()
        if self.unheard:
            raise LimitError(f"The solver {min(self.unheard)} took no part. Check a smaller game.")
        extent = "" if positions else ", in that sample"
        if self.rules.likeness is Likeness.PLAY:
            yield f"Twins have the same moves, as is declared{extent}."
        if self.rules.likeness is not Likeness.NOTHING:
            yield f"Twins have the same outcome{extent}."

    def _further_theories(self) -> Iterator[str]:
        if self.proven:
            proofs = _agree(self.provers)
            yield f"{proofs} with the others on {plural(self.proven, 'position')}."
        for noun, names in self.heard.items():
            yield f"{_agree(names)} with the options on each {noun}."

    def _check_compiling(self) -> str:
        from cgt.compiler.rules import check_compiles

        try:
            check_compiles(self.job)
        except NotCompiled as reason:
            return f"The rules do not compile, and will run in Python: {reason}"
        self.compiles = True
        return "The rules compile, and give the same results as in Python on a sample."

    # A small game, or an ending

    def _if_small(self, job: Job[P], most: Size) -> list[P]:
        """All the positions of a job, or none if they are too many."""
        if job.space is None:
            found, whole = explore(job, most)
            return found if whole else []
        breadth = len(self.rules.some_options(job.position, most.moves)) // 4 + 1
        if job.space.size > min(most.positions, most.moves // breadth):
            return []
        return [job.space.unrank(rank) for rank in range(job.space.size)]

    def _check_whole(self, job: Job[P], positions: list[P], large: Solutions[P]) -> list[str]:
        """Check a small game completely. Returns the names of the solvers that took part."""
        self._check_twins(job, positions)
        solutions = self._solve(job, self.solvers) or {"auto": solved(job)}  # which names a cycle
        on_large = {f"{name} on the whole board": solution for name, solution in large.items()}
        self._check_values(job.theory, solutions | on_large, positions)
        if job.theory.labels:
            counts = {
                name: census.totals(solution)["counts"] for name, solution in solutions.items()
            }
            _require_equal(counts, f"in their counts from {self.rules.show(job.position)}")
        if not job.theory.has_tolerance:
            for position in (*self._some(positions, MOVE_CHECKS), job.position):
                self._compare_moves(solutions, position)
        names = dict.fromkeys(solutions)
        for further in job.kind.theories[1:]:
            if not job.lacks(further) and further is not job.kind.theories[0].fallback:
                names |= self._check_further(job, job.require(further), positions, solutions)
        self._check_proof(job, positions, solutions)
        return [*names, *self._check_speculative(job, positions, solutions)]

    def _check_speculative(
        self, job: Job[P], positions: list[P], solutions: Solutions[P]
    ) -> Solutions[P]:
        """Those that may never end take part if they are quick."""
        job, quick = dataclasses.replace(job, all=False), {}
        for _, solver in selection.choices(job):
            if isinstance(solver, SpeculativeSolver):
                with suppress(LimitError, RulesError), job.limits.budget(SPECULATION):
                    quick[solver.name] = solved(job, solver)
        if quick:
            self._compare(job.theory, dict([next(iter(solutions.items()))]) | quick, positions)
        return quick

    def _check_proof(self, job: Job[P], positions: list[P], solutions: Solutions[P]) -> None:
        """A proof lists nothing, so it is asked about some of the positions."""
        job = dataclasses.replace(job, all=False, winner=True, compile=False)
        if not selection.suits(Proof(), job):
            return
        proofs = {"proof": solved(job, Proof())}
        if self.compiles and job.position == self.job.position:
            compiled = solved(dataclasses.replace(job, compile=True), Proof())
            proofs |= {"compiled proof": compiled} if compiled.compiled else {}
        asked = [job.position]
        if not job.history.cyclic:  # or each position might take a graph of its own
            asked = list(dict.fromkeys(asked + self._some(positions, PROOF_CHECKS)))
        self._compare(job.theory, dict([next(iter(solutions.items()))]) | proofs, asked)
        self.provers |= dict.fromkeys(proofs)
        self.proven += len(asked)

    def _check_further(
        self, job: Job[P], theory: Theory[V], positions: list[P], first: Solutions[P]
    ) -> dict[str, None]:
        """Check a theory that a flag asks for. Returns the solvers that only it brings in."""
        asked = job.about(job.position, theory)
        if not theory.needs_an_end:  # then the solvers that give it can settle everything too
            asked = asked.for_all()
        offers = {solver.name: solver for _, solver in selection.choices(asked)}
        able = {name: each for name, each in offers.items() if each.declared_traits.gives(theory)}
        able.pop(Proof.name, None)  # which is too slow at answering for every position
        with suppress(CycleError):
            if solutions := self._solve(asked, able):
                self._check_values(theory, solutions, positions)
                self.heard.setdefault(theory.noun, {}).update(dict.fromkeys(solutions))
                return dict.fromkeys(
                    name for name in able if name in solutions and name not in first
                )
        return {}

    def _solve(self, job: Job[P], solvers: Mapping[str, Solver]) -> Solutions[P]:
        solutions = {}
        skips_python = self.compiles and not self.effort.in_python
        plain = dataclasses.replace(job, compile=skips_python)
        for name, solver in solvers.items():
            if selection.refusal(solver, job) is None and not self._is_dear(solver, job):
                with suppress(CycleError):
                    solutions[name] = solved(plain, solver)
        # A space is part of the compiled code, so compile one for the whole board alone.
        is_whole_board = job.position == self.job.position
        compiling = [name for name in solutions if isinstance(solvers[name], CompilingSolver)]
        if compiling and self.compiles and not skips_python and (is_whole_board or not job.spaced):
            name = min(compiling, key=lambda name: solvers[name].cost(plain))
            solution = solved(dataclasses.replace(job, compile=True), solvers[name])
            if solution.compiled:
                solutions[f"compiled {name}"] = solution
        self.unheard -= set(solutions)
        return solutions

    def _is_dear(self, solver: Solver, job: Job[P]) -> bool:
        """Whether a tuned solver would sweep far more than a small ending needs."""
        return not self.effort.in_python and AFFORDABLE < solver.cost(job) < math.inf

    def _check_twins(self, job: Job[P], positions: list[P]) -> None:
        """Test what `normalize` promises, on some of the positions of a job that can be solved."""
        theory, rules = job.theory, self.rules
        if rules.likeness is Likeness.NOTHING:
            return
        if rules.likeness is Likeness.PLAY:
            with job.limits.meter(len(positions)) as meter:
                for position in meter.each(positions):
                    require_symmetry(rules, position)
            return
        compile = True if self.compiles and not self.effort.in_python else job.compile
        apart = solved(dataclasses.replace(job, symmetry=False, all=False, compile=compile))

        def values(position: P) -> tuple[Any, Any]:
            return value_of(apart, position, theory), value_of(
                apart, rules.normalize(position), theory
            )

        if unlike := {position for position in positions if not theory.agree(*values(position))}:
            position = smallest(job, unlike)
            own, twins = map(theory.phrase, values(position))
            raise RulesError(
                f"{rules.name}.normalize() makes {rules.show(position)}, which is {own}, the twin "
                f"of {rules.show(rules.normalize(position))}, which is {twins}. "
                f"Twins must have the same {theory.noun}."
            )

    # A large game

    def _check_large(self) -> Iterator[str]:
        if self.rules.likeness is Likeness.PLAY:
            self._check_twins(self.job, self._some(self.sample.positions, SPOT_CHECKS))
        large, endings = self._solve_large(), self._endings()
        if not large and all(self.rules.is_over(job.position) for job, _ in endings):
            large = self._solve_for_lack_of_endings()
        checked = set(self._spot_check(large) if large else ())
        names = dict.fromkeys(large)
        for job, positions in endings:
            names |= dict.fromkeys(self._check_whole(job, positions, large))
            checked.update(positions)
        if all(map(self.rules.is_over, checked)):
            raise LimitError("No part of this game is small enough to solve. Check a smaller one.")
        yield from self._further_theories()
        yield (
            f"The game is too large to check whole, so this is a sample (seed {self.seed}): "
            f"{_agree(names)} with the rules on {plural(len(checked), 'position')}."
        )
        if len(large) > 1 and self.job.space and self.job.space.size <= LISTABLE:
            self._compare_lists(large)
            yield f"{_agree(large)} on all {format_count(self.job.space.size)} positions."

    def _solve_large(self) -> Solutions[P]:
        """By each solver that knows that it can afford to. With no space, a search cannot."""
        solutions, job = {}, self.job
        for name, solver in self.solvers.items() if job.spaced or job.theory.has_tolerance else ():
            if solver.cost(job) <= AFFORDABLE:
                with suppress(LimitError), job.limits.trial(5 * AFFORDABLE):
                    solutions[name] = solved(job, solver)
        self.unheard -= set(solutions)
        return solutions

    def _solve_for_lack_of_endings(self) -> Solutions[P]:
        """Solve the whole game, unless it proves too large. With cycles, no part may be small."""
        job = self.job
        most = MOST_COMPILED if self.compiles else MOST_INTERPRETED
        solution = None
        with suppress(OutOfMemory), job.limits.budget(most):
            solution = solved(job)
        if solution is None:
            return {}
        if not self.sample.finished:
            require_an_end(self.rules, first_of(solution).stored_positions())
        self._check_twins(job, self._some(self.sample.positions, PROOF_CHECKS))
        return {solution.solver: solution}

    def _spot_check(self, large: Solutions[P]) -> list[P]:
        """Check the solutions of a large board all over it."""
        spots: list[P] = []
        if space := self.job.space:
            ranks = (self.sample.random.randrange(space.size) for _ in range(SPOT_CHECKS))
            spots += map(space.unrank, ranks)
        spots += self._some(self.sample.positions, SPOT_CHECKS)
        spots = [
            p for p in dict.fromkeys(spots) if not self.rules.has_more_options(p, MOST_OPTIONS)
        ]
        self._check_values(self.job.theory, large, spots)
        return spots

    def _endings(self) -> list[tuple[Job[P], list[P]]]:
        """Small games that random play arrived at, smallest first."""
        endings: dict[P, tuple[Job[P], list[P]]] = {}
        for line in self.sample.finished[:ENDINGS]:
            back, found = 1, None
            while back <= len(line):
                job = dataclasses.replace(self.job, position=line[-back])
                if not (positions := self._if_small(job, self.effort.ending)):
                    break
                found, back = (job, positions), back + 1 + back // 8
            if found:
                endings[found[0].position] = found
        return sorted(endings.values(), key=lambda ending: len(ending[1]))

    def _compare_lists(self, large: Solutions[P]) -> None:
        """Equal counts, and the losses and draws of one confirmed by all, settle every position."""
        counts = {name: census.totals(solution)["counts"] for name, solution in large.items()}
        first = next(iter(large))
        for name in large:
            # Where the counts differ, the culprit may be on anyone's list.
            if name == first or counts[name] != counts[first]:
                for outcome in (Outcome.LOSS, Outcome.DRAW):
                    if count := counts[name][str(outcome)]:
                        self._confirm(large, name, outcome, count)
        _require_equal(counts, "in their counts")

    def _confirm(self, large: Solutions[P], lister: str, outcome: Outcome, count: int) -> None:
        theory = self.job.theory
        others = [solution for name, solution in large.items() if name != lister]
        with self.job.limits.meter(count) as meter:
            listed = meter.each(large[lister].positions(outcome))
            disputed = [p for p in listed if any(value_of(b, p, theory) != outcome for b in others)]
        if disputed or meter.done != count:
            self._compare(theory, large, disputed)
            raise RulesError(f"The solver {lister} lists the wrong positions as a {outcome}.")

    # Comparing

    def _some(self, positions: list[P], most: int) -> list[P]:
        return self.sample.random.sample(positions, min(len(positions), most))

    def _check_values(self, theory: Theory[V], solutions: Solutions[P], positions: list[P]) -> None:
        """The solvers must agree, and with the rules too, so that even a lone one is checked."""
        agreed, first = self._compare(theory, solutions, positions), next(iter(solutions.values()))

        def agreed_value(position: P) -> V:
            return agreed[position] if position in agreed else value_of(first, position, theory)

        if len(positions) > self.effort.held_to_rules:
            positions = self._some(positions, self.effort.held_to_rules)
        hold_to_rules(self.job, theory, ", ".join(solutions), positions, agreed_value)

    def _compare(
        self, theory: Theory[V], solutions: Solutions[P], positions: Collection[P]
    ) -> dict[P, V]:
        agreed, disputed = {}, set()
        with self.job.limits.meter(len(positions)) as meter:
            for position in meter.each(positions):
                first, *others = [
                    value_of(solution, position, theory) for solution in solutions.values()
                ]
                agreed[position] = first
                if not all(theory.agree(first, other) for other in others):
                    disputed.add(position)
        if disputed:
            position = smallest(self.job, disputed)
            said = {
                name: theory.brief(value_of(solution, position, theory))
                for name, solution in solutions.items()
            }
            _require_equal(said, f"on position {self.rules.show(position)}")
            raise RulesError(f"A solver changes its answer on {self.rules.show(position)}.")
        return agreed

    def _compare_moves(self, solutions: Solutions[P], position: P) -> None:
        with suppress(InputError):  # a space may hold more than the legal positions
            best = {
                name: sorted(move.name for move in best_moves(solution, position))
                for name, solution in solutions.items()
            }
            _require_equal(best, f"on the best moves from {self.rules.show(position)}")


def _with_values(job: Job[P], sample: Sample[P]) -> Job[P]:
    """The same job; or, where its positions turn out to have no values, one for who wins."""
    if not job.theory.fallback:
        if job.needs_an_end and sample.cycle:
            raise job.cycle_error(*sample.cycle)
        return job
    if sample.whole:
        return solved(dataclasses.replace(job, compile=False)).job
    return job.without_value() if sample.repeated else job


def _require_equal(answers: Mapping[str, object], where: str) -> None:
    if len(set(map(str, answers.values()))) > 1:
        said = "; ".join(f"{name} says {answer}" for name, answer in answers.items())
        raise RulesError(f"The solvers differ {where}: {said}.")


def _agree(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last} agree" if others else f"{last} agrees"
