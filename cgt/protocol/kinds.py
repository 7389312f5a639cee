"""The base classes for heap games, partizan games, games of chance and scoring games."""

import reprlib
from collections.abc import Iterable
from functools import cached_property, singledispatch
from typing import Any

from cgt.errors import RulesError
from cgt.protocol.board import MOST_DRAWN, Board
from cgt.protocol.board_captions import first_option, tells_the_mover
from cgt.protocol.board_moves import board_names
from cgt.protocol.boards.declared import DeclaredSymmetries, declared_symmetries
from cgt.protocol.game import (
    Game,
    P,
    default_name,
    form_of,
    has_board_names,
    is_kind,
    match_move,
    owner,
)
from cgt.protocol.notation import format_ints, parse_ints
from cgt.protocol.twins import symmetric

BY_PLAYER = {"left": "left_options", "right": "right_options"}


class HeapGame(Game[tuple[int, ...]]):
    """A game in which a move replaces one heap by some smaller ones. Define `splits`.

    A position is a tuple of heaps. Play starts from one heap: the field `heap`, or else 10.

    >>> class Grundys(cgt.HeapGame):
    ...     def splits(self, heap):  # into two unequal heaps
    ...         return [(small, heap - small) for small in range(1, (heap + 1) // 2)]
    >>> cgt.solve(Grundys(), (8,)).grundy()
    2
    """

    def splits(self, heap: int) -> Iterable[tuple[int, ...]]:
        """Yield for each move in one heap a tuple of the heaps that it leaves. A 0 is no heap."""
        raise NotImplementedError

    def start(self) -> tuple[int, ...]:
        return (getattr(self, "heap", 10),)

    def options(self, position: tuple[int, ...]) -> Iterable[tuple[int, ...]]:
        for index, heap in enumerate(position):
            for split in self.splits(heap):
                left = filter(None, checked_split(self, heap, split))
                yield (*position[:index], *left, *position[index + 1 :])

    def parts(self, position: tuple[int, ...]) -> Iterable[tuple[int, ...]]:
        return [(heap,) for heap in position] if has_independent_heaps(self) else [position]

    @symmetric
    def normalize(self, position: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(position)) if has_independent_heaps(self) else position

    def validate(self, position: tuple[int, ...]) -> tuple[int, ...]:
        heaps = [position] if isinstance(position, int) else list(position)
        if wrong := [heap for heap in heaps if not isinstance(heap, int) or heap < 0]:
            raise ValueError(f"{wrong[0]!r} is negative, or no whole number")
        return tuple(filter(None, heaps))

    def parse(self, text: str) -> tuple[int, ...]:
        return parse_ints(text)

    def format(self, position: tuple[int, ...]) -> str:
        return format_ints(position or (0,))

    def board(self, position: tuple[int, ...]) -> Board | None:
        if max((len(position), *position)) > MOST_DRAWN:
            return None
        return Board(["o" * heap for heap in position], row_labels=position)


def checked_split(game: HeapGame, heap: int, split: tuple[int, ...]) -> tuple[int, ...]:
    """Return what `splits` has yielded for a heap, or raise unless it is smaller heaps."""
    try:
        left = tuple(split)
        for each in left:
            if not 0 <= each | 0 < heap:  # `|` refuses a float
                break
        else:
            return left
    except TypeError:  # `with suppress` would not compile
        pass
    raise RulesError(
        f"{type(game).__name__}.splits({heap}) yields {reprlib.repr(split)}. Yield tuples of "
        f"whole numbers from 0 to {heap - 1}, with 0 for no heap."
    )


def has_independent_heaps(game: HeapGame) -> bool:
    """Whether each move is made in one heap. A game's own `options` may move in several."""
    return type(game).options is HeapGame.options


class PartizanGame(Game[P]):
    """A game in which the players, Left and Right, have different moves. The last move wins.

    Define `start`, `left_options` and `right_options`. A position does not say who is to move.

    >>> class Counters(cgt.PartizanGame[int]):
    ...     def start(self):
    ...         return 2
    ...     def left_options(self, heap):
    ...         return [heap - 1] if heap >= 1 else []
    ...     def right_options(self, heap):
    ...         return [heap - 2] if heap >= 2 else []
    >>> solution = cgt.solve(Counters())
    >>> solution.value(), solution.outcome(player="right")
    ({1|0}, Outcome.WIN)
    """

    def left_options(self, position: P) -> Iterable[P]:
        """Yield every position that one of Left's moves reaches."""
        raise NotImplementedError

    def right_options(self, position: P) -> Iterable[P]:
        """Yield every position that one of Right's moves reaches."""
        raise NotImplementedError

    def options(self, position: P) -> Iterable[P]:
        """Return the options of both players. There is no need to define this."""
        return (*self.left_options(position), *self.right_options(position))

    def name_move(self, position: P, option: P) -> str:
        if form_of(self) is None:
            return super().name_move(position, option)
        # Each player's moves are named apart, so that both may call a placement `b2`.
        left, right = (board_names(self, position, method).names for method in BY_PLAYER.values())
        names = [each[option] for each in (left, right) if option in each]
        if len(set(names)) == 2:  # both have the move, and its one name must suit both
            taken = {name for each in (left, right) for to, name in each.items() if to != option}
            names = [name for name in names if name not in taken]
        return names[0] if names else self.format(option)

    @cached_property
    def _declared_symmetries(self) -> DeclaredSymmetries[P] | None:
        # To exchange the sides is to negate the value, so that gives no twin.
        return declared_symmetries(self, may_swap=False)


@singledispatch  # so that a game can have its own, with no new member of `PartizanGame`
def names_of_move(game: PartizanGame[Any], position: Any, option: Any, player: object) -> list[str]:
    """List the names of one player's move. `name_move` is not told which player makes it."""
    name = game.name_move(position, option)
    if not has_board_names(game):
        return [name]
    return [name, *board_names(game, position, BY_PLAYER[str(player)]).spellings.get(option, ())]


@singledispatch
def parse_players_move(game: PartizanGame[Any], position: Any, text: str, player: object) -> Any:
    """Return the option that one player's words stand for. `parse_move` is not told the player."""
    if not is_kind(owner(game, "parse_move")):
        return game.parse_move(position, text)
    named = {
        name: option
        for option in getattr(game, BY_PLAYER[str(player)])(position)
        for name in names_of_move(game, position, option, player)
    }
    return match_move(game, named, text)


@tells_the_mover.register(PartizanGame)
def _tells_no_mover(game: PartizanGame[Any], pieces_of: object, position: Any) -> bool:
    """Either player may move from any position of a partizan game."""
    return False


class ChanceGame(Game[P]):
    """A game in which each turn starts with a throw. Define `start`, `throws` and `options`.

    >>> class Race(cgt.ChanceGame[int]):
    ...     def start(self):
    ...         return 2
    ...     def throws(self, heap):
    ...         return [(1, 0.5), (2, 0.5)] if heap else []
    ...     def options(self, heap, throw):  # take up to so many counters
    ...         return range(max(heap - throw, 0), heap)
    >>> cgt.solve(Race()).win_probability()
    0.5
    """

    def throws(self, position: P) -> Iterable[tuple[Any, float]]:
        """Yield each `(throw, probability)`; none once the game is over."""
        raise NotImplementedError

    def options(self, position: P, throw: Any) -> Iterable[P]:  # type: ignore[override]
        """Yield every position that a move with this throw reaches.

        There must be at least one, as a lost turn is a move too. Name that one "pass".
        """
        raise NotImplementedError

    def name_move(self, position: P, option: P, throw: Any) -> str:  # type: ignore[override]
        """Return what players call the move from `position` to `option`, with this throw."""
        return default_name(self, position, option, throw)

    def parse_move(self, position: P, text: str, throw: Any) -> P:  # type: ignore[override]
        """Return the option that a player's words stand for. Raise ValueError if none does."""
        if has_board_names(self):
            names = board_names(self, position, "options", throw)
            return match_move(self, dict(names.spelt_options()), text)
        options = self.options(position, throw)
        return match_move(self, {self.name_move(position, to, throw): to for to in options}, text)

    def show_throw(self, throw: Any) -> str:
        """Return the text that shows a throw in play."""
        return str(throw)

    def estimate(self, position: P) -> float:
        """Guess the mover's chance to win, for a search that cannot see to the end."""
        return 0.5


@first_option.register(ChanceGame)
def _first_option_of_a_throw(game: ChanceGame[Any], position: Any) -> Any:
    throws = (throw for throw, chance in game.throws(position) or () if chance)
    return next((option for throw in throws for option in game.options(position, throw)), None)


class ScoringGame(Game[P]):
    """A game without cycles in which the players collect points, and the larger total wins.

    A position need not hold the points so far: its value is the mover's lead from there on.
    Under `misere` all points count against whoever gains them.

    >>> class Coins(cgt.ScoringGame[tuple[int, ...]]):
    ...     def start(self):
    ...         return (3, 9, 1, 2)
    ...     def options(self, row):  # take the coin at either end
    ...         return [row[1:], row[:-1]] if row else []
    ...     def points(self, row, option):
    ...         return sum(row) - sum(option)
    >>> cgt.solve(Coins()).score()
    7
    """

    def points(self, position: P, option: P) -> int:
        """Return what the mover gains by the move from `position` to `option`. By default, 0."""
        return 0

    def score(self, position: P) -> int:
        """Return what the player to move gains at the end, with no move left. By default, 0."""
        return 0
