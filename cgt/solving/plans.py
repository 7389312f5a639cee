"""What is tried for a job, and in what order. Each attempt is made only if those before it fail.

`dfs` and a gamble in turn  where one bids, as a misère quotient does
a glance by `dfs`           before a long sweep
the cheapest solver         cut short, or left out, if a proof is to follow
a proof                     if the job lists nothing, and that solver may prove too dear
`graph`, and the horizon    if those meet a cycle

Where `dfs` or `graph` is to list everything and that takes long, buckets stand in for it.
"""

import math
from typing import NamedTuple

from cgt.errors import InputError, LimitError, OutOfMemory, Unsuited
from cgt.model.job import Job
from cgt.protocol import P
from cgt.solvers.buckets import Buckets
from cgt.solvers.proof import Horizon
from cgt.solvers.proof.merits import hinted
from cgt.solvers.proof.outlook import WIDE
from cgt.solvers.search import DepthFirst
from cgt.solvers.solver import (
    CompilingSolver,
    Gamble,
    Reduction,
    Saves,
    Solver,
    abilities_of,
    name_of,
)
from cgt.solving.bids import Bid, by_reduction, ranked_bids, refusal

# In seconds.
LONG_SWEEP = 5.0  # which is worth a quick search first
QUICK_SEARCH = 0.4
TURNS = ((0.05, 0.6), (3.0, 3.0), (20.0, 60.0))  # of a search, and then of a gamble
SEARCH_SHARE, FIRST_SHARE, LATER_SHARE = 1 / 16, 1 / 2, 1 / 8  # of a time limit, for those turns
SMALL_JOB = 0.7  # which is done before buckets would have started
QUICK_GRAPH, QUICK_HORIZON = 1.5, 3.0  # if only the winner is wanted
ROUNDS = (1.5, 30.0)  # that a partizan proof and the values of parts are each given, in turn
LONGEST_FIRST_PROOF = 600.0
LONGEST_EXACT = 60.0  # that an exact solve of known size may take where an estimate would do

SHARE_OF_SWEEP = 0.2  # of its time, that a proof is given first if only the winner is wanted
# Positions after which a search that keeps them all gives way to a proof: with a hint, and without.
FEW_POSITIONS, MANY_POSITIONS = 50_000, 10_000_000


class Attempt(NamedTuple):
    """It gives way to the next after so many seconds or positions; at a limit, if it `may_fail`."""

    solver: Solver
    may_fail: bool = False
    seconds: float = math.inf
    positions: float = math.inf
    work: float = math.inf  # seconds, without compiling
    failures: tuple[type[LimitError], ...] = ()  # at which it gives way, though not at all limits


def plan(job: Job[P]) -> list[Attempt]:
    """What `auto` tries."""
    ranked = ranked_bids(job)
    if not abilities_of(ranked[-1].solver).exact:
        return _exact_or_estimated(job, ranked[0], ranked[-1].solver)
    gambles = [solver for _, solver in ranked if isinstance(solver, Gamble)]
    attempts = [attempt for gamble in gambles for attempt in _turns_of(gamble, job)]
    ranked = [bid for bid in ranked if bid.solver not in gambles]
    cost, cheapest = ranked[0]
    if cost > LONG_SWEEP and _is_worth_a_glance(job, cheapest):
        attempts.append(Attempt(DepthFirst(), True, QUICK_SEARCH))
    attempts += _cheapest_or_proof(job, ranked)
    if abilities_of(cheapest).stops_at_cycles:
        attempts += _for_cycles(job, ranked)
    return _with_buckets(job, attempts)


def _turns_of(gamble: Gamble, job: Job[P]) -> list[Attempt]:
    """With a search before each. Under a time limit, they leave most of it to what follows."""
    attempts, left = [], job.limits.seconds_left()
    for number, (searching, gambling) in enumerate(TURNS):
        if gambling <= gamble.patience(job):
            attempts.append(Attempt(DepthFirst(), True, work=min(searching, left * SEARCH_SHARE)))
            share = FIRST_SHARE if number == 0 else LATER_SHARE
            attempts.append(Attempt(gamble, True, min(gambling, left * share)))
    return attempts


def _is_worth_a_glance(job: Job[P], sweep: Solver) -> bool:
    """A position may reach only a corner of its space, such as a thin shape in a large box."""
    if not job.spaced or job.all or job.compile or job.needs_an_end:
        return False
    return not abilities_of(sweep).fills_space(job.position)


def plan_for(solver: Solver, job: Job[P]) -> list[Attempt]:
    """What is tried when a solver has been named."""
    solver = by_reduction(solver, job)
    if reason := refusal(solver, job):
        raise InputError(
            f"The solver {name_of(solver)} cannot take this job: {reason}. Try --solver auto."
        )
    abilities = abilities_of(solver)
    hands_over = abilities.proves and abilities.stops_at_cycles
    further = _for_cycles(job, ranked_bids(job)) if hands_over else []
    return _with_buckets(job, [Attempt(solver), *further])


def _with_buckets(job: Job[P], attempts: list[Attempt]) -> list[Attempt]:
    return [each for attempt in attempts for each in _alone_or_by_buckets(job, attempt)]


def _alone_or_by_buckets(job: Job[P], attempt: Attempt) -> list[Attempt]:
    """For a solver that lists everything, these in turn:

    1. alone, for a moment, unless there is work to resume
    2. by buckets, which give way if the game is deep or very wide
    3. alone, to the end
    4. if that runs out of memory and there is a table, by buckets that do not give way
    """
    solver, table = attempt.solver, job.table
    if abilities_of(solver).saves is not Saves.RECORDS or attempt.seconds < math.inf:
        return [attempt]
    buckets, insisting = Buckets(solver, insists=False), Buckets(solver, insists=True)
    if reason := buckets.refusal(job):
        if job.cluster:
            raise InputError(f"The solver {solver.name} cannot use a cluster here: {reason}.")
        return [attempt]
    if job.cluster:
        return [attempt._replace(solver=insisting)]
    # Alone, a search needs less memory than by buckets, and a graph more.
    is_search = abilities_of(solver).stops_at_cycles
    attempts = [
        attempt._replace(work=SMALL_JOB, failures=(OutOfMemory,)),
        attempt._replace(
            solver=buckets, failures=(Unsuited, OutOfMemory) if is_search else (Unsuited,)
        ),
    ]
    if table is None:
        return [*attempts, attempt]
    attempts += [attempt._replace(failures=(OutOfMemory,)), attempt._replace(solver=insisting)]
    return attempts[1:] if table.journal.exists() else attempts


def _cheapest_or_proof(job: Job[P], ranked: list[Bid]) -> list[Attempt]:
    cost, cheapest = ranked[0]
    prover = next((each for _, each in ranked if abilities_of(each).proves), cheapest)
    if prover is cheapest:
        return [Attempt(cheapest)]
    if isinstance(cheapest, CompilingSolver) and cheapest.lists_positions(job):
        return [*_before_a_proof(job, cheapest, prover), Attempt(prover)]
    if job.winner and cost > LONG_SWEEP:
        first = Attempt(prover, True, min(SHARE_OF_SWEEP * cost, LONGEST_FIRST_PROOF))
        return [first, Attempt(cheapest, True), Attempt(prover)]
    return [Attempt(cheapest)]


def _before_a_proof(job: Job[P], search: Solver, prover: Solver) -> list[Attempt]:
    """How far a search that keeps every position is given a chance."""
    if isinstance(prover, Reduction):
        return _values_or_proof(job, search, prover)
    # With so many options, most lead where others do. Then a proof meets nearly every position too.
    if job.rules.has_more_options(job.position, WIDE):
        glance = [Attempt(prover, True, QUICK_SEARCH)] if job.winner else []
        return [
            *glance,
            Attempt(search, True, positions=MANY_POSITIONS if job.winner else math.inf),
        ]
    if job.winner:
        return []
    return [Attempt(search, True, positions=FEW_POSITIONS if hinted(job) else MANY_POSITIONS)]


def _values_or_proof(job: Job[P], search: Solver, prover: Solver) -> list[Attempt]:
    """Values make short work of a game that falls into small parts, which a proof takes whole."""
    if not job.rules.has_parts:
        return []
    turns = [Attempt(each, True, seconds) for seconds in ROUNDS for each in (prover, search)]
    is_in_parts = len(job.rules.parts(job.position)) > 1
    return turns[1:] if is_in_parts else turns


def _for_cycles(job: Job[P], ranked: list[Bid]) -> list[Attempt]:
    others = [each for _, each in ranked if not abilities_of(each).stops_at_cycles]
    if job.needs_an_end or not others:
        return []
    graph, horizon = others[0], Horizon()
    if not job.winner or refusal(horizon, job):
        return [Attempt(graph)]
    quick = [Attempt(graph, True, QUICK_GRAPH), Attempt(horizon, True, QUICK_HORIZON)]
    return [*quick, Attempt(graph, True), Attempt(horizon)]


def _exact_or_estimated(job: Job[P], exact: Bid, estimator: Solver) -> list[Attempt]:
    size_is_known = exact.cost < math.inf
    allowed = LONGEST_EXACT if size_is_known else job.history.exact_seconds
    allowed = min(allowed, job.limits.seconds_left() / 2)
    if size_is_known and exact.cost > allowed / 2:
        return [Attempt(estimator)]
    return [Attempt(exact.solver, True, allowed), Attempt(estimator)]
