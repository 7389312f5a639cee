"""The machine player, in the terminal and on the page."""

from collections.abc import Callable
from contextlib import suppress
from typing import Generic

from cgt.errors import LimitError
from cgt.model.rules import Rules
from cgt.play.lookahead import LOOKED_AT, Choice, look_ahead
from cgt.play.opponent import Opponent
from cgt.play.referee import Turn
from cgt.protocol import Outcome, P
from cgt.runtime.limits import Limits
from cgt.solving.cache import verdict_on
from cgt.solving.moves import best_moves

THINKING = 2.0  # seconds for one move
SHARE_FOR_SOLVING = 0.7
SHARE_FOR_REMOTENESS = 0.5
SHARE_AFTER_SOLVING = 0.1  # to look for a quick win or a slow loss, if remoteness is too dear


class Machine(Generic[P]):
    """Plays perfectly where it can solve within its thinking time, and otherwise looks ahead.

    `opponent_at` solves a position, or returns a player whose solution can be asked about it.
    """

    def __init__(
        self,
        rules: Rules[P],
        limits: Limits,
        opponent_at: Callable[[P], Opponent[P]],
        seconds: float | None = None,
    ) -> None:
        self._rules, self._limits, self._opponent_at = rules, limits, opponent_at
        self._seconds = THINKING if seconds is None else seconds

    def choose(self, turn: Turn[P], repeats: int = 0) -> Choice[P]:
        """Choose a move, in a turn that has one, and has come so many times before."""
        options = self._rules.some_options(turn.position, LOOKED_AT, turn.case)
        if len(options) == 1 and not self._rules.has_more_options(turn.position, LOOKED_AT):
            return Choice(options[0], True)
        if opponent := self.solved_at(turn):
            with suppress(LimitError):
                return self.by_solution(opponent, turn, repeats)
        return self.unsolved(turn)

    def solved_at(self, turn: Turn[P]) -> Opponent[P] | None:
        """Return a player who knows a turn's best moves, if they are found in time."""
        # A game of chance is estimated if it is large, and so needs no limit of its own.
        is_timed = turn.case.throw is None
        seconds = self._thinking(SHARE_FOR_SOLVING) if is_timed else float("inf")
        with suppress(LimitError), self._limits.trial(seconds):
            opponent = self._opponent_at(turn.position)
            if is_timed:
                best_moves(opponent.solution, opponent.rules.admit(turn.position), turn.case.given)
            return opponent
        return None

    def unsolved(self, turn: Turn[P]) -> Choice[P]:
        """Choose a move in a turn that was not solved in time."""
        return look_ahead(self._rules, turn, self._thinking(1 - SHARE_FOR_SOLVING))

    def by_solution(self, opponent: Opponent[P], turn: Turn[P], repeats: int = 0) -> Choice[P]:
        """Choose a best move, in a turn that `solved_at` has solved."""
        turn = turn._replace(position=opponent.rules.admit(turn.position))  # a table's may differ
        quickest = opponent.quickest(turn, self._thinking(SHARE_FOR_REMOTENESS))
        if quickest is not None:
            return Choice(quickest, True)
        outcome = opponent.outcome(turn)
        if outcome in (Outcome.WIN, Outcome.LOSS) and not self._rules.has_points:
            # The solution knows nothing of speed, but a short search may see the end.
            seen = look_ahead(self._rules, turn, self._thinking(SHARE_AFTER_SOLVING))
            if seen.is_proved or outcome is Outcome.LOSS:
                return Choice(seen.option, True)
        is_exact = verdict_on(opponent.solution, turn.position).source.exact
        return Choice(opponent.choose(turn, repeats), is_exact)

    def _thinking(self, share: float) -> float:
        return share * max(0, min(self._seconds, self._limits.seconds_left() / 2))
