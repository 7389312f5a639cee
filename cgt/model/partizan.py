"""The solution of a partizan game: a value for each position."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from cgt.errors import InputError, LimitError
from cgt.model.solution import Move, Solution
from cgt.protocol import Outcome, P

if TYPE_CHECKING:
    from cgt.values import Value

PLAYERS = ("left", "right")
TOO_LONG = "too long to write"
Player = Literal["left", "right"]


def wins_moving_first(value: "Value", player: str) -> bool:
    return value.outcome_class in (player, "first")


def written(value: "Value") -> str | None:
    """None for a value whose text would be too long. Who wins can still be said."""
    try:
        return str(value)
    except LimitError:
        return None


def opponent(player: str) -> str:
    return PLAYERS[player == "left"]


class PartizanSolution(Solution[P]):
    """A subclass supplies `_value`."""

    _own_outcome = True

    def _value(self, position: P) -> "Value":
        raise NotImplementedError

    def __repr__(self) -> str:
        where = f"{self.game!r} by {self.solver}: {self.job.rules.show(self.position)}"
        return f"<Solution of {where} is {written(self.value()) or TOO_LONG}>"

    def value(self, position: P | None = None) -> "Value":
        return self._value(self._admit(position))

    def outcome(self, position: P | None = None, player: Player | None = None) -> Outcome:
        """For `left` or `right`, moving first."""
        if player not in PLAYERS:
            raise InputError("In a partizan game, say who moves: player='left' or 'right'.")
        return Outcome.WIN if wins_moving_first(self.value(position), player) else Outcome.LOSS

    def moves(self, position: P | None = None, player: Player | None = None) -> list[Move[P]]:
        """Every legal move of both players, or of one."""
        stored, rules, moves = self._admit(position), self.job.rules, []
        if player not in (None, *PLAYERS):
            raise InputError(f"A player is left or right, not {player!r}.")
        for mover in [player] if player else PLAYERS:
            for option in dict.fromkeys(rules.options(stored, mover)):
                value = self._value(option)
                outcome = Outcome.LOSS if wins_moving_first(value, opponent(mover)) else Outcome.WIN
                name = rules.name_move(stored, option)
                moves.append(Move(name, option, outcome, player=mover, value=value))
        return moves

    def best_moves(self, position: P | None = None, player: Player | None = None) -> list[Move[P]]:
        """The winning moves of both players, or of one."""
        return [move for move in self.moves(position, player) if move.outcome is Outcome.WIN]

    def _positions(self, outcome: Outcome | None) -> Iterator[P]:
        if outcome is not None:
            raise InputError(
                "In a partizan game it matters who moves. List all, with their values."
            )
        return super()._positions(None)

    @property
    def counts(self) -> dict[str, int]:
        """How many positions are of each outcome class."""
        found = Counter(self._value(position).outcome_class for position in self.positions())
        return {kind: found[kind] for kind in ("left", "right", "first", "second")}
