"""`cgt.solve`, and the steps of it that the commands share."""

import dataclasses
import os
from collections.abc import Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from cgt.errors import InputError
from cgt.model.job import Endgames, Job
from cgt.model.kinds import kind_of, rules_of
from cgt.model.knowledge import may_know
from cgt.model.rules import Rules
from cgt.model.shapes import admitted_list, remark_on
from cgt.model.theories import Remoteness
from cgt.protocol import Game, P, defines, parameters
from cgt.protocol.boards.forms import has_form
from cgt.runtime import compilers, machine
from cgt.runtime.limits import Limits, Progress
from cgt.runtime.notes import note
from cgt.runtime.units import require_count
from cgt.solving.cache import confirm, solved
from cgt.solving.catalogue import find_solver
from cgt.solving.plan import Step, explanation
from cgt.solving.runner import Explain
from cgt.solving.solution import Solution
from cgt.solving.solver import Solver

if TYPE_CHECKING:
    from cgt.solving.certifying import CertificateFile
    from cgt.tables.table import Table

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
    winner: bool = False,
    roots: Iterable[P] | None = None,
    explain: bool = False,
    tablebase: bool = False,
    certificate: str | os.PathLike[str] | None = None,
    within: int | None = None,
    endgames: str | os.PathLike[str] | None = None,
    shortcuts: bool = True,
) -> Solution[P]:
    """Solve a game, and return a `Solution`, which answers questions about any of its positions.

    >>> solution = cgt.solve(cgt.games.Nim(heaps=(3, 4, 5)))
    >>> solution.outcome(), [move.name for move in solution.best_moves()]
    (Outcome.WIN, ['2 from 1'])

    Args:
        game: An instance of a subclass of `Game`.
        position: The position to solve for. By default, the game's start.
        solver: The method: a name, a plugin's file or a `Solver`. By default cgt chooses.
        all: Settle the game's whole space or, without one, all that is reachable.
        remoteness: Also find how many moves are left under best play.
        grundy: Also find Grundy values.
        symmetry: Merge twins, which are the positions that `Game.normalize` makes one.
        compile: True compiles the rules, and False runs them in Python. By default they are
            compiled when that pays.
        tolerance: How far off a win probability may be, in a game of chance.
        table: A folder whose saved table is used, finished or created.
        accept_edit: Use a saved table although the plugin has been edited since.
        cluster: The address of a Dask scheduler, whose workers do the solving.
        memory: The most to use, in bytes or as text such as "4GB". By default, 90% of what is free.
        time_limit: The most seconds for one answer.
        threads: How many to use. By default, one for each core.
        progress: Called with `(done, total)` as positions are settled. The total may be None.
        winner: Do the least that settles who wins, and find only one best move.
        roots: Settle all that these positions reach. The first stands in for the start.
        explain: Send the plan of solvers to the logger "cgt" before it is followed.
        tablebase: Settle every arrangement of a board game's pieces, and all that it leads to.
        certificate: A file to write a strategy to, for `cgt verify` to check. Without `all`, it
            implies `winner`.
        within: Ask only whether the player to move can win in so many moves. The answer is
            `Solution.within`.
        endgames: The folder of a tablebase, at whose positions a search stops.
        shortcuts: Rely on the game's theorems, which are its methods under `shortcut`.

    Raises:
        InputError: An argument is wrong, or the game has no such answer.
        RulesError: The game's rules are faulty.
        LimitError: The solve needs more memory or time than it may have.
        TableError: The table is damaged, or belongs to another game.
    """
    chosen = find_solver(solver)
    job = new_job(
        game,
        position,
        table=None if table is None else open_table(table),
        cluster=cluster,
        limits=Limits(memory, time_limit, progress),
        threads=threads,
        roots=roots,
        all=all,
        remoteness=remoteness,
        grundy=grundy,
        winner=winner or (certificate is not None and not all),
        tablebase=tablebase,
        within=within,
        shortcuts=shortcuts,
        symmetry=symmetry,
        compile=compile,
        tolerance=tolerance,
    )
    if endgames is not None:
        job = dataclasses.replace(job, endgames=endgames_for(job, endgames, accept_edit))
    if position is not None:
        remark_on(job.rules, job.position)
    is_given = position is not None or bool(job.roots)
    file = None if certificate is None else certificate_file(certificate, job)
    with job.limits.clock() if file else nullcontext():
        solution = open_solution(job, chosen, is_given, accept_edit, note_plan if explain else None)
        if file:
            file.write(solution)
    return solution


def note_plan(steps: list[Step]) -> None:
    note(explanation(steps).text)


def new_job(
    game: Game[P],
    position: P | None,
    *,
    threads: int | None = None,
    roots: Iterable[P] | None = None,
    **wanted: Any,
) -> Job[P]:
    """A job from a user's arguments: the fields of `Job`, and None for the start."""
    if threads is not None and not 1 <= threads <= MOST_THREADS:
        raise InputError(f"The number of threads must be from 1 to {MOST_THREADS}, not {threads}.")
    if not 0 < wanted.get("tolerance", 0.5) < 1:
        raise InputError(f"The tolerance must be between 0 and 1, not {wanted['tolerance']}.")
    rules = rules_of(game)
    if plain := parameters.from_numpy(game):
        rules = rules_of(game := dataclasses.replace(game, **plain))
    if roots is not None:
        starts = list(dict.fromkeys(admitted_list(rules, roots, "roots", Limits())))
        if not starts:
            raise InputError("There are no roots. Give at least one position.")
        position = starts[0] if position is None else rules.admit(position)
        wanted |= {"roots": starts, "all": True}
    elif position is None:
        position = rules.start()
    else:
        position = rules.admit(position)
        fitted = rules.call("fitted_to", position)
        if fitted.validate(position) == position:  # or else callers would get another form back
            game = fitted
    if (within := wanted.get("within")) is not None:
        require_count("within", within)
        _require_remoteness(rules, "has no count of the moves to a win")
        wanted |= {"within": int(within), "remoteness": True, "winner": True}
    if wanted.get("tablebase"):
        _require_tiers(rules, position)
        wanted |= {"all": True, "remoteness": True, "winner": False}
    job = Job(game, position, threads=int(threads or machine.cores()), **wanted)
    if defines(game, "space") and not job.kind.uses_space:
        job.note("space", f"{rules.name}.space() is not used, as it is {job.kind.description}.")
    if compilers.is_jit_disabled():
        if job.compile:
            job.note("compiling", "Nothing is compiled, as NUMBA_DISABLE_JIT is set.")
        job = dataclasses.replace(job, compile=False)
    return job


def _require_remoteness(rules: Rules[P], problem: str, advice: str = "") -> None:
    kind = kind_of(type(rules.game))
    if Remoteness not in kind.theories:
        raise InputError(f"{rules.name} {problem}: it is {kind.description}.{advice}")


def _require_tiers(rules: Rules[P], position: P) -> None:
    """Refuse a tablebase of a game that can have none."""
    problem = "has no tablebase, which holds who wins and in how many moves"
    _require_remoteness(rules, problem, " --all settles every position that play reaches.")
    if not has_form(position):
        raise InputError(
            f"{rules.name} has no tablebase, as its positions are not written with cgt.Pieces. "
            "--all settles every position that play reaches."
        )


def open_table(folder: str | os.PathLike[str]) -> "Table":
    from cgt.tables.table import Table  # only a table needs its imports

    return Table(folder)


def endgames_for(job: Job[P], folder: str | os.PathLike[str], accept_edit: bool) -> Endgames | None:
    """Load a tablebase for a job's search to stop at, unless the job must settle everything."""
    from cgt.solving.saved.endgames import open_endgames

    if may_know(job):
        return open_endgames(job, folder, accept_edit)
    job.note("endgames", "The endgames are not used, as every position is to be settled.")
    return None


def certificate_file(name: str | os.PathLike[str], job: Job[P]) -> "CertificateFile":
    from cgt.solving.certifying import CertificateFile  # only a certificate needs its imports

    return CertificateFile(name, job)


def open_solution(
    job: Job[P],
    solver: Solver | None = None,
    position_given: bool = True,
    accept_edit: bool = False,
    explain: Explain | None = None,
) -> Solution[P]:
    """Do a job, whose position was either asked for or is merely the start."""
    if job.table is None and job.cluster is None:
        return solved(job, solver, explain)
    from cgt.solving.saved.opening import open_saved

    solution = open_saved(job, solver, position_given, accept_edit, explain)
    confirm(solution, solution.job.position)
    return solution
