"""`cgt.counterexample`: test a conjecture on every position of a game."""

from collections.abc import Callable

from cgt.errors import InputError
from cgt.protocol import P
from cgt.solving.solution import Solution


def counterexample(solution: Solution[P], claim: Callable[[P], object]) -> P | None:
    """Return a position at which a claim is wrong, or None if it holds for all.

    `claim(position)` returns True for a loss and False for anything else; or an `Outcome`; or the
    Grundy value, the score or the canonical form; or None, to claim nothing. It is tested on all of
    `Solution.positions` and their twins.

    The counterexample is the smallest, unless there are too many to compare. Test the result with
    `is None`, since a position may be 0.

    >>> solution = cgt.solve(cgt.games.Nim(heaps=(3, 3, 3)), all=True)
    >>> cgt.counterexample(solution, lambda heaps: sum(heaps) % 2 == 0)
    (0, 0, 2)
    """
    from cgt.study.conjecture.checking import ClaimCheck  # these would slow every start of cgt
    from cgt.study.conjecture.claims import Claim

    if not isinstance(solution, Solution):
        raise InputError(f"Expected what cgt.solve returns, not {solution!r}.")
    found = ClaimCheck(Claim(claim, solution)).run().counterexample
    return found[0] if found else None
