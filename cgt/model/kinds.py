"""The one place that asks what kind a game is: each line joins a base class to its theories."""

from typing import Any, NamedTuple, cast

from cgt.errors import Error, InputError, RulesError
from cgt.games.derived import Derived, Pair
from cgt.games.sums import Sum
from cgt.model.cases import ByPlayer, ByThrow, Cases, OfHeaps
from cgt.model.counted import UNFINISHED
from cgt.model.rules import Rules
from cgt.model.scoring import ScoringRules
from cgt.model.theories import (
    CanonicalForms,
    GrundyValues,
    MisereGrundyValues,
    Outcomes,
    PartizanOutcomes,
    Probabilities,
    Remoteness,
    Scores,
    Theory,
)
from cgt.model.turns import DerivedTurnCheck, SumTurnCheck, TurnCheck
from cgt.protocol import ChanceGame, Game, HeapGame, P, PartizanGame, ScoringGame
from cgt.protocol.boards.positions import slot_in

LOOKED_AT = 1000  # options of a derived game's original, in search of a mistake


class Kind(NamedTuple):
    """A base class of games, with how its options are divided and what values it has."""

    base: type
    cases: type[Cases[Any]]
    theories: tuple[type[Theory[Any]], ...]  # the first is what is asked by default
    description: str  # "it is ..."
    uses_space: bool = False
    counted: str | None = None  # what "all positions" means, if it is always the same
    rules: type[Rules[Any]] = Rules


PARTIZAN = (CanonicalForms, PartizanOutcomes)
IMPARTIAL = (Outcomes, Remoteness, GrundyValues, MisereGrundyValues)
KINDS = (
    Kind(PartizanGame, ByPlayer, PARTIZAN, "partizan, and has a value instead"),
    Kind(ChanceGame, ByThrow, (Probabilities,), "a game of chance", counted=UNFINISHED),
    Kind(ScoringGame, Cases, (Scores,), "a scoring game", rules=ScoringRules),
    Kind(HeapGame, OfHeaps, IMPARTIAL, "a heap game", uses_space=True),
    Kind(Game, Cases, IMPARTIAL, "a plain game", uses_space=True),
)


def kind_of(game_class: type) -> Kind:
    return next(kind for kind in KINDS if issubclass(game_class, kind.base))


class DerivedRules(Rules[Pair]):
    """The rules of a game that a solver has made. Messages speak only of the user's own."""

    def __init__(self, game: Derived, original: Rules[Any]) -> None:
        super().__init__(game, Cases)
        self._original, self.name = original, original.name
        self.has_estimate = original.has_estimate

    def _new_turn_check(self, position: Pair) -> TurnCheck[Pair] | None:
        original = self._original.turn_check(position[0])
        return DerivedTurnCheck(original) if original else None

    def blame(self, error: Exception, position: Any) -> Error:
        try:
            self._original.some_options(position[0], LOOKED_AT)
        except RulesError as named:
            return named
        return super().blame(error, position)


class SumRules(Rules[Any]):
    """The rules of a sum, in which each term has its own pieces and turn."""

    game: Sum

    def _new_turn_check(self, position: Any) -> TurnCheck[Any] | None:
        checks = {
            index: check
            for index, (game, term) in enumerate(zip(self.game.games, position, strict=False))
            if slot_in(term) and (check := rules_of(game).turn_check(term))
        }
        return SumTurnCheck(checks) if checks else None


def rules_of(game: Game[P]) -> Rules[P]:
    """Return guarded rules for a game of any kind."""
    if not isinstance(game, Game):
        hint = f", such as {game.__name__}()" if isinstance(game, type) else ""
        raise InputError(f"Expected an instance of cgt.Game{hint}, not {game!r}.")
    if isinstance(game, Derived):
        return cast(Rules[P], DerivedRules(game, rules_of(game.original)))
    kind = kind_of(type(game))
    rules = SumRules if isinstance(game, Sum) and kind.rules is Rules else kind.rules
    return rules(game, kind.cases)
