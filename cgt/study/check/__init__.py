"""Test a game's rules, and then compare all the solvers that apply to it."""

from collections.abc import Callable, Iterable, Iterator
from random import Random

from cgt.model.job import Job
from cgt.model.symmetries import SymmetryTests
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
    """Test a game's rules, and compare all the solvers that take it, as `cgt check` does.

    Return a line for each check that has passed, or raise `RulesError` on the first fault.

    The checks start from `position`, or from the game's start. `solvers` are compared with the
    installed ones. `seed` picks the sample of a large game. `compile=False` leaves the compiled
    rules out. The limits are those of `solve`.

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


def checks(
    job: Job[P],
    solvers: Iterable[Solver | None],
    seed: int,
    begin: Callable[[str], None] = lambda stage: None,
) -> Iterator[str]:
    """Run the checks, and describe each as it passes. `begin` is told the name of each stage."""
    # Every command imports this package, and only one needs these.
    from cgt.study.check.crosscheck import CrossCheck
    from cgt.study.check.remembered import RememberedRules
    from cgt.study.check.rules import check_options, check_rules, check_start
    from cgt.study.check.sample import Sample
    from cgt.study.check.shortcuts import check_shortcuts
    from cgt.study.check.twins import TwinCheck

    with job.limits.clock():
        begin("sampling positions")
        check_start(job)
        rules = RememberedRules(job.rules, job.limits)
        job.history.symmetry_tests = SymmetryTests(job.game, rules)
        sample = Sample(job, rules, Random(seed))
        begin("testing options")
        yield check_options(job, sample)
        twins = TwinCheck(sample)
        if twins.has_symmetries:
            begin("testing symmetries")
            yield twins.test_sample()
        yield from check_rules(job, sample, begin)
        begin("testing shortcuts")
        yield from check_shortcuts(sample)
        added = [solver for solver in solvers if solver]
        yield from CrossCheck(sample, twins, added, seed, begin).run()
