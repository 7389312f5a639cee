"""The mover's final lead under best play, counting only the points that are still to come."""

from collections.abc import Iterable

from cgt.model.cases import Case
from cgt.model.theories.outcomes import WinLossDraw
from cgt.model.theories.theory import Facts, Options
from cgt.protocol import Outcome, P, Position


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

    def for_opponent(self, position: Position, option: Position, value: int) -> int:
        lead = value if self.rules.passes_turn(position, option) else -value
        return lead - self.rules.points(position, option)

    def rate(self, position: Position, case: Case, option: Position, value: int) -> Facts:
        lead = -self.for_opponent(position, option, value)
        return {"outcome": outcome_of(lead), "score": lead}

    def best(self, value: int, case: Case, options: Iterable[tuple[P, int]]) -> list[P]:
        return [option for option, lead in options if lead == -value]

    def outcome(self, value: int, player: str | None = None) -> Outcome:
        return outcome_of(value)

    def facts(self, value: int) -> Facts:
        return {"outcome": self.label(value), "score": value}

    def brief(self, value: int) -> str:
        return f"{self.label(value)}, score {signed(value)}"

    def phrase(self, value: int) -> str:
        return f"of score {signed(value)}"
