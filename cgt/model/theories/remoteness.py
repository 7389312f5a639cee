"""Who wins, and in how many moves, if the loser delays and all others hurry."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from cgt.model.cases import Case
from cgt.model.theories.outcomes import OPPOSITE, Outcomes, WinLossDraw
from cgt.model.theories.theory import Facts, Options
from cgt.protocol import Outcome, P, Position
from cgt.runtime.units import plural


class Timed(NamedTuple):
    outcome: Outcome
    moves: float  # a whole number, or infinite in a draw that cannot be brought to an end

    @property
    def remoteness(self) -> int | None:
        return None if self.moves == math.inf else int(self.moves)

    @property
    def length(self) -> str:
        moves = self.remoteness
        return "and never ends" if moves is None else f"in {plural(moves, 'move')}"


timed = lru_cache(4096, typed=True)(Timed)  # so that the positions of a search share their values


class Remoteness(WinLossDraw[Timed]):
    noun = "remoteness"
    keys = ("remoteness",)
    implies = Outcomes
    rated_by = ("outcome", "remoteness")

    def finished(self, position: Position) -> Timed:
        return timed(self.rules.result(position), 0)

    def combine(self, options: Options[Timed]) -> Timed:
        ((_, values),) = options
        chosen = min(values)  # the worst for the opponent, and of those the soonest
        if chosen.outcome is Outcome.WIN:
            chosen = max(values)  # all is lost, so delay
        return timed(OPPOSITE[chosen.outcome], chosen.moves + 1)

    def negate(self, value: Timed) -> Timed:
        return timed(OPPOSITE[value.outcome], value.moves)

    def rate(self, position: Position, case: Case, option: Position, value: Timed) -> Facts:
        outcome = OPPOSITE[self.for_opponent(position, option, value).outcome]
        return {"outcome": outcome, "remoteness": value.remoteness}

    def best(self, value: Timed, case: Case, options: Iterable[tuple[P, Timed]]) -> list[P]:
        if value.outcome is Outcome.DRAW:
            return [option for option, after in options if after.outcome is Outcome.DRAW]
        wanted = Timed(OPPOSITE[value.outcome], value.moves - 1)
        return [option for option, after in options if after == wanted]

    def outcome(self, value: Timed, player: str | None = None) -> Outcome:
        return value.outcome

    def facts(self, value: Timed) -> Facts:
        return {"outcome": str(value.outcome), "remoteness": value.remoteness}

    def brief(self, value: Timed) -> str:
        return f"{value.outcome}, {value.length}"
