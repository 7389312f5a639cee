"""The chance to win: the mean, over the throws, of the chance after the best move."""

from collections.abc import Iterable, Mapping

from cgt.errors import InputError
from cgt.model.cases import Case
from cgt.model.counted import UNFINISHED
from cgt.model.flags import Layout
from cgt.model.theories.theory import Facts, MoveValues, Theory
from cgt.protocol import Outcome, P, Position

TIE = 1e-6  # moves whose chances differ by no more are equally good
AGREEMENT = 1e-4  # two values may each be 5e-5 off, as tables store them
ROUNDING_SHARE = 1 / 256  # of a tolerance, that a solve leaves for a table to round by
LAST_PLACE = 1e-5  # that is printed


class Probabilities(Theory[float]):
    """The mover's chance to win, in which a draw counts half."""

    noun = "win probability"
    keys = ("win_probability", "exact", "tolerance")
    has_tolerance = True
    rated_by = ("win_probability",)

    def at_end(self, position: Position) -> float:
        return (self.rules.result(position) + 1) / 2

    def move_value(self, position: Position, option: Position, value: float) -> float:
        return 1 - value if self.rules.passes_turn(position, option) else value

    def combine(self, moves: MoveValues[float]) -> float:
        return sum(case.probability * max(chances) for case, chances in moves)

    @property
    def layout(self) -> Layout:
        return Layout.THROWS

    def agree(self, a: float, b: float) -> bool:
        return abs(a - b) <= max(AGREEMENT, 3 * self.tolerance)

    def rate(self, position: Position, case: Case, option: Position, value: float) -> Facts:
        return {"win_probability": self.move_value(position, option, value)}

    def best(self, value: float, case: Case, moves: Iterable[tuple[P, float]]) -> list[P]:
        ordered = sorted(moves, key=lambda pair: pair[1], reverse=True)
        _, most = ordered[0]
        return [option for option, chance in ordered if most - chance <= TIE]

    def outcome(self, value: float, player: str | None = None) -> Outcome:
        raise InputError("A game of chance has no sure outcome. Ask for its win probability.")

    def win_probability(self, value: float) -> float:
        return value

    def facts(self, value: float) -> Facts:
        return {"win_probability": value, "exact": True, "tolerance": self.tolerance}

    def columns(self, value: float) -> Facts:
        return {"win_probability": value}

    def totals(self, counts: Mapping[str, int], counted: str) -> Facts:
        return {"positions": counts[UNFINISHED]}

    def brief(self, value: float) -> str:
        if self.tolerance > LAST_PLACE:
            return f"{value:.5f} (tolerance {self.tolerance:g})"
        return f"{value:.5f}"

    def phrase(self, value: float) -> str:
        return f"won with probability {self.brief(value)}"


class Estimates(Probabilities):
    """Chances from a search that cannot see to the end, with no bound on the error."""

    exact = False

    def facts(self, value: float) -> Facts:
        return {"win_probability": value, "exact": False}

    def brief(self, value: float) -> str:
        return f"about {value:.2f} (an estimate)"
