"""Get a job done: make the attempts that `plans` lists, and decide when to compile."""

import gc
import math
from contextlib import suppress
from typing import Any

from cgt.compiler.policy import note_fallback
from cgt.compiler.source import NotCompiled
from cgt.errors import CycleError, LimitError, OutOfMemory, RulesError, TableError, ValueTooLarge
from cgt.games.derived import Derived
from cgt.model.answers import Answers
from cgt.model.job import Job
from cgt.model.promises import Promises
from cgt.model.theories import GrundyValues, Outcomes, Remoteness, Scores
from cgt.protocol import P
from cgt.protocol.overrides import is_built_in
from cgt.runtime.faults import fault
from cgt.solvers.buckets import Buckets
from cgt.solvers.search import DepthFirst
from cgt.solvers.solver import CompilingSolver, Gamble, Saves, Solver, Work, abilities_of, name_of
from cgt.solving.adapter import OwnAnswers, answers_from
from cgt.solving.bids import offered
from cgt.solving.plans import QUICK_SEARCH, Attempt, plan, plan_for

WARM_TRIAL = 0.05  # seconds in Python, for rules that have been compiled before
LONGEST_EXTENSION = 0.5  # seconds in Python, where a new solve could be compiled or be a sweep


def solve(job: Job[P], solver: Solver | None = None) -> Answers[P, Any]:
    """Do a job with one solver or, given None, by the plan."""
    started = job.limits.now()
    with job.limits.clock():
        if solver is None or is_built_in(type(solver)):
            job.probe_once()
            if not job.history.tested:  # a book sees to later questions
                Promises(job).test_play(job.position)
        try:
            answers = _solve(job, solver)
        except OutOfMemory as error:
            if _a_table_would_help(job):
                error.args = (f"{error} With --table DIR, it would go on from disk.",)
            raise
        except CycleError:
            if job.table or job.cycles_are_real:  # a table's twins are for its maker to choose
                raise
            answers = _solve(job.with_twins_apart(), solver)
    return _timed(answers, job, started)


def _timed(answers: Answers[P, Any], job: Job[P], started: float) -> Answers[P, Any]:
    """Give some answers the time of every attempt, including those that gave way."""
    answers.solved_by(answers.solver, max(0.0, job.limits.now() - started))
    return answers


def solve_or_settle_for_less(job: Job[P], solver: Solver | None) -> Answers[P, Any]:
    """Where the job's theory has a fallback, turn to that if there are no worths in its own."""
    if not job.theory.fallback or (solver and not abilities_of(solver).proves):
        return solve(job, solver)
    started = job.limits.now()
    with job.limits.clock():
        if solver is None:
            try:
                return solve(job)
            except OutOfMemory as error:
                raise OutOfMemory(f"{error} Or ask only who wins, by --winner.") from None
            except (CycleError, ValueTooLarge) as error:
                return _timed(solve(lesser(job, error)), job, started)
        return solve(job.without_value(), solver)


def lesser(job: Job[P], error: CycleError | ValueTooLarge) -> Job[P]:
    job.history.cyclic |= isinstance(error, CycleError)
    job.note("value", f"Only who wins is given. {error}")
    return job.without_value()


def _solve(job: Job[P], solver: Solver | None) -> Answers[P, Any]:
    with job.limits.compiling():  # to leave the import of the solvers out of the time
        *earlier, last = plan(job) if solver is None else plan_for(solver, job)
    for attempt in earlier:
        if job.history.cyclic and _would_meet_the_cycle(attempt.solver, job):
            continue
        if answers := _try(attempt, job):
            return answers
    return _run(last.solver, job)


def _a_table_would_help(job: Job[P]) -> bool:
    if job.table or isinstance(job.game, Derived) or not (job.all or job.history.cyclic):
        return False
    saves = {abilities_of(bid.solver).saves for bid in offered(job.for_all())}
    if Saves.SHARDS in saves:
        return True
    if Saves.RECORDS not in saves or Buckets(DepthFirst(), insists=True).refusal(job.for_all()):
        return False
    from cgt.solvers import keyed

    try:
        keyed.require_storable(job)
    except TableError:
        return False
    return True


def _would_meet_the_cycle(solver: Solver, job: Job[P]) -> bool:
    """A solver of parts is tried again, since this position's may well be free of it."""
    by_parts = job.rules.has_parts and not job.lacks(GrundyValues)
    return abilities_of(solver).stops_at_cycles and not (by_parts or job.needs_an_end)


def _try(attempt: Attempt, job: Job[P]) -> Answers[P, Any] | None:
    try:
        with job.limits.trial(
            attempt.seconds, most_positions=attempt.positions, most_work=attempt.work
        ):
            answers = _run(attempt.solver, job)
            if answers.theory.has_tolerance:
                job.history.exact_answers.append(answers)  # of use to later estimates
            return answers
    except CycleError:
        if job.needs_an_end or not job.cycles_are_real:
            raise
        job.history.cyclic = True
        return None
    except RulesError:
        # It may have asked about a position that play never reaches. If not, a search will tell.
        if not isinstance(attempt.solver, Gamble):
            raise
    except LimitError as error:
        if not (attempt.may_fail or isinstance(error, attempt.failures)):
            raise
        job.limits.check_time()
    gc.collect()  # a search that was cut short is held by its own traceback
    if job.theory.has_tolerance:
        job.history.exact_seconds = QUICK_SEARCH  # an ending may yet be small enough
    return None


def _run(solver: Solver, job: Job[P]) -> Answers[P, Any]:
    name, before = name_of(solver), job.limits.resident()
    history = job.history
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
    answers.solver, answers.bytes = answers.solver or name, job.limits.resident() - before
    if job.table and not job.table.is_complete:
        from cgt.solvers import keyed

        answers = keyed.saved(answers, job.table)
    answers.solver = name
    if job.table:
        answers.bytes = 0
    return answers


# When to compile


def _compile_if_long(solver: CompilingSolver, job: Job[P]) -> Answers[P, Any]:
    """Unless the job says which, start in Python, and compile once that looks like paying."""
    work, seconds = solver.begin(job), solver.compile_seconds(job)
    if job.compile is False or not solver.compiles(job):
        return work(False)
    has_trial = job.compile is None and solver.starts_in_python and not job.cluster
    if has_trial and (answers := _try_in_python(work, job, seconds)):
        return answers
    # A cluster shows no pace until a shard is done, so there go by the estimate.
    if job.compile or not (job.cluster and solver.starts_in_python) or solver.cost(job) > seconds:
        try:
            return work(True)
        except NotCompiled as reason:
            note_fallback(job, reason)
    return work(False)


def _try_in_python(work: Work[P], job: Job[P], compile_seconds: float) -> Answers[P, Any] | None:
    """Give Python a short trial, unless earlier jobs have spent more in it than compiling costs."""
    history, limits = job.history, job.limits
    if not history.compiled and history.seconds_in_python > compile_seconds:
        history.seconds_in_python = 0.0  # so that rules which do not compile get further trials
        return None
    trial = WARM_TRIAL if history.compiled else compile_seconds / 2
    started = limits.now()
    with suppress(OutOfMemory), limits.trial(trial, most_left=compile_seconds):
        answers = work(False)  # compiled, it would take less memory too
        history.seconds_in_python += limits.now() - started
        return answers
    return None


def beyond(answers: Answers[P, Any]) -> Answers[P, Any] | None:
    """Answers that can grow from some that are whole. A space is better swept anew."""
    is_graded = isinstance(answers.theory, Outcomes | Remoteness | Scores)
    if not (answers.whole and is_graded) or isinstance(answers, OwnAnswers) or answers.job.spaced:
        return None
    from cgt.solvers.beyond import Beyond

    return Beyond(answers)


def extend(answers: Answers[P, Any], position: P) -> None:
    """Let some answers grow to hold one more position, unless a new solve would do better."""
    seconds = max(LONGEST_EXTENSION, answers.seconds_anew) if answers.could_compile else math.inf
    seconds -= answers.seconds_extended  # many short steps in Python are as slow as a long one
    if seconds <= 0:
        return
    limits = answers.job.limits
    started, before = limits.now(), limits.resident()
    with suppress(CycleError, OutOfMemory, ValueTooLarge), limits.trial(seconds):
        answers.extend(position)
    spent = limits.now() - started
    answers.seconds_extended += spent
    if answers.could_compile:
        answers.job.history.seconds_in_python += spent
    if probe := answers.job.history.probe:
        probe.test_caches()
    answers.bytes += limits.resident() - before
