"""Catch a board game with no `turn` method whose moves call `Pieces.next` only sometimes.

Its players would alternate all the same, so another game than the author's would be solved.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic

from cgt.errors import RulesError
from cgt.protocol import P
from cgt.protocol.boards.positions import InFirst, Slot, path_to_pieces


class TurnCheck(Generic[P]):
    """Requires that every move changes the turn of the pieces if the first one seen does."""

    def __init__(self, slot: Slot, name: str, show: Callable[[P], str]) -> None:
        self.slot: Slot | None = slot  # for compiled rules, if they can make the check
        self._pieces_of, self._name, self._show = slot.get, name, show
        self.calls_next = True  # until a move has been seen
        self._first: tuple[P, P] | None = None

    def checked(self, position: P, options: Iterable[P]) -> Iterator[P]:
        """Yield a position's options, and raise RulesError at one that is unlike the first."""
        pieces_of = self._pieces_of
        for option in options:
            try:
                calls_next = pieces_of(option).turn != pieces_of(position).turn
            except (AttributeError, LookupError, TypeError):  # an ending may have no pieces
                yield option
                continue
            if self._first is None:
                self.calls_next, self._first = calls_next, (position, option)
            elif calls_next != self.calls_next:
                moves = self._first, (position, option)
                raise self._error(*(moves if self.calls_next else reversed(moves)))
            yield option

    def _error(self, with_next: tuple[P, P], without: tuple[P, P]) -> RulesError:
        """Return the error for two moves, of which only the first changes the turn."""
        keeping, passing = (" to ".join(map(self._show, move)) for move in (without, with_next))
        return RulesError(
            f"In {self._name}, the move from {keeping} keeps the turn, but the move from {passing} "
            "passes it. Players alternate unless a game has a turn() method. If the same player "
            "is to move again, add\n"
            f"    def turn(self, position): return position{path_to_pieces(without[0])}.turn\n"
            "If not, add .next() to the move."
        )


class DerivedTurnCheck(TurnCheck[tuple[Any, int]]):
    """A `TurnCheck` for a game whose positions pair those of a user's game with a number."""

    def __init__(self, original: TurnCheck[Any]) -> None:
        self.slot = InFirst(original.slot) if original.slot else None
        self.calls_next, self._original = original.calls_next, original

    def checked(
        self, position: tuple[Any, int], options: Iterable[tuple[Any, int]]
    ) -> Iterator[tuple[Any, int]]:
        for option in options:
            next(self._original.checked(position[0], [option[0]]))
            yield option


class SumTurnCheck(TurnCheck[tuple[Any, ...]]):
    """A `TurnCheck` for some terms of a sum, given by their indices. Only Python makes it."""

    def __init__(self, of_terms: dict[int, TurnCheck[Any]]) -> None:
        self.slot, self.calls_next, self._of_terms = None, False, of_terms

    def checked(
        self, position: tuple[Any, ...], options: Iterable[tuple[Any, ...]]
    ) -> Iterator[tuple[Any, ...]]:
        for option in options:
            for index, check in self._of_terms.items():
                if option[index] != position[index]:
                    next(check.checked(position[index], [option[index]]))
            yield option
