"""The moves from a position of a solved game: rated, and the best of them."""

import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

from cgt.errors import LimitError
from cgt.model.cases import PLAIN, Case
from cgt.model.theories import Facts
from cgt.protocol import Outcome, P
from cgt.solving.cache import find, find_unconfirmed, value_after_move
from cgt.values import Value

if TYPE_CHECKING:
    from cgt.solving.solution import Solution

MOST_RATED = 1_000_000  # moves


@dataclasses.dataclass(frozen=True)
class Move(Generic[P]):
    """A legal move and what it is worth, from `Solution.moves` or `Solution.best_moves`.

    What does not apply to the game, or was not solved for, is None.

    Attributes:
        name: What players call it.
        to: The position that it leaves.
        outcome: The outcome for the player who makes it.
        remoteness: How many moves are left after it.
        grundy: The Grundy value of `to`.
        player: In a partizan game, who makes it: "left" or "right".
        value: In a partizan game, the canonical form of `to`.
        throw: In a game of chance, the throw that allows it.
        win_probability: In a game of chance, its maker's chance to win.
        score: In a scoring game, its maker's lead from here on, this move included.
        escapes: If the Grundy value of `to` is infinite, the finite ones that a move reaches.
    """

    name: str
    to: P
    outcome: Outcome | None = None
    remoteness: int | None = None
    grundy: int | None = None
    player: str | None = None
    value: Value | None = None
    throw: Any = None
    win_probability: float | None = None
    score: int | None = None
    escapes: tuple[int, ...] | None = None

    def __repr__(self) -> str:
        known = [f"{key}={value!r}" for key, value in vars(self).items() if value is not None]
        return f"Move({', '.join(known)})"


class SomeMoves(list[Move[P]]):
    """Some of the best moves, where there are too many to list."""


class Candidates(NamedTuple, Generic[P]):
    """Options among which are the best, where looking at all would take too long."""

    options: Iterable[P]
    complete: bool = True  # False if even the best are too many, and these are some of them


def rated_moves(solution: "Solution[P]", position: P, given: object = None) -> list[Move[P]]:
    """Return every legal move, or those of the player or the throw given."""
    job, moves = solution.job, []
    cases = job.rules.cases_at(position, given)
    if job.rules.has_more_options(position, MOST_RATED):
        raise LimitError(f"{job.rules.show(position)} has over {MOST_RATED:,} moves to rate.")
    with solution.on_demand.lock, job.limits.meter() as meter:
        source, _ = find(solution, position, job.theory)
        for case in cases:
            for option in meter.each(dict.fromkeys(job.rules.options(position, case))):
                moves.append(_rated(solution, source, position, case, option))
    return moves


def rated_move(solution: "Solution[P]", position: P, case: Case, option: P) -> Move[P]:
    """Return the move to one option."""
    with solution.on_demand.lock:
        source, _ = find_unconfirmed(solution, position, solution.job.theory)
        return _rated(solution, source, position, case, option)


def best_moves(solution: "Solution[P]", position: P, given: object = None) -> list[Move[P]]:
    """Return the best moves, or at most one if only the winner is wanted."""
    job = solution.job
    moves: list[Move[P]] = []
    with solution.on_demand.lock:
        for case in job.rules.cases_at(position, given):
            source, (options, complete) = _best(solution, position, case, job.winner)
            moves += [_rated(solution, source, position, case, option) for option in options]
            if moves and job.winner:
                break
            if not complete:
                moves = SomeMoves(moves)
    return moves


def best_options(
    solution: "Solution[P]", position: P, case: Case = PLAIN, just_one: bool = False
) -> list[P]:
    """Return the positions that the best moves leave."""
    with solution.on_demand.lock:
        _, best = _best(solution, position, case, just_one or solution.job.winner)
        return list(best.options)


def _best(
    solution: "Solution[P]", position: P, case: Case, just_one: bool
) -> "tuple[Solution[P], Candidates[P]]":
    """Return the solution that holds a position, and its best options."""
    job, theory = solution.job, solution.job.theory
    with job.limits.meter() as meter:
        source, value = find(solution, position, theory)
        every = Candidates(job.rules.options(position, case))
        options, complete = source.candidate_options(position, case) or every
        valued = (
            (to, theory.move_value(position, to, value_after_move(solution, source, to, theory)))
            for to in meter.each(options)
        )
        best = list(dict.fromkeys(theory.best(value, case, valued)))
    return source, Candidates(best[:1] if just_one else best, complete)


def _rated(
    solution: "Solution[P]", source: "Solution[P]", position: P, case: Case, option: P
) -> Move[P]:
    rating: Facts = {}
    for theory in solution.job.theories:
        value = value_after_move(solution, source, option, theory)
        rating |= theory.rate(position, case, option, value)
    name = solution.job.rules.name_move(position, option, case)
    return Move(name, option, player=case.player, throw=case.throw, **rating)
