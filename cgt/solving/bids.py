"""Which solvers can take a job, and what each says that it would cost."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

from cgt.errors import InputError
from cgt.games.derived import Derived
from cgt.model.job import Job
from cgt.protocol import P
from cgt.protocol.overrides import is_built_in
from cgt.runtime.faults import fault
from cgt.runtime.notes import note
from cgt.solvers.solver import Reduction, Saves, Solver, abilities_of, name_of
from cgt.solving.catalogue import SOLVERS, find_solver


class Bid(NamedTuple):
    cost: float
    solver: Solver


def refusal(solver: Solver, job: Job[P]) -> str | None:
    """Why a solver cannot take a job: by what it declares, or else in its own words."""
    _require_sound(job)
    try:
        return _refusal(solver, job)
    except Exception as error:
        raise fault(error, f"in the solver {name_of(solver)}") from error


def _require_sound(job: Job[P]) -> None:
    """Raise now for what is wrong with the game or the question, lest a solver be blamed."""
    _ = job.theories, job.space


def _refusal(solver: Solver, job: Job[P]) -> str | None:
    abilities = abilities_of(solver)
    if not abilities.gives(job.theory):
        return f"it gives no {job.theory.noun}"
    if isinstance(job.game, Derived) and not is_built_in(type(solver)):
        return "it is offered only games as their authors wrote them"
    if job.table and abilities.saves is Saves.NOTHING:
        return "it saves no table"
    if job.table and job.table.is_pending and abilities.saves is not Saves.RECORDS:
        return "it cannot finish this table"
    if job.cluster and abilities.saves is Saves.NOTHING:
        return "it does not run on a cluster"
    if job.roots and not abilities.takes_roots:
        return "it takes only one start"
    return solver.refusal(job)


def _installed() -> Iterator[Solver]:
    for name in SOLVERS.installed():
        try:
            if solver := find_solver(name):
                yield solver
        except Exception as error:
            _pass_over(name, str(error))


def offered(job: Job[P]) -> Iterator[Bid]:
    """Each installed solver that can take the job. A broken one is passed over."""
    _require_sound(job)
    for solver in _installed():
        try:
            if _refusal(solver, job) is None:
                yield Bid(float(solver.cost(job)), solver)
        except Exception as error:
            _pass_over(name_of(solver), str(fault(error, "while it was asked")))


@functools.cache
def _pass_over(name: str, reason: str) -> None:
    note(f"The solver {name} is broken, and was passed over. {reason}")


def ranked_bids(job: Job[P]) -> list[Bid]:
    """The best first: exact, then giving all the theories that are asked, then cheap."""

    def order(bid: Bid) -> tuple[bool, bool, float]:
        return not abilities_of(bid.solver).exact, not _gives_all(bid.solver, job), bid.cost

    ranked = sorted(offered(job), key=order)
    if not (ranked and abilities_of(ranked[0].solver).exact):
        able = [each for each in _installed() if abilities_of(each).gives(job.theory)]
        reasons = [f"\n  {name_of(each)}: {refusal(each, job) or 'it is inexact'}" for each in able]
        raise InputError(
            f"No installed solver can take this job for {job.rules.name}.{''.join(reasons)}"
        )
    return ranked


def _gives_all(solver: Solver, job: Job[P]) -> bool:
    return all(map(abilities_of(solver).gives, job.theories))


def suits(solver: Solver, job: Job[P]) -> bool:
    """Whether a solver that was chosen for one job should take another that follows from it."""
    solver = by_reduction(solver, job)
    return refusal(solver, job) is None and _gives_all(solver, job)


def by_reduction(solver: Solver, job: Job[P]) -> Solver:
    """The solver itself; or, if it cannot take the job, what makes that into one that it may."""
    if is_built_in(type(solver)) and not abilities_of(solver).gives(job.theory):
        for each in _installed():
            if isinstance(each, Reduction) and refusal(each, job) is None:
                return each.by(solver)
    return solver
