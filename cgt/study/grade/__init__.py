"""`cgt.grade`: hold a policy, which is a function that chooses moves, against a solution.

policy       calls the user's function, and names its mistakes; `functions` inspects it
answers      reads what it returns as a move
judge        what a move loses, by the solution
trials       which positions the policy is tried on
size         refuses a game that has too many of those
blunders     tries it on them
graph        all that can happen with the policy on one side
worst_case   the opponent's best reply in that graph; with `cycles` and `chances`
results      `Grade` and its parts
"""

from collections.abc import Callable, Iterable

from cgt.errors import InputError
from cgt.protocol import P
from cgt.runtime.units import require_count
from cgt.solving.solution import Solution
from cgt.study.grade.results import Grade

SHOWN = 5  # mistakes


def grade(
    solution: Solution[P],
    policy: Callable[..., object],
    *,
    positions: Iterable[P] | None = None,
    player: str | None = None,
    second: bool = False,
    show: int = SHOWN,
    budget: int | None = None,
    all: bool = False,
) -> Grade[P]:
    """Count the blunders of a function that chooses moves, and find the best reply to it.

    >>> solution = cgt.solve(cgt.games.Nim(heaps=(1, 2)))
    >>> graded = cgt.grade(solution, lambda heaps: min(solution.game.options(heaps)))
    >>> graded.positions, graded.blunders, graded.worst_case
    (5, 1, Outcome.LOSS)
    >>> [move.name for move in graded.line]
    ['1 from 1', '2 from 2']

    Args:
        solution: The solved game, from `solve`.
        policy: The function. It takes a position; in a partizan game also the player, and in a
            game of chance the throw. It returns an option, a move's name or a `Move`.
        positions: Where it is tried. By default, on every unfinished position, twins apart. Draw a
            sample from a solve with `symmetry=False`, as otherwise one twin stands for all.
        player: The one side that it plays in a partizan game: "left" or "right".
        second: In its worst case, have it move second from the solution's position, and not first.
        show: How many mistakes to keep.
        budget: The most positions to search for the worst case. By default that is 100,000 if
            `positions` are given, and else there is no limit.
        all: Try every position even of a very large game, which is otherwise refused.
    """
    from cgt.study.grade import blunders, trials, worst_case  # these would slow every start of cgt
    from cgt.study.grade.judge import Judge
    from cgt.study.grade.policy import Policy

    if not isinstance(solution, Solution):
        raise InputError(f"Expected what cgt.solve returns, not {solution!r}.")
    if not solution.exact:
        raise InputError(
            "This solution is an estimate, which cannot tell a blunder. Solve with all=True."
        )
    require_count("show", show)
    if budget is not None:
        require_count("budget", budget)
    elif positions is not None:
        budget = worst_case.BUDGET
    job, judge = solution.job, Judge(solution)
    asked = Policy(policy, job, player)
    with job.limits.clock():
        if positions is None:
            trial = trials.every_position(solution, is_any_size=all)
        else:
            trial = trials.given_positions(job, positions)
        # This comes first, so that only the policy's moves in its own games need be remembered.
        worst = worst_case.find(asked, judge, second, budget)
        counted = blunders.count(asked, judge, trial, show)
    return Grade(job, asked.name, counted, worst)
