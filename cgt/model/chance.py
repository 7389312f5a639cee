"""The solution of a game of chance: a probability for each position."""

from collections.abc import Iterator
from typing import Any

from cgt.errors import InputError, LimitError
from cgt.model.kinds import ChanceRules
from cgt.model.solution import Move, Solution
from cgt.protocol import Outcome, P

TIE = 1e-6  # moves whose chances differ by no more are equally good


class ChanceSolution(Solution[P]):
    """A subclass supplies `_probability`."""

    _own_outcome = True
    size: int | None = None  # how many unfinished positions were settled

    def _probability(self, position: P) -> float:
        raise NotImplementedError

    def __repr__(self) -> str:
        where = f"{self.game!r} by {self.solver}: {self.job.rules.show(self.position)}"
        chance = self.win_probability()
        shown = f"{chance:.5f}" if self.exact else f"about {chance:.2f}, by an estimate"
        return f"<Solution of {where} is won with probability {shown}>"

    @property
    def counts(self) -> dict[str, int]:
        raise InputError("A game of chance has no counts of wins and losses.")

    @property
    def _rules(self) -> ChanceRules[P]:
        assert isinstance(self.job.rules, ChanceRules)
        return self.job.rules

    def outcome(self, position: P | None = None) -> Outcome:
        raise InputError("A game of chance has no sure outcome. Ask for its win probability.")

    def win_probability(self, position: P | None = None) -> float:
        stored = self._admit(position)
        return self._chance_holder(stored)._probability(stored)

    def moves(self, position: P | None = None, throw: Any = None) -> list[Move[P]]:
        """Every legal move of every throw, or of one, with its maker's chance to win."""
        stored, rules = self._admit(position), self._rules
        throws = [each for each, _ in rules.throws(stored) if throw is None or each == throw]
        if throw is not None and not throws:
            raise InputError(f"{throw!r} cannot be thrown at {rules.show(stored)}.")
        holder, moves = self._chance_holder(stored), []
        holder._probability(stored)
        for each in throws:
            for option in dict.fromkeys(rules.options(stored, each)):
                chance = holder._probability_after(option)
                chance = 1 - chance if rules.passes_turn(stored, option) else chance
                name = rules.name_move(stored, option, each)
                moves.append(Move(name, option, throw=each, win_probability=chance))
        return moves

    def best_moves(self, position: P | None = None, throw: Any = None) -> list[Move[P]]:
        """For each throw, or for one, the moves that are as good as the best."""
        by_throw: dict[Any, list[tuple[float, Move[P]]]] = {}
        for move in self.moves(position, throw):
            by_throw.setdefault(move.throw, []).append((move.win_probability or 0.0, move))
        best = []
        for rated in by_throw.values():
            rated.sort(key=lambda pair: -pair[0])
            best += [move for chance, move in rated if rated[0][0] - chance <= TIE]
        return best

    def _probability_after(self, option: P) -> float:
        return self._chance_holder(option)._probability(option)

    def _chance_holder(self, position: P) -> "ChanceSolution[P]":
        holder = self._holder(position)
        assert isinstance(holder, ChanceSolution)
        if self.exact and not holder.exact:
            raise LimitError(
                f"{self.job.rules.show(position)} is outside this exact solution, and too large to "
                "solve on demand. Solve it with all=True, or by itself for an estimate."
            )
        return holder

    def _positions(self, outcome: Outcome | None) -> Iterator[P]:
        if outcome is not None:
            self.outcome()
        return super()._positions(None)
