"""Games and solvers by name, and `solve`, which brings the two together."""

import functools
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING, Any

from cgt.errors import CycleError, Error, InputError, LimitError, RulesError
from cgt.model.job import Job
from cgt.model.kinds import rules_of
from cgt.model.solution import Solution
from cgt.protocol import ChanceGame, Game, P, PartizanGame, parameters
from cgt.runtime import machine
from cgt.runtime.faults import fault
from cgt.runtime.limits import Limits, Progress
from cgt.runtime.notes import note
from cgt.runtime.plugins import Catalogue
from cgt.solvers.dfs import DepthFirst
from cgt.solvers.expectimax import Expectimax
from cgt.solvers.graph import Graph
from cgt.solvers.solver import Solver

if TYPE_CHECKING:
    from cgt.tables.table import Table

GAMES: Catalogue[Game[Any]] = Catalogue("game", Game)
SOLVERS = Catalogue("solver", Solver)

LONG_SWEEP = 5.0  # seconds
QUICK_SEARCH = 0.4
PATIENCE = 60.0  # seconds that an exact solve of a game of chance may take unasked
MOST_THREADS = 1024


def solve(
    game: Game[P],
    position: P | None = None,
    *,
    solver: str | Solver = "auto",
    all: bool = False,
    remoteness: bool = False,
    grundy: bool = False,
    symmetry: bool = True,
    compile: bool | None = None,
    tolerance: float = 1e-6,
    table: str | os.PathLike[str] | None = None,
    accept_edit: bool = False,
    cluster: str | None = None,
    memory: int | str | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Solution[P]:
    """Solve a game from a position, by default its start.

    `solver` is a name, a file or an instance. With `all`, settle the whole space or, without one,
    all that is reachable. `compile` forces compiled rules, or Python; by default they are compiled
    when that pays. `table` is a folder whose table is used, finished or
    created. `memory` is in bytes, or text such as "4GB". `progress(done, total)`
    is called as positions are settled; `total` is None where it is unknown.
    """
    return answer(
        game,
        position,
        find_solver(solver),
        table=None if table is None else open_table(table),
        accept_edit=accept_edit,
        cluster=cluster,
        limits=Limits(memory, time_limit, progress),
        threads=threads,
        all=all,
        remoteness=remoteness,
        grundy=grundy,
        symmetry=symmetry,
        compile=compile,
        tolerance=tolerance,
    )


def open_table(folder: str | os.PathLike[str]) -> "Table":
    from cgt.tables.table import Table  # only a table needs its imports

    return Table(folder)


def answer(
    game: Game[P],
    position: P | None,
    solver: Solver | None,
    accept_edit: bool = False,
    **wanted: Any,
) -> Solution[P]:
    job = new_job(game, position, **wanted)
    if job.grundy:
        job.require_grundy()
    if job.table is None and job.cluster is None:
        return solve_job(job, solver)
    from cgt.solving import saved

    return saved.solve(job, solver, position is not None, accept_edit)


def new_job(
    game: Game[P], position: P | None, *, threads: int | None = None, **wanted: Any
) -> Job[P]:
    if threads is not None and not 1 <= threads <= MOST_THREADS:
        raise InputError(f"The number of threads must be from 1 to {MOST_THREADS}, not {threads}.")
    if not 0 < wanted.get("tolerance", 0.5) < 1:
        raise InputError(f"The tolerance must be between 0 and 1, not {wanted['tolerance']}.")
    rules = rules_of(game)
    if position is None:
        position = rules.start()
    else:
        position = rules.admit(position)
        fitted = rules.call("fitted_to", position)
        if fitted.validate(position) == position:  # or else callers would get another form back
            game = fitted
    return Job(game, position, threads=threads or machine.cores(), **wanted)


def create(kind: type[Game[P]], values: dict[str, Any]) -> Game[P]:
    """A game from parameters that a user has typed."""
    for name, field in parameters.fields(kind).items():
        if name not in values and field.default is field.default_factory:  # both MISSING
            raise InputError(f"{kind.__name__} has no default for {name}. Give it a value.")
    try:
        return kind(**values)
    except ValueError as error:
        raise InputError(f"{kind.__name__}: {error}.") from error
    except Exception as error:
        raise fault(error, f"while creating {kind.__name__}") from error


def find_solver(solver: str | Solver) -> Solver | None:
    """The solver of that name; None stands for `auto`."""
    if isinstance(solver, Solver):
        return solver
    if not isinstance(solver, str):
        raise InputError(f"Expected a solver's name or an instance of cgt.Solver, not {solver!r}.")
    if solver == "auto":
        return None
    found = SOLVERS.find(solver)
    try:
        return found()
    except Exception as error:
        raise fault(error, f"while creating the solver {solver}") from error


def name_of(solver: Solver) -> str:
    return getattr(solver, "name", type(solver).__name__)


def refusal(solver: Solver, job: Job[Any]) -> str | None:
    job.space  # noqa: B018  (a faulty space is the game's fault, not the solver's)
    try:
        return _refusal(solver, job)
    except Exception as error:
        raise fault(error, f"in the solver {name_of(solver)}") from error


def _refusal(solver: Solver, job: Job[Any]) -> str | None:
    if solver._chance != isinstance(job.game, ChanceGame):
        return f"it is {'only' if solver._chance else 'not'} for games of chance"
    if solver._partizan != isinstance(job.game, PartizanGame):
        return f"it is {'only' if solver._partizan else 'not'} for partizan games"
    if solver._partizan and job.game.misere:
        return "canonical forms hold for normal play only"
    if job.remoteness and not solver._counts_moves:
        return "it gives no remoteness"
    if job.table and not solver._saves:
        return "it saves no table"
    if job.cluster and solver._saves != "shards":
        return "it does not run on a cluster"
    return solver.refusal(job)


def bids(job: Job[Any]) -> Iterator[tuple[float, Solver]]:
    """Each installed solver that can take the job, with its cost. A broken one is passed over."""
    job.space  # noqa: B018
    for name in SOLVERS.installed():
        try:
            solver = find_solver(name)
            if solver and _refusal(solver, job) is None:
                yield float(solver.cost(job)), solver
        except Exception as error:
            _pass_over(name, str(fault(error, "while it was asked")))


@functools.cache
def _pass_over(name: str, reason: str) -> None:
    note(f"The solver {name} is broken, and was passed over. {reason}")


def cheapest(job: Job[Any]) -> tuple[float, Solver]:
    offers = [(cost, solver) for cost, solver in bids(job) if solver._exact]
    if not offers:
        general = "value-iteration" if isinstance(job.game, ChanceGame) else "retrograde"
        general = "canonical" if isinstance(job.game, PartizanGame) else general
        reason = f", as {general} says: {refusal(SOLVERS.find(general)(), job)}"
        raise InputError(f"No installed solver can take this job for {job.rules.name}{reason}.")
    # Any solver can be asked for Grundy values, but those of the others are found on demand.
    return min(offers, key=lambda offer: (job.grundy and not offer[1]._gives_grundy, offer[0]))


def solve_job(job: Job[P], solver: Solver | None = None) -> Solution[P]:
    with job.limits.clock():
        if solver is None:
            return _auto(job)
        if reason := refusal(solver, job):
            raise InputError(
                f"The solver {name_of(solver)} cannot take this job: {reason}. Try --solver auto."
            )
        solution = _run(solver, job)
    solution._solve = functools.partial(_preferring, solver)
    return solution


def _preferring(solver: Solver, job: Job[P]) -> Solution[P]:
    suits = not refusal(solver, job) and (solver._gives_grundy or not job.grundy)
    return solve_job(job, solver if suits else None)


def _auto(job: Job[P]) -> Solution[P]:
    cost, solver = cheapest(job)
    if isinstance(job.game, ChanceGame) and not job.all:
        return _exact_or_estimated(job, cost, solver)
    # A position may reach only a corner of its space, such as a thin shape in a large box.
    if cost > LONG_SWEEP and job.spaced and not (job.all or job.compile or job.grundy):
        with suppress(LimitError, CycleError), job.limits.clock(QUICK_SEARCH):
            return _run(DepthFirst(), job)
    if solver._partizan or job.grundy:
        return _run(solver, job)
    if not (job.history.cyclic and isinstance(solver, DepthFirst)):
        try:
            return _run(solver, job)
        except CycleError:
            job.history.cyclic = True
    return _run(Graph(), job)


def _exact_or_estimated(job: Job[P], cost: float, solver: Solver) -> Solution[P]:
    history = job.history
    patience = min(
        history.patience if cost == math.inf else PATIENCE, job.limits.seconds_left() / 2
    )
    if cost == math.inf or cost <= patience / 2:
        try:
            with job.limits.clock(patience):
                history.exact_solutions.append(solution := _run(solver, job))
            return solution
        except LimitError:
            history.patience = QUICK_SEARCH  # an ending may yet be small enough
    return _run(Expectimax(), job)


def _run(solver: Solver, job: Job[P]) -> Solution[P]:
    name = name_of(solver)
    started = monotonic() - job.limits.compile_seconds
    try:
        solution = solver.solve(job)
    except Error:
        raise
    except Exception as error:
        raise fault(error, f"in the solver {name}") from error
    if not (isinstance(solution, Solution) and hasattr(solution, "_look_up")):
        raise RulesError(f"The solver {name} must return a cgt.Solution that defines outcome().")
    if not hasattr(solution, "_others"):  # its own __init__ left ours out
        Solution.__init__(solution, job)
    solution.solver, solution._solve = name, solve_job
    solution.seconds = max(0.0, monotonic() - job.limits.compile_seconds - started)
    return solution
