"""Who wins: a position is won if some move leaves the opponent a loss."""

from collections.abc import Iterable

from cgt.model.cases import Case
from cgt.model.theories.theory import Facts, Options, Theory, V
from cgt.protocol import Outcome, P, Position
from cgt.protocol.twins import Likeness

WIN, DRAW, LOSS = Outcome.WIN, Outcome.DRAW, Outcome.LOSS  # which are read faster this way
OPPOSITE = {WIN: LOSS, DRAW: DRAW, LOSS: WIN}


class WinLossDraw(Theory[V]):
    """Any theory whose values say how play ends for the player to move."""

    labels = ("win", "loss", "draw")

    def label(self, value: V) -> str:
        return str(self.outcome(value))

    def implied(self, value: V) -> Outcome:
        return self.outcome(value)


class Outcomes(WinLossDraw[Outcome]):
    noun = "outcome"
    keys = ("outcome",)
    twins_need = Likeness.WINNER
    decisive = LOSS
    rated_by = ("outcome",)

    def finished(self, position: Position) -> Outcome:
        return self.rules.result(position)

    def combine(self, options: Options[Outcome]) -> Outcome:
        ((_, outcomes),) = options
        if LOSS in outcomes:
            return WIN
        return DRAW if DRAW in outcomes else LOSS

    def negate(self, value: Outcome) -> Outcome:
        return OPPOSITE[value]

    def rate(self, position: Position, case: Case, option: Position, value: Outcome) -> Facts:
        return {"outcome": OPPOSITE[self.for_opponent(position, option, value)]}

    def best(self, value: Outcome, case: Case, options: Iterable[tuple[P, Outcome]]) -> list[P]:
        if value is LOSS:
            return []
        return [option for option, outcome in options if outcome is OPPOSITE[value]]

    def outcome(self, value: Outcome, player: str | None = None) -> Outcome:
        return value

    def facts(self, value: Outcome) -> Facts:
        return {"outcome": str(value)}

    def brief(self, value: Outcome) -> str:
        return str(value)
