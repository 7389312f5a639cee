"""Hold the solvers against each other, and against the rules."""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Generic

from cgt.compiler.rules import Compiler
from cgt.compiler.source import NotCompiled
from cgt.errors import CycleError, InputError, LimitError, RulesError
from cgt.model.job import Job
from cgt.model.solution import Solution
from cgt.model.walk import MOST_OPTIONS
from cgt.protocol import HeapGame, Outcome, P, PartizanGame, defines
from cgt.runtime.units import format_count, plural
from cgt.solvers.solver import Solver
from cgt.solving import registry
from cgt.study.check.sample import Sample, explore

ENDINGS = 8
AFFORDABLE = 20.0  # seconds for one solver on a large board
LISTABLE = 20_000_000  # positions
SPOT_CHECKS = 1500
MOVE_CHECKS = 20


class CrossCheck(Generic[P]):
    small_size = (200_000, 2_000_000)  # the positions and moves of a game that is checked whole
    ending_size = (3000, 30_000)  # the positions and moves of one sampled ending

    def __init__(self, job: Job[P], sample: Sample[P], more: list[Solver], seed: int) -> None:
        self.job = dataclasses.replace(job, all=True)
        self.compiles = False
        self.rules, self.sample, self.seed = job.rules, sample, seed
        registry.cheapest(self.job)  # which says why, if no solver can take the game
        self.solvers = {registry.name_of(solver): solver for _, solver in registry.bids(self.job)}
        self.unheard: set[str] = set()  # solvers that were asked for, and have yet to take part
        for solver in more:
            name = registry.name_of(solver)
            if reason := registry.refusal(solver, self.job):
                raise InputError(f"The solver {name} cannot take this game: {reason}.")
            if type(self.solvers.get(name)) is not type(solver):
                while name in self.solvers:
                    name += "'"
            self.solvers[name] = solver
            self.unheard.add(name)

    def run(self) -> Iterator[str]:
        if self.job.compile is not False and not isinstance(self.job.game, PartizanGame | HeapGame):
            yield self._check_compiling()
        if positions := self._if_small(self.job, *self.small_size):
            names = self._compare_whole(self.job, positions, {})
            yield f"{_agree(names)} with the rules on all {plural(len(positions), 'position')}."
        else:
            yield from self._run_large()
        if self.unheard:
            raise LimitError(f"The solver {min(self.unheard)} took no part. Check a smaller game.")
        if defines(self.job.game, "normalize"):
            yield f"Twins have the same outcome{'' if positions else ', in that sample'}."

    def _check_compiling(self) -> str:
        try:
            Compiler(self.job, ranked=self.job.spaced).compile()
        except NotCompiled as reason:
            self.job.history.fallbacks.add(str(reason))  # it has been said
            return f"The rules do not compile, and will run in Python: {reason}"
        self.compiles = True
        return "The rules compile, and give the same results as in Python on a sample."

    def _run_large(self) -> Iterator[str]:
        large = self._solve(self.job, affordable_only=True) if self.job.spaced else {}
        yield from self._run_sample(large, self._spot_check(large) if large else [])
        if len(large) > 1 and self.job.space and self.job.space.size <= LISTABLE:
            self._compare_lists(large)
            yield f"{_agree(large)} on all {format_count(self.job.space.size)} positions."

    def _run_sample(self, large: dict[str, Solution[P]], spots: list[P]) -> Iterator[str]:
        checked = set(spots)
        names: dict[str, None] = dict.fromkeys(large)
        for job, positions in self._endings():
            names |= dict.fromkeys(self._compare_whole(job, positions, large))
            checked.update(positions)
        if all(map(self.rules.is_over, checked)):
            raise LimitError("No part of this game is small enough to solve. Check a smaller one.")
        yield (
            f"The game is too large to check whole, so this is a sample (seed {self.seed}): "
            f"{_agree(names)} with the rules on {plural(len(checked), 'position')}."
        )

    def _if_small(self, job: Job[P], positions: int, moves: int) -> list[P]:
        """All the positions of a job, or none if they are too many."""
        if job.space is None:
            found, whole = explore(self.rules, job.position, positions, moves)
            return found if whole else []
        breadth = len(self.rules.some_options(job.position, moves)) // 4 + 1
        if job.space.size > min(positions, moves // breadth):
            return []
        return [job.space.unrank(rank) for rank in range(job.space.size)]

    def _endings(self) -> list[tuple[Job[P], list[P]]]:
        """Small games that random play arrived at, smallest first."""
        endings: dict[P, tuple[Job[P], list[P]]] = {}
        for line in self.sample.finished[:ENDINGS]:
            back, found = 1, None
            while back <= len(line):
                job = dataclasses.replace(self.job, position=line[-back])
                if not (positions := self._if_small(job, *self.ending_size)):
                    break
                found, back = (job, positions), back + 1 + back // 8
            if found:
                endings[found[0].position] = found
        return sorted(endings.values(), key=lambda ending: len(ending[1]))

    def _solve(self, job: Job[P], affordable_only: bool = False) -> dict[str, Solution[P]]:
        solutions, interpreted = {}, dataclasses.replace(job, compile=False)
        for name, solver in self.solvers.items():
            if registry.refusal(solver, job):
                continue
            if not affordable_only:
                with suppress(CycleError):
                    solutions[name] = registry.solve_job(interpreted, solver)
            elif solver.cost(job) <= AFFORDABLE:
                with suppress(LimitError), job.limits.clock(5 * AFFORDABLE):
                    solutions[name] = registry.solve_job(job, solver)
        # A space is part of the compiled code, so compile one for the whole board alone.
        if self.compiles and not affordable_only and (job is self.job or not job.spaced):
            name, compiled = (
                "retrograde" if job.spaced else "dfs",
                dataclasses.replace(job, compile=True),
            )
            with suppress(CycleError):
                solution = registry.solve_job(compiled, self.solvers[name])
                solutions |= {f"compiled {name}": solution} if solution.compiled else {}
        self.unheard -= set(solutions)
        return solutions

    def _compare_whole(
        self, job: Job[P], positions: list[P], large: dict[str, Solution[P]]
    ) -> list[str]:
        """Check a small game completely. Returns the names of the solvers that took part."""
        if defines(job.game, "normalize"):
            self._check_twins(job, positions)
        solutions = self._solve(job)
        on_large = {f"{name} on the whole board": solution for name, solution in large.items()}
        outcomes = self._compare(solutions | on_large, positions)
        hold_to_rules(self.job, solutions, positions, outcomes.__getitem__)
        counts = {name: solution.counts for name, solution in solutions.items()}
        _require_equal(counts, f"in their counts from {self.rules.show(job.position)}")
        spots = self.sample.random.sample(positions, min(len(positions), MOVE_CHECKS))
        for position in (*spots, job.position):
            self._compare_moves(solutions, position)
        return [*solutions, *self._check_grundy(job, positions)]

    def _check_grundy(self, job: Job[P], positions: list[P]) -> list[str]:
        """Values come from parts. Here each position stands whole, against its options."""
        job, names = dataclasses.replace(job, all=False, grundy=True, compile=False), []
        bids = [] if job.no_grundy else registry.bids(job)
        for solver in (solver for _, solver in bids if solver._gives_grundy):
            with suppress(CycleError, InputError), job.limits.meter(len(positions)) as meter:
                solution = registry.solve_job(job, solver)
                values = {position: solution.grundy(position) for position in meter.each(positions)}
                seen = {p: {values[to] for to in self.rules.options(p)} for p in positions}
                if wrong := {
                    p for p, n in values.items() if n in seen[p] or not seen[p].issuperset(range(n))
                }:
                    position = smallest(job, wrong)
                    raise RulesError(
                        f"By {solver.name}, {self.rules.show(position)} has the Grundy value "
                        f"{values[position]}, but not by its options. Are its parts() independent?"
                    )
                names += [solver.name] * (solver.name not in self.solvers)
        return names

    def _compare_moves(self, solutions: dict[str, Solution[P]], position: P) -> None:
        with suppress(InputError):  # a space may hold more than the legal positions
            best = {
                name: sorted(move.name for move in solution.best_moves(position))
                for name, solution in solutions.items()
            }
            _require_equal(best, f"on the best moves from {self.rules.show(position)}")

    def _check_twins(self, job: Job[P], positions: list[P]) -> None:
        plain = registry.solve_job(dataclasses.replace(job, symmetry=False, all=False))
        twins = {position: self.rules.normalize(position) for position in positions}
        if unlike := {p for p, twin in twins.items() if plain.outcome(twin) != plain._outcome(p)}:
            position = smallest(self.job, unlike)
            raise RulesError(
                f"{self.rules.name}.normalize() makes {self.rules.show(position)}, a "
                f"{plain.outcome(position)}, the twin of {self.rules.show(twins[position])}, a "
                f"{plain.outcome(twins[position])}. Twins must have the same outcome."
            )

    def _compare(
        self, solutions: dict[str, Solution[P]], positions: Collection[P]
    ) -> dict[P, Outcome]:
        """The outcomes on which all agree."""
        answers = {name: self._ask(each, positions) for name, each in solutions.items()}
        rows = zip(positions, *answers.values(), strict=True)
        if disputed := {position for position, *found in rows if len(set(found)) > 1}:
            position = smallest(self.job, disputed)
            found = {name: each._outcome(position) for name, each in solutions.items()}
            _require_equal(found, f"on position {self.rules.show(position)}")
            raise RulesError(f"A solver changes its answer on {self.rules.show(position)}.")
        return dict(zip(positions, next(iter(answers.values())), strict=True))

    def _ask(self, solution: Solution[P], positions: Collection[P]) -> list[Outcome]:
        with self.job.limits.meter(len(positions)) as meter:
            return [solution._outcome(position) for position in meter.each(positions)]

    def _spot_check(self, large: dict[str, Solution[P]]) -> list[P]:
        """Check the solutions of a large board all over it."""
        space, random = self.job.space, self.sample.random
        assert space is not None
        spots = [space.unrank(random.randrange(space.size)) for _ in range(SPOT_CHECKS)]
        spots += random.sample(self.sample.positions, min(len(self.sample.positions), SPOT_CHECKS))
        spots = [
            position
            for position in dict.fromkeys(spots)
            if next(islice(self.rules.options(position), MOST_OPTIONS, None), None) is None
        ]
        self._compare(large, spots)
        hold_to_rules(self.job, large, spots, next(iter(large.values()))._outcome)
        return spots

    def _compare_lists(self, large: dict[str, Solution[P]]) -> None:
        """Equal counts, and the losses and draws of one confirmed by all, settle every position."""
        for index, (_, lister) in enumerate(large.items()):
            # Where the counts differ, the culprit may be on anyone's list.
            if index == 0 or lister.counts != next(iter(large.values())).counts:
                for outcome in (Outcome.LOSS, Outcome.DRAW):
                    if lister.counts[str(outcome)]:
                        self._confirm(large, lister, outcome)
        _require_equal({name: each.counts for name, each in large.items()}, "in their counts")

    def _confirm(self, large: dict[str, Solution[P]], lister: Solution[P], kind: Outcome) -> None:
        others = [each for each in large.values() if each is not lister]
        with self.job.limits.meter(lister.counts[str(kind)]) as meter:
            listed = meter.each(lister.positions(kind))
            disputed = [p for p in listed if any(each._outcome(p) != kind for each in others)]
        if disputed or meter.done != meter.total:
            self._compare(large, disputed)
            raise RulesError(f"The solver {lister.solver} lists the wrong positions as a {kind}.")


def hold_to_rules(
    job: Job[P], names: Collection[str], positions: Collection[P], outcome: Callable[[P], Outcome]
) -> None:
    """Each outcome must be the best that the options offer, so even one solver is checked."""
    rules = job.rules

    def by_rules(position: P) -> int:
        rated = [
            -outcome(option) if rules.passes_turn(position, option) else outcome(option)
            for option in rules.options(position)
        ]
        return max(rated) if rated else rules.result(position)

    with job.limits.meter(len(positions)) as meter:
        wrong = {p for p in meter.each(positions) if by_rules(p) != outcome(p)}
    if wrong:
        position = smallest(job, wrong)
        raise RulesError(
            f"Position {rules.show(position)} is a {outcome(position)} by {', '.join(names)}, "
            f"but a {Outcome(by_rules(position))} by its options."
        )


def smallest(job: Job[P], positions: set[P]) -> P:
    if job.space is not None:
        return min(positions, key=job.space.rank)
    # A fault spreads to the positions that lead to it, so look where it does not come from.
    sources = [p for p in positions if positions.isdisjoint(job.rules.options(p))]
    return min(sources or positions, key=lambda p: (len(text := job.rules.format(p)), text))


def _require_equal(answers: Mapping[str, object], where: str) -> None:
    if len(set(map(str, answers.values()))) > 1:
        said = "; ".join(f"{name} says {answer}" for name, answer in answers.items())
        raise RulesError(f"The solvers differ {where}: {said}.")


def _agree(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last} agree" if others else f"{last} agrees"
