"""Choose a move without solving: by alpha-beta search, one move deeper at a time."""

import math
from contextlib import suppress
from itertools import islice
from time import monotonic
from typing import Generic, NamedTuple

from cgt.model.rules import Rules
from cgt.play.referee import Referee, Turn
from cgt.protocol import P
from cgt.solvers.proof.ordering import checked_estimate

LOOKED_AT = 1000  # options of one position
DEEPEST = 100  # moves
LONGEST_PLAYOUT = 300  # moves, after which it counts as a draw
PLAYOUTS = 500  # for each move, at most
# A turn's rating is for its player.
SURE = 1  # a rating above this is a win, and one below its negative a loss; estimates lie between
WON = 2 * DEEPEST  # less the moves to the end


class Choice(NamedTuple, Generic[P]):
    option: P
    is_proved: bool  # that no move has a better outcome


class OutOfTime(Exception):
    """The time for thinking is over."""


def look_ahead(rules: Rules[P], turn: Turn[P], seconds: float) -> Choice[P]:
    """Take a win that can be seen in the time given, and avoid any loss that can.

    Among the other moves, follow the game's `estimate` or, if it has none, random playouts.
    """
    search = Lookahead(rules, turn)
    search.deepen(seconds / 2 if search.needs_playouts else seconds)
    if search.needs_playouts and not search.is_decided:
        search.play_out(seconds / 2)
    return search.choice()


class Lookahead(Generic[P]):
    """One search from one turn. It does not look past a throw of the dice."""

    def __init__(self, rules: Rules[P], turn: Turn[P]) -> None:
        self._rules, self._referee, self._root = rules, Referee(rules, seed=0), turn
        self._deadline = math.inf
        self._has_all_options = True  # of every position so far
        self._has_estimated = False  # in the round that is under way
        self._best: dict[tuple[P, int], P] = {}  # in the last round, by position and player
        self._open = self._options(turn)  # not seen to lose
        self._chosen = self._open[0]  # the best so far; of moves that lose, the slowest
        self._extension = 0.0  # seconds more, once, to replace a chosen move that is seen to lose
        self.is_decided = False
        self.needs_playouts = not (rules.has_estimate or rules.has_points)

    def choice(self) -> Choice[P]:
        return Choice(self._chosen, self.is_decided and self._has_all_options)

    def deepen(self, seconds: float) -> None:
        """Search until the outcome is decided, or the time is over. One move is always searched."""
        deadline, self._extension = monotonic() + seconds, seconds
        self._search_root(1)
        self._deadline = deadline
        with suppress(OutOfTime):
            for depth in range(2, DEEPEST):
                if self.is_decided:
                    return
                self._search_root(depth)

    def _search_root(self, depth: int) -> None:
        self._has_estimated, best = False, -math.inf
        for option in sorted(self._open, key=lambda option: option != self._chosen):
            # Playouts need to know of every move whether it loses, and not only which is best.
            alpha = min(best, -SURE) if self.needs_playouts else best
            rating = self._after(self._root, option, depth, alpha, math.inf, 1)
            if rating > best:
                best, self._chosen = rating, option
            if rating < -SURE:
                self._open.remove(option)
            if best < -SURE:
                self._deadline, self._extension = self._deadline + self._extension, 0
            if best > SURE:
                break
        self.is_decided = best > SURE or len(self._open) <= 1 or not self._has_estimated

    def _after(
        self, turn: Turn[P], option: P, depth: int, alpha: float, beta: float, played: int
    ) -> float:
        """Rate a move for its maker. A rating outside alpha and beta is only a bound."""
        if monotonic() > self._deadline:
            raise OutOfTime
        following = self._referee.after(turn, option)
        sign = 1 if following.player == turn.player else -1
        if self._referee.is_over(following):
            lead = sign * self._referee.final_lead(following)
            return math.copysign(WON - played, lead) if lead else 0
        if depth == 1 or following.case.throw is not None:
            self._has_estimated = True
            return self._estimate(turn, following, sign)
        if sign < 0:
            alpha, beta = -beta, -alpha
        best, key = -math.inf, (following.position, following.player)
        for reply in self._options(following):
            rating = self._after(following, reply, depth - 1, max(alpha, best), beta, played + 1)
            if rating > best:
                best, self._best[key] = rating, reply
                if best >= beta:
                    break
        return sign * best

    def _options(self, turn: Turn[P]) -> list[P]:
        """List a turn's options, with the best of the last round first."""
        options = list(islice(self._rules.options(turn.position, turn.case), LOOKED_AT))
        if len(options) == LOOKED_AT:
            self._has_all_options = False
        options = list(dict.fromkeys(options))
        if (best := self._best.get((turn.position, turn.player))) in options:
            options.sort(key=lambda option: option != best)
        return options

    def _estimate(self, turn: Turn[P], following: Turn[P], sign: int) -> float:
        """Rate a move by the points so far and the game's `estimate`."""
        lead = sign * (following.lead + self._hint(following))
        if not self._rules.has_points and turn.case.throw is None:
            # An estimate may count only what the last mover has, as Connect Four's does.
            lead += self._hint(turn)
        return math.atan(lead) / 2  # which keeps the order, and stays within SURE

    def _hint(self, turn: Turn[P]) -> float:
        if not self._rules.has_estimate:
            return 0
        estimate = checked_estimate(self._rules, turn.position)
        if turn.case.throw is not None:
            estimate = 2 * estimate - 1  # from a chance to win
        if turn.case.player == "right":  # a partizan game's estimate is for Left
            estimate = -estimate
        return -estimate if self._rules.game.misere else estimate

    def play_out(self, seconds: float) -> None:
        """Choose among the open moves by random games, in as many rounds as there is time for."""
        self._deadline, results = monotonic() + seconds, dict.fromkeys(self._open, 0)
        with suppress(OutOfTime):
            for _ in range(PLAYOUTS):
                results = {to: total + self._playout(to) for to, total in results.items()}
        self._chosen = max(results, key=lambda to: (results[to], to == self._chosen))

    def _playout(self, option: P) -> int:
        referee = self._referee
        turn = referee.after(self._root, option)
        for _ in range(LONGEST_PLAYOUT):
            if monotonic() > self._deadline:
                raise OutOfTime
            if not (options := referee.options(turn, LOOKED_AT)):
                if (winner := referee.winner(turn)) is None:
                    return 0
                return 1 if winner == self._root.player else -1
            turn = referee.after(turn, referee.random.choice(options))
        return 0
