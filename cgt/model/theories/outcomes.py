"""Who wins: a position is won if some move leaves the opponent a loss."""

from collections.abc import Iterable, Mapping

from cgt.model.cases import Case
from cgt.model.theories.theory import Facts, Options, Theory, V
from cgt.protocol import Outcome, P, Position
from cgt.protocol.twins import Likeness
from cgt.runtime.units import plural

WIN, DRAW, LOSS = Outcome.WIN, Outcome.DRAW, Outcome.LOSS  # which are read faster this way
OPPOSITE = {WIN: LOSS, DRAW: DRAW, LOSS: WIN}
VERDICTS = {
    WIN: "The player to move wins with best play",
    LOSS: "The player to move loses against best play",
    DRAW: "With best play the game is a draw",
}


ENDINGS = {
    WIN: "The game is over: the player to move has won.",
    LOSS: "The game is over: the player to move has lost.",
    DRAW: "The game is over: it is a draw.",
}


class WinLossDraw(Theory[V]):
    """Any theory whose worths say how play ends for the player to move."""

    labels = ("win", "loss", "draw")

    def label(self, worth: V) -> str:
        return str(self.outcome(worth))

    def implied(self, worth: V) -> Outcome:
        return self.outcome(worth)

    def ending(self, worth: V) -> str:
        return ENDINGS[self.outcome(worth)]

    def tally(self, counts: Mapping[str, int]) -> str:
        tally = [plural(counts["win"], "win"), plural(counts["loss"], "loss", "losses")]
        if counts["draw"]:
            tally.append(plural(counts["draw"], "draw"))
        return f": {', '.join(tally)} for the player to move"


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

    def negate(self, worth: Outcome) -> Outcome:
        return OPPOSITE[worth]

    def rate(self, position: Position, case: Case, option: Position, worth: Outcome) -> Facts:
        return {"outcome": OPPOSITE[self.for_opponent(position, option, worth)]}

    def best(self, worth: Outcome, case: Case, options: Iterable[tuple[P, Outcome]]) -> list[P]:
        if worth is LOSS:
            return []
        return [option for option, outcome in options if outcome is OPPOSITE[worth]]

    def outcome(self, worth: Outcome, player: str | None = None) -> Outcome:
        return worth

    def facts(self, worth: Outcome) -> Facts:
        return {"outcome": str(worth)}

    def brief(self, worth: Outcome) -> str:
        return str(worth)

    def sentence(self, worth: Outcome) -> str:
        return f"{VERDICTS[worth]}."

    def heading(self, worth: Outcome, count: int) -> str:
        if worth is DRAW:
            return f"{plural(count, 'drawing move')}:"
        return super().heading(worth, count)
