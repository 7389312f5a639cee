"""Theories in which the mover takes the best move. Each gives its recurrence as one fold:

    value(position) = finished(score)                                   with no moves
    value(position) = the better of after_move(value(option), points, passes_turn)   over its moves

`dfs` solves any such theory by its fold, in Python, compiled or by buckets. `graph`, `retrograde`
and `proof` take from here the folds of the theories that they are for.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from inspect import getattr_static
from typing import Any, ClassVar

from cgt.model.cases import Case
from cgt.model.flags import Layout
from cgt.model.packed_values import outcome_of
from cgt.model.theories.theory import Facts, MoveValues, PackedFold, V, WinLossDraw
from cgt.protocol import Outcome, P, Position

# A kernel's ints have 64 bits and wrap round. It gives up well before a fold could make them do so.
MOST_PACKED = 1 << 40


class Minimax(WinLossDraw[V]):
    """A subclass supplies the fold and a `noun`. The defaults suit values that are numbers.

    That is solved in Python. With `pack` and `unpack` too, and all five in the Python that
    compiles, it is also solved by kernels, on all cores, and saved to tables.
    """

    # The fold

    reads_points: ClassVar[bool] = False  # if not, points are 0 and a score is 1, 0 or -1

    @classmethod
    def finished(cls, score: int, /) -> V:
        """Return the value of a position with no moves, where the mover gains `score`."""
        raise NotImplementedError

    @classmethod
    def after_move(cls, value: V, points: int, passes_turn: bool, /) -> V:
        """Return what a move gives its maker, if it gains `points` and its option has `value`."""
        raise NotImplementedError

    @classmethod
    def better(cls, a: V, b: V, /) -> V:
        """Return the one that the mover prefers. The order of the two must not matter."""
        raise NotImplementedError

    # What follows from it

    needs_an_end = True
    rated_by: tuple[str, ...] = ("outcome",)

    def at_end(self, position: Position) -> V:
        rules = self.rules
        return self.finished(rules.score(position) if self.reads_points else rules.result(position))

    def move_value(self, position: Position, option: Position, value: V) -> V:
        points = self.rules.points(position, option) if self.reads_points else 0
        return self.after_move(value, points, self.rules.passes_turn(position, option))

    def combine(self, moves: MoveValues[V]) -> V:
        ((_, values),) = moves
        return reduce(self.better, values)

    @property
    def moves_matter(self) -> bool:
        return self.reads_points or self.rules.has_turns

    def from_options(self, values: Sequence[V]) -> V:
        return self._best_over(frozenset(values))

    @classmethod
    @lru_cache(1024)  # a search meets the same few sets over and over
    def _best_over(cls, options: frozenset[V]) -> V:
        return reduce(cls.better, [cls.after_move(value, 0, True) for value in options])

    @property
    def layout(self) -> Layout:
        return Layout.GAINS if self.reads_points else Layout.OPTIONS

    @property
    def packed_fold(self) -> PackedFold | None:
        packs = getattr_static(self, "pack") is not getattr_static(Minimax, "pack")
        return Repacking(type(self)) if packs else None

    def rate(self, position: Position, case: Case, option: Position, value: V) -> Facts:
        return {"outcome": self.outcome(self.move_value(position, option, value))}

    def best(self, value: V, case: Case, moves: Iterable[tuple[P, V]]) -> list[P]:
        return [option for option, move_value in moves if move_value == value]

    def outcome(self, value: Any, player: str | None = None) -> Outcome:
        return outcome_of(value)

    def facts(self, value: V) -> Facts:
        return {"outcome": self.label(value), self.noun: value}

    def brief(self, value: V) -> str:
        return f"{self.noun} of {value}"


@dataclass(frozen=True)
class Repacking:
    """The `PackedFold` of a theory whose fold is written on its own values. It compiles."""

    theory: type[Minimax[Any]]

    @property
    def reads_points(self) -> bool:
        return self.theory.reads_points

    def finished(self, score: int) -> int:
        return self._checked(self.theory.pack(self.theory.finished(score)))

    def after_move(self, packed: int, points: int, passes_turn: bool) -> int:
        value = self.theory.after_move(self.theory.unpack(packed), points, passes_turn)
        return self._checked(self.theory.pack(value))

    def better(self, a: int, b: int) -> int:
        first = self.theory.unpack(a)
        return a if self.theory.better(first, self.theory.unpack(b)) == first else b

    def _checked(self, packed: int) -> int:
        assert 0 <= packed < MOST_PACKED
        return packed
