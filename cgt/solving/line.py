"""A whole game in which no move changes the outcome.

It is best play only where the values tell such moves apart, by remoteness or by score.
"""

from typing import TYPE_CHECKING

from cgt.errors import InputError, LimitError
from cgt.games.derived import LEFT, RIGHT, Alternating
from cgt.model.cases import Case
from cgt.model.job import Job
from cgt.model.theories import Remoteness
from cgt.protocol import Outcome, P
from cgt.runtime.progress import Meter
from cgt.runtime.units import plural
from cgt.solving.cache import holds, solution_for, solved
from cgt.solving.moves import Move, best_moves, best_options, rated_move

if TYPE_CHECKING:
    from cgt.solving.solution import Solution

LONGEST = 100_000  # moves
LOOKED_AT = 100  # options of a lost position, and of each of those


def require_lines(job: Job[P]) -> None:
    if job.outcome_theory.has_tolerance:
        name, description = job.rules.name, job.kind.description
        raise InputError(f"{name} has no line of best play: it is {description}.")


def line(solution: "Solution[P]", position: P, player: str | None = None) -> list[Move[P]]:
    """Play to the end or, in a draw that has none, until a position comes round again."""
    job = solution.job
    require_lines(job)
    with job.limits.clock(), solution.on_demand.lock:
        solution = _with_remoteness_if_known(solution_for(solution, position), position)
        moves, comes_round = _follow(solution, position, player)
        if comes_round and moves[-1].outcome is not Outcome.DRAW:
            return _fastest_line(solution, position, player)
    return moves


def is_best_play(solution: "Solution[P]", position: P) -> bool:
    """Whether `line` is sure to have the fastest win and slowest loss, or the best scores."""
    with solution.on_demand.lock:
        timed = _with_remoteness_if_known(solution_for(solution, position), position)
        return timed.job.remoteness or timed.job.rules.has_points


def _with_remoteness_if_known(solution: "Solution[P]", position: P) -> "Solution[P]":
    if solution.job.lacks(Remoteness):
        return solution
    theory = solution.job.require(Remoteness)
    if not holds(solution, position, theory):
        return solution
    return solution.restated(solution.job.about(position, theory))


def _follow(solution: "Solution[P]", position: P, player: str | None) -> tuple[list[Move[P]], bool]:
    rules, players = solution.job.rules, solution.job.rules.cases.players
    (case,) = rules.cases_at(position, player or next(iter(players), None))
    moves: list[Move[P]] = []
    met: set[tuple[P, Case]] = set()
    meter = Meter(solution.job.limits)
    meter.describe = lambda count: f"{plural(count, 'move')} of the line"
    while (position, case) not in met:
        met.add((position, case))
        if not (options := rules.some_options(position, LOOKED_AT, case)):
            return moves, False
        if len(moves) == LONGEST:
            raise LimitError(f"The line has over {LONGEST:,} moves.")
        meter.advance(1)
        moves.append(
            rated_move(solution, position, case, _choice(solution, position, case, options))
        )
        position = moves[-1].to
        if players:
            (case,) = (other for other in rules.cases_at(position) if other != case)
    return moves, True


def _choice(solution: "Solution[P]", position: P, case: Case, options: list[P]) -> P:
    if solution.job.remoteness:  # of drawing moves too, take the quickest
        best = best_moves(solution, position)
        return min(best, key=lambda move: (move.remoteness is None, move.remoteness or 0)).to
    for option in best_options(solution, position, case, just_one=True):
        return option
    return max(options, key=lambda option: _holds_out(solution, option))


def _holds_out(solution: "Solution[P]", option: P) -> tuple[bool, bool]:
    """With no remoteness to go by, a loser can at least put the end off for two moves."""
    replies = solution.job.rules.some_options(option, LOOKED_AT)
    return bool(replies), not any(map(solution.job.rules.is_over, replies))


def _fastest_line(solution: "Solution[P]", position: P, player: str | None) -> list[Move[P]]:
    """Winning moves can go round in circles. The fastest cannot."""
    job = solution.job
    if not job.rules.cases.players:
        timed = solved(job.about(position, job.require(Remoteness)))
        return _follow(timed, position, None)[0]
    pair = position, RIGHT if player == "right" else LEFT
    game = Alternating(job.game, pair, misere=job.game.misere)
    plain = job.derived(game, symmetry=False, all=False, winner=False, remoteness=True)
    moves = []
    for step in _follow(solved(plain), pair, None)[0]:
        case = job.rules.cases_at(position)[pair[1]]
        moves.append(rated_move(solution, pair[0], case, step.to[0]))
        pair = step.to
    return moves
