"""The rules of a scoring game, as the framework uses them."""

import operator
import reprlib
from typing import Any

from cgt.errors import RulesError
from cgt.model.cases import Cases
from cgt.model.packed_values import outcome_of
from cgt.model.rules import Rules
from cgt.protocol import Outcome, P, ScoringGame
from cgt.protocol.game import owner


class ScoringRules(Rules[P]):
    game: ScoringGame[P]

    has_points = True

    def __init__(self, game: ScoringGame[P], cases: type[Cases[P]]) -> None:
        super().__init__(game, cases)
        # It may well inherit a result, as when it scores a game that was only won or lost.
        if issubclass(owner(game, "result"), ScoringGame):
            raise RulesError(
                f"{self.name} is a scoring game, so its result() would never be asked. "
                "Define score(), what the player to move gains at the end, in its place."
            )
        self.has_results = False
        self.has_parts = False  # scores do not add up

    def points(self, position: P, option: P) -> int:
        try:
            points = self.game.points(position, option)
        except Exception as error:
            raise self.blame(error, position) from error
        return self._counted(points, "points", position)

    def score(self, position: P) -> int:
        return self._counted(self.call("score", position), "score", position)

    def result(self, position: P) -> Outcome:
        return outcome_of(self.score(position))

    def _counted(self, given: Any, method: str, position: P) -> int:
        try:
            number = int(operator.index(given))
        except TypeError:
            advice = "; for half points, double them all" if isinstance(given, float) else ""
            raise RulesError(
                f"{self.name}.{method}() returns {reprlib.repr(given)} at position "
                f"{self.show(position)}. Return an int{advice}."
            ) from None
        return -number if self.game.misere else number
