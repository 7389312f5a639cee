"""Compare solutions of one game with each other, and raise RulesError where they differ."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import TypeAlias

from cgt.errors import InputError, RulesError
from cgt.model.consistency import smallest
from cgt.model.job import Job
from cgt.model.theories import Theory, V
from cgt.protocol import Outcome, P
from cgt.solving import census
from cgt.solving.cache import value_of
from cgt.solving.moves import best_moves
from cgt.solving.solution import Solution

Solutions: TypeAlias = dict[str, Solution[P]]  # by the name of the solver


def compare_values(
    job: Job[P], theory: Theory[V], solutions: Solutions[P], positions: Collection[P]
) -> dict[P, V]:
    """Return the agreed value of each position. An error names the smallest that has none."""
    agreed, disputed = {}, set()
    with job.limits.meter(len(positions)) as meter:
        for position in meter.each(positions):
            first, *others = [value_of(each, position, theory) for each in solutions.values()]
            agreed[position] = first
            if not all(theory.agree(first, other) for other in others):
                disputed.add(position)
    if disputed:
        position = smallest(job, disputed)
        said = {
            name: theory.brief(value_of(solution, position, theory))
            for name, solution in solutions.items()
        }
        _require_equal(said, f"on position {job.rules.show(position)}")
        raise RulesError(f"A solver changes its answer on {job.rules.show(position)}.")
    return agreed


def compare_moves(job: Job[P], solutions: Solutions[P], position: P) -> None:
    """Compare the best moves from a position."""
    with suppress(InputError):  # a space may hold more than the legal positions
        best = {
            name: sorted(move.name for move in best_moves(solution, position))
            for name, solution in solutions.items()
        }
        _require_equal(best, f"on the best moves from {job.rules.show(position)}")


def compare_counts(job: Job[P], solutions: Solutions[P]) -> None:
    """Compare how many positions have each outcome."""
    _require_equal(_counts(solutions), f"in their counts from {job.rules.show(job.position)}")


def compare_all_outcomes(job: Job[P], solutions: Solutions[P]) -> None:
    """Compare the outcome of every position of a large game, without looking up its wins.

    If the counts are equal, and all confirm one solver's losses and draws, the wins agree too.
    """
    counts = _counts(solutions)
    first = next(iter(solutions))
    for name in solutions:
        # Where the counts differ, the culprit may be on anyone's list.
        if name == first or counts[name] != counts[first]:
            for outcome in (Outcome.LOSS, Outcome.DRAW):
                if count := counts[name][str(outcome)]:
                    _confirm_list(job, solutions, name, outcome, count)
    _require_equal(counts, "in their counts")


def _confirm_list(
    job: Job[P], solutions: Solutions[P], lister: str, outcome: Outcome, count: int
) -> None:
    """Check that one solver lists `count` positions with an outcome, and that the others agree."""
    others = [solution for name, solution in solutions.items() if name != lister]

    def is_disputed(position: P) -> bool:
        return any(value_of(other, position, job.theory) != outcome for other in others)

    with job.limits.meter(count) as meter:
        disputed = list(filter(is_disputed, meter.each(solutions[lister].positions(outcome))))
    if disputed or meter.done != count:
        compare_values(job, job.theory, solutions, disputed)
        raise RulesError(f"The solver {lister} lists the wrong positions as a {outcome}.")


def _counts(solutions: Solutions[P]) -> dict[str, Mapping[str, int]]:
    return {name: census.totals(solution)["counts"] for name, solution in solutions.items()}


def _require_equal(answers: Mapping[str, object], where: str) -> None:
    if len(set(map(str, answers.values()))) > 1:
        said = "; ".join(f"{name} says {answer}" for name, answer in answers.items())
        raise RulesError(f"The solvers differ {where}: {said}.")


def agreement(names: Iterable[str]) -> str:
    """Start a sentence about solvers that agree, naming each once.

    >>> agreement(["dfs", "graph", "retrograde"])
    'dfs, graph and retrograde agree'
    """
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last} agree" if others else f"{last} agrees"
