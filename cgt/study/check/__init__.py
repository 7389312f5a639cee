"""Test a game's rules, and then compare all the solvers that apply to it."""

from collections.abc import Iterable, Iterator
from random import Random

from cgt.model.job import Job
from cgt.protocol import Game, P
from cgt.runtime.limits import Limits
from cgt.solving.catalogue import find_solver
from cgt.solving.entry import new_job
from cgt.solving.solver import Solver


def check_game(
    game: Game[P],
    position: P | None = None,
    *,
    solvers: Iterable[str | Solver] = (),
    seed: int = 0,
    compile: bool = True,
    memory: int | str | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
) -> list[str]:
    """Raise RulesError on the first fault; otherwise return a line for each check that passed.

    `solvers` are compared with the installed ones. `seed` picks the sample of a large game.

    >>> cgt.check_game(cgt.games.Nim(heaps=(2, 2)), compile=False)[1]
    'Positions and moves are read back as they are written.'
    """
    job = new_job(
        game,
        position,
        limits=Limits(memory, time_limit),
        threads=threads,
        compile=None if compile else False,
    )
    solvers = [solvers] if isinstance(solvers, str | Solver) else solvers
    return list(checks(job, [find_solver(solver) for solver in solvers], seed))


def checks(job: Job[P], solvers: Iterable[Solver | None], seed: int) -> Iterator[str]:
    """Run the checks, and describe each as it passes."""
    # Every command imports this package, and only one needs these.
    from cgt.study.check.crosscheck import CrossCheck
    from cgt.study.check.rules import check_rules, check_start
    from cgt.study.check.sample import Sample

    with job.limits.clock():
        check_start(job)
        sample = Sample(job, Random(seed))
        yield from check_rules(job, sample)
        yield from CrossCheck(job, sample, [solver for solver in solvers if solver], seed).run()
