"""`Rules` for games of chance and for partizan games."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from numbers import Real
from typing import Any

from cgt.errors import RulesError
from cgt.model.rules import Rules
from cgt.protocol import ChanceGame, Game, P, PartizanGame, defines
from cgt.protocol.game import match_move

SLACK = 1e-6  # by which probabilities may miss a sum of 1


class ChanceRules(Rules[P]):
    required = ("throws", "options")

    def throws(self, position: P) -> list[tuple[Any, float]]:
        """The throws that can happen, with probabilities that sum to 1."""
        chances: dict[Any, float] = {}
        try:
            for pair in self.game.throws(position) or ():  # type: ignore[attr-defined]
                throw, chance = self._checked(pair, position)
                chances[throw] = chances.get(throw, 0.0) + chance
        except Exception as error:
            raise self.blame(error, position) from error
        total = sum(chances.values())
        if chances and not abs(total - 1) <= SLACK:
            raise RulesError(
                f"The probabilities from {self.name}.throws() sum to {total:.9g} at position "
                f"{self.show(position)}. They must sum to 1."
            )
        return [(throw, chance / total) for throw, chance in chances.items() if chance]

    def _checked(self, pair: Any, position: P) -> tuple[Any, float]:
        with suppress(TypeError, ValueError):
            throw, chance = pair
            hash(throw)
            if throw is not None and float(chance) >= 0:
                return throw, float(chance)
        raise RulesError(
            f"{self.name}.throws() yields {pair!r} at position {self.show(position)}. Yield "
            "(throw, probability): an immutable value other than None, and a number, 0 or more."
        )

    def cases(self, position: P) -> list[tuple[Any, ...]]:
        return [(throw,) for throw, _ in self.throws(position)]

    def _options(self, position: P, *given: Any) -> Iterator[P]:
        """Those of one throw, or else of all."""
        for case in [given] if given else self.cases(position):
            option = None
            for option in self.game.options(position, *case) or ():
                yield option
            if option is None:
                raise RulesError(
                    f"{self.name}.options() yields nothing for the throw {case[0]!r} at position "
                    f"{self.show(position)}. A lost turn is a move too."
                )

    def estimate(self, position: P) -> float:
        guess = self.call("estimate", position)
        if not (isinstance(guess, Real) and 0 <= float(guess) <= 1):
            raise RulesError(f"{self.name}.estimate() returns {guess!r}, not a probability.")
        return abs(self.game.misere - float(guess))

    def expected(self, position: P, value: Callable[[P], float]) -> float:
        """The mover's chance to win, given that of the player to move in each option."""
        throws = self.throws(position)
        if not throws:
            return (self.result(position) + 1) / 2
        return sum(
            chance
            * max(
                abs(self.passes_turn(position, option) - value(option))
                for option in self.options(position, throw)
            )
            for throw, chance in throws
        )


class PartizanRules(Rules[P]):
    required = ("left_options", "right_options")

    def cases(self, position: P) -> list[tuple[Any, ...]]:
        return [("left",), ("right",)]

    def _options(self, position: P, *given: Any) -> Iterable[P]:
        """Those of one player, or else of both."""
        for (player,) in [given] if given else self.cases(position):
            options = getattr(self.game, f"{player}_options")(position)
            if options is None:
                raise RulesError(f"{self.name}.{player}_options() returns nothing. Yield options.")
            for option in options:
                self._require_hashable(option, f"{player}_options() yields")
                yield option

    def name_move(self, position: P, option: P, *given: Any) -> str:
        return super().name_move(position, option)

    def _parse_move(self, position: P, text: str, *given: Any) -> P:
        if defines(self.game, "parse_move"):
            return self.game.parse_move(position, text)
        named = {self.name_move(position, to): to for to in self.options(position, *given)}
        return match_move(self.game, named, text)


def rules_of(game: Game[P]) -> Rules[P]:
    if isinstance(game, PartizanGame):
        return PartizanRules(game)
    return ChanceRules(game) if isinstance(game, ChanceGame) else Rules(game)
