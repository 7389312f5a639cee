"""Who wins a partizan game when each player moves first. Misère play and cycles have this too."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cgt.errors import InputError
from cgt.model.cases import Case
from cgt.model.theories.outcomes import DRAW, ENDINGS, LOSS, OPPOSITE, WIN
from cgt.model.theories.theory import Facts, Options, Theory
from cgt.protocol import Outcome, P, Position
from cgt.protocol.twins import Likeness
from cgt.runtime.units import plural

OPPONENT = {"left": "right", "right": "left"}
CLASSES = {(WIN, LOSS): "left", (LOSS, WIN): "right", (WIN, WIN): "first", (LOSS, LOSS): "second"}
WINNERS = {
    "left": "Left wins, whoever starts",
    "right": "Right wins, whoever starts",
    "first": "whoever moves first wins",
    "second": "whoever moves first loses",
}
VERBS = {WIN: "wins", LOSS: "loses", DRAW: "draws"}


class Sides(NamedTuple):
    """Each player's own outcome, moving first."""

    left: Outcome
    right: Outcome

    @property
    def outcome_class(self) -> str | None:
        return CLASSES.get(self)

    @property
    def facts(self) -> Facts:
        return {"left": str(self.left), "right": str(self.right)}

    def of(self, player: str | None) -> Outcome:
        if player not in OPPONENT:
            raise InputError(
                "In a partizan game it matters who moves. Ask for the value, or from Python for "
                "the outcome with player='left' or 'right'."
            )
        return self.left if player == "left" else self.right

    def for_mover(self, case: Case) -> Outcome:
        """For the player who moves to a position with these outcomes."""
        return OPPOSITE[self.of(OPPONENT[str(case.player)])]


def tally_by_winner(counts: Mapping[str, int]) -> str:
    named = [f"{who} {count:,}" for who, count in counts.items() if who != "draw"]
    draws = f"; {counts['draw']:,} with a draw" if counts.get("draw") else ""
    return f", won by: {', '.join(named)}{draws}"


class PartizanOutcomes(Theory[Sides]):
    noun = "outcome"
    keys = ("outcome", "outcome_class", "outcomes")
    labels = (*CLASSES.values(), "draw")
    rated_by = ("outcome",)
    has_own_solvers = True
    twins_need = Likeness.WINNER

    def refusal(self) -> str | None:
        if self.rules.has_results or self.rules.has_turns:
            return "in a partizan game the players alternate, and it ends when one cannot move"
        return None

    @property
    def _stuck(self) -> Outcome:
        return WIN if self.rules.game.misere else LOSS

    def finished(self, position: Position) -> Sides:
        return Sides(self._stuck, self._stuck)

    def combine(self, options: Options[Sides]) -> Sides:
        left, right = (
            max((each.for_mover(case) for each in worths), default=self._stuck)
            for case, worths in options
        )
        return Sides(left, right)

    def rate(self, position: Position, case: Case, option: Position, worth: Sides) -> Facts:
        return {"outcome": worth.for_mover(case)}

    def best(self, worth: Sides, case: Case, options: Iterable[tuple[P, Sides]]) -> list[P]:
        if (outcome := worth.of(case.player)) is LOSS:
            return []
        return [option for option, after in options if after.for_mover(case) is outcome]

    def label(self, worth: Sides) -> str:
        return worth.outcome_class or "draw"

    def outcome(self, worth: Sides, player: str | None = None) -> Outcome:
        return worth.of(player)

    def facts(self, worth: Sides) -> Facts:
        facts = {"value": None, "outcome_class": worth.outcome_class, "outcomes": worth.facts}
        return facts | {"temperature": None, "mean": None, "atomic_weight": None}

    def columns(self, worth: Sides) -> Facts:
        return {"outcome": self.label(worth), **worth.facts}

    def brief(self, worth: Sides) -> str:
        return worth.outcome_class or f"left {worth.left}, right {worth.right}"

    def phrase(self, worth: Sides) -> str:
        return f"a {worth.left} for Left and a {worth.right} for Right"

    def sentence(self, worth: Sides) -> str:
        if worth.outcome_class:
            return f"With best play {WINNERS[worth.outcome_class]}."
        return f"Moving first, Left {VERBS[worth.left]} and Right {VERBS[worth.right]}."

    def ending(self, worth: Sides) -> str:
        return ENDINGS[self._stuck]

    def heading(self, worth: Sides, count: int) -> str:
        if DRAW in worth:
            return f"{plural(count, 'best move')}:"
        return super().heading(worth, count)

    def tally(self, counts: Mapping[str, int]) -> str:
        return tally_by_winner(counts)
