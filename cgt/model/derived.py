"""The rules of a game that a solver has made. Messages speak only of the user's own."""

from typing import Any

from cgt.errors import Error, RulesError
from cgt.games.derived import Derived, Pair
from cgt.model.cases import Cases
from cgt.model.rules import Rules

LOOKED_AT = 1000  # options, in search of a mistake


class DerivedRules(Rules[Pair]):
    def __init__(self, game: Derived, original: Rules[Any]) -> None:
        super().__init__(game, Cases)
        self._original, self.name = original, original.name
        self.has_estimate = original.has_estimate

    def blame(self, error: Exception, position: Any) -> Error:
        try:
            self._original.some_options(position[0], LOOKED_AT)
        except RulesError as named:
            return named
        return super().blame(error, position)
