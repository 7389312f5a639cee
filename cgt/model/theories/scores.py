"""The mover's final lead under best play, counting only the points that are still to come."""

from collections.abc import Iterable

from cgt.model.cases import Case
from cgt.model.theories.outcomes import WinLossDraw
from cgt.model.theories.theory import Facts, Options
from cgt.protocol import Outcome, P, Position
from cgt.runtime.units import plural


def outcome_of(lead: int) -> Outcome:
    if lead == 0:
        return Outcome.DRAW
    return Outcome.WIN if lead > 0 else Outcome.LOSS


def signed(lead: int) -> str:
    return f"{lead:+}" if lead else "0"


class Scores(WinLossDraw[int]):
    noun = "score"
    keys = ("score", "outcome")
    needs_an_end = True
    rated_by = ("outcome", "score")
    best_rated_by = ("score",)

    def finished(self, position: Position) -> int:
        return self.rules.score(position)

    def combine(self, options: Options[int]) -> int:
        ((_, leads),) = options
        return -min(leads)

    def for_opponent(self, position: Position, option: Position, worth: int) -> int:
        lead = worth if self.rules.passes_turn(position, option) else -worth
        return lead - self.rules.points(position, option)

    def rate(self, position: Position, case: Case, option: Position, worth: int) -> Facts:
        lead = -self.for_opponent(position, option, worth)
        return {"outcome": outcome_of(lead), "score": lead}

    def best(self, worth: int, case: Case, options: Iterable[tuple[P, int]]) -> list[P]:
        return [option for option, lead in options if lead == -worth]

    def outcome(self, worth: int, player: str | None = None) -> Outcome:
        return outcome_of(worth)

    def facts(self, worth: int) -> Facts:
        return {"outcome": self.label(worth), "score": worth}

    def brief(self, worth: int) -> str:
        return f"{self.label(worth)}, score {signed(worth)}"

    def phrase(self, worth: int) -> str:
        return f"of score {signed(worth)}"

    def sentence(self, worth: int) -> str:
        if worth == 0:
            return "From here on, with best play, the players score alike."
        verb = "wins" if worth > 0 else "loses"
        return f"From here on, with best play, the player to move {verb} by {_points(worth)}."

    def ending(self, worth: int) -> str:
        if worth == 0:
            return "The game is over, with no more points to come."
        verb = "gains" if worth > 0 else "loses"
        return f"The game is over: at the end the player to move {verb} {_points(worth)}."

    def heading(self, worth: int, count: int) -> str:
        return f"{plural(count, 'best move')}:"


def _points(lead: int) -> str:
    return plural(abs(lead), "point")
