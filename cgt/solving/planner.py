"""Decide who does a job: which solver, when to compile, when to hand over and when to estimate."""

import functools
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from cgt.compiler.policy import note_fallback
from cgt.compiler.source import NotCompiled
from cgt.errors import CycleError, InputError, LimitError, OutOfMemory
from cgt.model.answers import Answers
from cgt.model.job import Job
from cgt.model.probe import Probe
from cgt.protocol import P
from cgt.protocol.overrides import is_built_in
from cgt.runtime.faults import fault
from cgt.runtime.notes import note
from cgt.solvers.search import DepthFirst
from cgt.solvers.solver import CompilingSolver, Saves, Solver, abilities_of, name_of
from cgt.solving.adapter import answers_from
from cgt.solving.catalogue import SOLVERS, find_solver

# All in seconds.
LONG_SWEEP = 5.0  # which is worth a quick search first
QUICK_SEARCH = 0.4
LONGEST_EXACT = 60.0  # that an exact solve of known size may take where an estimate would do
WARM_TRIAL = 0.05  # in Python, for rules that have been compiled before
LONGEST_EXTENSION = 0.5  # in Python, where a new solve could be compiled or be a sweep


class Bid(NamedTuple):
    cost: float
    solver: Solver


class Attempt(NamedTuple):
    solver: Solver
    seconds: float = math.inf  # after which, or at any limit, it gives way to the next


# Who can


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
    if job.table and abilities.saves is Saves.NOTHING:
        return "it saves no table"
    if job.cluster and abilities.saves is not Saves.SHARDS:
        return "it does not run on a cluster"
    return solver.refusal(job)


def _installed() -> Iterator[Solver]:
    for name in SOLVERS.installed():
        try:
            if solver := find_solver(name):
                yield solver
        except Exception as error:
            _pass_over(name, str(error))


def bids(job: Job[P]) -> Iterator[Bid]:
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

    ranked = sorted(bids(job), key=order)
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
    return refusal(solver, job) is None and _gives_all(solver, job)


# Who should


def plan(job: Job[P]) -> list[Attempt]:
    """What `auto` tries, in order."""
    ranked = ranked_bids(job)
    if not abilities_of(ranked[-1].solver).exact:
        return _exact_or_estimated(job, ranked[0], ranked[-1].solver)
    cost, cheapest = ranked[0]
    if any(theory.needs_an_end for theory in job.theories):
        return [Attempt(cheapest)]
    attempts = []
    # A position may reach only a corner of its space, such as a thin shape in a large box.
    if cost > LONG_SWEEP and job.spaced and not (job.all or job.compile):
        attempts.append(Attempt(DepthFirst(), QUICK_SEARCH))
    if not (job.history.cyclic and isinstance(cheapest, DepthFirst)):
        attempts.append(Attempt(cheapest))
    if abilities_of(cheapest).stops_at_cycles:
        others = [solver for _, solver in ranked if not abilities_of(solver).stops_at_cycles]
        attempts += map(Attempt, others[:1])
    return attempts


def _exact_or_estimated(job: Job[P], exact: Bid, estimator: Solver) -> list[Attempt]:
    size_is_known = exact.cost < math.inf
    allowed = LONGEST_EXACT if size_is_known else job.history.exact_seconds
    allowed = min(allowed, job.limits.seconds_left() / 2)
    if size_is_known and exact.cost > allowed / 2:
        return [Attempt(estimator)]
    return [Attempt(exact.solver, allowed), Attempt(estimator)]


def solve(job: Job[P], solver: Solver | None = None) -> Answers[P, Any]:
    """Do a job with one solver or, given None, by the plan."""
    with job.limits.clock():
        try:
            return _solve(job, solver)
        except CycleError:
            if job.table or job.cycles_are_real:  # a table's twins are for its maker to choose
                raise
        return _solve(job.with_twins_apart(), solver)


def _solve(job: Job[P], solver: Solver | None) -> Answers[P, Any]:
    if solver is None:
        *earlier, last = plan(job)
        for attempt in earlier:
            if answers := _try(attempt, job):
                return answers
        return _run(last.solver, job)
    if reason := refusal(solver, job):
        raise InputError(
            f"The solver {name_of(solver)} cannot take this job: {reason}. Try --solver auto."
        )
    return _run(solver, job)


def _try(attempt: Attempt, job: Job[P]) -> Answers[P, Any] | None:
    try:
        with job.limits.trial(attempt.seconds):
            answers = _run(attempt.solver, job)
            if answers.theory.has_tolerance:
                job.history.exact_answers.append(answers)  # of use to later estimates
            return answers
    except CycleError:
        job.history.cyclic = True
    except LimitError:
        if attempt.seconds == math.inf:
            raise
        job.limits.check_time()
    job.history.exact_seconds = QUICK_SEARCH  # an ending may yet be small enough
    return None


def _run(solver: Solver, job: Job[P]) -> Answers[P, Any]:
    name, started, before = name_of(solver), job.limits.now(), job.limits.resident()
    history = job.history
    if history.probe is None and is_built_in(type(solver)) and not is_built_in(type(job.game)):
        probe = Probe(job.rules)
        probe.test_at(job.position)
        history.probe = probe
    try:
        if isinstance(solver, CompilingSolver):
            answers = _compile_if_long(solver, job)
            may_compile = job.compile is not False and solver.compiles(job)
            answers.could_compile = may_compile and not answers.compiled
        else:
            answers = answers_from(solver.solve(job), job, name)
    except Exception as error:
        raise fault(error, f"in the solver {name}") from error
    if history.probe:
        history.probe.test_caches()
    answers.solved_by(name, max(0.0, job.limits.now() - started))
    answers.bytes = 0 if job.table else job.limits.resident() - before
    return answers


# When to compile


def _compile_if_long(solver: CompilingSolver, job: Job[P]) -> Answers[P, Any]:
    """Unless the job says which, start in Python, and compile once that looks like paying."""
    work, limits, seconds = solver.begin(job), job.limits, solver.compile_seconds(job)
    if job.compile is False or not solver.compiles(job):
        return work(False)
    if job.compile is None and not job.cluster:
        trial = WARM_TRIAL if job.history.compiled else seconds / 2
        with suppress(OutOfMemory), limits.trial(trial, most_left=seconds):
            return work(False)  # compiled, it would take less memory too
    # A cluster shows no pace until a shard is done, so there go by the estimate.
    if job.compile or not job.cluster or solver.cost(job) > seconds:
        try:
            return work(True)
        except NotCompiled as reason:
            note_fallback(job, reason)
    return work(False)


def extend(answers: Answers[P, Any], position: P) -> None:
    """Let some answers grow to hold one more position, unless a new solve would do better."""
    seconds = LONGEST_EXTENSION if answers.could_compile else math.inf
    limits, before = answers.job.limits, answers.job.limits.resident()
    with suppress(CycleError, OutOfMemory), limits.trial(seconds):
        answers.extend(position)
    if probe := answers.job.history.probe:
        probe.test_caches()
    answers.bytes += limits.resident() - before
