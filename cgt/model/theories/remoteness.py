"""Who wins, and in how many moves, if the loser delays and all others hurry."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from cgt.model.cases import Case
from cgt.model.theories.outcomes import OPPOSITE, VERDICTS, Outcomes, WinLossDraw
from cgt.model.theories.theory import Facts, Options
from cgt.protocol import Outcome, P, Position
from cgt.runtime.units import plural

ADJECTIVES = {
    Outcome.WIN: "fastest winning",
    Outcome.DRAW: "drawing",
    Outcome.LOSS: "slowest losing",
}


class Timed(NamedTuple):
    outcome: Outcome
    moves: float  # a whole number, or infinite in a draw that cannot be brought to an end

    @property
    def remoteness(self) -> int | None:
        return None if self.moves == math.inf else int(self.moves)


timed = lru_cache(4096, typed=True)(Timed)  # so that the positions of a search share their worths


class Remoteness(WinLossDraw[Timed]):
    noun = "remoteness"
    keys = ("remoteness",)
    implies = Outcomes
    rated_by = ("outcome", "remoteness")

    def finished(self, position: Position) -> Timed:
        return timed(self.rules.result(position), 0)

    def combine(self, options: Options[Timed]) -> Timed:
        ((_, worths),) = options
        chosen = min(worths)  # the worst for the opponent, and of those the soonest
        if chosen.outcome is Outcome.WIN:
            chosen = max(worths)  # all is lost, so delay
        return timed(OPPOSITE[chosen.outcome], chosen.moves + 1)

    def negate(self, worth: Timed) -> Timed:
        return timed(OPPOSITE[worth.outcome], worth.moves)

    def rate(self, position: Position, case: Case, option: Position, worth: Timed) -> Facts:
        outcome = OPPOSITE[self.for_opponent(position, option, worth).outcome]
        return {"outcome": outcome, "remoteness": worth.remoteness}

    def best(self, worth: Timed, case: Case, options: Iterable[tuple[P, Timed]]) -> list[P]:
        if worth.outcome is Outcome.DRAW:
            return [option for option, after in options if after.outcome is Outcome.DRAW]
        wanted = Timed(OPPOSITE[worth.outcome], worth.moves - 1)
        return [option for option, after in options if after == wanted]

    def outcome(self, worth: Timed, player: str | None = None) -> Outcome:
        return worth.outcome

    def facts(self, worth: Timed) -> Facts:
        return {"outcome": str(worth.outcome), "remoteness": worth.remoteness}

    def brief(self, worth: Timed) -> str:
        return f"{worth.outcome}, {_length(worth)}"

    def sentence(self, worth: Timed) -> str:
        return f"{VERDICTS[worth.outcome]}, {_length(worth)}."

    def heading(self, worth: Timed, count: int) -> str:
        return f"{plural(count, f'{ADJECTIVES[worth.outcome]} move')}:"


def _length(worth: Timed) -> str:
    moves = worth.remoteness
    return "and never ends" if moves is None else f"in {plural(moves, 'move')}"
