"""Decide who does a job: which solver, when to compile, when to hand over and when to estimate."""

import functools
import gc
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from cgt.compiler.policy import note_fallback
from cgt.compiler.source import NotCompiled
from cgt.errors import CycleError, InputError, LimitError, OutOfMemory, ValueTooLarge
from cgt.games.derived import Derived
from cgt.model.answers import Answers
from cgt.model.job import Job
from cgt.model.probe import Probe
from cgt.protocol import P
from cgt.protocol.overrides import is_built_in
from cgt.runtime.faults import fault
from cgt.runtime.notes import note
from cgt.solvers.proof import Horizon, Proof
from cgt.solvers.proof.outlook import WIDE
from cgt.solvers.search import Canonical, DepthFirst
from cgt.solvers.solver import CompilingSolver, Reduction, Saves, Solver, abilities_of, name_of
from cgt.solving.adapter import answers_from
from cgt.solving.catalogue import SOLVERS, find_solver

# All in seconds.
LONG_SWEEP = 5.0  # which is worth a quick search first
QUICK_SEARCH = 0.4
QUICK_GRAPH, QUICK_HORIZON, QUICK_VALUES = 1.5, 3.0, 5.0  # if only the winner is wanted
HOUR = 3600.0
LONGEST_EXACT = 60.0  # that an exact solve of known size may take where an estimate would do
WARM_TRIAL = 0.05  # in Python, for rules that have been compiled before
LONGEST_EXTENSION = 0.5  # in Python, where a new solve could be compiled or be a sweep

SHARE_OF_SWEEP = 0.2  # of its time, that a proof is given first if only the winner is wanted
# Positions after which a search that keeps them all gives way to a proof: with a hint, and without.
FEW_POSITIONS, MANY_POSITIONS = 50_000, 2_000_000


class Bid(NamedTuple):
    cost: float
    solver: Solver


class Attempt(NamedTuple):
    """It gives way to the next after so many seconds or positions; at a limit, if it `may_fail`."""

    solver: Solver
    may_fail: bool = False
    seconds: float = math.inf
    positions: float = math.inf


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
    if isinstance(job.game, Derived) and not is_built_in(type(solver)):
        return "it is offered only games as their authors wrote them"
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
    solver = _by_reduction(solver, job)
    return refusal(solver, job) is None and _gives_all(solver, job)


# Who should


def plan(job: Job[P]) -> list[Attempt]:
    """What `auto` tries, in order."""
    ranked = ranked_bids(job)
    if not abilities_of(ranked[-1].solver).exact:
        return _exact_or_estimated(job, ranked[0], ranked[-1].solver)
    cost, cheapest = ranked[0]
    needs_an_end = any(theory.needs_an_end for theory in job.theories)
    attempts = []
    # A position may reach only a corner of its space, such as a thin shape in a large box.
    if cost > LONG_SWEEP and job.spaced and not (job.all or job.compile or needs_an_end):
        attempts.append(Attempt(DepthFirst(), True, QUICK_SEARCH))
    if needs_an_end or not (job.history.cyclic and isinstance(cheapest, DepthFirst)):
        attempts += _listing_or_proof(job, ranked)
    if abilities_of(cheapest).stops_at_cycles and not needs_an_end:
        attempts += _for_cycles(job, ranked)
    return attempts


def _listing_or_proof(job: Job[P], ranked: list[Bid]) -> list[Attempt]:
    """The cheapest solver; or, as soon as that proves dear, one that lists nothing."""
    cost, cheapest = ranked[0]
    provers = [each for _, each in ranked if isinstance(each, Proof | Reduction)]
    if not provers or provers[0] is cheapest:
        return [Attempt(cheapest)]
    prover = provers[0]
    if isinstance(cheapest, CompilingSolver) and cheapest.lists_positions(job):
        return [*_before_a_proof(job, cheapest, prover), Attempt(prover)]
    if job.winner and cost > LONG_SWEEP:
        first = Attempt(prover, True, SHARE_OF_SWEEP * min(cost, HOUR))
        return [first, Attempt(cheapest, True), Attempt(prover)]
    return [Attempt(cheapest)]


def _before_a_proof(job: Job[P], search: Solver, prover: Solver) -> list[Attempt]:
    _probe_once(job)
    if isinstance(search, Canonical):
        # Values make short work of many small parts, and a partizan proof cannot use them.
        in_parts = len(job.rules.parts(job.position)) > 1
        return [Attempt(search, True, QUICK_VALUES)] if in_parts else []
    # With so many options, most lead where others do. Then a proof meets nearly every position too.
    is_wide = job.rules.has_more_options(job.position, WIDE)
    if job.winner and is_wide:
        return [
            Attempt(prover, True, QUICK_SEARCH),
            Attempt(search, True, positions=MANY_POSITIONS),
        ]
    if job.winner:
        return []
    if callable(getattr(type(job.game), "estimate", None)):
        return [Attempt(search, True, positions=FEW_POSITIONS)]
    return [Attempt(search, True, positions=math.inf if is_wide else MANY_POSITIONS)]


def _for_cycles(job: Job[P], ranked: list[Bid]) -> list[Attempt]:
    """What follows a search, in case it meets one."""
    others = [solver for _, solver in ranked if not abilities_of(solver).stops_at_cycles]
    if not (others and job.winner and refusal(Proof(), job) is None):
        return list(map(Attempt, others[:1]))
    graph, horizon = others[0], Horizon()
    quick = [Attempt(graph, True, QUICK_GRAPH), Attempt(horizon, True, QUICK_HORIZON)]
    return [*quick, Attempt(graph, True), Attempt(horizon)]


def _exact_or_estimated(job: Job[P], exact: Bid, estimator: Solver) -> list[Attempt]:
    size_is_known = exact.cost < math.inf
    allowed = LONGEST_EXACT if size_is_known else job.history.exact_seconds
    allowed = min(allowed, job.limits.seconds_left() / 2)
    if size_is_known and exact.cost > allowed / 2:
        return [Attempt(estimator)]
    return [Attempt(exact.solver, True, allowed), Attempt(estimator)]


def solve(job: Job[P], solver: Solver | None = None) -> Answers[P, Any]:
    """Do a job with one solver or, given None, by the plan."""
    with job.limits.clock():
        try:
            return _solve(job, solver)
        except CycleError:
            if job.table or job.cycles_are_real:  # a table's twins are for its maker to choose
                raise
        return _solve(job.with_twins_apart(), solver)


def solve_or_settle_for_less(job: Job[P], solver: Solver | None) -> Answers[P, Any]:
    """Where the job's theory has a fallback, turn to that if there are no worths in its own."""
    if not job.theory.fallback or (solver and not isinstance(solver, Proof)):
        return solve(job, solver)
    with job.limits.clock():
        if solver is None:
            try:
                return solve(job)
            except OutOfMemory as error:
                raise OutOfMemory(f"{error} Or ask only who wins, by --winner.") from None
            except (CycleError, ValueTooLarge) as error:
                job.history.cyclic = isinstance(error, CycleError)
                job.note("value", f"Only who wins is given. {error}")
        return solve(job.without_value(), solver)


def _solve(job: Job[P], solver: Solver | None) -> Answers[P, Any]:
    *earlier, last = plan(job) if solver is None else _plan_for(solver, job)
    for attempt in earlier:
        if job.history.cyclic and isinstance(attempt.solver, Proof) and not job.theory.needs_an_end:
            continue
        if answers := _try(attempt, job):
            return answers
    return _run(last.solver, job)


def _plan_for(solver: Solver, job: Job[P]) -> list[Attempt]:
    """What is tried when a solver has been named."""
    solver = _by_reduction(solver, job)
    if reason := refusal(solver, job):
        raise InputError(
            f"The solver {name_of(solver)} cannot take this job: {reason}. Try --solver auto."
        )
    if isinstance(solver, Proof) and not any(theory.needs_an_end for theory in job.theories):
        return [Attempt(solver), *_for_cycles(job, ranked_bids(job))]
    return [Attempt(solver)]


def _by_reduction(solver: Solver, job: Job[P]) -> Solver:
    """The solver itself; or, if it cannot take the job, what makes that into one that it may."""
    if is_built_in(type(solver)) and not abilities_of(solver).gives(job.theory):
        for each in _installed():
            if isinstance(each, Reduction) and refusal(each, job) is None:
                return each.by(solver)
    return solver


def _try(attempt: Attempt, job: Job[P]) -> Answers[P, Any] | None:
    try:
        with job.limits.trial(attempt.seconds, most_positions=attempt.positions):
            answers = _run(attempt.solver, job)
            if answers.theory.has_tolerance:
                job.history.exact_answers.append(answers)  # of use to later estimates
            return answers
    except CycleError:
        if any(theory.needs_an_end for theory in job.theories):
            raise
        job.history.cyclic = True
        return None
    except LimitError:
        if not attempt.may_fail:
            raise
        job.limits.check_time()
    gc.collect()  # a search that was cut short is held by its own traceback
    job.history.exact_seconds = QUICK_SEARCH  # an ending may yet be small enough
    return None


def _probe_once(job: Job[P]) -> None:
    """This must come before anything else asks a plugin for options."""
    if job.history.probe is None and not is_built_in(type(job.game)):
        probe = Probe(job.rules)
        probe.test_at(job.position)
        job.history.probe = probe


def _run(solver: Solver, job: Job[P]) -> Answers[P, Any]:
    name, started, before = name_of(solver), job.limits.now(), job.limits.resident()
    history = job.history
    if is_built_in(type(solver)):
        _probe_once(job)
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
    with suppress(CycleError, OutOfMemory, ValueTooLarge), limits.trial(seconds):
        answers.extend(position)
    if probe := answers.job.history.probe:
        probe.test_caches()
    answers.bytes += limits.resident() - before
